"""CSV, TSV and plain lines as a sheet. A cell that has not changed keeps its quotes and spaces."""

import re
from functools import cached_property
from unicodedata import normalize

from taxorel_tf.formats.patching.sheets import Row
from taxorel_tf.formats.patching.splices import line_end_of

_FORMULA = re.compile(r"[=+@]|-(?!\d*$)")


class LineSheet:
    """Each line is one cell, with its indentation."""

    def __init__(self, text: str) -> None:
        self._line_end = line_end_of(text)
        self._is_ended = text.endswith("\n")
        self._lines: dict[int, tuple[str, str]] = {}
        self.rows: list[Row] = []
        number = 1
        for line, end in self._records(text):
            if line or end:
                self._lines[number] = line, end
                self.rows.append(Row(number, self._values(line)))
                number += line.count("\n") + 1

    def _records(self, text: str) -> list[tuple[str, str]]:
        return re.findall(r"(.*?)(\r?\n|\Z)", text)

    def _values(self, line: str) -> list[str]:
        return [line]

    def _line(self, row: Row, before: str) -> str:
        return row[0]

    def written(self, rows: list[Row]) -> str:
        parts = []
        for row in rows:
            line, end = self._lines[row.number]
            parts += [self._line(row, line), end or self._line_end]
        return "".join(parts if self._is_ended else parts[:-1])


class TextSheet(LineSheet):
    def __init__(self, text: str, separator: str, *, is_quoted: bool, is_csv: bool) -> None:
        self._separator, self._is_quoted, self._is_csv = separator, is_quoted, is_csv
        plain = rf"(?:[^{re.escape(separator)}\r\n]++|\r(?!\n))*+"
        self._cell = rf'(?: *"(?:[^"]++|"")*+")?{plain}' if is_quoted else plain
        self._cells = re.compile(rf"({self._cell}){re.escape(separator)}").findall
        super().__init__(text)

    def _records(self, text: str) -> list[tuple[str, str]]:
        cell, separator = self._cell, re.escape(self._separator)
        return re.findall(rf"({cell}(?:{separator}{cell})*+)(\r?\n|\Z)", text)

    def _split(self, line: str) -> list[str]:
        return self._cells(line + self._separator) if '"' in line else line.split(self._separator)

    def _value(self, raw: str) -> str:
        text = raw.strip()
        is_quoted = self._is_quoted and text.startswith('"')
        return normalize("NFC", text[1:-1].replace('""', '"').strip() if is_quoted else text)

    def _values(self, line: str) -> list[str]:
        return [*map(self._value, self._split(line))]

    def _line(self, row: Row, before: str) -> str:
        values = self._values(before)
        if row.cells == values:
            return before
        raws = self._split(before)
        spellings = dict(zip(values, raws, strict=True))
        cells = []
        for column in range(max(len(row.cells), len(raws))):
            old, text = raws[min(column, len(raws) - 1)], row[column]
            if self._value(old) == text and column < len(raws):
                cells.append(old)
            elif text and len(row.cells) > len(raws) and text in spellings:
                cells.append(spellings[text])  # it has shifted for a new column
            else:
                cells.append(old[: len(old) - len(old.lstrip())] + self._spelled(text, column))
        return self._separator.join(cells)

    def _spelled(self, text: str, column: int) -> str:
        # CSV is what spreadsheets open, and they run a cell that starts like a formula.
        if self._is_csv and _FORMULA.match(text) and text not in self._known_values:
            text = "'" + text
        needs_quotes = self._separator in text or "\n" in text or '"' in text
        # In TSV a quotation mark inside a cell is plain text, unless the file has quoted cells.
        if self._separator == "\t" and not self._quoted_kinds and not text.startswith('"'):
            needs_quotes = False
        kind = bool(text) and column
        if self._is_quoted and (needs_quotes or self._quoted_kinds.get((bool(text), kind))):
            return '"' + text.replace('"', '""') + '"'
        return text

    @cached_property
    def _known_values(self) -> set[str]:
        return {self._value(raw) for line, _ in self._lines.values() for raw in self._split(line)}

    @cached_property
    def _quoted_kinds(self) -> dict[tuple[bool, int], bool]:
        """For empty cells, and each column's filled ones, whether all have quotes."""
        kinds: dict[tuple[bool, int], bool] = {}
        has_quotes = False
        for line, _ in [one for one in self._lines.values() if one[0].strip()][1:][-200:]:
            for column, raw in enumerate(self._split(line)):
                is_filled, is_quoted = bool(self._value(raw)), raw.lstrip().startswith('"')
                kind = is_filled, is_filled and column
                kinds[kind] = kinds.get(kind, True) and is_quoted
                has_quotes |= is_quoted
        return kinds if has_quotes else {}
