"""Terms to place or rank: a table, or a list with one term a line."""

import re
from collections.abc import Iterable, Sequence
from os import PathLike

import pandas as pd

from taxorel_tf.formats.tables import Layout, as_table, read_table
from taxorel_tf.formats.taxonomy.columns import (
    CONCEPT_COLUMNS,
    CONCEPT_RULES_OUT,
    CONCEPT_STAND_INS,
    concepts_of,
)
from taxorel_tf.taxonomy.concepts import Taxonomy


def _is_semeval(cells: Sequence[str]) -> bool:
    return len(cells) == 2 and cells[1].strip() in ("Concept", "Entity")


def is_list_entry(cells: Sequence[str]) -> bool:
    """Whether a first row is one entry, and not a header whose main column is misnamed."""
    pieces = [piece.strip().casefold() for piece in re.split("[,;|]", cells[0])]
    is_header = len(pieces) > 1 and not {"id", "definition", "parent"}.isdisjoint(pieces)
    return len(cells) == 1 and not is_header


def _without_header(cells: list[str]) -> Sequence[str] | None:
    if _is_semeval(cells):
        # One line of the medical training terms has a third cell.
        return ("term", "semeval_type", "spare")
    return ("term",) if is_list_entry(cells) else None


class _TermsLayout(Layout):
    def is_header(self, cells: Sequence[str], *, is_first_row: bool = True) -> bool:
        return not _is_semeval(cells) and super().is_header(cells, is_first_row=is_first_row)


_TERMS = _TermsLayout(
    required=("term",),
    optional=CONCEPT_COLUMNS,
    without_header=_without_header,
    stand_ins=CONCEPT_STAND_INS,
    rules_out=CONCEPT_RULES_OUT,
    may_be_list=True,
)


def read(source: str | PathLike[str] | pd.DataFrame | Iterable[str]) -> Taxonomy:
    """The terms, with no edges."""
    if isinstance(source, str | PathLike):
        table = read_table(source, _TERMS)
    else:
        frame = source if isinstance(source, pd.DataFrame) else pd.DataFrame({"term": [*source]})
        table = as_table(frame.convert_dtypes(), _TERMS, frame.attrs.get("source", "terms"))
    return Taxonomy.of(concepts_of(table), [], table.attrs["source"])
