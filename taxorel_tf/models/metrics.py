"""The measures that `evaluate` reports, on plain arrays."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

_CUT_OFF = 200
_RESAMPLES = 1000


def _ratio(numerator: np.ndarray | float, denominator: np.ndarray | float) -> np.ndarray:
    return np.divide(numerator, np.where(denominator, denominator, 1))


def _harmonic_mean(precision: float, recall: float) -> float:
    return float(_ratio(2 * precision * recall, precision + recall))


def precision_recall_f1(gold: np.ndarray, predicted: np.ndarray) -> tuple[float, float, float]:
    """Of the positive class, from two boolean arrays; 0 where one is undefined."""
    hits = np.sum(gold & predicted)
    precision, recall = float(_ratio(hits, predicted.sum())), float(_ratio(hits, gold.sum()))
    return precision, recall, _harmonic_mean(precision, recall)


def f1_interval(gold: np.ndarray, predicted: np.ndarray) -> tuple[float, float]:
    """A seeded 95% bootstrap interval of F1, resampling pairs."""
    cells = np.bincount(2 * gold + predicted, minlength=4)
    drawn = np.random.default_rng(0).multinomial(len(gold), cells / len(gold), _RESAMPLES)
    _, false_alarms, misses, hits = drawn.T
    low, high = np.quantile(_ratio(2 * hits, 2 * hits + false_alarms + misses), [0.025, 0.975])
    return float(low), float(high)


def averaged_f1(gold: np.ndarray, predicted: np.ndarray) -> tuple[float, float]:
    """F1 over the classes in `gold`: weighted by their size, and unweighted (macro)."""
    classes, sizes = np.unique(gold, return_counts=True)
    scores = [precision_recall_f1(gold == label, predicted == label)[2] for label in classes]
    return float(np.average(scores, weights=sizes)), float(np.mean(scores))


def by_label(names: Sequence[str], gold: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """Each class's F1, and how many pairs have it."""
    measures = {}
    for number, name in enumerate(names):
        measures[f"f1_of_{name}"] = precision_recall_f1(gold == number, predicted == number)[2]
        measures[f"pairs_of_{name}"] = int(np.sum(gold == number))
    return measures


def selection_f1(gold: np.ndarray, predicted: np.ndarray, is_a: np.ndarray) -> float:
    """What models are tuned on: F1 of is-a in a binary task, and weighted F1 otherwise."""
    if len(is_a) == 2 and is_a.sum() == 1:
        return precision_recall_f1(is_a[gold] > 0, is_a[predicted] > 0)[2]
    return averaged_f1(gold, predicted)[0]


def calibration_error(gold: np.ndarray, probability: np.ndarray, bins: int = 15) -> float:
    """Expected calibration error, over bins of equal width."""
    bin_index = np.minimum((probability * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(bin_index, probability - gold)).sum() / len(gold))


def by_hypernym_frequency(
    y: Sequence[str], gold: np.ndarray, predicted: np.ndarray
) -> dict[str, float]:
    """The first paper's measures, on pairs ranked by how many of them share their y.

    "@200" looks at the first 200 pairs. The mean measures average precision and recall over the
    first 200, 400, ... and all pairs; their F is the harmonic mean of the two.
    """
    codes, _ = pd.factorize(np.asarray(y, dtype=object), sort=True)
    order = np.lexsort((codes, -np.bincount(codes)[codes]))
    last = np.minimum(np.arange(_CUT_OFF, len(order) + _CUT_OFF, _CUT_OFF), len(order)) - 1
    hits, claimed, true = (
        np.cumsum(flags[order])[last] for flags in (gold & predicted, predicted, gold)
    )
    precision, recall = _ratio(hits, claimed), _ratio(hits, true)
    return {
        "precision_at_200": float(precision[0]),
        "recall_at_200": float(recall[0]),
        "f1_at_200": _harmonic_mean(precision[0], recall[0]),
        "mean_precision": float(precision.mean()),
        "mean_recall": float(recall.mean()),
        "mean_f1": _harmonic_mean(precision.mean(), recall.mean()),
    }
