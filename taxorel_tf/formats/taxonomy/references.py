"""The cells of a table that refer to other rows, and the column that they point at."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.namespaces import OWL
from taxorel_tf.formats.placeholders import is_placeholder
from taxorel_tf.formats.taxonomy.grid import Grid, are_codes, are_names
from taxorel_tf.formats.taxonomy.headings import heading_key, is_id_heading, meaning, parent_kind

_NO_PARENT = frozenset({"-1", "-1.0", "#", "[]", "{}", "owl:Thing", f"{OWL}Thing"})
_ZERO = re.compile(r"0[0.-]*")  # also "000" and the nil UUID
_COLUMNS_SEARCHED = 50
# These refer to other rows too, and may happen to have no cycle.
_OTHER_REFERENCES = re.compile(
    r"narrower|child|sub(?!ject)|has|related|see|same|next|prev|anto|oppos|disjoint|equiv|[nr]t$"
)
_QUANTITIES = re.compile(r"count|total|order|sort|rank|weight|position|priority|level|depth")


def is_no_parent(name: str) -> bool:
    """Whether a reference that is no concept's id or name stands for none."""
    return name in _NO_PARENT or is_placeholder(name) or bool(_ZERO.fullmatch(name))


def spelt_as_key(name: str, keys: Container[str]) -> str | None:
    """The key that `name` is, perhaps in ROBOT's quotes or as pandas saves a number ("7.0")."""
    if name in keys:
        return name
    return next((key for key in (name.removesuffix(".0"), name.strip("'")) if key in keys), None)


def split_references(cell: str, keys: Container[str], *, are_ids: bool) -> tuple[list[str], str]:
    """The references in a cell, and what parts them. A name may hold a semicolon or a comma."""
    if cell not in keys:
        for separator in "|\n;," if are_ids else "|\n;":
            if separator in cell:
                names = [name for name in map(str.strip, re.split(f"[;{separator}]", cell)) if name]
                if separator == "|" or any(name in keys for name in names) or are_codes(names):
                    return names, separator
    return [cell] if cell else [], ""


class _Pointing(NamedTuple):
    parent: int
    key: int
    hits: int


def find_keys(grid: Grid, *, is_id_given: bool) -> None:
    """Choose among the columns of parents, and make the column that they point at the id."""
    columns = grid.roles["parent"]
    ranked = [_pointing(grid, column, is_id_given=is_id_given) for column in columns]
    terms = grid.roles.get("term", [])

    def is_better_by_id(one: _Pointing) -> bool:
        """Ids are, if the table has them anyway or needs them to tell namesakes apart."""
        has_namesakes = len(set(grid.columns[one.key])) > len(set(grid.cells("term")))
        return one.key not in terms and (one.key in grid.roles.get("id", ()) or has_namesakes)

    best = ranked[0]
    for other in ranked[1:]:
        is_id = other.hits and other.hits >= best.hits and best.key in terms
        if (other.hits and not best.hits) or (is_id and is_better_by_id(other)):
            best = other

    def series(column: int) -> str:
        """`parent` and `parent_2` are of one series."""
        return heading_key(grid.heading(column)).rstrip("0123456789")

    is_template = grid.origin.form == "robot_template"
    grid.roles["parent"] = [best.parent] + [
        at
        for at in columns
        if at != best.parent and (is_template or series(at) == series(best.parent))
    ]
    names = [at for at in columns if at not in grid.roles["parent"] and are_names(grid.columns[at])]
    if names and best.key not in terms:
        grid.roles.setdefault("parent_term", names[:1])
    _set_key(grid, best.key, is_id_given=is_id_given)


def _set_key(grid: Grid, key: int, *, is_id_given: bool) -> None:
    terms = grid.roles.get("term", [])
    grid.roles["key"] = [key]
    is_a_name = key in terms and ("id" in grid.roles or len(terms) == 1)
    if not is_id_given and not is_a_name:
        grid.roles["id"] = [key]


def _references(cells: Iterable[str]) -> Counter[str]:
    return Counter({cell: n for cell, n in Counter(cells).items() if not is_no_parent(cell)})


def _hits(references: Counter[str], keys: set[str]) -> int:
    return sum(
        count
        for cell, count in references.items()
        if cell in keys
        or any(spelt_as_key(name, keys) for name in split_references(cell, keys, are_ids=True)[0])
    )


def _may_be_key(grid: Grid, column: int) -> bool:
    """Whether the column is filled, and each of its values goes with one term."""
    cells = grid.columns[column]
    rows = set(zip(cells, grid.cells("language"), grid.cells("term"), strict=True))
    is_distinct = "term" in grid.roles or 2 * len(rows) > len(cells)
    is_filled = 10 * cells.count("") <= len(cells)
    return is_filled and is_distinct and len({row[:2] for row in rows}) == len(rows)


def _pointing(grid: Grid, parent: int, *, is_id_given: bool) -> _Pointing:
    references = _references(grid.columns[parent])
    declared = [*grid.roles.get("id", ()), *grid.roles.get("term", ())]
    others = [*grid.unused()[:_COLUMNS_SEARCHED], *grid.roles.get("path", ())]
    hits = {column: _hits(references, set(grid.columns[column])) for column in declared + others}
    like_ids = [at for at in others if is_id_heading(grid.heading(at)) and _may_be_key(grid, at)]
    candidates = declared + like_ids
    # Small numbers are found in many a column, so one with no such heading comes last.
    if 2 * max(map(hits.__getitem__, candidates), default=0) < references.total():
        likely = [at for at in others if 2 * hits[at] >= references.total() and at not in like_ids]
        candidates += [at for at in likely if _may_be_key(grid, at)]
    if not candidates:
        return _Pointing(parent, parent, 0)
    most = max(map(hits.__getitem__, candidates))
    # `parent_code` points at `code` if that explains a fair part of it.
    kind = parent_kind(grid.heading(parent)).removesuffix("s")
    named = [
        at
        for at in candidates
        if kind and heading_key(grid.heading(at)).endswith(kind) and 2 * hits[at] >= most
    ]
    if named and references:
        most = max(map(hits.__getitem__, candidates := named))
    # A slip or two in the parents must not turn the choice.
    key = next(at for at in candidates if 10 * hits[at] >= 9 * most)

    def targets(column: int) -> set[tuple[str, int]]:
        return {(cell, row) for row, cell in enumerate(grid.columns[column]) if cell in references}

    is_settled = is_id_given or (key in declared and candidates is named)
    for other in () if is_settled or not most else candidates:
        is_serial = key in declared and heading_key(grid.heading(other)).endswith(("no", "number"))
        is_as_good = other not in declared and not is_serial and hits[other] >= hits[key]
        if is_as_good and targets(other) != targets(key):
            raise TaxorelError(
                f"{grid.source}: the parents in {grid.name(parent)!r} could point at "
                f"{grid.name(key)!r} or at {grid.name(other)!r}; choose with --columns=id=HEADING"
            )
    return _Pointing(parent, key, hits[key])


def prove_parents(grid: Grid, *, is_id_given: bool) -> bool:
    """With no heading for parents, look for the one column that makes a hierarchy of the rows."""
    unknown = [
        at
        for at in grid.unused()
        if not meaning(heading := grid.heading(at)).role
        and not _OTHER_REFERENCES.match(heading_key(heading))
    ]
    keys = [*grid.roles.get("id", ()), *grid.roles.get("term", ()), *grid.unused()]
    values = {at: set(grid.columns[at]) for at in keys[:_COLUMNS_SEARCHED]}
    values = {
        at: cells for at, cells in values.items() if "" not in cells and 2 * len(cells) > len(grid)
    }
    found = []
    for parent in unknown[:_COLUMNS_SEARCHED]:
        references = _references(grid.columns[parent])
        for key in values.keys() - {parent} if 2 * references.total() >= len(grid) else ():
            # Read backwards, a tree has fewer concepts than parents.
            is_likely = len(values[key]) >= len(references) > 0
            is_likely = is_likely and 2 * _hits(references, values[key]) >= references.total()
            if is_likely and _is_hierarchy(grid.columns[key], grid.columns[parent]):
                found.append((parent, key))
    if not found:
        return False
    proven = [(at, key) for at, key in found if not _may_be_quantity(grid, at, values[key])]
    parent, key = (proven or found)[0]
    if len(proven) != 1 or any(other != key for _, other in found):
        raise TaxorelError(
            f"{grid.source}: no heading names the parents; if {grid.name(parent)!r} holds them, "
            f"say so with --columns=parent={grid.name(parent)}"
        )
    grid.roles["parent"] = [parent]
    _set_key(grid, key, is_id_given=is_id_given)
    return True


def _may_be_quantity(grid: Grid, column: int, keys: set[str]) -> bool:
    """A depth, a rank or a count also points at ids that run from 1, but it is never blank.

    Parents give themselves away by skipping numbers, and by being ids without exception.
    """
    cells, heading = set(grid.columns[column]), grid.heading(column)
    if not all(cell.removeprefix("-").isdecimal() for cell in cells):
        return False
    references = _references(cells).keys()
    if _QUANTITIES.search(heading_key(heading)) or not references <= keys:
        return True
    is_run = references == {str(number + 1) for number in range(len(references))}
    return is_run and not heading_key(heading).endswith("id")


def _is_hierarchy(children: Sequence[str], parents: Sequence[str]) -> bool:
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for child, parent in zip(children, parents, strict=True):
        if parent:
            sorter.add(child, parent)
    try:
        sorter.prepare()
    except CycleError:
        return False
    return True
