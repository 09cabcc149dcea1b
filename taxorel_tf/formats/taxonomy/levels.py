"""A table with a column for each level: filled in or sparse, with names, codes or both."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from taxorel_tf.formats.placeholders import is_missing
from taxorel_tf.formats.taxonomy.concept_rows import ConceptRows
from taxorel_tf.formats.taxonomy.grid import Grid, are_codes, are_names
from taxorel_tf.formats.taxonomy.headings import heading_key, level_depth
from taxorel_tf.formats.taxonomy.paths import add_paths, in_one_case, path_id, with_terms
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy

_COLUMNS_SEARCHED = 100


class Level(NamedTuple):
    """The columns of one level. With a single one, both are that."""

    name: int
    code: int


def _cells(grid: Grid, column: int) -> list[str]:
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
        codes = [column for column in columns if are_codes(_cells(grid, column))]
        names = [column for column in columns if column not in codes]
        levels.append(Level((names or codes)[0], (codes or names)[0]))
    return _with_neighbours(grid, levels)


def _with_neighbours(grid: Grid, levels: list[Level]) -> list[Level]:
    """With the "Department" before a "Category", and the "Item" after a "Subcategory"."""
    if not levels or any(one.code != one.name or is_nameless(grid, one) for one in levels):
        return levels
    columns = [level.name for level in levels]
    spare = {at for at in grid.unused() if are_names(_cells(grid, at))} - {*columns}

    def divides(lower: int, upper: int) -> bool:
        below, above = _cells(grid, lower), _cells(grid, upper)
        pairs = {pair for pair in zip(above, below, strict=True) if all(pair)}
        return _nests(below, above) and len(pairs) > len(dict(pairs))

    may_have_higher = heading_key(grid.heading(columns[0])) in ("category", "subcategory")
    while may_have_higher and (at := columns[0] - 1) in spare and divides(columns[0], at):
        if len(set(grid.columns[at])) < 2:
            break
        columns.insert(0, at)
    has_term = not {*columns}.issuperset(grid.roles.get("term", ()))
    while not has_term and (at := columns[-1] + 1) in spare:
        # A further level tells rows apart that have one path so far, which a remark does not.
        rows = zip(*(_cells(grid, one) for one in (*columns, at)), strict=True)
        full = {row for row in rows if all(row)}
        if len({row[:-1] for row in full}) == len(full) or not divides(at, columns[-1]):
            break
        columns.append(at)
    return [Level(at, at) for at in columns]


def paired(grid: Grid, columns: Sequence[int]) -> list[Level]:
    """The levels of columns in order, of which two neighbours may be one level's code and name."""
    levels: list[Level] = []
    for column in columns:
        if levels and levels[-1].name == levels[-1].code:
            code, name = sorted(
                (levels[-1].name, column), key=lambda at: are_names(_cells(grid, at))
            )
            codes, names = _cells(grid, code), _cells(grid, name)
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
        cells = _cells(grid, level.code)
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
            grid, [at for at in before if are_codes(c := _cells(grid, at)) or are_names(c)]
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
    return level.name == level.code and are_codes(_cells(grid, level.code))


def read(rows: ConceptRows, levels: Sequence[Level]) -> Taxonomy:
    grid = rows.grid
    cells = [
        list(zip(_cells(grid, code), _cells(grid, name), strict=True)) for name, code in levels
    ]
    table = [[step if any(step) else None for step in row] for row in zip(*cells, strict=True)]
    is_sparse = any(row[0] is None and any(row) for row in table)
    steps_of: dict[int, list[tuple[str, str]]] = {}
    previous: list[tuple[str, str] | None] = []
    for index, row in enumerate(table):
        # Empty cells on the left are those of the row above.
        first = next((depth for depth, step in enumerate(row) if step), len(row) * is_sparse)
        if first and not any(previous[:first]):
            raise grid.error(index, "the first level is empty, and no row above fills it in")
        if not any(row) and not rows.terms[index]:
            raise grid.error(index, "no level is filled in")
        previous = previous[:first] + row[first:]
        rows.spend(index, "".join(code + name for code, name in filter(None, previous[:first])))
        steps_of[index] = [(code or name, name or code) for code, name in filter(None, previous)]
    names_last = "term" in grid.roles and is_nameless(grid, levels[-1])
    if names_last or all(one.name != one.code or is_nameless(grid, one) for one in levels):
        paths, known = _by_codes(rows, steps_of, names_last=names_last)
    else:
        names = {index: [name for _, name in steps] for index, steps in steps_of.items()}
        paths, known = in_one_case(rows, with_terms(rows, names)), {}
    add_paths(rows, paths, [level.name for level in levels], known)
    has_pairs = any(level.code != level.name for level in levels)
    return rows.taxonomy(
        form="levels",
        is_sparse=is_sparse,
        level_columns=[level.name for level in levels],
        level_id_columns=[level.code for level in levels] if has_pairs else (),
    )


def _by_codes(
    rows: ConceptRows, steps_of: dict[int, list[tuple[str, str]]], *, names_last: bool
) -> tuple[dict[int, list[str]], dict[str, Concept]]:
    """The paths of codes, and each one's concept. A code that two branches use is no id."""
    paths = {index: [code for code, _ in steps] for index, steps in steps_of.items()}
    known: dict[str, Concept] = {}
    for index, steps in steps_of.items():
        for depth, (code, name) in enumerate(steps, 1):
            key = path_id(paths[index][:depth])
            if key not in known or known[key].term == code:
                known[key] = Concept(code, name)
    if len({concept.id for concept in known.values()}) < len(known):
        known = {key: Concept(key, concept.term) for key, concept in known.items()}
    if not (names_last and len(set(map(tuple, paths.values()))) == len(paths)):
        for index, steps in steps_of.items():
            last = steps[-1][1] if steps else ""
            if rows.terms[index].casefold() not in ("", last.casefold()):
                paths[index].append(rows.terms[index])
    return paths, known
