"""Which columns of a table are its levels, by their headings or by how their cells nest."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from taxorel_tf.formats.placeholders import is_missing
from taxorel_tf.formats.taxonomy.grid import Grid, are_codes, are_names
from taxorel_tf.formats.taxonomy.headings import heading_key, level_depth

_COLUMNS_SEARCHED = 100


class Level(NamedTuple):
    """The columns of one level. With a single one, both are that."""

    name: int
    code: int


def level_cells(grid: Grid, column: int) -> list[str]:
    return ["" if is_missing(cell) else cell for cell in grid.columns[column]]


def headed_levels(grid: Grid) -> list[Level]:
    """Those of headings such as "Level 1" and "Level 2", or a lone "Category" beside the term."""
    by_depth = defaultdict(list)
    for column, heading in enumerate(grid.origin.headings):
        if (depth := level_depth(heading)) is not None:
            by_depth[depth].append(column)
    if len(by_depth) == 1 and "term" in grid.roles:
        unused = grid.unused()
        groups = [
            at
            for at in next(iter(by_depth.values()))
            if at in unused and are_names(grid.columns[at])
        ]
        lone = [Level(at, at) for at in groups[:1] if len(set(grid.columns[at])) < len(grid)]
        return _with_neighbours(grid, lone)
    levels = []
    for _, columns in sorted(by_depth.items()) if len(by_depth) > 1 else ():
        codes = [column for column in columns if are_codes(level_cells(grid, column))]
        names = [column for column in columns if column not in codes]
        levels.append(Level((names or codes)[0], (codes or names)[0]))
    return _with_neighbours(grid, levels)


def _with_neighbours(grid: Grid, levels: list[Level]) -> list[Level]:
    """With the "Department" before a "Category", and the "Item" after a "Subcategory"."""
    if not levels or any(one.code != one.name or is_nameless(grid, one) for one in levels):
        return levels
    columns = [level.name for level in levels]
    spare = {at for at in grid.unused() if are_names(level_cells(grid, at))} - {*columns}

    may_have_higher = heading_key(grid.heading(columns[0])) in ("category", "subcategory")
    while may_have_higher and (at := columns[0] - 1) in spare:
        rows = _filled_in(grid, [at, columns[0]])
        if len({row[0] for row in rows}) < 2 or not rows[0][0] or not _last_divides(rows):
            break
        columns.insert(0, at)
    has_term = not {*columns}.issuperset(grid.roles.get("term", ()))
    while not has_term and (at := columns[-1] + 1) in spare:
        if not _last_divides(_filled_in(grid, [*columns, at])):
            break
        columns.append(at)
    return [Level(at, at) for at in columns]


def _filled_in(grid: Grid, columns: Sequence[int]) -> list[tuple[str, ...]]:
    """The rows of these columns, with empty cells on the left taken from the row above."""
    rows = [("",) * len(columns)]
    for row in zip(*(level_cells(grid, at) for at in columns), strict=True):
        first = next((depth for depth, cell in enumerate(row) if cell), len(row))
        rows.append(rows[-1][:first] + row[first:])
    return rows[1:]


def _last_divides(rows: list[tuple[str, ...]]) -> bool:
    """Whether the last column tells apart rows that have one path so far, as no remark does."""
    full = {row for row in rows if all(row)}
    is_finer = len({row[:-1] for row in full}) < len(full)
    return is_finer and _nests([row[-1] for row in rows], [row[-2] for row in rows])


def paired(grid: Grid, columns: Sequence[int]) -> list[Level]:
    """The levels of columns in order, of which two neighbours may be one level's code and name."""
    levels: list[Level] = []
    for column in columns:
        if levels and levels[-1].name == levels[-1].code:
            code, name = sorted(
                (levels[-1].name, column), key=lambda at: are_names(level_cells(grid, at))
            )
            codes, names = level_cells(grid, code), level_cells(grid, name)
            pairs = set(zip(codes, names, strict=True))
            is_pair = all(bool(a) == bool(b) for a, b in pairs) and len(dict(pairs)) == len(pairs)
            is_one_to_one = 5 * len(set(names)) >= 4 * len(pairs)
            if is_pair and is_one_to_one and are_codes(codes) and are_names(names):
                levels[-1] = Level(name, code)
                continue
        levels.append(Level(column, column))
    return levels


def proven_levels(grid: Grid) -> list[Level]:
    """The first columns with no role, as far as each nests in the one before."""
    levels: list[Level] = []
    upper: list[str] = []
    is_begun, is_staircase = [False] * len(grid), False
    count = proofs = 0
    for level in _candidates(grid):
        cells = level_cells(grid, level.code)
        if levels and not _nests(cells, upper):
            break
        pairs = set(zip(upper, cells, strict=False))
        has_steps = bool(
            {up for up, cell in pairs if not cell} & {up for up, cell in pairs if cell}
        )
        is_staircase = is_staircase or has_steps
        levels.append(level)
        # A column that divides nothing up is a level only if a later one does.
        if has_steps or len(set(cells) if len(levels) == 1 else pairs) > max(1, len(set(upper))):
            count, proofs = len(levels), proofs + 1
        upper, previous = [], ""
        for index, cell in enumerate(cells):
            is_begun[index] = is_begun[index] or bool(cell)
            previous = cell if is_begun[index] else previous
            upper.append(previous)
    # Two full columns could as well be a word and its synonyms.
    has_codes = any(level.code != level.name for level in levels)
    proofs += is_staircase + (has_codes or "term" in grid.roles)
    return levels[:count] if count > 1 and proofs > 2 else []


def _candidates(grid: Grid) -> list[Level]:
    """The columns of codes or names that stand before the term. The first may be the rows' ids."""
    columns = grid.unused()[:_COLUMNS_SEARCHED]
    if columns and are_codes(first := grid.columns[columns[0]]) and len({"", *first}) > len(grid):
        grid.roles.setdefault("id", [columns.pop(0)])

    def levels_of(columns: list[int]) -> list[Level]:
        term = grid.roles.get("term", [-1])[0]
        before = [at for at in columns if at < term or term in (-1, *columns)]
        return paired(
            grid, [at for at in before if are_codes(c := level_cells(grid, at)) or are_names(c)]
        )

    # Among other pairs, "Class Code" and "Class Title" are one level, and not about the row.
    classes = [
        at for [at, *_] in grid.roles.values() if heading_key(grid.heading(at)).startswith("class")
    ]
    wider = levels_of(sorted(columns + classes))
    return wider if sum(level.code != level.name for level in wider) > 1 else levels_of(columns)


def _nests(lower: list[str], upper: list[str]) -> bool:
    """Whether nearly each value of `lower` has one of `upper`, which has several rows."""
    pairs = [(up, cell) for up, cell in zip(upper, lower, strict=True) if cell]
    filled = [up for up in upper if up]
    return (
        10 * sum(not up for up, _ in pairs) <= len(pairs)
        and 3 * len(set(pairs)) <= 4 * len({cell for _, cell in pairs})
        and len(set(filled)) < len(filled)
    )


def needs_term(grid: Grid, levels: Sequence[Level]) -> bool:
    """Whether another column must name the rows, as the levels are codes or stop above them."""
    rows = list(zip(*(grid.columns[level.code] for level in levels), strict=True))
    return is_nameless(grid, levels[-1]) or 4 * len(set(rows)) < 3 * len(rows)


def is_nameless(grid: Grid, level: Level) -> bool:
    return level.name == level.code and are_codes(level_cells(grid, level.code))
