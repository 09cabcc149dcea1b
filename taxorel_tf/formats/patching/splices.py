"""Replacements in a text, all given by offsets into the original."""

import re
from itertools import takewhile

Span = tuple[int, int]

_LINE_END = re.compile(r"\r?\n")
_REST_OF_LINE = re.compile(r"[ \t]*(\r?\n|\Z)")
_BLANK_LINE = re.compile(r"[ \t]*\r?\n[ \t]*(\r?\n|\Z)")
_SPACES = re.compile(r"[ \t]*")


def line_end_of(text: str) -> str:
    found = _LINE_END.search(text)
    return found[0] if found else "\n"


def reindented(text: str, old: str, new: str) -> str:
    """Shift the lines after the first from one indentation to another."""
    return re.sub(f"\n{old}(?![\r\n])", f"\n{new}", text)


def respelled(name: str, example: str, spelling: str) -> str:
    """Abbreviate `name` as `spelling` abbreviates `example`, if the two start alike.

    >>> respelled("http://example.org/oak", "http://example.org/elm", "&ex;elm")
    '&ex;oak'
    """
    pairs = zip(reversed(example), reversed(spelling), strict=False)
    shared = len([*takewhile(lambda pair: pair[0] == pair[1], pairs)])
    long, short = example[: len(example) - shared], spelling[: len(spelling) - shared]
    return short + name.removeprefix(long) if name.startswith(long) else name


class Splices:
    """New text takes the original's line ends. An edit inside a deleted span is dropped.

    >>> splices = Splices("oak\\nelm\\nash\\n")
    >>> splices.delete(4, 7)
    >>> splices.insert(3, " tree")
    >>> splices.result()
    'oak tree\\nash\\n'
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self._line_end = line_end_of(text)
        self._edits: list[tuple[int, int, str]] = []

    def replace(self, start: int, end: int, new: str) -> None:
        self._edits.append((start, end, _LINE_END.sub(self._line_end, new)))

    def insert(self, at: int, new: str) -> None:
        self.replace(at, at, new)

    def delete(self, start: int, end: int) -> None:
        """Delete a span, and its lines if it has them to itself."""
        space = self.space_before(start)
        line_break, rest = self.break_before(start), _REST_OF_LINE.match(self.text, end)
        if "\n" not in space and len(space) < start:
            start -= len(space)
        elif not rest:
            end = _SPACES.match(self.text, end).end()  # type: ignore[union-attr]
        elif "\n" not in space:
            end = rest.end()
        else:
            start -= len(space if _BLANK_LINE.match(self.text, end) else line_break)
        self.replace(start, end, "")

    def cut(self, start: int, end: int) -> str:
        """The text of a span with the edits made in it so far, to be put somewhere else."""
        return self._spliced([e for e in self._edits if start < e[0] and e[1] < end], start, end)

    def space_before(self, at: int) -> str:
        start = at
        while start and self.text[start - 1] in " \t\r\n":
            start -= 1
        return self.text[start:at]

    def break_before(self, at: int) -> str:
        """What sets the text at `at` apart: a line end and its indentation, or only spaces."""
        space = self.space_before(at)
        found = re.search(r"\r?\n[ \t]*\Z", space)
        return found[0] if found else space

    def result(self) -> str:
        return self._spliced(self._edits, 0, len(self.text))

    def _spliced(self, edits: list[tuple[int, int, str]], at: int, stop: int) -> str:
        parts = []
        # Of edits that start together, insertions come first and then the widest.
        for start, end, new in sorted(edits, key=lambda e: (e[0], e[0] != e[1], -e[1])):
            if start >= at or end > at:
                parts += [self.text[at:start], new]
                at = end
        return "".join([*parts, self.text[at:stop]])
