"""Edits an OBO file line by line. A merged term becomes obsolete, and names its replacement."""

import logging
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from taxorel_tf.formats.patching.splices import Splices
from taxorel_tf.taxonomy.concepts import Concept
from taxorel_tf.taxonomy.edits import Edits, Link

# The order in which the format asks for a stanza's tags.
_TAGS = (
    *("id", "is_anonymous", "name", "namespace", "alt_id", "def", "comment", "subset", "synonym"),
    *("xref", "is_a", "intersection_of", "union_of", "equivalent_to", "disjoint_from"),
    *("relationship", "created_by", "creation_date", "is_obsolete", "replaced_by"),
)
_STANZA = re.compile(r"^[ \t]*\[", re.MULTILINE)
_LINE = re.compile(r"^[ \t]*((\w+)[ \t]*:[ \t]*((?:[^\\\r\n]++|\\\r?\n|\\.?)*+))", re.MULTILINE)
_REFERENCE = re.compile(
    r"^[ \t]*(?:relationship|intersection_of|union_of|equivalent_to|disjoint_from)[ \t]*:"
    r"[ \t]*(?P<relation>[^\s!{]+[ \t]+)?(?P<id>[^\s!{]+)(?P<rest>[^\r\n]*)",
    re.MULTILINE,
)
_MODIFIERS = re.compile(r'\{(?:[^}"]|"(?:[^"\\]|\\.)*")*\}')


class _Line(NamedTuple):
    tag: str
    value: str
    start: int
    end: int


def alternative_ids(text: str) -> list[str]:
    """The ids of terms that were merged away. They are not free for new ones."""
    return re.findall(r"^alt_id:\s*([^\s!{]+)", text, re.MULTILINE)


def write(text: str, edits: Edits) -> str:
    return _Writer(text, edits).written()


class _Writer:
    def __init__(self, text: str, edits: Edits) -> None:
        self._text, self._edits, self._splices = text, edits, Splices(text)
        self._origin = edits.taxonomy.origin
        self._line_starts = [0, 0, *(found.end() for found in re.finditer("\n", text))]
        self._stanza_starts = [*(found.start() for found in _STANZA.finditer(text)), len(text)]
        self._has_comments = "is_a:" not in text or bool(re.search(r"\nis_a:.*!", text))
        self._new_lines: dict[str, dict[tuple[str, str], None]] = defaultdict(dict)
        self._deleted: set[int] = set()

    def written(self) -> str:
        edits = self._edits
        for link in edits.lost:
            self._change_edge(link)
        for child, parent in edits.added:
            self._new_lines[child]["is_a", self._reference(parent)] = None
        synonyms: dict[str, list[str]] = defaultdict(list)
        for gone, kept in edits.merged.items():
            self._make_obsolete(gone, kept)
            synonyms[kept] += [line.value for line in self._lines(gone) if line.tag == "synonym"]
        if edits.merged:
            self._redirect_references()
        for key, names in edits.synonyms.items():
            # A merged term's own synonyms keep their scopes and sources.
            for name in map(_quoted, names):
                own = (value for value in synonyms[key] if value.startswith(name))
                self._new_lines[key]["synonym", next(own, f"{name} EXACT []")] = None
        ids = sorted(self._origin.concepts)
        stanzas = [self._stanza(edits.created[key]) for key in sorted(edits.created)]
        for key, lines in self._new_lines.items():
            self._insert(key, sorted(lines, key=lambda line: _TAGS.index(line[0])))
        # Editors sort stanzas by id, and people add at the end, where the highest id is.
        for key, stanza in zip(sorted(edits.created), stanzas, strict=True):
            self._splices.insert(self._lines(ids[bisect(ids, key) - 1])[-1].end, stanza)
        return self._splices.result()

    def _lines(self, key: str) -> list[_Line]:
        lines: list[_Line] = []
        for mention in self._origin.concepts.get(key, ()):
            at = bisect(self._stanza_starts, self._line_starts[mention.row])
            lines += self._lines_between(*self._stanza_starts[at - 1 : at + 1])
        return lines

    def _lines_between(self, start: int, end: int) -> Iterator[_Line]:
        for found in _LINE.finditer(self._text, start, end):
            yield _Line(found[2], found[3].strip(), *found.span(1))

    def _reference(self, key: str, modifiers: str = "") -> str:
        return reference(key, self._edits.concept(key).term * self._has_comments, modifiers)

    def _redirected(self, old_value: str, key: str) -> str:
        """A reference to the concept that another was merged into, with the same evidence."""
        modifiers = _MODIFIERS.search(old_value)
        is_own = modifiers and "!" not in old_value[: modifiers.start()]
        return self._reference(key, modifiers[0] if modifiers and is_own else "")

    def _delete(self, line: _Line) -> None:
        self._deleted.add(line.start)
        self._splices.replace(
            line.start - len(self._splices.break_before(line.start)), line.end, ""
        )

    def _change_edge(self, link: Link) -> None:
        edits = self._edits
        for mention in self._origin.edges[link]:
            line = next(self._lines_between(self._line_starts[mention.row], len(self._text)))
            is_genus = line.tag == "intersection_of"
            if is_genus and (link[0] in edits.merged or link[1] in edits.merged):
                continue  # it goes, or is redirected, with the rest of its definition
            if not (parent := edits.moved.get(link)):
                self._delete(line)
                continue
            is_merge = edits.merged.get(link[1]) == parent
            value = self._redirected(line.value, parent) if is_merge else self._reference(parent)
            self._splices.replace(line.start, line.end, f"{line.tag}: {value}")

    def _make_obsolete(self, gone: str, kept: str) -> None:
        lines, term = self._lines(gone), self._edits.concept(gone).term
        known = {(line.tag, *line.value.partition("!")[0].split()) for line in self._lines(kept)}
        for line in lines:
            if line.tag == "name":
                self._splices.replace(line.start, line.end, f"name: obsolete {line.value}")
            elif line.tag in ("relationship", "disjoint_from"):
                # An obsolete term may have no relations, so they pass to its replacement.
                self._delete(line)
                words = line.value.partition("!")[0].split()
                if (line.tag, *words) not in known and not self._is_either(words, kept):
                    self._new_lines[kept][line.tag, self._followed(line)] = None
            elif line.tag in ("intersection_of", "union_of", "equivalent_to", "is_obsolete"):
                self._delete(line)
        if any(line.tag in ("intersection_of", "union_of", "equivalent_to") for line in lines):
            logging.getLogger(__name__).warning("“%s” lost its logical definition", term)
        self._new_lines[gone] |= dict.fromkeys([("is_obsolete", "true"), ("replaced_by", kept)])

    def _is_either(self, words: list[str], kept: str) -> bool:
        return any(self._edits.merged.get(word, word) == kept for word in words)

    def _followed(self, line: _Line) -> str:
        found = _REFERENCE.match(f"{line.tag}: {line.value}")
        if not found or found["id"] not in self._edits.merged:
            return line.value
        kept = self._edits.merged[found["id"]]
        return (found["relation"] or "") + self._redirected(found["rest"], kept)

    def _redirect_references(self) -> None:
        for found in _REFERENCE.finditer(self._text):
            if not (kept := self._edits.merged.get(found["id"])):
                continue
            line = next(self._lines_between(*found.span()))
            if line.start in self._deleted:
                continue
            if line in self._lines(kept):
                self._delete(line)  # it would relate the term to itself
            else:
                self._splices.replace(line.start, line.end, f"{line.tag}: {self._followed(line)}")

    def _insert(self, key: str, new_lines: list[tuple[str, str]]) -> None:
        lines = [line for line in self._lines(key) if line.tag in _TAGS]
        for tag, value in new_lines:
            order = _TAGS.index(tag), value
            after = [line for line in lines if (_TAGS.index(line.tag), line.value) <= order][-1]
            self._splices.insert(after.end, f"\n{tag}: {value}")

    def _stanza(self, concept: Concept) -> str:
        above = self._edits.relative(concept.id)
        namespaces = [(one.tag, one.value) for one in self._lines(above) if one.tag == "namespace"]
        return new_stanza(
            concept, concept.id, [*namespaces[:1], *self._new_lines.pop(concept.id, ())]
        )


def new_stanza(concept: Concept, key: str, other_lines: list[tuple[str, str]]) -> str:
    lines = [
        ("id", key),
        ("name", _escaped(concept.term)),
        *[("def", f"{_quoted(concept.definition)} []")] * bool(concept.definition),
        *(("synonym", f"{_quoted(name)} EXACT []") for name in concept.synonyms),
        *other_lines,
    ]
    lines.sort(key=lambda line: _TAGS.index(line[0]))
    return "\n\n[Term]" + "".join(f"\n{tag}: {value}" for tag, value in lines)


def reference(key: str, term: str, modifiers: str = "") -> str:
    comment = f"! {' '.join(term.split())}" * bool(term)
    return " ".join(filter(None, [_escaped(key), modifiers, comment]))


def _escaped(text: str) -> str:
    return re.sub(r"[\\!{]", r"\\\g<0>", " ".join(text.split()))


def _quoted(text: str) -> str:
    return '"' + re.sub(r'[\\"]', r"\\\g<0>", text).replace("\n", "\\n") + '"'
