"""The headings and list items of a Markdown outline, each with the paragraph that describes it.

CommonMark would not nest an item that is indented too little. People mean it as nested, so any
indentation counts, as in a plain outline.
"""

import re
from typing import NamedTuple

SUFFIXES = (".md", ".markdown")

_NUMBER = r"\d{1,4}(?:(?:\.\d{1,4})+[.)]?|[.)])"
_HEADING = r"#{1,6} +"
_ITEM = rf"[^\S\n]*+(?:[-*+•]|{_NUMBER})[^\S\n]++(?:\[[ xX]\] +)?"
_RULE = r"[^\S\n]*+(?:```.*|[-*_= ]{3,}\r?)$"
_PROSE = rf"(?!{_HEADING}|{_ITEM}|{_RULE})[^\S\n]*+[^\s|<].*?(?=\r?$)"
_PARAGRAPH = rf"(?:\r?\n{_PROSE})++"
_BLANKS = r"(?:\r?\n[^\S\n]*?(?=\r?\n))++"
_ENTRY = re.compile(
    rf"^(?!{_RULE})(?P<mark>(?P<heading>{_HEADING})|{_ITEM})(?P<name>\S.*?)(?=\r?$)"
    # After a blank line, a paragraph belongs to a list item only if it is indented.
    rf"(?P<prose>(?:{_BLANKS}(?(heading)|(?=\r?\n[ \t])))?{_PARAGRAPH})?",
    re.MULTILINE,
)
_FRONT_MATTER = re.compile(r"--- *\r?\n\w+:.*?\n---\s", re.DOTALL)
_NUMBERED = re.compile(rf"(?:{_NUMBER}|\d{{1,4}}) +(?=\S)")
UNDERLINED = re.compile(r"^[^\s#*+`|-].*\n(?:===+|---+) *$", re.MULTILINE)


class Entry(NamedTuple):
    """`mark + name + prose` is the entry's text, which starts on the line `number`."""

    number: int
    mark: str
    name: str
    prose: str = ""

    @property
    def is_heading(self) -> bool:
        return self.mark.startswith("#")

    @property
    def indentation(self) -> str:
        return self.mark.removesuffix(self.mark.lstrip())

    @property
    def depth(self) -> int:
        """Greater for what is nested deeper. Every list item is deeper than every heading."""
        return self.mark.count("#") - 7 if self.is_heading else len(self.indentation.expandtabs(4))


def without_front_matter(text: str) -> str:
    """With empty lines in its place."""
    found = _FRONT_MATTER.match(text)
    return "\n" * found[0].count("\n") + text[found.end() :] if found else text


def entries(text: str) -> list[Entry]:
    """All but the document's title, which is a first heading that alone has one `#`."""
    text, found, number, end = without_front_matter(text), [], 1, 0
    for match in _ENTRY.finditer(text):
        number, end = number + text.count("\n", end, match.start()), match.start()
        found.append(Entry(number, match["mark"], match["name"], match["prose"] or ""))
    if [at for at, entry in enumerate(found) if entry.mark.startswith("# ")] == [0]:
        del found[0]
    names = [entry.name for entry in found if entry.is_heading]
    if names and names[0].startswith(("1.", "1)", "1 ")) and all(map(_NUMBERED.match, names)):
        return [_with_number_in_mark(entry) if entry.is_heading else entry for entry in found]
    return found


def _with_number_in_mark(entry: Entry) -> Entry:
    name = _NUMBERED.sub("", entry.name, 1)
    return entry._replace(mark=entry.mark + entry.name.removesuffix(name), name=name)
