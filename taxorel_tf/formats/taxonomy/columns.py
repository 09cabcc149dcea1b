"""The columns that describe a concept in a table, and the headings that curators give them."""

import re
from collections.abc import Sequence

import pandas as pd

from taxorel_tf.taxonomy.concepts import Concept

_NOUNS = ("concept", "term", "category", "class")
_IDS = ("id", "identifier", "uri", "iri", "code")
_NAMES = ("name", "label", "title")
_DEFINITIONS = ("definition", "description")


def _joined(firsts: Sequence[str], seconds: Sequence[str]) -> list[str]:
    return [f"{first}_{second}" for second in seconds for first in firsts]


CONCEPT_COLUMNS = ("id", "definition", "scope_note", "synonyms", "language")
CONCEPT_STAND_INS = {
    "id": ("concept_id", "term_id", "category_id", *_IDS, *_joined(_NOUNS, _IDS)),
    "term": (
        *("preferred_label", "pref_label", "name", "label", "child", "category", "title", "word"),
        *("preferred_term", "preferred_name", *_joined((*_NOUNS, "child"), _NAMES)),
    ),
    "definition": ("definitions", "description", "gloss", *_joined(_NOUNS, _DEFINITIONS)),
    "scope_note": ("scope_note", "scope_notes"),
    "synonyms": ("synonym", "alt_label", "alt_labels"),
    "language": ("lang",),
}
# Beside `term`, a category or a class is one that the term is in. `category_id` is always the id.
_OF_A_GROUP = _joined(("category", "class"), (*_IDS, *_DEFINITIONS))
CONCEPT_RULES_OUT = {"term": [heading for heading in _OF_A_GROUP if heading != "category_id"]}
_PARENTS = ("parent", "broader", *_joined(("parent", "broader"), _NOUNS))
# The usual names come before the rarer ids, which may be of another kind than the table's own.
PARENT_STAND_INS = (
    *("parent_id", "parents", "parent_code", "broader", "hypernym"),
    *_joined(_PARENTS, ("id",)),
    *("parent_term", "parent_name", "parent_category", "broader_term"),
    *(*_joined(_PARENTS, _IDS), *_PARENTS, "broader_terms", *_joined(_PARENTS, _NAMES)),
)


def concepts_of(table: pd.DataFrame) -> list[Concept]:
    """A concept for each row. The term stands in for an id, and a scope note for a definition."""
    rows = table.reindex(columns=["term", *CONCEPT_COLUMNS], fill_value="").to_numpy().tolist()
    return [
        Concept(key or term, term, definition or scope_note, split_cell(synonyms), language)
        for term, key, definition, scope_note, synonyms, language in rows
    ]


def split_cell(cell: str) -> tuple[str, ...]:
    """The values of a cell that holds several, with | or ; between them."""
    return tuple(filter(None, map(str.strip, re.split("[|;]", cell)))) if cell else ()
