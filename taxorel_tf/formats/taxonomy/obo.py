"""An ontology in OBO format. Only `is_a` makes an edge, and imports are not followed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from obonet.read import parse_tag_line

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.limits import MAX_CELL_CHARACTERS
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy

Stanza = defaultdict[str, list[str]]

_QUOTED_TAGS = ("def", "synonym", "exact_synonym", "related_synonym")
_WORD_TAGS = ("id", "is_a", "is_obsolete")
# A value ends where its {modifiers} or its ! comment begin, with or without a space.
_WORD = re.compile(r"(?:[^!{\\]|\\.)*+")
# With this modifier an edge holds only in some context, such as one species.
_CONDITION = re.compile(r"\{[^!]*\bgci_relation\s*=")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"\s*(\w*)')
_COMMENT = re.compile(r"(?<!\S)!")
_ESCAPES = {"n": "\n", "t": "\t", "W": " "}


def read(path: Path, language: str) -> Taxonomy:
    terms: dict[str, Stanza] = {}
    with reading(path):
        for number, stanza in _term_stanzas(path):
            if len(stanza["id"]) != 1 or not stanza["id"][0]:
                raise TaxorelError(f"{path}, line {number}: a [Term] needs exactly one id")
            # The format lets several stanzas describe one term.
            term = terms.setdefault(stanza["id"][0], defaultdict(list))
            for tag, values in stanza.items():
                term[tag] += values
    concepts = [
        Concept(
            key,
            next(filter(None, term["name"]), key),
            next(iter(term["def"]), ""),
            tuple(dict.fromkeys(term["synonym"] + term["exact_synonym"] + term["related_synonym"])),
        )
        for key, term in terms.items()
        if "true" not in map(str.casefold, term["is_obsolete"])
    ]
    links = [(key, parent) for key, term in terms.items() for parent in term["is_a"] if parent]
    return Taxonomy.of(concepts, links, str(path))


def _term_stanzas(path: Path) -> Iterator[tuple[int, Stanza]]:
    """obonet's own loop merges stanzas with no blank line between, and cannot name a line."""
    start = 0
    stanza: Stanza | None = None
    with path.open(encoding="utf-8-sig") as lines:
        for number, line in _joined(lines):
            if line.startswith("["):
                if stanza is not None:
                    yield start, stanza
                start, stanza = number, defaultdict(list) if line.startswith("[Term]") else None
            elif line and not line.startswith("!") and stanza is not None:
                try:
                    _add_line(line, stanza)
                except ValueError as error:
                    raise TaxorelError(f"{path}, line {number}: {error}") from error
    if stanza is not None:
        yield start, stanza


def _joined(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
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


def _add_line(line: str, stanza: Stanza) -> None:
    if len(line) > MAX_CELL_CHARACTERS:
        raise ValueError(f"longer than {MAX_CELL_CHARACTERS} characters")
    tag, colon, value = map(str.strip, line.partition(":"))
    if not colon or not tag.isprintable():
        raise ValueError(f"expected 'tag: value', not {line[:40]!r}")
    if tag in _WORD_TAGS:
        _, modifiers = _WORD.split(value, maxsplit=1)
        if not (tag == "is_a" and _CONDITION.match(modifiers)):
            stanza[tag].append(_unescaped(value.removesuffix(modifiers)))
    elif tag == "name":
        # obonet's pattern is quadratic in a run of spaces.
        stanza[tag].append(_unescaped(parse_tag_line(" ".join(line.split())).value or ""))
    elif tag in _QUOTED_TAGS:
        # obonet would take a "!" inside the quotes for the start of a comment.
        quoted = _QUOTED.match(value)
        if quoted is None:
            raise ValueError(f"the text of '{tag}' must stand between double quotes")
        if quoted[2] not in ("BROAD", "NARROW"):
            stanza[tag].append(_unescaped(quoted[1]))


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text).strip()
