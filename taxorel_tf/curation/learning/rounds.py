"""Choices that depend on one another, such as the parents of all the terms of a glossary.

A first network weighs each term's options by themselves. Each later one also sees features of what
the round before chose for the other terms, so the choices come to agree.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np
import pandas as pd
from scipy import sparse

from taxorel_tf.curation.features.encoded_senses import EncodedSenses
from taxorel_tf.curation.features.text import Columns, as_table, stacked, text_features
from taxorel_tf.curation.learning.fitting import choice_loss, log_shares
from taxorel_tf.curation.learning.network import Network, fit_network
from taxorel_tf.curation.matrices import blocks, indices_in_runs
from taxorel_tf.curation.threads import side_by_side

# The `parent` of the option to take none.
NONE = -1
_ROWS_PER_BLOCK = 16384
# Of a child's options, as many as inform the next round.
_LEADERS = 4
_SHARE_FLOOR = 0.002
# The model's labels that are used if it has them, and the log-probability of one that it lacks.
_RELATIONS, _NEVER = ("has_kind", "sibling", "synonym"), -9.0


class Options(Protocol):
    """A row for each option. The rows of one `child` stand together."""

    child: np.ndarray
    features: Columns

    def context(self, shares: np.ndarray) -> Columns:
        """Further features of each row, given every row's chance of being chosen."""


def choose(options: Options, rounds: Sequence[Mapping[str, Any]]) -> np.ndarray:
    """Each row's chance of being the right one of its child's, by networks in their JSON form."""
    shares = None
    for stored in rounds:
        shares = _shares(Network.from_json(dict(stored)), _seen(options, shares), options.child)
    return np.asarray(shares)


def fit_rounds(
    examples: Sequence[Options],
    rights: Sequence[np.ndarray],
    weights: Sequence[float],
    count: int,
    **settings: Any,
) -> list[dict[str, Any]]:
    """The networks for `choose`. `rights` mark each example's right rows."""
    offsets = np.cumsum([0, *(one.child.max() + 1 for one in examples)])
    child = np.concatenate([one.child + at for one, at in zip(examples, offsets, strict=False)])
    sizes = [len(one.child) for one in examples]
    is_right, weight = np.concatenate(rights), np.repeat(weights, sizes)
    teaching = np.flatnonzero(np.isin(child, child[is_right]))

    def loss_of(rows: np.ndarray) -> Any:
        rows = teaching[rows]
        return choice_loss(child[rows], is_right[rows], weight[rows])

    rounds: list[dict[str, Any]] = []
    shares: Sequence[np.ndarray | None] = [None] * len(examples)
    for _ in range(count):
        seen = stacked(list(map(_seen, examples, shares)))
        table = as_table({name: values[teaching] for name, values in seen.items()})
        network = fit_network(table, child[teaching], loss_of, **settings)
        shares = np.split(_shares(network, seen, child), np.cumsum(sizes)[:-1])
        rounds.append(network.to_json())
    return rounds


def scores_of(network: Network, features: Columns) -> np.ndarray:
    """`network(features)`, a block at a time, so that no table of all rows is made."""

    def scored(block: slice) -> np.ndarray:
        return network(as_table({name: values[block] for name, values in features.items()}))

    count = len(next(iter(features.values())))
    return np.concatenate([np.zeros(0), *side_by_side(scored, blocks(count, _ROWS_PER_BLOCK))])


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

    return stacked(side_by_side(columns, blocks(len(child), _ROWS_PER_BLOCK)))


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


def _seen(options: Options, shares: np.ndarray | None) -> Columns:
    if shares is None:
        return options.features
    return options.features | {"share": log_chance(shares)} | options.context(shares)


def _shares(network: Network, features: Columns, child: np.ndarray) -> np.ndarray:
    return np.exp(log_shares(scores_of(network, features), child))
