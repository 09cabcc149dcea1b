"""From a method's scores to probabilities that keep its decision."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from taxorel_tf.definitions.dictionary import DefinedPairs
from taxorel_tf.models.interface import Classified

BLOCK_PAIRS = 1024


def blocks(count: int) -> Iterator[slice]:
    return (slice(start, start + BLOCK_PAIRS) for start in range(0, count, BLOCK_PAIRS))


def sides(pairs: DefinedPairs) -> tuple[np.ndarray, np.ndarray]:
    """The x terms and the y terms, pair by pair."""
    terms = np.array(pairs.terms, dtype=object)
    return terms[pairs.x], terms[pairs.y]


class Baseline(ABC):
    """A classifier whose probabilities are the softmax of `sharpness` times its scores."""

    max_senses = 0

    def __init__(self, classes: int, sharpness: float) -> None:
        self.classes = classes
        self.sharpness = sharpness

    @abstractmethod
    def block_scores(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Scores [pairs, classes] for a block of terms; the largest is the decision."""

    @abstractmethod
    def knows(self, terms: Sequence[str]) -> np.ndarray: ...

    def scores(self, pairs: DefinedPairs) -> np.ndarray:
        x, y = sides(pairs)
        scores = np.empty((len(pairs), self.classes))
        for block in blocks(len(pairs)):
            scores[block] = self.block_scores(x[block], y[block])
        return scores

    def classify(self, pairs: DefinedPairs) -> Classified:
        return Classified(softmax(self.sharpness * self.scores(pairs), axis=1))


def fit_sharpness(scores: np.ndarray, targets: np.ndarray) -> float:
    """The positive factor on `scores` with the least log loss. It changes no decision."""
    count, classes = scores.shape
    # Smoothed, so that a validation set without errors does not turn into certainty.
    wanted = (count * np.eye(classes)[targets] + 1) / (count + classes)

    def loss(log_factor: float) -> float:
        return -np.sum(wanted * log_softmax(np.exp(log_factor) * scores, axis=1))

    return float(np.exp(minimize_scalar(loss, bounds=(-3, 8), method="bounded").x))
