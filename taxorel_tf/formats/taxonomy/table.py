"""Works out a table's form from its headings and its cells, and reads it so."""

from contextlib import suppress
from copy import copy
from dataclasses import replace

from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.taxonomy import level_columns, levels, parents, paths, references
from taxorel_tf.formats.taxonomy.concept_rows import ConceptRows
from taxorel_tf.formats.taxonomy.grid import Grid, are_codes, are_names
from taxorel_tf.formats.taxonomy.headings import (
    OF_PARENT_TABLES,
    OTHER_PARENT_RANK,
    is_semeval,
    meaning,
)
from taxorel_tf.formats.taxonomy.level_columns import Level
from taxorel_tf.formats.taxonomy.roles import Given, assign_roles, guess_term, missing_term
from taxorel_tf.taxonomy.concepts import Taxonomy


def read(grid: Grid, given: Given, language: str | None, *, as_terms: bool = False) -> Taxonomy:
    """With `as_terms`, a table that is no taxonomy gives a concept for each row, with repeats."""
    assign_roles(grid, given, language)
    grid.check_formulas()
    filled = grid.unused()
    first_row = [cells[0] for cells in grid.columns if cells]
    is_bare = not any(grid.origin.headings) and not given
    if is_bare and (len(filled) == 1 or is_semeval(first_row)):
        grid.roles["term"] = filled[:1]
    if "term" not in grid.roles:
        return _read_hierarchy(grid, given, language, as_terms) or _refuse(grid)
    flat = copy(grid)
    flat.roles = {role: list(columns) for role, columns in grid.roles.items()}
    if not as_terms:
        return _read_hierarchy(grid, given, language, as_terms) or _read_list(flat, language, False)
    # New terms may come with suggested parents, which need not be in order.
    with suppress(TaxorelError):
        taxonomy = _read_hierarchy(grid, given, language, as_terms)
        if taxonomy and ("term" not in grid.roles or _joins_its_rows(taxonomy)):
            return taxonomy
    return _read_list(flat, language, True)


def read_list(grid: Grid) -> Taxonomy:
    """A grid of one column, whose cells are terms whatever they look like."""
    grid.roles["term"] = [0]
    return _read_list(grid, None, True)


def _refuse(grid: Grid) -> Taxonomy:
    raise missing_term(grid)


def _joins_its_rows(taxonomy: Taxonomy) -> bool:
    return any(parent in taxonomy.origin.concepts for _, parent in taxonomy.origin.edges)


def _read_hierarchy(
    grid: Grid, given: Given, language: str | None, as_terms: bool
) -> Taxonomy | None:
    """Parents, paths or levels: first as the headings say, and then as the cells prove."""
    roles, is_id_given = grid.roles, "id" in given
    if "level" in roles:
        return _read_levels(
            grid, level_columns.paired(grid, roles["level"]), language, is_given=True
        )
    has_paths = bool(paths.step_of(grid.cells("path"), is_headed=True)) or bool(given.get("path"))
    if "parent" in roles:
        is_usual = meaning(grid.heading(roles["parent"][0])).rank < OTHER_PARENT_RANK
        if is_usual or not has_paths:
            references.find_keys(grid, is_id_given=is_id_given)
            if not _are_parents_paths(grid):
                return _read_parents(grid, language)
            roles["path"], has_paths = roles["parent"][:1], True
        for role in ("parent", "parent_term", "key"):
            roles.pop(role, None)
    if not has_paths:
        roles.pop("path", None)
        has_paths = given.keys().isdisjoint({"path", "term"}) and _find_paths(grid, as_terms)
    if has_paths:
        for role in OF_PARENT_TABLES:
            roles.pop(role, None)
        return paths.read(ConceptRows(grid, language))
    if "level" not in given and (found := level_columns.headed_levels(grid)):
        return _read_levels(grid, found, language)
    may_guess = "parent" not in given and not (as_terms and "term" in roles)
    if may_guess and references.prove_parents(grid, is_id_given=is_id_given):
        return _read_parents(grid, language)
    if "level" not in given and (found := level_columns.proven_levels(grid)):
        return _read_levels(grid, found, language)
    return None


def _read_parents(grid: Grid, language: str | None) -> Taxonomy:
    roles = grid.roles
    roles.pop("path", None)
    if "term" not in roles:
        is_by_name = roles["key"] != roles["parent"][:1] and are_names(grid.cells("key"))
        if is_by_name and not any(are_names(grid.columns[at]) for at in grid.unused()):
            roles["term"] = roles.pop("id", roles["key"])
        guess_term(grid)
    if "term" not in roles or roles["key"] == roles["parent"][:1]:
        raise missing_term(grid)
    return parents.read(ConceptRows(grid, language))


def _are_parents_paths(grid: Grid) -> bool:
    """Whether parents are given as `A > B`, where B is a row's term."""
    keys, terms = set(grid.cells("key")), set(grid.cells("term"))
    stepped = {cell for cell in grid.cells("parent") if " > " in cell}
    return keys.isdisjoint(stepped) and any(c.rpartition(" > ")[2] in terms for c in stepped)


def _find_paths(grid: Grid, as_terms: bool) -> bool:
    roles, unused = grid.roles, grid.unused()
    least = 1 if len(grid.columns) == 1 and not as_terms else 2
    if "term" in roles and paths.are_paths(grid.cells("term"), least=least):
        roles["path"] = roles.pop("term")[:1]
        return True
    found = [column for column in unused if paths.are_paths(grid.columns[column])]
    if len(found) != 1:
        return False
    if not any(grid.origin.headings):
        # Anything but an id before it may be the start of the path, cut off at a comma.
        before = [column for column in unused if column < found[0]]
        if len(before) > 1 or not all(are_codes(grid.columns[column]) for column in before):
            return False
        if before:
            roles.setdefault("id", before)
    roles["path"] = found
    return True


def _read_levels(
    grid: Grid, found: list[Level], language: str | None, *, is_given: bool = False
) -> Taxonomy:
    columns = [column for level in found for column in level]
    kept = {role: [at for at in ats if at not in columns] for role, ats in grid.roles.items()}
    grid.roles = {role: ats for role, ats in kept.items() if ats and role not in OF_PARENT_TABLES}
    grid.roles["level"] = columns
    if level_columns.needs_term(grid, found):
        guess_term(grid)
    # Codes serve as names only beside levels of words, and if no other column could name them.
    nameless = [level_columns.is_nameless(grid, level) for level in found]
    has_names = any(are_names(grid.columns[column]) for column in grid.unused())
    if nameless[-1] and (all(nameless) or has_names) and "term" not in grid.roles and not is_given:
        raise missing_term(grid)
    return levels.read(ConceptRows(grid, language), found)


def _read_list(grid: Grid, language: str | None, with_repeats: bool) -> Taxonomy:
    for role in ("parent", "parent_term", "path", *OF_PARENT_TABLES):
        grid.roles.pop(role, None)
    rows = ConceptRows(grid, language)
    with_repeats = with_repeats and not {"id", "language"} <= grid.roles.keys()
    concepts = []
    for index, term in enumerate(rows.terms):
        key = rows.ids[index] or term
        if with_repeats and term and not rows.is_obsolete[index]:
            concepts.append(rows.concept(index, key, term))
        else:
            rows.add(index, key, term)
    taxonomy = rows.taxonomy(form="list")
    return replace(taxonomy, concepts=concepts) if with_repeats else taxonomy
