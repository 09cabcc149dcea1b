"""The one reader of users' tables: CSV, TSV or XLSX, as people save them.

A table is a DataFrame of strings. Its index holds the row numbers of the file, and
`attrs["source"]` the file's name, so that any later step can say where a bad value stands.
"""

import logging
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from unicodedata import normalize

import pandas as pd

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.layout import HEADER_SEARCH_ROWS, Layout, first_wide_row
from taxorel_tf.formats.pipes import rereadable
from taxorel_tf.formats.placeholders import is_placeholder
from taxorel_tf.formats.rows import BadRow, OnBadRow, is_filled, open_rows, refusal
from taxorel_tf.formats.workbooks import UNSAVED, UNSAVED_PROBLEM, Row, is_workbook
from taxorel_tf.storage import PathLike

ROWS_PER_CHUNK = 10_000
_CHARACTERS_PER_CHUNK = 2**24


def row_error(table: pd.DataFrame, row: object, problem: str) -> TaxorelError:
    return TaxorelError(f"{table.attrs['source']}, row {row}: {problem}")


def require_cells(table: pd.DataFrame, column: str) -> None:
    """Raise unless `column` is there and filled in every row."""
    if column not in table:
        raise TaxorelError(f"{table.attrs['source']}, row 1: the column '{column}' is missing")
    empty = table[column] == ""
    if empty.any():
        raise row_error(table, empty.idxmax(), f"'{column}' is empty")


def read_table(path: PathLike, layout: Layout) -> pd.DataFrame:
    """Read the columns of `layout` from a file or pipe; other columns are left out."""
    with rereadable(path) as file:
        return pd.concat(read_chunks(file, layout))


def read_chunks(
    path: PathLike, layout: Layout, on_bad_row: OnBadRow | None = None
) -> Iterator[pd.DataFrame]:
    """`read_table` in parts of bounded size; a file with only a header has one, empty.

    A bad row is an error, unless there is an `on_bad_row` to hand it to. A pipe must first be
    made `rereadable`.
    """
    source, on_bad_row = str(path), on_bad_row or refusal(path)
    with open_rows(path, layout, on_bad_row) as (dialect, rows):
        head = list(islice(rows, HEADER_SEARCH_ROWS))
        if not head:
            raise TaxorelError(f"{source}: the file is empty")
        names, first = _column_names(head, layout, source)
        kept = _kept(names, layout, source)
        if dialect.other_sheets:
            _say_once(f"{source}: read the sheet {dialect.sheet!r}.")
        fitted = _fitted(chain(head[first:], rows), names, layout, path, on_bad_row)
        for chunk in _chunked(fitted):
            columns = {name: [cells[at] for _, cells in chunk] for name, at in kept.items()}
            numbers = [number for number, _ in chunk]
            for cells in columns.values():
                if dialect.sheet and UNSAVED in cells:
                    refusal(source)(BadRow(numbers[cells.index(UNSAVED)], [], UNSAVED_PROBLEM))
            yield _table(columns, numbers, source)


@lru_cache(maxsize=8)
def _say_once(message: str) -> None:
    """A large file is read twice: once to check it, and once to use it."""
    logging.getLogger(__name__).info("%s", message)


def as_table(frame: pd.DataFrame, layout: Layout, source: str) -> pd.DataFrame:
    """Hold a caller's DataFrame to the rules of a file, with rows counted from 1."""
    kept = _kept(layout.columns(frame.columns), layout, source)
    known = frame.iloc[:, list(kept.values())]
    cells = known.astype(object).where(known.notna(), "").to_numpy().T.tolist()
    columns = {name: list(map(str, column)) for name, column in zip(kept, cells, strict=True)}
    with reading(source):  # bytes that were not UTF-8 reach Python as lone surrogates
        "".join(chain(*columns.values())).encode()
    table = _table(columns, range(1, len(frame) + 1), source)
    for column in layout.required:
        require_cells(table, column)
    return table


def _kept(names: Sequence[str], layout: Layout, source: str) -> dict[str, int]:
    """The index of each of the layout's columns."""
    kept: dict[str, int] = {}
    for index, name in enumerate(names):
        if name in layout.known and kept.setdefault(name, index) != index:
            raise TaxorelError(f"{source}: two columns mean '{name}'; keep one")
    return kept


def clean_cells(cells: Sequence[str]) -> list[str]:
    """Stripped, and with accents composed, so that no later step can take one term for two."""
    return [normalize("NFC", cell.strip()) for cell in cells]


def _table(columns: dict[str, list[str]], numbers: Sequence[int], source: str) -> pd.DataFrame:
    cleaned = {name: clean_cells(cells) for name, cells in columns.items()}
    for name, cells in cleaned.items():
        if name.endswith("definition"):
            cleaned[name] = ["" if is_placeholder(cell) else cell for cell in cells]
    table = pd.DataFrame(cleaned, pd.Index(numbers, dtype=int), dtype=str)
    table.attrs["source"] = source
    return table


def too_wide(cells: Sequence[str], width: int, path: PathLike) -> str:
    advice = "put quotes round a cell that holds the separator"
    if is_workbook(path):
        advice = "give each column a heading"
    return f"{len(cells)} cells under {width} columns; {advice}"


def _fitted(
    rows: Iterator[Row], names: Sequence[str], layout: Layout, path: PathLike, on_bad_row: OnBadRow
) -> Iterator[Row]:
    """The rows that fit under `names`, each with a cell for every column."""
    width, required = len(names), [names.index(name) for name in layout.required]
    for number, cells in rows:
        if len(cells) > width and is_filled(cells[width:]):
            on_bad_row(BadRow(number, cells, too_wide(cells, width, path)))
            continue
        padded = cells if len(cells) == width else (cells + [""] * width)[:width]
        for index in required:
            if not padded[index].strip():
                on_bad_row(BadRow(number, cells, f"'{names[index]}' is empty"))
                break
        else:
            yield number, padded


def _chunked(rows: Iterator[Row]) -> Iterator[list[Row]]:
    chunk: list[Row] = []
    characters = 0
    for row in rows:
        if len(chunk) == ROWS_PER_CHUNK or characters > _CHARACTERS_PER_CHUNK:
            yield chunk
            chunk, characters = [], 0
        chunk.append(row)
        characters += len("".join(row[1])) + len(row[1])
    yield chunk


def check_header_is_on_top(head: Sequence[Row], at: int, source: str, least_width: int = 2) -> None:
    """Raise if the rows above the header, `head[at]`, are all as wide as it is."""
    widths = [sum(map(bool, cells)) for _, cells in head[: at + 1]]
    if at and min(widths[:at]) >= max(least_width, widths[at]):
        raise TaxorelError(
            f"{source}, row {head[at][0]}: this looks like the header, but the rows "
            "above it look like data; put the header first"
        )


def _column_names(head: list[Row], layout: Layout, source: str) -> tuple[Sequence[str], int]:
    """The names of the columns, and how many rows of `head` come before the data."""
    start = first_wide_row([cells for _, cells in head])
    for at, (_, cells) in enumerate(head):
        if layout.is_header(cells, is_first_row=at == start):
            check_header_is_on_top(head, at, source)
            names = layout.columns(cells)
            headings = zip(cells, names, strict=True)
            if unused := [cell for cell, name in headings if cell and name not in layout.known]:
                _say_once(f"{source}: columns not used: {', '.join(map(repr, unused))}.")
            return names, at + 1
    # One row under a row of one cell does not show which of the two is amiss.
    if start == len(head) - 1 and not layout.known_among(head[start][1]):
        start = 0
    number, cells = head[start]
    while not cells[-1].strip():
        cells = cells[:-1]
    bare_names = layout.without_header(cells)
    if bare_names is None:
        raise _missing_column(layout.required, layout.columns(cells), (number, cells), source)
    if start:
        _say_once(f"{source}: skipped the title above row {number}, {head[0][1][0][:60]!r}.")
    return bare_names, start


def _missing_column(
    needed: Sequence[str], names: Sequence[str], row: Row, source: str
) -> TaxorelError:
    number, cells = row
    missing = [name for name in needed if name not in names] or needed
    # With no header to mark where the data start, a title cannot be told from a broken row.
    advice = "; if that is a title, put the header under it" if len(cells) == 1 else ""
    return TaxorelError(
        f"{source}, row {number}: the column '{missing[0]}' is missing; the file needs a "
        f"header with {' and '.join(needed)}, but starts with {cells[:6]}{advice}"
    )
