"""A taxonomy in a table: one row for each edge, or one `A > B > C` path for each concept."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from taxorel_tf.formats.tables import Layout, as_table, read_table, require_cells, row_error
from taxorel_tf.formats.taxonomy.columns import (
    CONCEPT_COLUMNS,
    CONCEPT_RULES_OUT,
    CONCEPT_STAND_INS,
    PARENT_STAND_INS,
    concepts_of,
    split_cell,
)
from taxorel_tf.formats.taxonomy.paths import path_edges
from taxorel_tf.formats.taxonomy.term_list import is_list_entry
from taxorel_tf.language.tags import language_rank
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy

_TAXONOMY = Layout(
    required=(),
    optional=("term", "parent", "path", "obsolete", "part_of", *CONCEPT_COLUMNS),
    without_header=lambda cells: ("path",) if is_list_entry(cells) else None,
    stand_ins={
        **CONCEPT_STAND_INS,
        "parent": PARENT_STAND_INS,
        "path": ("full_path", "category_path", "breadcrumb", "hierarchy"),
        "obsolete": ("is_obsolete", "deprecated"),
        "part_of": ("wholes",),
    },
    rules_out=CONCEPT_RULES_OUT,
    any_of=("term", "path"),
    may_be_list=True,
)


def read(source: Path | pd.DataFrame, language: str) -> Taxonomy:
    if isinstance(source, pd.DataFrame):
        # One empty cell makes pandas hold whole numbers as floats, and the parent 7 as "7.0".
        table = as_table(source.convert_dtypes(), _TAXONOMY, source.attrs.get("source", "taxonomy"))
    else:
        table = read_table(source, _TAXONOMY)
    if "obsolete" in table:
        table = table[~table["obsolete"].str.casefold().isin(["true", "yes", "1"])]
    if "parent" not in table:
        table = path_edges(table)
    if "id" not in table or "term" not in table:
        require_cells(table, "term")
    rows = concepts_of(table)
    concepts = _merged(table, rows, language)
    links = [
        (row.id, parent)
        for row, parents in zip(rows, _parent_ids(table, concepts), strict=True)
        for parent in parents
    ]
    implied = {}
    if "id" not in table and (table["parent"] != "").all():
        # A bare list of edges gives its roots no rows.
        implied = {up: Concept(up, up) for _, up in links if up not in concepts}
    taxonomy = Taxonomy.of([*concepts.values(), *implied.values()], links, table.attrs["source"])
    wholes = [
        (row.id, whole)
        for row, cell in zip(rows, table.get("part_of", ()), strict=False)
        for whole in split_cell(cell)
    ]
    return replace(
        taxonomy,
        relations={"part_of": Taxonomy.of(taxonomy.concepts, wholes).edges} if wholes else {},
        languages=tuple(sorted({row.language for row in rows} - {""})),
    )


def _merged(table: pd.DataFrame, rows: list[Concept], language: str) -> dict[str, Concept]:
    """One concept for each id, though it has a row for each parent or language."""
    concepts: dict[str, Concept] = {}
    for number, row in zip(table.index, rows, strict=True):
        known = concepts.setdefault(row.id, row)
        if not known.term:
            raise row_error(table, number, "'term' is empty")
        if known is row or not row.term:
            continue
        if row.language and known.language and row.language != known.language:
            if language_rank(row.language, language) < language_rank(known.language, language):
                concepts[row.id] = row
            continue
        if row.term != known.term:
            problem = f"the id {row.id!r} is both {known.term!r} and {row.term!r}"
            raise row_error(table, number, problem)
        if "id" not in table and len({row.definition, known.definition} - {""}) > 1:
            problem = f"{row.term!r} has two definitions; add an 'id' column to tell them apart"
            raise row_error(table, number, problem)
        concepts[row.id] = replace(
            known,
            definition=known.definition or row.definition,
            synonyms=tuple(dict.fromkeys(known.synonyms + row.synonyms)),
        )
    return concepts


def _parent_ids(table: pd.DataFrame, concepts: dict[str, Concept]) -> Iterator[list[str]]:
    """The parents of each row. The column holds ids, or terms if more of its cells are terms."""
    by_id = {key: [key] for key in concepts}
    by_term = defaultdict(list)
    for concept in concepts.values():
        by_term[concept.term].append(concept.id)
    cells = table["parent"].tolist()
    ids = max(by_id, by_term, key=lambda names: sum(cell in names for cell in cells))
    for number, cell in zip(table.index, cells, strict=True):
        names = split_cell(cell)
        if cell in ids or (cell and not any(name in ids for name in names)):
            names = (cell,)
        parents = [ids.get(name, [name]) for name in names]
        if any(len(namesakes) > 1 for namesakes in parents):
            raise row_error(table, number, f"several concepts are named {cell!r}; give its id")
        yield [parent for (parent,) in parents]
