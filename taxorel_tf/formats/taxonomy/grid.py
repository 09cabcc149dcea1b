"""A curator's table in memory, by column, with its header set apart and nothing left out."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, dropwhile, zip_longest
from pathlib import Path

import pandas as pd

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.layout import HEADER_SEARCH_ROWS, first_wide_row
from taxorel_tf.formats.limits import expansion_limit
from taxorel_tf.formats.rows import is_filled, open_rows
from taxorel_tf.formats.tables import check_header_is_on_top, clean_cells, too_wide
from taxorel_tf.formats.taxonomy import robot
from taxorel_tf.formats.taxonomy.headings import (
    TaxonomyLayout,
    is_semeval,
    known_roles,
    meaning,
    parent_kind,
)
from taxorel_tf.formats.workbooks import UNSAVED, UNSAVED_PROBLEM, Row, cell_text
from taxorel_tf.storage import PathLike
from taxorel_tf.taxonomy.origin import Mention, Origin

_CODE = re.compile(r"[A-Z]{1,3}|[IVX]+|\w+:/*\S+|(?!.*[a-z]{4})(?=.*\d)[\w.:/-]+")
_SAMPLE = 2000


@dataclass
class Grid:
    """`columns[c][i]` stands in the file's row `numbers[i]`. `roles` says which column is what."""

    source: str
    origin: Origin
    numbers: Sequence[int]
    columns: list[list[str]]
    pointers: Sequence[str] = ()  # in JSON, in place of row numbers
    unsaved: Mapping[int, int] = field(default_factory=dict)  # a column's first such row
    roles: dict[str, list[int]] = field(default_factory=dict)
    tags: dict[int, str] = field(default_factory=dict)  # the language that a heading names

    def __len__(self) -> int:
        return len(self.numbers)

    def cells(self, role: str) -> list[str]:
        """Those of the role's first column; all empty if it has none."""
        return self.columns[self.roles[role][0]] if role in self.roles else [""] * len(self)

    def heading(self, column: int) -> str:
        return self.origin.headings[column]

    def name(self, column: int) -> str:
        """The column as `--columns` takes it."""
        return self.heading(column) or str(column + 1)

    def unused(self) -> list[int]:
        """The columns that hold something and have no role."""
        used = set(chain.from_iterable(self.roles.values()))
        filled = (at for at, cells in enumerate(self.columns) if any(cells) or at in self.unsaved)
        return [at for at in filled if at not in used]

    def mention(self, index: int, column: int, text: str = "") -> Mention:
        if self.pointers:
            return Mention(0, column, self.pointers[index])
        return Mention(self.numbers[index], column, text)

    def error(self, index: int, problem: str) -> TaxorelError:
        where = f"at {self.pointers[index]!r}" if self.pointers else f"row {self.numbers[index]}"
        return TaxorelError(f"{self.source}, {where}: {problem}")

    def check_formulas(self) -> None:
        for column in chain.from_iterable(self.roles.values()):
            if column in self.unsaved:
                raise self.error(self.unsaved[column], UNSAVED_PROBLEM)


def are_codes(cells: Sequence[str]) -> bool:
    """Whether nearly all the cells are like "01.3", "A", "GO:0008150" or an IRI."""
    sample = _sample(cells)
    return 10 * sum(len(c) < 200 and bool(_CODE.fullmatch(c)) for c in sample) > 9 * len(sample)


def are_names(cells: Sequence[str]) -> bool:
    """Whether the cells are words, and not codes or sentences."""
    sample = _sample(cells)
    sentences = sum(cell.count(" ") > 11 or (cell.endswith(".") and " " in cell) for cell in sample)
    return 2 * sentences < len(sample) and not are_codes(sample)


def _sample(cells: Sequence[str]) -> list[str]:
    filled = [cell for cell in cells if cell]
    return filled[:: len(filled) // _SAMPLE + 1]


def read_grid(path: PathLike, layout: TaxonomyLayout, sheet: str | None) -> Grid:
    source = str(path)
    with open_rows(path, layout, sheet=sheet) as (dialect, lines):
        rows = [row for row in dropwhile(_is_comment, lines) if not is_code_fence(row[1][0])]
    if not rows:
        raise TaxorelError(f"{source}: the file is empty")
    head = [cells for _, cells in rows[:HEADER_SEARCH_ROWS]]
    at = _header_index(rows, layout)
    if at is None:
        header: list[str] = []
        width = _width_of_a_list(head)
    else:
        if at != robot.template_index(head):
            check_header_is_on_top(rows, at, source, least_width=1)
        header, width = head[at], len(head[at])
    while header and not header[-1].strip():
        header.pop()
    data = rows if at is None else rows[at + 1 :]
    for number, cells in data:
        if width and len(cells) > width and is_filled(cells[width:]):
            raise TaxorelError(f"{source}, row {number}: {too_wide(cells, width, path)}")
        while not cells[-1].strip():
            cells.pop()
    size = len(data) * max(len(header), max((len(cells) for _, cells in data), default=0))
    if size > expansion_limit(Path(path).stat().st_size):
        raise TaxorelError(f"{source}: a few rows are far wider than the rest; {size:,} cells")
    columns = [clean_cells(c) for c in zip_longest(*(cells for _, cells in data), fillvalue="")]
    columns += [[""] * len(data)] * (len(header) - len(columns))
    unsaved = {at: cells.index(UNSAVED) for at, cells in enumerate(columns) if UNSAVED in cells}
    for column in unsaved:
        columns[column] = [cell.replace(UNSAVED, "") for cell in columns[column]]
    origin = Origin(
        form="robot_template" if at is not None and at == robot.template_index(head) else "table",
        syntax="xlsx" if dialect.sheet else "text",
        header_row=0 if at is None else rows[at][0],
        headings=clean_cells(header) + [""] * (len(columns) - len(header)),
        **dialect._asdict(),
    )
    return Grid(source, origin, [number for number, _ in data], columns, unsaved=unsaved)


def _is_comment(row: Row) -> bool:
    return row[1][0].startswith("# ")


def is_code_fence(text: str) -> bool:
    """Whether this is a line that Markdown leaves round a table or outline that was pasted."""
    return text.startswith("```") and bool(re.fullmatch(r"```\w*\s*", text))


def _header_index(rows: list[Row], layout: TaxonomyLayout) -> int | None:
    """Unknown headings are a header if they are words that the table has nowhere else."""
    head = [cells for _, cells in rows[:HEADER_SEARCH_ROWS]]
    known = layout.header_index(head)
    if known is not None and layout.evidence(head) > 1:
        return known
    at = first_wide_row(head) if known is None else known
    cells = [cell.strip() for cell in head[at] if cell.strip()]
    unknown = {cell for cell in cells if not meaning(cell).role}
    if len(cells) < 2 or is_semeval(head[at]) or any(re.search(r"^[\d.-]+$|>", c) for c in unknown):
        return known if known_roles(cells) & {"term"} else None
    if known is not None and len(cells) > 2 and any(map(parent_kind, cells)):
        return known  # no data reads like "parentID", while "kingdom" may be a value too
    is_widest = all(sum(map(bool, row)) <= len(cells) for row in head[at:])
    recurs = any(not unknown.isdisjoint(row) for number, row in rows if number != rows[at][0])
    return at if not recurs and (is_widest or known is not None) else None


def _width_of_a_list(head: list[list[str]]) -> int:
    """How many cells a row may have in a file with no header, or 0 if it is no list."""
    starts = {next(at for at, cell in enumerate(cells) if cell.strip()) for cells in head}
    is_table = sum(map(bool, map(str.strip, head[first_wide_row(head)]))) > 1
    return 0 if is_table or len(starts) > 1 else starts.pop() + 1


def frame_grid(frame: pd.DataFrame, source: str) -> Grid:
    """A caller's DataFrame, held to the rules of a file, with rows counted from 1."""
    values = frame.astype(object).where(frame.notna(), None).to_numpy().T.tolist()
    columns = [clean_cells([value_text(value) for value in column]) for column in values]
    with reading(source):  # bytes that were not UTF-8 reach Python as lone surrogates
        "".join(chain(*columns)).encode()
    origin = Origin(headings=[str(heading).strip() for heading in frame.columns])
    grid = Grid(frame.attrs.get("source", source), origin, range(1, len(frame) + 1), columns)
    if robot.template_index([[cell for column in columns for cell in column[:1]]]) is None:
        return grid
    origin = Origin("robot_template", headings=[column.pop(0) for column in columns])
    return replace(grid, origin=origin, numbers=grid.numbers[1:])


def value_text(value: object) -> str:
    """A value as a cell, in which a list has a bar between its items."""
    return "|".join(map(cell_text, value)) if isinstance(value, list | tuple) else cell_text(value)
