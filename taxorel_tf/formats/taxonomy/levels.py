"""A table with a column for each level: filled in or sparse, with names, codes or both."""

from collections.abc import Sequence

from taxorel_tf.formats.taxonomy.concept_rows import ConceptRows
from taxorel_tf.formats.taxonomy.level_columns import Level, is_nameless, level_cells
from taxorel_tf.formats.taxonomy.paths import (
    add_paths,
    in_one_spelling,
    path_id,
    step_key,
    with_terms,
)
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy


def read(rows: ConceptRows, levels: Sequence[Level]) -> Taxonomy:
    grid = rows.grid
    cells = [
        list(zip(level_cells(grid, code), level_cells(grid, name), strict=True))
        for name, code in levels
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
        paths, known = in_one_spelling(rows, with_terms(rows, names)), {}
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
            if step_key(rows.terms[index]) not in ("", step_key(last)):
                paths[index].append(rows.terms[index])
    return paths, known
