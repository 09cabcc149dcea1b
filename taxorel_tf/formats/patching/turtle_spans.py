"""Where each triple stands in Turtle or N-Triples that a reader has checked."""

import re
from dataclasses import dataclass, field

from taxorel_tf.formats.patching.statements import (
    FIRST,
    NIL,
    REST,
    TYPE,
    Statement,
    Text,
    Value,
    new_blank,
    resolved,
)

_LETTER = r"""[^\s;,\[\]()<"'#\\.]"""
_WORD = rf"(?:{_LETTER}++|\\.|\.++(?={_LETTER}))++"
_STRING = "|".join(
    rf"{q * 3}(?:[^{q}\\]++|\\.|{q}(?!{q * 2}(?!{q})))*+{q * 3}|{q}(?:[^{q}\\]++|\\.)*+{q}"
    for q in "\"'"
)
_TOKEN = re.compile(
    r"(?:\s++|#[^\n]*+)*+(?P<token>"
    rf"(?P<string>{_STRING})(?:@(?P<language>[\w-]+)|\^\^(?:<[^>]*>|{_WORD}))?"
    rf"|<[^>]*>|[+-]?\d*\.?\d+(?:[eE][+-]?\d+)?|[;,.\[\]()]|{_WORD}|\Z)",
    re.DOTALL,
)
_BARE_LITERAL = re.compile(r"true|false|[\d.eE+-]+")
_ESCAPE = re.compile(r"\\(?:u(\w{4})|U(\w{8})|(.))")
_CONTROLS = dict(zip("tbnrf", "\t\b\n\r\f", strict=True))


def _unescaped(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        number = escape[1] or escape[2]
        return chr(int(number, 16)) if number else _CONTROLS.get(escape[3], escape[3])

    return _ESCAPE.sub(character, text)


@dataclass(eq=False, slots=True)
class Group:
    """A predicate, written at `start`, and its values."""

    start: int
    statements: list[Statement]

    @property
    def end(self) -> int:
        return self.statements[-1].end


@dataclass(eq=False, slots=True)
class Block:
    """All from a subject to its full stop."""

    subject: str
    start: int
    end: int = 0
    groups: list[Group] = field(default_factory=list)


class TurtleSpans:
    def __init__(self, text: str, base: str) -> None:
        self.base = base
        self.prefixes: dict[str, str] = {}
        self.statements: list[Statement] = []
        self.blocks: list[Block] = []
        self.spellings: dict[Value, str] = {}
        self._names: dict[str, Value] = {}
        self._matches = _TOKEN.finditer(text)
        self._match = next(self._matches)
        self._end = 0
        while self._next:
            if self._next.lower() in ("@prefix", "prefix", "@base", "base"):
                self._directive()
            else:
                self._block()

    @property
    def _next(self) -> str:
        return self._match["token"]

    def _take(self) -> re.Match[str]:
        match, self._match = self._match, next(self._matches)
        self._end = match.end()
        return match

    def _directive(self) -> None:
        keyword = self._take()["token"].lower()
        if keyword.endswith("prefix"):
            prefix = self._take()["token"].removesuffix(":")
            self.prefixes[prefix] = str(self._value())
        else:
            self.base = str(self._value())
        if keyword.startswith("@"):
            self._take()
        self._names.clear()
        self.spellings.clear()

    def _block(self) -> None:
        block = Block(new_blank(), self._match.start("token")) if self._next == "[" else None
        if block:
            self._take()
            block.groups = self._groups(block.subject)
            self._take()
        else:
            start = self._match.start("token")
            block = Block(str(self._value()), start)
        block.groups += self._groups(block.subject)
        block.end = self._take().end()
        self.blocks.append(block)

    def _groups(self, subject: str) -> list[Group]:
        groups = []
        while self._next not in (".", "]"):
            if self._next == ";":
                self._take()
                continue
            start, predicate = self._match.start("token"), str(self._value())
            groups.append(Group(start, [self._statement(subject, predicate)]))
            while self._next == ",":
                self._take()
                groups[-1].statements.append(self._statement(subject, predicate))
        return groups

    def _statement(self, subject: str, predicate: str) -> Statement:
        start, value = self._match.start("token"), self._value()
        self.statements.append(Statement(subject, predicate, value, start, self._end))
        return self.statements[-1]

    def _value(self) -> Value:
        match = self._take()
        token = match["token"]
        if string := match["string"]:
            quotes = 3 if string.startswith(string[0] * 3) else 1
            return Text(_unescaped(string[quotes:-quotes]), match["language"] or "")
        if token == "[":
            self._groups(node := new_blank())
            self._take()
            return node
        if token == "(":
            return self._collection()
        if token not in self._names:
            self._names[token] = self._named(token)
            self.spellings.setdefault(self._names[token], token)
        return self._names[token]

    def _collection(self) -> str:
        cells: list[str] = []
        while self._next != ")":
            cells.append(new_blank())
            self._statement(cells[-1], FIRST)
        self._take()
        cells.append(NIL)
        self.statements += map(Statement, cells, [REST] * len(cells), cells[1:])
        return cells[0]

    def _named(self, token: str) -> Value:
        if token == "a":
            return TYPE
        if token.startswith("<"):
            return resolved(_unescaped(token[1:-1]), self.base)
        prefix, colon, name = token.partition(":")
        if _BARE_LITERAL.fullmatch(token):
            return Text(token)
        if not colon:
            raise SyntaxError(f"{token} is not in Turtle 1.1")
        if prefix == "_":
            return token
        return self.prefixes[prefix] + _unescaped(name)
