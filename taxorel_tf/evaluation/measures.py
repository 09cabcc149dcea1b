"""Scoring a model against labelled pairs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from taxorel_tf.errors import TaxorelError
from taxorel_tf.evaluation.y_only import y_only_probabilities
from taxorel_tf.formats.tables import row_error
from taxorel_tf.models import metrics
from taxorel_tf.models.labels import Labels
from taxorel_tf.scoring import Model


@dataclass(frozen=True)
class Task:
    """Labelled pairs as a model is judged on them: by its own labels, or as is-a or not."""

    pairs: pd.DataFrame
    labels: Labels
    targets: np.ndarray
    # [the model's labels, the task's labels]: 1 where the one counts as the other.
    regrouping: np.ndarray

    @classmethod
    def of(cls, model: Model, table: pd.DataFrame, positive: str | None) -> "Task":
        if positive is None:
            advice = "; for other labels, say with --positive which mean is-a"
            targets = model.labels.targets(table, advice)
            return cls(table, model.labels, targets, np.eye(len(model.labels.names)))
        labels = Labels.of(table, positive)
        is_positive = _positive_classes(model.labels, labels)
        if not is_positive.any():
            raise TaxorelError(
                f"{model.folder}: none of the model's labels ({', '.join(model.labels.names)}) "
                f"is '{positive}' or means is-a"
            )
        regrouping = np.stack([1.0 - is_positive, is_positive], axis=1)
        return cls(table, labels, labels.targets(table), regrouping)


def _positive_classes(own: Labels, binary: Labels) -> np.ndarray:
    """A model's classes that are named as the task's positive labels, or else those of is-a."""
    named = [
        own.classes[name]
        for name, is_yes in binary.classes.items()
        if is_yes and name in own.classes
    ]
    return np.isin(range(len(own.names)), named) if named and not own.is_binary else own.is_a


def evaluate(model: Model, pairs: pd.DataFrame, *, positive: str | None = None) -> dict[str, float]:
    """Named measures on a checked table; docs/reference.md says what each is."""
    task = Task.of(model, pairs, positive)
    ratings = _ratings(task.pairs)
    probabilities = model.probabilities(task.pairs) @ task.regrouping
    chosen = decisions(probabilities)
    measures = {
        "pairs": len(task.pairs),
        "unreadable": int(np.sum(chosen < 0)),
        **_measures(task, probabilities),
    }

    if task.labels.is_a.any():
        gold, predicted = _is_a(task, task.targets), _is_a(task, chosen)
        score = probabilities @ task.labels.is_a
        measures["f1_low"], measures["f1_high"] = metrics.f1_interval(gold, predicted)
        measures["calibration_error"] = metrics.calibration_error(gold, score)
        measures |= metrics.by_hypernym_frequency(task.pairs["y"], gold, predicted)
        if ratings is not None and ratings.nunique() > 1 and np.ptp(score):
            measures["spearman"] = float(np.corrcoef(ratings.rank(), pd.Series(score).rank())[0, 1])
    if len(task.labels.names) > 2:
        measures |= metrics.by_label(task.labels.names, task.targets, chosen)

    if model.checkpoint.y_counts:
        y_only = y_only_probabilities(model.checkpoint.y_counts, task.pairs["y"]) @ task.regrouping
        measures |= {f"y_only_{name}": value for name, value in _measures(task, y_only).items()}
    terms = list({*task.pairs["x"], *task.pairs["y"]})
    return measures | {
        "terms": len(terms),
        "terms_covered": int(model.classifier.knows(terms).sum()),
    }


def decisions(probabilities: np.ndarray) -> np.ndarray:
    """The likeliest class; -1, which is never right, where the model could not read the pair."""
    return np.where(probabilities.any(axis=1), probabilities.argmax(axis=1), -1)


def average_precision(gold: np.ndarray, scores: np.ndarray) -> float:
    """The mean, over the true rows, of the precision among all rows that score at least as high.

    >>> average_precision(np.array([True, False, False, True]), np.array([0.9, 0.8, 0.7, 0.6]))
    0.75
    """
    of_true = np.sort(scores[gold])
    hits, taken = (len(s) - np.searchsorted(s, of_true) for s in (of_true, np.sort(scores)))
    return float(np.mean(hits / taken)) if gold.any() else 0.0


def _is_a(task: Task, classes: np.ndarray) -> np.ndarray:
    return (classes >= 0) & (task.labels.is_a[classes] > 0)


def _measures(task: Task, probabilities: np.ndarray) -> dict[str, float]:
    predicted = decisions(probabilities)
    measures = {}
    if task.labels.is_a.any():
        gold, score = _is_a(task, task.targets), probabilities @ task.labels.is_a
        scores = metrics.precision_recall_f1(gold, _is_a(task, predicted))
        measures = dict(zip(("precision", "recall", "f1"), scores, strict=True))
        measures["average_precision"] = average_precision(gold, score)
    measures["accuracy"] = float(np.mean(predicted == task.targets))
    measures["weighted_f1"], measures["macro_f1"] = metrics.averaged_f1(task.targets, predicted)
    return measures


def _ratings(pairs: pd.DataFrame) -> pd.Series | None:
    if "rating" not in pairs:
        return None
    ratings = pd.to_numeric(pairs["rating"], errors="coerce")
    if ratings.isna().any():
        row = ratings.isna().idxmax()
        raise row_error(pairs, row, f"the rating '{pairs['rating'][row]}' is not a number like 7.5")
    return ratings
