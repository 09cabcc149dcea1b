"""Finding rows in a table of (`child`, `parent`) pairs."""

import numpy as np
import pandas as pd

from taxorel_tf.curation.features.candidate_table import PAIR
from taxorel_tf.curation.matrices import indices_in_runs


def rows_of(pairs: pd.DataFrame, child: np.ndarray, parent: np.ndarray) -> np.ndarray:
    """The row of each (child, parent) in `pairs`, or -1."""
    keys = pair_keys(*pairs[PAIR].to_numpy().T)
    return pd.Index(keys).get_indexer(pair_keys(child, parent))


def pair_keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One integer for each pair of indices."""
    return first.astype(np.int64) << 32 | second.astype(np.int64)


def best_rows(
    pairs: pd.DataFrame, scores: np.ndarray, among: np.ndarray, count: int, children: np.ndarray
) -> np.ndarray:
    """[children, count]: each child's best-scored rows where `among` holds, and then -1."""
    rows, owners = np.flatnonzero(among), pairs["child"].to_numpy()
    rows = rows[np.lexsort([-scores[rows], owners[rows]])]
    ranks = indices_in_runs(owners[rows])
    rows, ranks = rows[ranks < count], ranks[ranks < count]
    distinct = np.unique(owners)
    best = np.full((len(distinct), count), -1)
    best[distinct.searchsorted(owners[rows]), ranks] = rows
    return best[distinct.searchsorted(children)]
