"""A second opinion as columns of a table of results."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from typing import Any

import pandas as pd

from taxorel_tf.review.findings import SecondOpinion

# In the order of SecondOpinion's fields.
LLM_COLUMNS = ("llm_model", "llm_probability", "llm_parent", "llm_parent_term", "llm_reason")
_BLANK = ("", float("nan"), "", "", "")


def with_opinions(
    table: pd.DataFrame, opinions: Sequence[SecondOpinion | None], *, always: bool = False
) -> pd.DataFrame:
    """Add `LLM_COLUMNS`, a row for each opinion. With none, they are added only if `always`."""
    if not (always or any(opinions)):
        return table
    rows = [astuple(opinion) if opinion else _BLANK for opinion in opinions]
    return table.join(pd.DataFrame(rows, table.index, LLM_COLUMNS))


def opinion_of(row: Mapping[str, Any]) -> SecondOpinion | None:
    return SecondOpinion(*(row[name] for name in LLM_COLUMNS)) if row.get("llm_model") else None
