"""The table that `place` and `rank` return."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from taxorel_tf.taxonomy.concepts import Concept


def best_parents(pairs: pd.DataFrame, top_k: int) -> pd.DataFrame:
    """Each child's `top_k` pairs by `score`, with their `rank` from 1."""
    ranked = pairs.sort_values("score", ascending=False, kind="stable")
    ranked = ranked.assign(rank=ranked.groupby("child").cumcount() + 1)
    return ranked[ranked["rank"] <= top_k]


def placements_table(
    terms: Sequence[Concept],
    rows: np.ndarray,
    parts: Sequence[pd.DataFrame],
    parents: Sequence[Concept],
    notes: Mapping[str, Sequence[str]],
) -> pd.DataFrame:
    """The terms in order; one with no ranked pair has a single row, with no parent or score.

    `rows` are the terms' numbers as `child` in `parts`, and each of `notes` has a cell a term.
    """
    ids, names = [term.id for term in terms], [term.term for term in terms]
    table = pd.DataFrame({"child": rows, "id": ids, "term": names, **notes})
    columns = {"child": int, "rank": "Int64", "parent": "Int64", "score": float}
    ranked = pd.concat(parts) if parts else pd.DataFrame(columns=list(columns))
    table = table.merge(ranked[list(columns)].astype(columns), how="left")
    found = [
        Concept("", "") if place < 0 else parents[place] for place in table["parent"].fillna(-1)
    ]
    table = table.assign(
        parent=[parent.id for parent in found], parent_term=[parent.term for parent in found]
    )
    return table[["id", "term", "rank", "parent", "parent_term", "score", *notes]]
