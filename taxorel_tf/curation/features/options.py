"""The options that `map` and `build` weigh: each child's pairs, and the option of none."""

import numpy as np
import pandas as pd
from scipy import sparse

from taxorel_tf.curation.features.encoded_senses import EncodedSenses
from taxorel_tf.curation.features.text import Columns, stacked, text_features
from taxorel_tf.curation.matrices import blocks, indices_in_runs
from taxorel_tf.curation.threads import side_by_side

# The `parent` of the option to take none.
NONE = -1
ROWS_PER_BLOCK = 16384
# Of a child's options, as many as inform the next round.
_LEADERS = 4
_SHARE_FLOOR = 0.002
# The model's labels that are used if it has them, and the log-probability of one that it lacks.
_RELATIONS, _NEVER = ("has_kind", "sibling", "synonym"), -9.0


def text_columns(encoded: EncodedSenses, child: np.ndarray, parent: np.ndarray) -> Columns:
    """The text features that every model has, whatever its labels, and with or without `word`."""

    def columns(block: slice) -> Columns:
        table = text_features(encoded, child[block], parent[block])
        never = pd.Series(np.float32(_NEVER), table.index)
        found = {name: table.get(f"relation {name}", never) for name in _RELATIONS}
        found |= {
            name: table[name] for name in table if name.split()[0] not in ("relation", "word")
        }
        return {name: values.to_numpy() for name, values in found.items()}

    return stacked(side_by_side(columns, blocks(len(child), ROWS_PER_BLOCK)))


def with_none(child: np.ndarray, parent: np.ndarray, choosers: np.ndarray) -> np.ndarray:
    """The distinct (child, parent) pairs in order [2, pairs], with NONE for each of `choosers`."""
    width = parent.max(initial=0) + 2
    keys = np.unique(np.r_[child.astype(int) * width + parent + 1, choosers * width])
    return np.array([keys // width, keys % width - 1])


def spread_out(columns: Columns, parent: np.ndarray) -> Columns:
    """Columns of the rows that have a parent, as columns of all rows, with 0 for NONE.

    `columns` is emptied, so that the two are never held whole together.
    """
    spread, has_parent = {}, parent != NONE
    for name in list(columns):
        spread[name] = np.zeros(len(parent), np.float32)
        spread[name][has_parent] = columns.pop(name)
    return spread


def best_of(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each row, the highest value in its group.

    >>> best_of(np.array([0.5, 2.0, 1.0]), np.array([3, 0, 3])).tolist()
    [1.0, 2.0, 1.0]
    """
    best = np.full(groups.max(initial=0) + 1, -np.inf, values.dtype)
    np.maximum.at(best, groups, values)
    return best[groups]


def leaders(
    shares: np.ndarray, child: np.ndarray, parent: np.ndarray, shape: tuple[int, int]
) -> sparse.csr_array:
    """[children, parents]: the shares of each child's few likeliest parents."""
    rows = np.flatnonzero((parent != NONE) & (shares > _SHARE_FLOOR))
    order = rows[np.lexsort([-shares[rows], child[rows]])]
    kept = order[indices_in_runs(child[order]) < _LEADERS]
    return sparse.csr_array((shares[kept].astype(np.float32), (child[kept], parent[kept])), shape)


def log_chance(chances: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(chances, 0) + _SHARE_FLOOR, dtype=np.float32)
