"""Which column of a table is what, by the user's word first and then by its heading."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.taxonomy import robot
from taxorel_tf.formats.taxonomy.grid import Grid, are_names
from taxorel_tf.formats.taxonomy.headings import (
    HEADINGS,
    OF_A_GROUP,
    heading_key,
    meaning,
)
from taxorel_tf.language.tags import choose_language, is_other_language, language_rank

Given = dict[str, list[str]]

ROLES = (*HEADINGS, "parent_term", "level", "children")
_SEVERAL = ("parent", "equivalent", "synonyms", "part_of", "level")
_FORMS = ("parent", "path", "level")


def parse_columns(columns: str | Mapping[str, str | Sequence[str]] | None) -> Given:
    """The headings that `--columns` gives each role. An empty one says that there is none.

    >>> parse_columns("term=Name, short,level=A,level=B,id=")
    {'term': ['Name, short'], 'level': ['A', 'B'], 'id': []}
    """
    if isinstance(columns, str):
        pairs = [part.partition("=") for part in re.split(r",(?=\s*\w+\s*=)", columns) if part]
    else:
        pairs = [
            (role, "=", str(name))
            for role, names in (columns or {}).items()
            for name in (names if isinstance(names, list | tuple) else [names])
        ]
    given: Given = {}
    for role, sign, heading in pairs:
        role = role.strip().casefold()
        if role not in ROLES or not sign:
            raise TaxorelError(
                f"--columns takes ROLE=HEADING,... and {role!r} is no such pair; the roles are "
                f"{', '.join(ROLES)}"
            )
        given.setdefault(role, []).extend(filter(None, [heading.strip()]))
        if len(given[role]) > 1 and role not in _SEVERAL:
            raise TaxorelError(f"--columns: only one column can be '{role}'")
    return given


def assign_roles(grid: Grid, given: Given, language: str | None) -> None:
    """Fill in `grid.roles`. All columns of parents are kept, for the cells to choose among."""
    named = {role: [_find(grid, name) for name in names] for role, names in given.items()}
    taken = {column for columns in named.values() for column in columns}
    settled = {*given, *(_FORMS if any(named.get(role) for role in _FORMS) else ())}
    keys = list(map(heading_key, grid.origin.headings))
    found: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for column, heading in enumerate(grid.origin.headings):
        role, rank, tag = meaning(heading)
        if grid.origin.form == "robot_template":
            (role, tag), rank = robot.role_and_tag(heading), 1
        if tag:
            grid.tags[column] = tag
        is_of_a_group = "term" in keys and keys[column] in OF_A_GROUP
        if role and role not in settled and column not in taken and not is_of_a_group:
            found[role].append((rank, column))
    # A comment is a remark among editors, unless it is all that describes most concepts.
    found["scope_note"] = [
        (rank, column)
        for rank, column in found["scope_note"]
        if keys[column] != "comment"
        or not (found["definition"] or 2 * grid.columns[column].count("") > len(grid))
    ]
    for role, ranked in found.items():
        if ranked:
            grid.roles[role] = _best(grid, role, sorted(ranked))
    grid.roles |= {role: columns for role, columns in named.items() if columns}
    _order_by_language(grid, language)


def _find(grid: Grid, name: str) -> int:
    headings = list(grid.origin.headings)
    keys = list(map(heading_key, headings))
    if name in headings:
        return headings.index(name)
    if heading_key(name) in keys and heading_key(name):
        return keys.index(heading_key(name))
    if name.isdecimal() and 0 < int(name) <= len(headings):
        return int(name) - 1
    has = f"it has {headings[:30]}" if any(headings) else "it has no header, so give numbers from 1"
    raise TaxorelError(f"{grid.source}: --columns names {name!r}, which is no column; {has}")


def _best(grid: Grid, role: str, ranked: list[tuple[int, int]]) -> list[int]:
    """The best heading's column, and the role's columns in other languages."""
    if role in _SEVERAL:
        return [column for _, column in ranked]
    plain = [(rank, column) for rank, column in ranked if column not in grid.tags]
    if len(plain) > 1 and plain[1][0] == 0:
        raise TaxorelError(f"{grid.source}: two columns mean '{role}'; choose one with --columns")
    best = [column for rank, column in plain[:1] if rank == ranked[0][0] or role != "term"]
    return best + [column for _, column in ranked if column in grid.tags]


def label_counts(grid: Grid) -> Counter[str]:
    """How many terms the table has in each language."""
    if "language" in grid.roles:
        return Counter(grid.cells("language"))
    counts: Counter[str] = Counter()
    for column in grid.roles.get("term", ()):
        counts[grid.tags.get(column, "")] += len(grid) - grid.columns[column].count("")
    return +counts


def _order_by_language(grid: Grid, asked: str | None) -> None:
    if not grid.tags:
        return
    wanted = choose_language(label_counts(grid), asked, grid.source)
    terms = grid.roles.get("term", [])
    # With no language asked for, `name` comes before `name_en`.
    if asked or all(column in grid.tags for column in terms):
        terms.sort(key=lambda column: language_rank(grid.tags.get(column, ""), wanted))
    own = grid.tags.get(terms[0], asked or "") if terms else ""
    for role in grid.roles.keys() & {"definition", "scope_note", "synonyms"}:
        tags = {column: grid.tags.get(column, "") for column in grid.roles[role]}
        ranked = sorted(tags, key=lambda at: language_rank(tags[at], own) if own else tags[at])
        same = [column for column in ranked if not is_other_language(tags[column], own or wanted)]
        grid.roles[role] = same if role == "synonyms" else (same or ranked)[:1]
    grid.roles = {role: columns for role, columns in grid.roles.items() if columns}


def guess_term(grid: Grid) -> None:
    """With no heading for it, the term is the one column left that gives every row its own name.

    If none is left, it may be the "Description", as classifications call their names.
    """

    def names_rows(column: int) -> bool:
        cells = grid.columns[column]
        return all(cells) and 2 * len(set(cells)) > len(cells) and are_names(cells)

    if "term" in grid.roles:
        return
    names = list(filter(names_rows, grid.unused()))
    described = grid.roles.get("definition", [])
    if len(names) == 1:
        grid.roles["term"] = names
    elif not names and described and names_rows(described[0]):
        grid.roles["term"] = grid.roles.pop("definition")


def missing_term(grid: Grid) -> TaxorelError:
    first = grid.origin.headings if any(grid.origin.headings) else [c[0] for c in grid.columns]
    row = grid.origin.header_row or next(iter(grid.numbers), 0)
    return TaxorelError(
        f"{grid.source}{f', row {row}' if row else ''}: the column 'term' is missing from "
        f"{list(first[:8])}; say which column is what, by its heading or number, as in "
        "--columns=term=2,parent=3"
    )
