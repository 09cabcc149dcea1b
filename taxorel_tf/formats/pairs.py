"""Tables of term pairs."""

import re
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import TypeAlias

import pandas as pd

from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.tables import Layout, as_table, read_table, require_cells

PairsLike: TypeAlias = (
    str | PathLike[str] | pd.DataFrame | Iterable[Sequence[object] | Mapping[str, object]]
)

# What a prediction has beside `x` and `y`.
ANSWER_COLUMNS = ("is_a", "relation", "x_definition", "y_definition", "x_source", "y_source")

_BARE_COLUMNS = ("x", "y", "label")
_LABEL_HEADINGS = {"label", "relation", "class", "type", "target", "gold"}
_HYPERLEX_COLUMNS = ("x", "y", "part_of_speech", "label", "rating_of_6", "rating")


def _without_header(cells: list[str]) -> Sequence[str] | None:
    if len(cells) == 6 and all(re.fullmatch(r"[\d.]+", cell) for cell in cells[4:]):
        return _HYPERLEX_COLUMNS
    first = [cell.strip().casefold() for cell in cells]
    is_partial_header = first[0] == "x" or first[1:2] == ["y"] or set(first[2:]) & _LABEL_HEADINGS
    if is_partial_header or {"x_definition", "y_definition"} & set(map(PAIRS.column, cells)):
        return None
    return _BARE_COLUMNS if len(cells) in (2, 3) else None


class _PairsLayout(Layout):
    def is_header(self, cells: Sequence[str], *, is_first_row: bool = True) -> bool:
        """Child and parent are words too: beside a label they are a pair, and no header."""
        names = [name for name in self.columns(cells) if name]
        is_labelled_pair = len(names) == 3 and names[2] not in {*self.known, *_LABEL_HEADINGS}
        return super().is_header(cells, is_first_row=is_first_row and not is_labelled_pair)


PAIRS = _PairsLayout(
    required=("x", "y"),
    optional=("x_definition", "y_definition", "x_source", "y_source", "label", "rating"),
    aliases={
        **dict.fromkeys(("hyponym", "narrower", "term1", "term_1", "word1", "word_1"), "x"),
        **dict.fromkeys(("hypernym", "broader", "term2", "term_2", "word2", "word_2"), "y"),
        **{
            spelling.format(side): f"{side}_definition"
            for side in "xy"
            for spelling in ("d_{}", "d{}", "{}_def", "def_{}", "definition_{}", "{}definition")
        },
    },
    without_header=_without_header,
    stand_ins={
        "x": ("child", "child_term", "child_name", "subclass", "narrower_term", "term"),
        "y": ("parent", "parent_term", "parent_name", "superclass", "broader_term"),
        "x_definition": ("child_definition", "hyponym_definition"),
        "y_definition": ("parent_definition", "hypernym_definition"),
    },
)


def read_pairs(source: PairsLike, *, labelled: bool = False) -> pd.DataFrame:
    """Read pairs from a file, a DataFrame, or a list of dicts or of (x, y[, label]) tuples.

    >>> read_pairs([("oak", "tree", "is_a")], labelled=True).to_dict("records")
    [{'x': 'oak', 'y': 'tree', 'label': 'is_a'}]
    """
    if isinstance(source, str | PathLike):
        pairs = read_table(source, PAIRS)
    elif isinstance(source, pd.DataFrame):
        pairs = as_table(source, PAIRS, source.attrs.get("source", "pairs"))
    else:
        records = [_record(number, row) for number, row in enumerate(source, 1)]
        pairs = as_table(pd.DataFrame(records or {"x": [], "y": []}, dtype=object), PAIRS, "pairs")
    if labelled:
        if pairs.empty:
            raise TaxorelError(f"{pairs.attrs['source']}: there are no pairs")
        if "label" in pairs and (pairs["label"] == "").all():
            del pairs["label"]
        require_cells(pairs, "label")
    return pairs


def _record(number: int, row: Sequence[object] | Mapping[str, object]) -> Mapping[str, object]:
    if isinstance(row, Mapping):
        return row
    if isinstance(row, str) or len(row) not in (2, 3):
        raise TaxorelError(f"pairs, row {number}: expected (x, y) or (x, y, label), not {row!r}")
    return dict(zip(_BARE_COLUMNS, row, strict=False))
