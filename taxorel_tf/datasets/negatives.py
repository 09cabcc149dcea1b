"""Which pairs may be negatives, and the first paper's mix of one positive to eight of them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from random import Random

import pandas as pd

from taxorel_tf.errors import TaxorelError
from taxorel_tf.language.text import lookup_key
from taxorel_tf.models.labels import BINARY

Pair = tuple[str, str]
Entails = Callable[[str, str], bool]

NEGATIVES_PER_POSITIVE = 8


def positives_in(size: int) -> int:
    """How many positives a data set of `size` pairs has."""
    return size // (1 + NEGATIVES_PER_POSITIVE)


def may_be_negative(x: str, y: str, authorities: Iterable[Entails]) -> bool:
    """False if y is x, ends x as "tree" ends "oak tree", or is above x for any authority."""
    x_key, y_key = lookup_key(x), lookup_key(y)
    if not x_key or not y_key or f" {x_key}".endswith(f" {y_key}"):
        return False
    return not any(entails(x, y) for entails in authorities)


def unrelated_pairs(
    terms: Sequence[str], authorities: Sequence[Entails], *, draws: int, random: Random
) -> Iterator[Pair]:
    """Those of `draws` distinct random pairs in which neither term is a kind of the other."""
    possible = len(terms) ** 2
    drawn: set[int] = set()
    while len(drawn) < min(draws, possible):
        if (number := random.randrange(possible)) in drawn:
            continue
        drawn.add(number)
        x, y = (terms[index] for index in divmod(number, len(terms)))
        if may_be_negative(x, y, authorities) and may_be_negative(y, x, authorities):
            yield x, y


def one_to_eight(
    positives: Iterable[Pair], negatives: Iterable[Pair], *, size: int, source: str
) -> pd.DataFrame:
    """Label the first distinct pairs of each kind; if one kind runs short, so does the other."""
    is_a = list(islice(_distinct(positives), positives_in(size)))
    others = list(islice(_distinct(negatives), len(is_a) * NEGATIVES_PER_POSITIVE))
    count = len(others) // NEGATIVES_PER_POSITIVE
    if not count:
        raise TaxorelError(
            f"{source}: too few pairs for one positive and {NEGATIVES_PER_POSITIVE} negatives "
            f"(found {len(is_a)} and {len(others)})"
        )
    negative, positive = BINARY
    rows = [(*pair, positive) for pair in is_a[:count]]
    rows += [(*pair, negative) for pair in others[: count * NEGATIVES_PER_POSITIVE]]
    # Sorted, so that a row's position says nothing of its label.
    return pd.DataFrame(sorted(rows), columns=["x", "y", "label"])


def _distinct(pairs: Iterable[Pair]) -> Iterator[Pair]:
    seen = set()
    for x, y in pairs:
        if (keys := (lookup_key(x), lookup_key(y))) not in seen:
            seen.add(keys)
            yield x, y
