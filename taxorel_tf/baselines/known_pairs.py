"""The is-a pairs that term embeddings may learn from, and the pairs that they may not."""

from collections.abc import Iterable
from itertools import compress

from taxorel_tf.baselines.scoring import sides
from taxorel_tf.formats.pairs import read_pairs
from taxorel_tf.language.text import phrase
from taxorel_tf.models.interface import Examples
from taxorel_tf.models.labels import Labels
from taxorel_tf.models.settings import Settings

Pair = tuple[str, str]


def training_positives(train: Examples, labels: Labels) -> list[Pair]:
    """The distinct is-a pairs of the training split, in order."""
    pairs = compress(_spelt(*sides(train.pairs)), labels.is_a[train.targets])
    return list(dict.fromkeys(pair for pair in pairs if all(pair)))


def held_out_pairs(val: Examples, settings: Settings) -> set[Pair]:
    """The pairs of the validation split and of `vocabulary_from`, whatever their labels."""
    pairs = set(_spelt(*sides(val.pairs)))
    for table in map(read_pairs, settings.vocabulary_from):
        pairs.update(_spelt(table["x"], table["y"]))
    return pairs


def _spelt(x: Iterable[str], y: Iterable[str]) -> Iterable[Pair]:
    return zip(map(phrase, x), map(phrase, y), strict=True)
