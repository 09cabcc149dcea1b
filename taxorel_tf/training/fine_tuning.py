"""What a pretrained model's relations become under a user's labels, and what the user is told."""

import logging
import re
from typing import Any

import numpy as np

from taxorel_tf.models.labels import RELATIONS, Labels

# How many training pairs it takes to outweigh what a label's name says.
_PRIOR_PAIRS = 4
_FEW_PAIRS = 200

_log = logging.getLogger(__name__)


def namesakes(labels: Labels) -> np.ndarray:
    """[relations, labels]: true where the label is the pretrained relation, by its name."""
    plain = [re.sub(r"[\W_]", "", name.casefold()) for name in labels.names]
    same = np.equal.outer([name.replace("_", "") for name in RELATIONS], plain)
    same[RELATIONS.index("is_a")] = labels.is_a > 0
    return same


def transitions(relations: np.ndarray, targets: np.ndarray, labels: Labels) -> np.ndarray:
    """P(label | relation), from the training pairs' predicted `relations` and their `targets`.

    Where the pairs say little, a relation keeps its name. One that has no label goes to those that
    name no particular relation, so that a file without synonyms does not make them is-a.
    """
    observed, same = np.eye(len(labels.names))[targets], namesakes(labels)
    is_particular = np.delete(same, RELATIONS.index("unrelated"), axis=0).any(axis=0)
    others = observed.mean(axis=0) * np.where(is_particular, 1e-3, 1)
    prior = np.where(same.any(axis=1, keepdims=True), same, others)
    # The likeliest relation alone counts, so that a model which is always right stays as it is.
    counts = np.eye(len(RELATIONS))[relations.argmax(axis=1)].T @ observed + 1e-3
    counts += _PRIOR_PAIRS * prior / prior.sum(axis=1, keepdims=True)
    return counts / counts.sum(axis=1, keepdims=True)


def report_outcome(run: dict[str, Any], labels: Labels, validation_pairs: int) -> None:
    """Set the model that was kept beside the starting one, and name the relations that are gone."""
    start = run["start"]
    if not run["best_epoch"]:
        _log.info("No epoch was more accurate than the starting model, so its weights are kept")
    for name, measures in (("Starting model", start), ("New model", run)):
        _log.info(
            "%-14s  val_accuracy %.4f  val_f1 %.4f",
            *(name, measures["val_accuracy"], measures["val_f1"]),
        )
    if run["best_epoch"] and validation_pairs < _FEW_PAIRS:
        _log.warning(
            "%d validation pairs are too few to show what epoch %d costs on other pairs; "
            "evaluate this model and the starting one on some",
            *(validation_pairs, run["best_epoch"]),
        )
    if lost := np.array(RELATIONS)[~namesakes(labels).any(axis=1)].tolist():
        _log.warning(
            "The new model gives only your labels (%s), and no longer %s",
            *(", ".join(labels.names), ", ".join(lost)),
        )
