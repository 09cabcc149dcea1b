"""A sheet of an XLSX workbook as numbered rows of text."""

import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any
from xml.parsers import expat

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.layout import HEADER_SEARCH_ROWS, Layout
from taxorel_tf.formats.limits import MAX_FILE_BYTES, expansion_limit
from taxorel_tf.storage import PathLike

Row = tuple[int, list[str]]

MAX_SHEET_ROWS = 2**20  # as in Excel
# Stands for a formula with no saved value, which matters only in a column that is used. XML
# cannot hold this character.
UNSAVED = "\x01"
UNSAVED_PROBLEM = "a formula has no saved value; open the workbook in a spreadsheet and save it"


def is_workbook(path: PathLike) -> bool:
    return Path(path).suffix.casefold() == ".xlsx"


@contextmanager
def open_sheet(
    path: PathLike, layout: Layout, name: str | None
) -> Iterator[tuple[str, tuple[str, ...], Iterator[Row]]]:
    """A sheet's name, those of the other visible ones, and its rows.

    Without a `name`, it is the first visible sheet of those whose header fits `layout` best.
    """
    import openpyxl

    allowed = min(expansion_limit(Path(path).stat().st_size), MAX_FILE_BYTES)
    with zipfile.ZipFile(Path(path)) as archive:
        if sum(member.file_size for member in archive.infolist()) > allowed:
            raise TaxorelError(f"{path}: unpacks to more than {allowed >> 20} MB")

    def evidence(sheet: Any) -> tuple[int, bool]:
        head = [cells for _, cells in islice(_saved_rows(sheet, path), HEADER_SEARCH_ROWS)]
        return layout.evidence(head), bool(head)

    # openpyxl reports a missing part as a KeyError, broken XML as a SyntaxError, and so on.
    with (
        reading(path, LookupError, SyntaxError, TypeError, ValueError, expat.ExpatError),
        closing(openpyxl.load_workbook(Path(path), read_only=True, data_only=True)) as book,
    ):
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        sheet = max(visible, key=evidence) if name is None else _named(book, name, path)
        others = tuple(other.title for other in visible if other is not sheet)
        yield sheet.title, others, _shown_rows(sheet, path)


def _named(book: Any, name: str, path: PathLike) -> Any:
    for sheet in book.worksheets:
        if sheet.title.strip().casefold() == name.strip().casefold():
            return sheet
    raise TaxorelError(f"{path}: no sheet is named {name!r}; it has {book.sheetnames}")


def _saved_rows(sheet: Any, path: PathLike, *, with_empty: bool = False) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs state them wrongly
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        if number > MAX_SHEET_ROWS:
            raise TaxorelError(f"{path}: a sheet has more than {MAX_SHEET_ROWS} rows")
        cells = list(map(cell_text, values))
        if with_empty or any(map(str.strip, cells)):
            yield number, cells


def cell_text(value: object) -> str:
    """A value as a spreadsheet shows it: 7.0 is "7"."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value)


def _shown_rows(sheet: Any, path: PathLike) -> Iterator[Row]:
    """The rows, with each merged cell repeated down the rows that it spans."""
    hidden = _MergesAndFormulas(sheet)
    spanning: dict[int, tuple[int, str]] = {}
    for number, cells in _saved_rows(sheet, path, with_empty=True):
        for column in hidden.unsaved.get(number, ()):
            _put(cells, column, UNSAVED)
        if not any(map(str.strip, cells)):
            continue
        spanning = {column: span for column, span in spanning.items() if span[0] >= number}
        for column, (_, text) in spanning.items():
            _put(cells, column, text)
        for column, last_row in hidden.merges.get(number, ()):
            if column < len(cells):
                spanning[column] = last_row, cells[column]
        yield number, cells


def _put(cells: list[str], column: int, text: str) -> None:
    cells += [""] * (column + 1 - len(cells))
    cells[column] = text


class _MergesAndFormulas:
    """What openpyxl's streaming reader does not tell, by row, from a pass over the sheet's XML."""

    def __init__(self, sheet: Any) -> None:
        self.merges: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self.unsaved: dict[int, list[int]] = defaultdict(list)
        self._cell: dict[str, str] = {}
        self._is_unsaved = False
        self._parser = expat.ParserCreate(namespace_separator=" ")
        self._parser.StartElementHandler = self._start
        with sheet._get_source() as stream:
            self._parser.ParseFile(stream)
        self._end_cell()

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        name = name.rpartition(" ")[2]
        if name == "c":
            self._end_cell()
            self._cell = attributes
        elif name == "f":
            # A formula that gave empty text is saved as a string with no characters.
            self._is_unsaved = self._cell.get("t") != "str"
        elif name in ("v", "is") and self._is_unsaved:
            self._parser.CharacterDataHandler = self._value
        elif name in ("row", "mergeCell", "extLst"):
            self._end_cell()
            if name == "mergeCell":
                column, row, last_row = _bounds(attributes["ref"])
                self.merges[row].append((column, last_row))

    def _value(self, text: str) -> None:
        self._is_unsaved = self._is_unsaved and text.isspace()

    def _end_cell(self) -> None:
        if self._is_unsaved and "r" in self._cell:
            column, row, _ = _bounds(self._cell["r"])
            self.unsaved[row].append(column)
        self._cell, self._is_unsaved, self._parser.CharacterDataHandler = {}, False, None


def _bounds(cells: str) -> tuple[int, int, int]:
    """The first column, from 0, and the first and last row of a range such as "C3:C4"."""
    from openpyxl.utils import range_boundaries

    column, row, _, last_row = range_boundaries(cells)
    return column - 1, row, last_row
