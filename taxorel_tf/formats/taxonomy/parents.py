"""A table that gives each row's parents: by their ids, their names or, in ROBOT's, expressions."""

from collections import Counter

from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.taxonomy.collector import relation_name
from taxorel_tf.formats.taxonomy.concept_rows import ConceptRows
from taxorel_tf.formats.taxonomy.grid import are_codes
from taxorel_tf.formats.taxonomy.parent_cells import ParentCells, find_relation_column, is_a
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy

_CLASS_TYPES = ("", "class", "owl:class")


def read(rows: ConceptRows) -> Taxonomy:
    grid, collector = rows.grid, rows.collector
    # Without ids, the term is the id.
    ids = [key or term for key, term in zip(rows.ids, rows.terms, strict=True)]
    is_template = grid.origin.form == "robot_template"
    live = []
    for index, kind in enumerate(grid.cells("type")):
        if kind.casefold() not in _CLASS_TYPES:
            collector.note("rows left out that are no classes", ids[index])
            continue
        # A template may add to a class that has its label elsewhere.
        is_nameless = is_template and ids[index] not in collector.concepts
        rows.add(index, ids[index], rows.terms[index] or (ids[index] if is_nameless else ""))
        if not rows.is_obsolete[index]:
            live.append(index)
    references = ParentCells(rows, ids)
    find_relation_column(grid)
    predicates, has_roots = grid.cells("relation"), False
    relations = {cell: "" if is_a(cell) else relation_name(cell) for cell in set(predicates)}
    for index in live:
        if relation := relations[predicates[index]]:
            collector.note("rows of other relations, which make no edge", predicates[index])
        found = [references.add(index, column, relation) for column in grid.roles["parent"]]
        has_roots = has_roots or not (any(found) or relation)
        for column in grid.roles.get("part_of", ()):
            references.add(index, column, "part_of")
        for column in grid.roles.get("equivalent", ()):
            references.add(index, column, "")
    collector.link_to_genera(references.genera)
    is_edge_list = not has_roots and ("id" not in grid.roles or "parent_term" in grid.roles)
    has_roots = has_roots or (is_edge_list and bool(references.absent))
    are_roots_loops = not has_roots and _drop_loops(rows)
    for key, obsolete in collector.obsolete.items():
        replacements = tuple(references.id_of(0, name) or name for name in obsolete.replaced_by)
        collector.obsolete[key] = obsolete._replace(replaced_by=replacements)
    if is_template:
        # A template is merged into an ontology, and refers to that one's classes too.
        collector.outside = set(references.absent)
    elif is_edge_list:
        _add_roots(rows, references.absent)
    elif references.is_by_name and references.absent and not references.hits:
        _check_are_names(rows, list(references.absent))
    [key_column] = grid.roles["key"]
    return rows.taxonomy(
        is_strict=True if references.is_owl else None,
        parent_key=next(
            role for role in ("id", "term", "key") if grid.roles.get(role, [])[:1] == [key_column]
        ),
        value_separator=max(
            references.separators, key=references.separators.__getitem__, default="|"
        ),
        no_parent=references.no_parent,
        are_roots_loops=are_roots_loops,
    )


def _drop_loops(rows: ConceptRows) -> bool:
    """Where a database lets no parent be empty, a root is its own. Says whether any was."""
    links = rows.collector.links
    parent_counts = Counter(child for child, _ in links)
    roots = [child for child, parent in links if child == parent and parent_counts[child] == 1]
    for key in roots:
        del links[key, key]
        rows.collector.note("rows that are their own parent, taken as roots", key)
    return bool(roots)


def _add_roots(rows: ConceptRows, absent: dict[str, int]) -> None:
    """A bare list of edges gives its roots no rows."""
    names = rows.grid.cells("parent_term")
    if absent and "parent_term" not in rows.grid.roles:
        _check_are_names(rows, list(absent))
    for key, index in absent.items():
        rows.collector.concepts[key] = Concept(key, names[index] or key)
        rows.collector.note("parents with no row, taken as roots", names[index] or key)


def _check_are_names(rows: ConceptRows, absent: list[str]) -> None:
    grid = rows.grid
    if not are_codes(grid.cells("parent")) or are_codes(rows.terms):
        return
    cause = "no column has them; use --columns=id=HEADING"
    for column in grid.unused():
        if 2 * len({*absent}.intersection(grid.columns[column])) > len(absent):
            name = grid.name(column)
            cause = f"{name!r}, which has them, has gaps or repeats; try --columns=id={name}"
    raise TaxorelError(
        f"{grid.source}: the parents in {grid.name(grid.roles['parent'][0])!r}, such as "
        f"{absent[0]!r}, look like ids, but {cause}"
    )
