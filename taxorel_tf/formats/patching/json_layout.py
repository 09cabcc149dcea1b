"""JSON as a tree that can be edited, and that gives back every byte that was not."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from taxorel_tf.formats.patching.splices import line_end_of

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_ITEM = re.compile(
    rf"(?P<before>\s*+)(?:(?P<key>{_STRING})(?P<colon>\s*:\s*))?"
    rf"(?P<raw>{_STRING}|[\[\]{{}}]|[^\s,\]}}]+)(?:(?P<after>\s*),)?"
)
_CLOSING = {"{": "}", "[": "]"}


@dataclass(eq=False, slots=True)
class Json:
    """A value. `raw` is a scalar's text or a container's opening bracket; the rest is layout."""

    raw: str
    raw_key: str = ""
    colon: str = ""
    before: str = ""
    before_comma: str = ""
    before_closing: str = ""
    indentation: str = ""  # of the line on which it starts
    items: list["Json"] = field(default_factory=list)
    parent: "Json | None" = None

    @property
    def key(self) -> str:
        return json.loads(self.raw_key) if "\\" in self.raw_key else self.raw_key[1:-1]

    @property
    def is_object(self) -> bool:
        return self.raw == "{"

    @property
    def is_array(self) -> bool:
        return self.raw == "["

    @property
    def value(self) -> Any:
        return json.loads(self.text())

    def get(self, key: str) -> "Json | None":
        return next((item for item in reversed(self.items) if item.key == key), None)

    def walk(self) -> list["Json"]:
        found = [self]
        for one in found:
            found += one.items
        return found

    def text(self) -> str:
        if self.raw not in _CLOSING:
            return self.raw
        parts = [self.raw]
        for item in self.items:
            parts += [item.before, item.raw_key, item.colon, item.text(), item.before_comma + ","]
        closing = self.before_closing + _CLOSING[self.raw]
        return "".join([*(parts[:-1] if self.items else parts), closing])

    def remove(self) -> None:
        assert self.parent
        items = self.parent.items
        if items[0] is self and items[1:]:
            items[1].before = self.before
        items.remove(self)
        if not items:
            self.parent.before_closing = ""
        self.parent = None

    def replace_with(self, new: "Json") -> None:
        assert self.parent
        self.parent.items[self.parent.items.index(self)] = new
        new.parent, new.raw_key, new.colon = self.parent, self.raw_key, self.colon
        new.before, new.before_comma = self.before, self.before_comma
        new.shift_to(self.indentation)
        self.parent = None

    def shift_to(self, indentation: str) -> None:
        old, new = "\n" + self.indentation, "\n" + indentation
        for one in self.walk():
            one.before_closing = one.before_closing.replace(old, new)
            one.indentation = indentation + one.indentation.removeprefix(old[1:])
            if one is not self:
                one.before = one.before.replace(old, new)


def _parse(text: str) -> Json:
    holder = current = Json("[")
    indentation = ""
    for found in _ITEM.finditer(text):
        if "\n" in found["before"]:
            indentation = found["before"].rpartition("\n")[2]
        if found["raw"] in ("]", "}"):
            item, current = current, current.parent or holder
            item.before_closing = found["before"]
        else:
            item = Json(found["raw"], found["key"] or "", found["colon"] or "", found["before"])
            item.indentation, item.parent = indentation, current
            current.items.append(item)
            current = item if item.raw in _CLOSING else current
        item.before_comma = found["after"] or ""
    return holder


class JsonDocument:
    """
    >>> document = JsonDocument('{"trees": ["oak", "elm"]}')
    >>> document.add(document.root.get("trees"), document.new("ash"))
    >>> document.text()
    '{"trees": ["oak", "elm", "ash"]}'
    """

    def __init__(self, text: str) -> None:
        self._holder = _parse(text)
        self._holder.before_closing = self.root.before_closing
        self._members: dict[Json, dict[str, Json]] = {}
        self._ending = text[len(text.rstrip()) :]
        self._line_end = line_end_of(text)
        self._is_ascii = text.isascii() and "\\u" in text
        everything = self.root.walk()
        steps = (one.indentation for one in everything if one.indentation)
        self._step = next(steps, "")
        self._colon = next((one.colon for one in everything if one.colon), ": ")
        self._space = " " * self._colon.endswith(" ")

    @property
    def root(self) -> Json:
        return self._holder.items[0]

    def text(self) -> str:
        return self.root.before + self.root.text() + self._ending

    def at(self, pointer: str) -> Json:
        """The value that a JSON Pointer leads to, before any edit that would move it."""
        value = self.root
        for step in pointer.split("/")[1:]:
            if value.is_array:
                value = value.items[int(step)]
                continue
            if value not in self._members:
                self._members[value] = {member.key: member for member in value.items}
            value = self._members[value][step.replace("~1", "/").replace("~0", "~")]
        return value

    def parse(self, text: str) -> Json:
        value = _parse(text).items[0]
        value.parent = None
        return value

    def new(self, value: Any, *, beside: Json | None = None) -> Json:
        """A value on one line or on several, as the container `beside` is."""
        step = self._step if beside and "\n" in beside.before_closing else None
        separators = ("," + self._space * (step is None), self._colon)
        text = json.dumps(value, ensure_ascii=self._is_ascii, indent=step, separators=separators)
        return self.parse(text.replace("\n", self._line_end))

    def add(self, container: Json, item: Json, key: str = "", *, at: int | None = None) -> None:
        items = container.items
        at = len(items) if at is None else at
        if items:
            item.before = items[-1].before
            if len(items) == 1 and "\n" not in item.before:
                item.before = self._space
            if at == 0:
                item.before, items[0].before = items[0].before, item.before
        elif container.parent and "\n" in container.parent.before_closing:
            container.before_closing = self._line_end + container.indentation
            item.before = container.before_closing + self._step
        else:
            item.before = ""
        is_new_line = "\n" in item.before
        item.shift_to(item.before.rpartition("\n")[2] if is_new_line else container.indentation)
        item.raw_key, item.colon = (self.new(key).raw, self._colon) if key else ("", "")
        item.parent, item.before_comma = container, ""
        items.insert(at, item)

    def as_array(self, item: Json) -> Json:
        """`item` if it is an array, or else a new one that takes its place and holds it."""
        if item.is_array:
            return item
        item.replace_with(array := self.new([]))
        if item.raw != "null":
            self.add(array, item)
        return array
