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
    parts: pd.DataFrame | Sequence[pd.DataFrame],
    parents: Sequence[Concept] | Mapping[int, Concept],
    notes: Mapping[str, Sequence[str]],
    further: Mapping[str, object] | None = None,
) -> pd.DataFrame:
    """The terms in order; one with no ranked pair has a single row, with no parent or score.

    `rows` are the terms' numbers as `child` in `parts`, and each of `notes` has a cell a term.
    `further` names more columns of `parts`, with their values for a term that has no pair.
    """
    ids, names, further = [t.id for t in terms], [t.term for t in terms], further or {}
    table = pd.DataFrame({"child": rows, "id": ids, "term": names, **notes})
    columns = {"child": int, "rank": "Int64", "parent": "Int64", "score": float}
    parts = [parts] if isinstance(parts, pd.DataFrame) else parts
    ranked = pd.concat(parts) if parts else pd.DataFrame(columns=[*columns, *further])
    table = table.merge(ranked[[*columns, *further]].astype(columns), how="left", on="child")
    indices = table["parent"].fillna(-1).tolist()
    found = [Concept("", "") if index < 0 else parents[index] for index in indices]
    table = table.assign(
        parent=[parent.id for parent in found], parent_term=[parent.term for parent in found]
    )
    for name, empty in further.items():
        table[name] = [empty if i < 0 else v for i, v in zip(indices, table[name], strict=True)]
    return table[["id", "term", "rank", "parent", "parent_term", "score", *notes, *further]]
