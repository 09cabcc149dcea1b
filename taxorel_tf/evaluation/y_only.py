"""The baseline that sees y alone: each y gets the labels that it had in training.

A model that does not beat it has learned which terms tend to be hypernyms, not what x is.
"""

from collections.abc import Iterable

import numpy as np

from taxorel_tf.language.text import lookup_key


def count_labels(y: Iterable[str], targets: np.ndarray, classes: int) -> dict[str, list[int]]:
    counts: dict[str, list[int]] = {}
    for term, target in zip(y, targets.tolist(), strict=True):
        counts.setdefault(lookup_key(term), [0] * classes)[target] += 1
    return counts


def y_only_probabilities(counts: dict[str, list[int]], y: Iterable[str]) -> np.ndarray:
    """Label shares [pairs, labels]. Overall shares break ties and answer for an unseen y."""
    overall = np.sum(list(counts.values()), axis=0)
    unseen = [0] * len(overall)
    seen = np.array([counts.get(lookup_key(term), unseen) for term in y]) + overall / overall.sum()
    return seen / seen.sum(axis=1, keepdims=True)
