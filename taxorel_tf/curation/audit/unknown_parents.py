"""Parents that a file names but does not hold, and what each may have meant."""

import re
from collections import defaultdict
from collections.abc import Iterator

from taxorel_tf.language.text import lookup_key
from taxorel_tf.review.findings import Candidate, Finding
from taxorel_tf.taxonomy.concepts import Taxonomy
from taxorel_tf.taxonomy.graph import Graph

_CHARACTERS_PER_TYPO, _MAX_TYPOS = 4, 2
# Each is compared with every name. A file with more has another fault than typing.
_MAX_LOOKUPS = 500


def unknown_parents(taxonomy: Taxonomy, graph: Graph) -> Iterator[Finding]:
    if not taxonomy.unknown_parents:
        return
    spellings = defaultdict(set)
    for index, concept in enumerate(taxonomy.concepts):
        for name in (concept.id, concept.term, *concept.synonyms):
            spellings[lookup_key(name)].add(index)
    keys, meant = list(spellings), {}
    for number, parent in enumerate(sorted({parent for _, parent in taxonomy.unknown_parents})):
        if parent in taxonomy.obsolete:
            meant[parent] = _replacements(taxonomy, parent)
            continue
        key = lookup_key(parent)
        near = [key] if key in spellings or number >= _MAX_LOOKUPS else _near_spellings(key, keys)
        meant[parent] = sorted({index for one in near for index in spellings.get(one, ())})
    for child, parent in taxonomy.unknown_parents:
        possible = [up for up in meant[parent] if up != child and not graph.is_under(up, child)]
        yield _finding(taxonomy, child, parent, possible)


def _finding(taxonomy: Taxonomy, child: int, parent: str, possible: list[int]) -> Finding:
    concept, obsolete = taxonomy.concepts[child], taxonomy.obsolete.get(parent)
    others = [Candidate(taxonomy.concepts[up].id, taxonomy.concepts[up].term) for up in possible]
    message = f"The parent “{parent}” is {'obsolete' if obsolete else 'not in the file'}."
    meant = others[0] if len(others) == 1 else Candidate("")
    if meant.id:
        which = f", whose id is “{meant.id}”" if meant.id != meant.term else ""
        message += f" It {'is replaced by' if obsolete else 'may mean'} “{meant.term}”{which}."
    return Finding(
        "error",
        "unknown_parent",
        concept.id,
        concept.term,
        parent,
        obsolete.term if obsolete else "",
        score=1.0,
        suggested_parent=meant.id,
        suggested_parent_term=meant.term,
        message=message,
        alternatives=tuple(others),
    )


def _replacements(taxonomy: Taxonomy, obsolete: str) -> list[int]:
    """A replacement may itself be obsolete by now."""
    ids = [obsolete]
    for key in ids:
        if key in taxonomy.obsolete:
            ids += [other for other in taxonomy.obsolete[key].replaced_by if other not in ids]
    return [taxonomy.indices[key] for key in ids if key in taxonomy.indices]


def _near_spellings(key: str, keys: list[str]) -> list[str]:
    """The nearest, if it has the same numbers: an id that is one digit off is another concept's."""
    from rapidfuzz import distance, process

    typos = min(_MAX_TYPOS, len(key) // _CHARACTERS_PER_TYPO)
    found = process.extract(key, keys, scorer=distance.OSA.distance, score_cutoff=typos, limit=None)
    found = [one for one in found if _numbers(one[0]) == _numbers(key)]
    return [spelling for spelling, differences, _ in found if differences == found[0][1]]


def _numbers(text: str) -> list[str]:
    return [digits.lstrip("0") for digits in re.findall(r"\d+", text)]
