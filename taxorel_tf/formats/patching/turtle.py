"""Edits to Turtle and N-Triples, in the layout that the file already has."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from taxorel_tf.formats.patching.splices import Span, Splices, respelled
from taxorel_tf.formats.patching.statements import (
    TRUE,
    TYPE,
    Pair,
    StatementEdits,
    Text,
    Value,
    by_predicate,
    is_blank,
    prefixed,
)
from taxorel_tf.formats.patching.turtle_spans import Block, TurtleSpans

_SEPARATOR = re.compile(r"(#[^\n]*)|[ \t]*[;,]")
_REST_OF_LINE = re.compile(r"(?:[ \t]*#[^\r\n]*)?")


class TurtleDocument:
    def __init__(self, text: str, base: str) -> None:
        self._text = text
        self._spans = TurtleSpans(text, base)
        self.statements = self._spans.statements
        self._blocks = self._spans.blocks
        self._indices: dict[str, list[int]] = defaultdict(list)
        for index, block in enumerate(self._blocks):
            self._indices[block.subject].append(index)
        groups = [block.groups for block in self._blocks]
        self._semicolon = self._usual_gap(
            ((one[-2].end, one[-1].start) for one in groups if len(one) > 1), " ;\n    "
        )
        lists = (group.statements for one in groups for group in one)
        self._comma = self._usual_gap(((a[0].end, a[1].start) for a in lists if len(a) > 1), ", ")
        # As in N-Triples, each triple is a sentence of its own.
        self._is_flat = all(len(one) == 1 and len(one[0].statements) == 1 for one in groups)

    def patched(self, edits: StatementEdits) -> str:
        splices = Splices(self._text)
        for statement, value in edits.replaced.items():
            splices.replace(statement.start, statement.end, self._written(value))
        joined: dict[Block, dict[str, list[Value]]] = defaultdict(dict)
        for subject, pairs in edits.added.items():
            if self._is_flat or subject not in self._indices:
                self._add_blocks(splices, subject, pairs, edits.neighbours.get(subject, subject))
                continue
            for predicate, values in by_predicate(pairs).items():
                joined[self._home(subject, predicate)][predicate] = values
        for subject in {statement.subject for statement in edits.removed} | edits.added.keys():
            for block in map(self._blocks.__getitem__, self._indices.get(subject, ())):
                self._edit_block(splices, block, edits, joined.get(block, {}))
        return splices.result()

    def _home(self, subject: str, predicate: str) -> Block:
        """The subject's block that has this predicate or, failing that, its longest."""
        return max(
            (self._blocks[index] for index in self._indices[subject]),
            key=lambda block: (
                any(group.statements[0].predicate == predicate for group in block.groups),
                len(block.groups),
            ),
        )

    def _edit_block(
        self, splices: Splices, block: Block, edits: StatementEdits, added: dict[str, list[Value]]
    ) -> None:
        kept_groups = []
        for group in block.groups:
            kept = [statement not in edits.removed for statement in group.statements]
            values = [*map(self._written, added.pop(group.statements[0].predicate, ()))]
            kept_groups.append(any(kept) or bool(values))
            if kept_groups[-1]:
                spans = [(statement.start, statement.end) for statement in group.statements]
                self._edit_list(splices, spans, kept, values, self._comma)
        groups = [self._group(predicate, values) for predicate, values in added.items()]
        if any(kept_groups) or groups:
            spans = [(group.start, group.end) for group in block.groups]
            self._edit_list(splices, spans, kept_groups, groups, self._semicolon)
        elif block.groups:
            splices.delete(block.start, block.end)

    def _edit_list(
        self, splices: Splices, spans: list[Span], kept: list[bool], added: list[str], usual: str
    ) -> None:
        """New items take the places of dropped ones. Comments between the items stay."""
        separator = self._usual_gap([(spans[-2][1], spans[-1][0])] if kept[1:] else [], usual)
        gone = [index for index, stays in enumerate(kept) if not stays]
        for index, item in zip(gone, added, strict=False):
            splices.replace(*spans[index], item)
            kept[index] = True
        added = added[len(gone) :]
        last = max(index for index, stays in enumerate(kept) if stays)
        for index, (start, end) in enumerate(spans):
            if kept[index]:
                continue
            gap = (end, spans[index + 1][0]) if index < last else (spans[index - 1][1], start)
            between = self._text[slice(*gap)]
            comments = _SEPARATOR.sub(r"\1", between) if "#" in between else ""
            splices.replace(start, end, "")
            splices.replace(*gap, comments.lstrip(" \t") if index < last else comments)
        if sum(kept) > 1 and "\n" in splices.break_before(spans[last][0]):
            # The last line has the full stop, so new lines go above it and it does not change.
            splices.insert(spans[last][0], "".join(item + separator for item in added))
        elif added:
            splices.insert(spans[last][1], "".join(separator + item for item in added))

    def _add_blocks(
        self, splices: Splices, subject: str, pairs: list[Pair], neighbour: str
    ) -> None:
        index = self._indices.get(neighbour, [len(self._blocks) - 1])[-1]
        model = self._blocks[index]
        gap = self._text[self._blocks[index - 1].end : model.start] if index else ""
        # Protégé heads each block with a comment that gives its IRI.
        if re.fullmatch(rf"\s*#+ *{re.escape(model.subject)}\s*", gap):
            gap = gap.replace(model.subject, subject)
        else:
            gap = "\n\n" if splices.space_before(model.start).count("\n") > 1 else "\n"
        groups = [[pair] for pair in pairs] if self._is_flat else [pairs]
        # A block about an axiom stays beside the class that it annotates.
        while index + 1 < len(self._blocks) and is_blank(self._blocks[index + 1].subject):
            index += 1
        at = _REST_OF_LINE.match(self._text, self._blocks[index].end).end()  # type: ignore[union-attr]
        name = self._written(subject, neighbour)
        semicolon = self._usual_gap(
            ((one.end, other.start) for one, other in pairwise(model.groups)), self._semicolon
        )
        # Protégé lines the predicates up under the first.
        if model.groups and semicolon.endswith("\n" + " " * (model.groups[0].start - model.start)):
            semicolon = semicolon.rstrip(" ") + " " * (len(name) + 1)
        for one in groups:
            body = semicolon.join(self._group(*item) for item in by_predicate(one).items())
            splices.insert(at, f"{gap}{name} {body} .")

    def _usual_gap(self, gaps: Iterable[Span], default: str) -> str:
        texts = Counter(text for gap in gaps if "#" not in (text := self._text[slice(*gap)]))
        return max(texts, key=texts.__getitem__, default=default)

    def _group(self, predicate: str, values: list[Value]) -> str:
        return f"{self._written(predicate)} {self._comma.join(map(self._written, values))}"

    def _written(self, value: Value, neighbour: str = "") -> str:
        spellings, prefixes = self._spans.spellings, self._spans.prefixes
        if isinstance(value, Text):
            text = json.dumps(value.text, ensure_ascii=False)
            if value.datatype:
                is_bare = prefixes and value == TRUE
                return value.text if is_bare else f"{text}^^{self._written(value.datatype)}"
            return f"{text}@{value.language}" if value.language else text
        if value == TYPE and not self._is_flat:
            return spellings.get(value, "a")
        if value not in spellings:
            if not (example := spellings.get(neighbour, "")).startswith("<"):
                return prefixed(value, prefixes) or f"<{value}>"
            spellings[value] = f"<{respelled(value, neighbour, example[1:-1])}>"
        return spellings[value]
