"""Where each element stands in XML that a reader has checked, and edits to elements."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from xml.parsers import expat
from xml.sax.saxutils import escape

from taxorel_tf.formats.patching.splices import Span, Splices

_START_TAG = re.compile(r"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
_ATTRIBUTE = re.compile(r"""\s+([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(eq=False, slots=True)
class Element:
    """`name` and the keys of `attributes` are as written, with their prefixes."""

    name: str
    attributes: dict[str, str]
    parent: "Element | None"
    start: int
    content_start: int
    content_end: int = 0
    end: int = 0
    text: str = ""
    children: list["Element"] = field(default_factory=list)

    @property
    def local_name(self) -> str:
        return self.name.rpartition(":")[2]

    def named(self, local_name: str) -> list["Element"]:
        return [child for child in self.children if child.local_name == local_name]

    def walk(self) -> Iterator["Element"]:
        """This element and all in it, in the file's order."""
        waiting = [self]
        while waiting:
            yield (element := waiting.pop())
            waiting += reversed(element.children)


def parse_spans(text: str, keep: Callable[[Element], bool] = lambda element: True) -> Element:
    """The root. An element that `keep` turns down when it ends is left out, to save memory."""
    data = text.encode()
    parser = expat.ParserCreate("utf-8")
    parser.buffer_text = True
    stack = [Element("", {}, None, 0, 0)]
    bytes_read = characters_read = 0

    def offset() -> int:
        nonlocal bytes_read, characters_read
        characters_read += len(data[bytes_read : parser.CurrentByteIndex].decode())
        bytes_read = parser.CurrentByteIndex
        return characters_read

    def start(name: str, attributes: dict[str, str]) -> None:
        tag = _START_TAG.match(text, offset())
        assert tag, "an entity holds no elements"
        stack.append(Element(name, attributes, stack[-1], *tag.span()))

    def end(name: str) -> None:
        element = stack.pop()
        element.content_end = element.end = element.content_start
        if text[element.content_start - 2] != "/":
            element.content_end = offset()
            element.end = text.index(">", element.content_end) + 1
        if len(stack) == 1 or keep(element):
            stack[-1].children.append(element)

    def characters(more: str) -> None:
        if stack[-1].text.strip() or not more.isspace():
            stack[-1].text += more

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = characters
    parser.Parse(data, True)
    return stack[0].children[0]


def without_controls(text: str) -> str:
    """With spaces for the characters that XML cannot hold."""
    return _NOT_XML.sub(" ", text)


def escaped(text: str) -> str:
    return escape(without_controls(text))


def in_quotes(value: str) -> str:
    """A value as it stands between an attribute's quotes, of either kind."""
    return escaped(value).replace('"', "&quot;").replace("'", "&apos;")


def tag(name: str, attributes: Mapping[str, str], content: str | None = None) -> str:
    """An element's markup. The attributes' values and the content are already escaped."""
    opening = "<" + name + "".join(f' {key}="{value}"' for key, value in attributes.items())
    return f"{opening}/>" if content is None else f"{opening}>{content}</{name}>"


class XmlSplices(Splices):
    def value_span(self, element: Element, name: str) -> Span:
        """Where the value of an attribute that the element has stands, without its quotes."""
        attributes = _ATTRIBUTE.finditer(self.text, element.start, element.content_start)
        found = next(one for one in attributes if one[1] == name)
        return found.span(found.lastindex or 0)

    def set_attribute(self, element: Element, name: str, value: str) -> None:
        if name in element.attributes:
            self.replace(*self.value_span(element, name), in_quotes(value))
        else:
            self.insert(element.start + 1 + len(element.name), f' {name}="{in_quotes(value)}"')

    def add_after(self, sibling: Element, markup: str) -> None:
        self.insert(sibling.end, self.break_before(sibling.start) + markup)

    def add_into(self, element: Element, markups: list[str], indentation: str) -> None:
        """Append children. For an element that is empty, call this once."""
        if element.children:
            for markup in markups:
                self.add_after(element.children[-1], markup)
            return
        content = self.nested(markups, self.break_before(element.start), indentation)
        if element.content_start == element.end:
            slash = element.end - 2
            start = slash - len(self.space_before(slash))
            self.replace(start, element.end, f">{content}</{element.name}>")
        else:
            start = element.content_end - len(self.space_before(element.content_end))
            self.replace(start, element.content_end, content)

    def indentation(self, root: Element) -> str:
        """What the file adds to the indentation at each level."""
        for element in root.walk():
            if element is not root and element.children:
                inner = self.break_before(element.children[0].start)
                return inner.removeprefix(self.break_before(element.start))
        return "  "

    @staticmethod
    def nested(markups: list[str], line_break: str, indentation: str) -> str:
        """The content of an element that stands after `line_break`."""
        if "\n" not in line_break:
            return "".join(markups)
        return "".join(line_break + indentation + markup for markup in markups) + line_break
