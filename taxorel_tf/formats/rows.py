"""A text file or workbook as numbered rows of cells, one at a time. Empty rows are left out."""

import csv
import stat
import zipfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple, TextIO

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.layout import HEADER_SEARCH_ROWS, Layout
from taxorel_tf.formats.limits import MAX_CELL_CHARACTERS
from taxorel_tf.formats.workbooks import Row, is_workbook, open_sheet
from taxorel_tf.storage import PathLike

MAX_ROW_CHARACTERS = 2**20

_SEPARATORS = "\t,;|"
_BROKEN_QUOTES = "unbalanced quotes"
_LONG_CELL = f"a cell is longer than {MAX_CELL_CHARACTERS} characters"


class BadRow(NamedTuple):
    """`cells` is the row's first line, whole, if it could not be split."""

    number: int
    cells: list[str]
    problem: str


OnBadRow = Callable[[BadRow], None]


def is_filled(cells: Sequence[str]) -> bool:
    return any(map(str.strip, cells))


class Dialect(NamedTuple):
    """How a text table is written, or which sheet a workbook's rows are from."""

    separator: str = ""
    is_quoted: bool = False
    sheet: str = ""
    other_sheets: tuple[str, ...] = ()


@contextmanager
def open_rows(
    path: PathLike, layout: Layout, on_bad_row: OnBadRow | None = None, sheet: str | None = None
) -> Iterator[tuple[Dialect, Iterator[Row]]]:
    """`layout` only helps to choose the separator, or the sheet if none is named."""
    on_bad_row = on_bad_row or refusal(path)
    with reading(path, zipfile.BadZipFile):
        if not stat.S_ISREG(Path(path).stat().st_mode):
            raise TaxorelError(f"{path}: not a file, so it cannot be read as a table")
        if is_workbook(path):
            with open_sheet(path, layout, sheet) as (name, others, rows):
                yield Dialect(sheet=name, other_sheets=others), _checked(rows, on_bad_row)
            return
        separator = separator_of(path, layout)
        is_quoted = separator != "\t" or not _is_plain_tsv(path, layout)
        lines = _split(path, separator, csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE)
        yield Dialect(separator, is_quoted), _checked(lines, on_bad_row)


def refusal(source: object) -> OnBadRow:
    def refuse(row: BadRow) -> None:
        raise TaxorelError(f"{source}, row {row.number}: {row.problem}")

    return refuse


def _checked(rows: Iterator[Row | BadRow], on_bad_row: OnBadRow) -> Iterator[Row]:
    for row in rows:
        text = "".join(row[1])
        if isinstance(row, BadRow):
            on_bad_row(row)
        elif "\0" in text:
            on_bad_row(BadRow(*row, "a NUL character: the file is damaged, or not UTF-8 text"))
        elif len(text) > MAX_CELL_CHARACTERS and max(map(len, row[1])) > MAX_CELL_CHARACTERS:
            on_bad_row(BadRow(*row, _LONG_CELL))
        else:
            yield row


def _open(path: PathLike) -> TextIO:
    return Path(path).open(encoding="utf-8-sig")


class _Lines:
    """A file's lines for `csv.reader`, which can go back to the second line of a broken row."""

    def __init__(self, stream: TextIO, path: PathLike) -> None:
        self._stream, self._path = stream, path
        self._again: deque[str] = deque()
        self._row: list[str] = []
        self._room = MAX_ROW_CHARACTERS
        self.row_number = 1

    def __iter__(self) -> Iterator[str]:
        while line := self._again.popleft() if self._again else self._stream.readline(self._room):
            self._room -= len(line)
            if self._room <= 0:
                raise TaxorelError(
                    f"{self._path}, row {self.row_number}: "
                    f"longer than {MAX_ROW_CHARACTERS} characters"
                )
            self._row.append(line)
            yield line

    def end_row(self) -> None:
        self.row_number += len(self._row)
        self._row, self._room = [], MAX_ROW_CHARACTERS

    def drop_row(self) -> str:
        """Return the row's first line; the others will be read again."""
        while len(self._row) > 1:
            self._again.appendleft(self._row.pop())
        line = self._row[0]
        self.end_row()
        return line.removesuffix("\n")


def _split(path: PathLike, separator: str, quoting: Literal[0, 3]) -> Iterator[Row | BadRow]:
    with _open(path) as stream:
        lines = _Lines(stream, path)
        while True:
            try:
                for cells in csv.reader(
                    lines, delimiter=separator, quoting=quoting, strict=True, skipinitialspace=True
                ):
                    if is_filled(cells):
                        yield lines.row_number, cells
                    lines.end_row()
                return
            except csv.Error:
                number, line = lines.row_number, lines.drop_row()
            is_long = len(line) > MAX_CELL_CHARACTERS
            yield BadRow(number, [line], _LONG_CELL if is_long else _BROKEN_QUOTES)


def _is_plain_tsv(path: PathLike, layout: Layout) -> bool:
    """Plain TSV has no quoting: there, "Weird Al" Yankovic is a term like any other."""
    with _open(path) as stream:
        if not any('"' in block for block in iter(lambda: stream.read(2**20), "")):
            return True
    for row in _split(path, "\t", csv.QUOTE_MINIMAL):
        if isinstance(row, BadRow):
            if row.problem == _BROKEN_QUOTES:
                return True
            continue
        text = "".join(row[1])
        # Two stray quotation marks can pair up, and swallow the rows between them.
        if "\n" in text and ("\t" in text or (layout.may_be_list and len(row[1]) == 1)):
            return True
    return False


def separator_of(path: PathLike, layout: Layout) -> str:
    """The separator that reveals a header or, failing that, splits the most of the first rows."""
    with reading(path), _open(path) as stream:
        lines = stream.read(MAX_ROW_CHARACTERS).split("\n")
    head = list(islice(filter(str.strip, lines), 5 * HEADER_SEARCH_ROWS))

    def split(separator: str) -> list[list[str]]:
        return [line.replace('"', "").split(separator) for line in head]

    def evidence(separator: str) -> tuple[int, int]:
        rows = split(separator)
        return layout.evidence(rows), sum(len(cells) > 1 for cells in rows)

    def evidence_against_a_list(separator: str) -> int:
        """An entry that looks like headings counts only on top, or if most others split too."""
        header, split_rows = evidence(separator)
        is_on_top = layout.evidence(split(separator)[:1]) > 1
        return header if separator == "\t" or is_on_top or 2 * split_rows > len(head) else 0

    if layout.may_be_list and Path(path).suffix.casefold() != ".csv":
        return max(_SEPARATORS, key=evidence_against_a_list)
    best, second, *_ = sorted(_SEPARATORS, key=evidence, reverse=True)
    if best != "\t" and evidence(best) == evidence(second) and evidence(best)[1]:
        raise TaxorelError(
            f"{path}: the columns could be separated by '{best}' or by '{second}'; add a header row"
        )
    return best
