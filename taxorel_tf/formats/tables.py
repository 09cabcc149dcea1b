"""The one reader of users' tables: CSV, TSV or XLSX, as people save them.

A table is a DataFrame of strings. Its index holds the row numbers of the file, and
`attrs["source"]` the file's name, so that any later step can say where a bad value stands.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile, islice
from unicodedata import normalize

import pandas as pd

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.layout import HEADER_SEARCH_ROWS, Layout
from taxorel_tf.formats.pipes import rereadable
from taxorel_tf.formats.rows import BadRow, OnBadRow, Row, is_filled, is_workbook, read_rows
from taxorel_tf.storage import PathLike

ROWS_A_CHUNK = 10_000
_CHARACTERS_A_CHUNK = 2**24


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
    source = str(path)

    def refuse(row: BadRow) -> None:
        raise TaxorelError(f"{source}, row {row.number}: {row.problem}")

    on_bad_row = on_bad_row or refuse
    rows = read_rows(path, layout, on_bad_row)
    if layout.may_be_list:
        rows = dropwhile(lambda row: row[1][0].startswith("# "), rows)
    head = list(islice(rows, HEADER_SEARCH_ROWS))
    if not head:
        raise TaxorelError(f"{source}: the file is empty")
    names, first = _column_names(head, layout, source)
    kept = _kept(names, layout, source)
    for chunk in _chunked(_fitted(chain(head[first:], rows), names, layout, source, on_bad_row)):
        columns = {name: [cells[place] for _, cells in chunk] for name, place in kept.items()}
        yield _table(columns, [number for number, _ in chunk], source)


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
    """The place of each of the layout's columns."""
    kept: dict[str, int] = {}
    for place, name in enumerate(names):
        if name in layout.known and kept.setdefault(name, place) != place:
            raise TaxorelError(f"{source}: two columns mean '{name}'; keep one")
    return kept


def _table(columns: dict[str, list[str]], numbers: Sequence[int], source: str) -> pd.DataFrame:
    """With accents composed, so that no later step can take one term for two."""
    cleaned = {
        name: [normalize("NFC", cell.strip()) for cell in cells] for name, cells in columns.items()
    }
    table = pd.DataFrame(cleaned, pd.Index(numbers, dtype=int), dtype=str)
    table.attrs["source"] = source
    return table


def _fitted(
    rows: Iterator[Row], names: Sequence[str], layout: Layout, source: str, on_bad_row: OnBadRow
) -> Iterator[Row]:
    """The rows that fit under `names`, each with a cell for every column."""
    width, required = len(names), [names.index(name) for name in layout.required]
    advice = "put quotes round a cell that holds the separator"
    if is_workbook(source):
        advice = "give each column a heading"
    for number, cells in rows:
        if len(cells) > width and is_filled(cells[width:]):
            on_bad_row(BadRow(number, cells, f"{len(cells)} cells under {width} columns; {advice}"))
            continue
        padded = cells if len(cells) == width else (cells + [""] * width)[:width]
        for place in required:
            if not padded[place].strip():
                on_bad_row(BadRow(number, cells, f"'{names[place]}' is empty"))
                break
        else:
            yield number, padded


def _chunked(rows: Iterator[Row]) -> Iterator[list[Row]]:
    chunk: list[Row] = []
    characters = 0
    for row in rows:
        if len(chunk) == ROWS_A_CHUNK or characters > _CHARACTERS_A_CHUNK:
            yield chunk
            chunk, characters = [], 0
        chunk.append(row)
        characters += len("".join(row[1])) + len(row[1])
    yield chunk


def _column_names(head: list[Row], layout: Layout, source: str) -> tuple[Sequence[str], int]:
    """The names of the columns, and how many rows of `head` come before the data."""
    widths = [sum(map(bool, cells)) for _, cells in head]
    wide = [place for place, width in enumerate(widths) if width > 1]
    start = wide[0] if wide else 0
    # Rows of one cell on top are a title, and not the start of a list, if a table follows.
    has_title = start > 0 and len(wide) > max(1, (len(head) - start) / 2)
    for place, (number, cells) in enumerate(head):
        if layout.is_header(cells, is_first_row=place == 0 or (has_title and place == start)):
            if place and min(widths[:place]) >= max(1 if layout.may_be_list else 2, widths[place]):
                raise TaxorelError(
                    f"{source}, row {number}: this looks like the header, but the rows "
                    "above it look like data; put the header first"
                )
            return layout.columns(cells), place + 1
    number, cells = head[start]
    is_partial_header = layout.known_among(cells) and not layout.is_header(cells)
    if start and (is_partial_header or (has_title and layout.may_be_list)):
        raise _missing_column(number, cells, layout, source)
    number, cells = head[0]
    while not cells[-1].strip():
        cells = cells[:-1]
    names = layout.without_header(cells)
    if names is None:
        raise _missing_column(number, cells, layout, source)
    return names, 0


def _missing_column(number: int, cells: list[str], layout: Layout, source: str) -> TaxorelError:
    needed = layout.required or layout.any_of[:1]
    missing = [name for name in needed if name not in layout.columns(cells)] or needed
    # With no header to mark where the data start, a title cannot be told from a broken row.
    advice = "; if that is a title, put the header under it" if len(cells) == 1 else ""
    return TaxorelError(
        f"{source}, row {number}: the column '{missing[0]}' is missing; the file needs a "
        f"header with {' and '.join(needed)}, but starts with {cells[:6]}{advice}"
    )
