"""The first paper's Concept Graph task: frequent pairs against rare ones."""

from collections.abc import Iterator
from random import Random

import pandas as pd

from taxorel_tf.datasets.frequent_edges import FrequentEdges
from taxorel_tf.datasets.negatives import Pair, may_be_negative, one_to_eight, positives_in
from taxorel_tf.datasets.wordnet_graph import WordNetGraph
from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.counted_pairs import read_concept_graph
from taxorel_tf.storage import PathLike

# Some rare pairs prove to be is-a, so more are kept than are needed.
_CANDIDATES_PER_PAIR = 4


def concept_graph_pairs(
    path: PathLike,
    *,
    size: int,
    seed: int,
    min_count: int,
    max_rare_count: int,
    hyponym_first: bool = False,
) -> pd.DataFrame:
    """Read the file once, holding only its frequent pairs and a fixed sample of its rare ones."""
    if max_rare_count >= min_count:
        raise TaxorelError(
            f"max_rare_count ({max_rare_count}) must be below min_count ({min_count})"
        )
    wordnet, random = WordNetGraph(), Random(seed)
    rare = _Reservoir(size * _CANDIDATES_PER_PAIR, random)

    def frequent_pairs() -> Iterator[Pair]:
        for x, y, count in read_concept_graph(path, hyponym_first=hyponym_first):
            if count >= min_count:
                yield x, y
            elif count <= max_rare_count:
                rare.offer((x, y))

    frequent = FrequentEdges(frequent_pairs(), str(path))
    random.shuffle(rare.pairs)
    negatives = (
        (x, y) for x, y in rare.pairs if may_be_negative(x, y, [frequent.entails, wordnet.entails])
    )
    positives = frequent.sample(positives_in(size), random)
    return one_to_eight(positives, negatives, size=size, source=str(path))


class _Reservoir:
    """An even sample of a stream of unknown length."""

    def __init__(self, size: int, random: Random) -> None:
        self.pairs: list[Pair] = []
        self._size, self._random, self._offered = size, random, 0

    def offer(self, pair: Pair) -> None:
        self._offered += 1
        if self._offered <= self._size:
            self.pairs.append(pair)
        elif (index := int(self._random.random() * self._offered)) < self._size:
            self.pairs[index] = pair
