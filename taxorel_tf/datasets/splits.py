"""Seeded splits of a table of pairs into training, test and validation sets."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from taxorel_tf.errors import TaxorelError
from taxorel_tf.language.text import lookup_key

Shares = Mapping[str, float]
Split = dict[str, pd.DataFrame]

PAPER_SHARES: Shares = {"train": 14, "test": 5, "val": 1}
# The second paper tests on a tenth; a tenth of the rest is for validation.
EOANN_SHARES: Shares = {"train": 81, "test": 10, "val": 9}

_LEXICAL_DEALS = 100


def random_split(
    pairs: pd.DataFrame,
    *,
    seed: int,
    shares: Shares = PAPER_SHARES,
    inverses_together: bool = False,
) -> Split:
    """Deal pairs out at random. Rows that repeat a pair stay on one side.

    With `inverses_together`, so do (oak, tree) and (tree, oak).
    """
    x, y, terms = _term_indices(pairs)
    if inverses_together:
        x, y = np.minimum(x, y), np.maximum(x, y)
    groups, distinct = pd.factorize(x * terms + y)
    order = np.random.default_rng(seed).permutation(len(distinct))
    sides = _deal(order, np.array(list(shares.values())))[groups]
    return {name: pairs[sides == side] for side, name in enumerate(shares)}


def lexical_split(pairs: pd.DataFrame, *, seed: int, shares: Shares = PAPER_SHARES) -> Split:
    """Deal terms out at random, so that no term is on two sides; pairs that cross are dropped.

    A few terms such as "animal" are in most positives, and one deal can leave a side with none.
    Of many deals, this keeps the one that comes closest to every side's share of every label.
    """
    x, y, terms = _term_indices(pairs)
    labels, names = pd.factorize(pairs["label"])
    # A pair needs both its terms on a side, so a side's pairs grow as the square of its terms.
    weights = np.sqrt(list(shares.values()))
    expected = np.outer((weights / weights.sum()) ** 2, np.bincount(labels)).ravel()
    random = np.random.default_rng(seed)

    def deal() -> np.ndarray:
        side_of_term = _deal(random.permutation(terms), weights)
        return np.where(side_of_term[x] == side_of_term[y], side_of_term[x], -1)

    def imbalance(sides: np.ndarray) -> tuple[int, float]:
        counts = np.bincount((sides * len(names) + labels)[sides >= 0], minlength=len(expected))
        return int(np.sum(counts == 0)), np.sum(np.log((counts + 1) / (expected + 1)) ** 2)

    sides = min((deal() for _ in range(_LEXICAL_DEALS)), key=imbalance)
    return {name: pairs[sides == side] for side, name in enumerate(shares)}


def sized_lexical_split(pairs: pd.DataFrame, *, seed: int, sizes: Sequence[int]) -> Split:
    """A lexical split with exactly these numbers of training, test and validation pairs."""
    wanted = dict(zip(PAPER_SHARES, sizes, strict=True))
    split = lexical_split(pairs, seed=seed, shares=wanted)
    for name, part in split.items():
        if len(part) < wanted[name]:
            raise TaxorelError(
                f"a lexical split leaves {len(part)} pairs for {name}, not {wanted[name]}"
            )
    return {
        name: part.sample(wanted[name], random_state=seed).sort_index()
        for name, part in split.items()
    }


def sample_with_inverses(pairs: pd.DataFrame, *, size: int | None, seed: int) -> pd.DataFrame:
    """About `size` pairs. A pair brings its inverse, so a sample leaks as the whole set does."""
    if size is None or size >= len(pairs):
        return pairs
    shares = {"kept": size, "left": len(pairs) - size}
    return random_split(pairs, seed=seed, shares=shares, inverses_together=True)["kept"]


def _term_indices(pairs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, int]:
    """Index the terms in sorted order, so that spellings of one term share an index."""
    rows, spellings = pd.factorize(pd.concat([pairs["x"], pairs["y"]]))
    indices, keys = pd.factorize(spellings.map(lookup_key), sort=True)
    return indices[rows[: len(pairs)]], indices[rows[len(pairs) :]], len(keys)


def _deal(order: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The side of each item, given its position in a shuffled order."""
    bounds = np.round(np.cumsum(weights) / weights.sum() * len(order))
    return np.searchsorted(bounds, order, side="right")
