"""Keeps a workbook's references right when the rows of one of its sheets are renumbered."""

import html
import re

from taxorel_tf.formats.patching.sheets import Row
from taxorel_tf.formats.patching.xml_spans import escaped
from taxorel_tf.formats.workbooks import MAX_SHEET_ROWS

_COLUMN = r"\$?[A-Z]{1,3}\$?"
_REFERENCE = re.compile(
    r'"[^"]*"|\[[^\]]*\](?:[\w.]+![\w$:]+)?|'  # text, and what is in a table or another workbook
    rf"(?<![\w.$])(?:(?P<sheet>'(?:[^']|'')+'|[\w.]+)!)?"
    rf"(?P<left>{_COLUMN})(?P<top>\d+)(?::(?P<right>{_COLUMN})(?P<bottom>\d+))?(?![\w(!])"
)
_FORMULA = re.compile(
    r"(<(?:\w+:)?(?:f|formula[12]?|sqref|definedName)(?:\s[^<>]*)?(?<!/)>)([^<]+)"
)
_RANGES = re.compile(r'(\s(?:ref|sqref)=")([^"<>]*)(?=[^<>]*>)')
_ON_ONE_CELL = re.compile(
    r'<((?:\w+:)?(?:hyperlink|comment|threadedComment))\s[^<>]*?\bref="[A-Z]+(\d+)"[^<>]*?'
    r"(?:/>|>.*?</\1>)",
    re.DOTALL,
)
_NO_LINKS = re.compile(r"<((?:\w+:)?hyperlinks)>\s*</\1>")  # which Excel takes for damage
_NOTE_SHAPE = re.compile(r"<(\w+:shape)\s.*?</\1>", re.DOTALL)


class Renumbering:
    """A reference to a cell follows its row. A range's ends keep to the rows that stay put."""

    def __init__(self, sheet: str, row_count: int, rows: list[Row]) -> None:
        self._sheet, self._last, self._shift = sheet.casefold(), row_count, len(rows) - row_count
        self._numbers = {row.number: at for at, row in enumerate(rows, 1) if not row.is_new}
        self.is_needed = self._shift or any(old != new for old, new in self._numbers.items())
        settled = {row.number for row in rows if not (row.is_new or row.is_moved)}
        self._settled_up_to = [0]
        for number in range(1, row_count + 1):
            last = self._settled_up_to[-1]
            self._settled_up_to.append(self._numbers[number] if number in settled else last)

    def row(self, number: int) -> int | None:
        if number > self._last:
            return min(number + self._shift, MAX_SHEET_ROWS)
        return self._numbers.get(number)

    def range(self, top: int, bottom: int) -> tuple[int, int]:
        first = self.row(top) if top > self._last else self._settled_up_to[top - 1] + 1
        # A range that reaches the last row takes in the rows that are added after it.
        is_open = bottom >= self._last
        last = min(bottom + self._shift, MAX_SHEET_ROWS) if is_open else self._settled_up_to[bottom]
        return first or 1, max(first or 1, last)

    def in_formulas(self, xml: str, *, is_own_sheet: bool) -> str:
        def formula(found: re.Match[str]) -> str:
            text = html.unescape(found[2])
            new = _REFERENCE.sub(lambda one: self._moved(one, is_own_sheet, "#REF!"), text)
            return found[0] if new == text else found[1] + escaped(new)

        return _FORMULA.sub(formula, xml)

    def in_attributes(self, xml: str) -> str:
        """For the sheet's own links, filters and rules, and for its tables and comments."""
        xml = _ON_ONE_CELL.sub(lambda found: found[0] if self.row(int(found[2])) else "", xml)
        xml = _NO_LINKS.sub("", xml)
        return _RANGES.sub(
            lambda found: found[1] + _REFERENCE.sub(lambda one: self._moved(one, True), found[2]),
            xml,
        )

    def in_note_shapes(self, xml: str) -> str:
        """A comment's box is in a part of its own, which counts rows from 0."""

        def shape(found: re.Match[str]) -> str:
            if not (row := re.search(r"(?<=:Row>)\d+", found[0])):
                return found[0]
            new = self.row(int(row[0]) + 1)
            return f"{found[0][: row.start()]}{new - 1}{found[0][row.end() :]}" if new else ""

        return _NOTE_SHAPE.sub(shape, xml)

    def _moved(self, found: re.Match[str], is_own_sheet: bool, if_deleted: str = "") -> str:
        sheet = (found["sheet"] or "").strip("'").replace("''", "'").casefold()
        if not found["top"] or (sheet != self._sheet if sheet else not is_own_sheet):
            return found[0]
        old_top, old_bottom = int(found["top"]), int(found["bottom"] or found["top"])
        prefix = found[0][: found.start("left") - found.start()]
        if old_top == old_bottom and (row := self.row(old_top)):
            top = bottom = row
        elif old_top == old_bottom and if_deleted:
            return prefix + if_deleted
        else:
            top, bottom = self.range(old_top, old_bottom)
        end = f":{found['right']}{bottom}" if found["right"] else ""
        return f"{prefix}{found['left']}{top}{end}"
