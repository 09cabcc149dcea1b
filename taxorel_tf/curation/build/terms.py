"""The list that `build` is given: distinct ids, and which term is the root."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

from taxorel_tf.errors import TaxorelError
from taxorel_tf.language.rules import Language
from taxorel_tf.taxonomy.concepts import Concept


def distinct_terms(terms: Sequence[Concept], source: str) -> list[Concept]:
    """Without repeated rows. A homonym whose id is only its name gets a number.

    >>> teas = [Concept("tea", "tea", "a drink"), Concept("tea", "tea", "a meal")]
    >>> [term.id for term in distinct_terms(teas * 2, "glossary.tsv")]
    ['tea', 'tea (2)']
    """
    taken, repeats, distinct = {term.id for term in terms}, Counter[str](), []
    for term in dict.fromkeys(terms):
        repeats[term.id] += 1
        if repeats[term.id] > 1:
            if term.id != term.term:
                raise TaxorelError(f"{source}: two different rows have the id {term.id!r}")
            while (key := f"{term.id} ({repeats[term.id]})") in taken:
                repeats[term.id] += 1
            term = replace(term, id=key)
        distinct.append(term)
    return distinct


def find_root(terms: Sequence[Concept], root: str, language: Language, source: str) -> int:
    """By id; else by term; else by term or synonym, whatever its case or number."""
    key = language.name_key(root)
    for matches in (
        lambda term: term.id == root,
        lambda term: term.term == root,
        lambda term: language.name_key(term.plain_term) == key,
        lambda term: key in map(language.name_key, term.synonyms),
    ):
        if found := [index for index, term in enumerate(terms) if matches(term)]:
            if len({terms[index].plain_definition for index in found} - {""}) > 1:
                ids = ", ".join(terms[index].id for index in found[:5])
                raise TaxorelError(f"{source}: several terms are {root!r}; give one's id: {ids}")
            return found[0]
    close = get_close_matches(root, [term.term for term in terms], 1)
    advice = f"did you mean {close[0]!r}?" if close else "add it to the list"
    raise TaxorelError(f"{source}: the root {root!r} is not among the ids or terms; {advice}")
