"""The user's own table of terms and definitions."""

from collections.abc import Collection, Mapping
from os import PathLike
from typing import TypeAlias

import pandas as pd

from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.tables import Layout, as_table, read_table, require_cells
from taxorel_tf.formats.taxonomy.headings import HEADINGS
from taxorel_tf.language.english import IRREGULAR_PLURALS, LEARNED_PLURAL, PLURAL, inflections
from taxorel_tf.language.text import lookup_key

GlossaryLike: TypeAlias = str | PathLike[str] | pd.DataFrame | Mapping[str, str]


def _without_header(cells: list[str]) -> tuple[str, str] | None:
    is_partial_header = {"term", "definition"} & set(map(GLOSSARY.column, cells))
    return ("term", "definition") if len(cells) == 2 and not is_partial_header else None


GLOSSARY = Layout(
    required=("term",),
    optional=("definition",),
    stand_ins={"term": HEADINGS["term"], "definition": (*HEADINGS["definition"], "scopenote")},
    without_header=_without_header,
)


class Glossary:
    """A term may have several rows, one a sense; a row with no definition is passed over."""

    name = "glossary"

    def __init__(self, source: GlossaryLike) -> None:
        if isinstance(source, str | PathLike):
            table = read_table(source, GLOSSARY)
        else:
            if isinstance(source, Mapping):
                source = pd.DataFrame(source.items(), columns=["term", "definition"])
            table = as_table(source, GLOSSARY, "glossary")
        if "definition" in table:
            table = table[table["definition"] != ""]
        require_cells(table, "definition")
        if table.empty:
            raise TaxorelError(f"{table.attrs['source']}: no row has a definition")

        # "Apple" and "apple" may both have a row, so the exact spelling is tried first.
        self.by_spelling: dict[str, list[str]] = {}
        self.by_key: dict[str, list[str]] = {}
        for term, definition in zip(table["term"], table["definition"], strict=True):
            self.by_spelling.setdefault(term, []).append(definition)
            self.by_key.setdefault(lookup_key(term), []).append(definition)
        for key, definitions in list(self.by_key.items()):
            for plural in inflections(key, PLURAL + LEARNED_PLURAL, IRREGULAR_PLURALS):
                self.by_key.setdefault(plural, definitions)

    def definitions(self, terms: Collection[str]) -> dict[str, list[str]]:
        return {
            term: found
            for term in terms
            if (found := self.by_spelling.get(term) or self.by_key.get(lookup_key(term)))
        }
