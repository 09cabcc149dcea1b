"""An ontology in OBO format. Imports are not followed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.limits import MAX_CELL_CHARACTERS
from taxorel_tf.formats.taxonomy.collector import Collector, namespace, relation_name
from taxorel_tf.formats.taxonomy.options import ReadOptions
from taxorel_tf.storage import PathLike
from taxorel_tf.taxonomy.concepts import Concept, Obsolete, Taxonomy
from taxorel_tf.taxonomy.origin import Mention, Origin

# For each tag, its values with their lines.
Stanza = defaultdict[str, list[tuple[int, str]]]

_SYNONYM_TAGS = ("synonym", "exact_synonym", "related_synonym")
_LINK_TAGS = ("is_a", "intersection_of", "relationship")
_WORD_TAGS = ("id", "is_obsolete", "replaced_by", *_LINK_TAGS)
# A value ends where its {modifiers} or its ! comment begin, with or without a space.
_WORD = re.compile(r"(?:[^!{\\]|\\.)*+")
# In a name they need a space before them.
_AFTER_NAME = re.compile(r" \{[^{}]*+\}(?: !.*)?$| !.*")
# With this modifier an edge holds only in some context, such as one species.
_CONDITION = re.compile(r"\{[^!]*\bgci_relation\s*=")
_QUOTED = re.compile(r'"((?:[^"\\]++|\\.)*+)"\s*(\w*)')
_COMMENT = re.compile(r"(?<!\S)!")
_ESCAPES = {"n": "\n", "t": "\t", "W": " "}


def read(path: PathLike, options: ReadOptions) -> Taxonomy:
    collector = Collector(path, Counter(), options.get("language"))
    terms: dict[str, Stanza] = {}
    relation_names: dict[str, str] = {}
    imports = []
    with reading(path):
        for number, kind, stanza in _stanzas(path):
            ids = _values(stanza, "id")
            if kind == "Term":
                if len(ids) != 1:
                    raise TaxorelError(f"{path}, line {number}: a [Term] needs exactly one id")
                collector.mentions[ids[0]].append(Mention(number))
                # The format lets several stanzas describe one term.
                if (term := terms.setdefault(ids[0], stanza)) is not stanza:
                    for tag, values in stanza.items():
                        term[tag] += values
            elif kind == "Typedef" and ids and relation_name(ids[0]) != "part_of":
                relation_names[ids[0]] = _values(stanza, "name", "id")[0]
            elif kind == "Instance":
                collector.note("instances left out", "".join(ids))
            imports += _values(stanza, "import")
    genera = []
    for key, term in terms.items():
        name = _values(term, "name", "id")[0]
        if "true" in map(str.casefold, _values(term, "is_obsolete")):
            collector.obsolete[key] = Obsolete(name, tuple(_values(term, "replaced_by")))
            continue
        synonyms = tuple(dict.fromkeys(_values(term, *_SYNONYM_TAGS)))
        definition = collector.definition(_values(term, "def"))
        collector.concepts[key] = Concept(key, name, definition, synonyms)
        for number, parent in term.get("is_a", ()):
            collector.links[key, parent].append(Mention(number, text=parent, via="is_a"))
        for number, value in term.get("intersection_of", []) + term.get("relationship", []):
            relation, *target = value.split()
            if target:
                relation = relation_name(relation_names.get(relation, relation))
                collector.relations[relation].append((key, target[0]))
            elif (number, value) in term["intersection_of"]:
                genera.append(((key, value), Mention(number, text=value, via="intersection_of")))
        if "conditional" in term:
            collector.note("terms with an is_a left out for its gci_relation", key)
    collector.link_to_genera(genera)
    if imports:
        # In the child's own namespace, an id that the file lacks is a slip.
        collector.outside = {
            parent
            for child, parent in collector.links
            if parent not in terms and namespace(child) != namespace(parent)
        }
    return collector.taxonomy(Origin("obo", "obo"), is_strict=True)


def _values(stanza: Stanza, *tags: str) -> list[str]:
    return [value for tag in tags for _, value in stanza.get(tag, ())]


def _stanzas(path: PathLike) -> Iterator[tuple[int, str, Stanza]]:
    """Each stanza's first line, kind and tags. The header's kind is ""."""
    start, kind = 0, ""
    stanza: Stanza = defaultdict(list)
    with Path(path).open(encoding="utf-8-sig") as lines:
        for number, line in joined_lines(lines):
            if line.startswith("["):
                yield start, kind, stanza
                start, kind, stanza = number, line[1:].partition("]")[0], defaultdict(list)
            elif line.startswith(("id:", "name:", "import:")) or (
                kind == "Term" and line and not line.startswith("!")
            ):
                try:
                    tag, value = _tag_and_value(line)
                except ValueError as error:
                    raise TaxorelError(f"{path}, line {number}: {error}") from error
                if value:
                    stanza[tag].append((number, value))
    yield start, kind, stanza


def joined_lines(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Numbered lines. Outside a comment, a backslash at the end continues one on the next."""
    held: list[str] = []
    for number, line in enumerate(chain(lines, [""]), 1):
        text = line.removesuffix("\n")
        is_escaped = (len(text) - len(text.rstrip("\\"))) % 2
        if is_escaped and not _COMMENT.search(text):
            held.append(text[:-1])
        else:
            yield number - len(held), "".join([*held, text]).strip()
            held = []


def _tag_and_value(line: str) -> tuple[str, str]:
    """The value is empty for a tag that is not read."""
    if len(line) > MAX_CELL_CHARACTERS:
        raise ValueError(f"longer than {MAX_CELL_CHARACTERS} characters")
    tag, colon, value = map(str.strip, line.partition(":"))
    if not colon or not tag.isprintable():
        raise ValueError(f"expected 'tag: value', not {line[:40]!r}")
    if tag in _WORD_TAGS:
        _, modifiers = _WORD.split(value, maxsplit=1)
        if tag in _LINK_TAGS and _CONDITION.match(modifiers):
            return "conditional", value if tag == "is_a" else ""
        return tag, _unescaped(value.removesuffix(modifiers))
    if tag == "name":
        return tag, _unescaped(_AFTER_NAME.sub("", " ".join(value.split()), count=1))
    if tag == "def" or tag in _SYNONYM_TAGS:
        quoted = _QUOTED.match(value)
        if quoted is None:
            raise ValueError(f"the text of '{tag}' must stand between double quotes")
        return tag, "" if quoted[2] in ("BROAD", "NARROW") else _unescaped(quoted[1])
    return tag, value if tag == "import" else ""


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text).strip()
