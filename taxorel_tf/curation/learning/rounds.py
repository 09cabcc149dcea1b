"""Choices that depend on one another, such as the parents of all the terms of a glossary.

A first network weighs each term's options by themselves. Each later one also sees features of what
the round before chose for the other terms, so the choices come to agree.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from taxorel_tf.curation.features.options import ROWS_PER_BLOCK, log_chance
from taxorel_tf.curation.features.text import Columns, as_table, stacked
from taxorel_tf.curation.learning.fitting import Rule, choice_loss, log_shares, yes_or_no_loss
from taxorel_tf.curation.learning.network import Network, fit_network
from taxorel_tf.curation.matrices import blocks
from taxorel_tf.curation.threads import side_by_side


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
        shares = shares_by(
            Network.from_json(dict(stored)), features_after(options, shares), options.child
        )
    return np.asarray(shares)


def features_after(options: Options, shares: np.ndarray | None) -> Columns:
    """The features of the round after one that gave `shares`, or of the first."""
    if shares is None:
        return options.features
    return options.features | {"share": log_chance(shares)} | options.context(shares)


def shares_by(scorer: Network | Rule, features: Columns, child: np.ndarray) -> np.ndarray:
    return np.exp(log_shares(scores_of(scorer, features), child))


def fit_rounds(
    examples: Sequence[Options],
    rights: Sequence[np.ndarray],
    weights: Sequence[float],
    count: int,
    *,
    after: Sequence[dict[str, Any]] = (),
    **settings: Any,
) -> list[dict[str, Any]]:
    """The networks for `choose`: those of `after`, and `count` more. `rights` mark right rows."""
    offsets = np.cumsum([0, *(one.child.max() + 1 for one in examples)])
    child = np.concatenate([one.child + at for one, at in zip(examples, offsets, strict=False)])
    sizes = [len(one.child) for one in examples]
    is_right, weight = np.concatenate(rights), np.repeat(weights, sizes)
    teaching = np.flatnonzero(np.isin(child, child[is_right]))

    def loss_of(rows: np.ndarray) -> Any:
        rows = teaching[rows]
        return choice_loss(child[rows], is_right[rows], weight[rows])

    rounds = list(after)
    shares: Sequence[np.ndarray | None] = [
        choose(one, after) if after else None for one in examples
    ]
    for _ in range(count):
        seen = stacked(list(map(features_after, examples, shares)))
        table = as_table({name: values[teaching] for name, values in seen.items()})
        network = fit_network(table, child[teaching], loss_of, **settings)
        shares = np.split(shares_by(network, seen, child), np.cumsum(sizes)[:-1])
        rounds.append(network.to_json())
    return rounds


def fit_yes_or_no(tables: Sequence[Columns], answer: str) -> Network:
    """The log-odds of the column `answer`, from the other columns."""
    features = as_table(stacked(list(tables)))
    is_yes = features.pop(answer).to_numpy()

    def loss_of(rows: np.ndarray) -> Any:
        return yes_or_no_loss(is_yes[rows], np.ones(len(rows)), 0)

    rows = np.arange(len(is_yes))
    return fit_network(features, rows, loss_of, units=16, members=2, epochs=150, decay=0.5)


def scores_of(scorer: Network | Rule, features: Columns) -> np.ndarray:
    """`scorer(features)`, a block at a time, so that no table of all rows is made."""

    def scored(block: slice) -> np.ndarray:
        return scorer(as_table({name: values[block] for name, values in features.items()}))

    count = len(next(iter(features.values())))
    return np.concatenate([np.zeros(0), *side_by_side(scored, blocks(count, ROWS_PER_BLOCK))])
