"""Fitting a linear score that starts from a rule, by Newton's method."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from taxorel_tf.curation.matrices import runs_of
from taxorel_tf.errors import TaxorelError

_MAX_STEPS, _MAX_HALVINGS = 30, 20
# In the loss's own unit, the log-likelihood of all examples.
_NEGLIGIBLE = 0.01


def check_feature_names(names: Iterable[str], features: pd.DataFrame) -> None:
    if unknown := sorted(set(names).difference(features.columns)):
        raise TaxorelError(
            f"the checkpoint's curation/ folder weighs the unknown feature {unknown[0]!r}; "
            "correct the name, or refit the weights for this model and version of taxorel"
        )


class Rule(NamedTuple):
    """A weight for each of some features, and a bias. `Rule(**rule._asdict())` is the same."""

    weights: dict[str, float]
    bias: float = 0.0

    def __call__(self, features: pd.DataFrame) -> np.ndarray:
        if not len(features):
            return np.zeros(0)
        check_feature_names(self.weights, features)
        weights = np.array([self.weights.get(name, 0) for name in features], np.float32)
        return (features.to_numpy() @ weights).astype(float) + self.bias


# From inputs [examples, weights] to a loss's Hessian in the weights.
Curvature = Callable[[np.ndarray], np.ndarray]
# From scores to the loss, its slope in each score, and its curvature.
Loss = Callable[[np.ndarray], tuple[float, np.ndarray, Curvature]]


def choice_loss(child: np.ndarray, is_right: np.ndarray, weights: np.ndarray | float = 1.0) -> Loss:
    """Of a softmax over each child's rows, which stand together. Right ones share the target.

    `weights` has a child's weight in each of its rows.
    """
    starts, sizes = runs_of(child)
    targets = is_right / np.add.reduceat(is_right, starts, dtype=int).repeat(sizes)

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray, Curvature]:
        logs = log_shares(scores, child)
        shares = np.exp(logs)

        def curvature(inputs: np.ndarray) -> np.ndarray:
            scaled = (shares * np.sqrt(weights)).astype(np.float32)
            means = np.add.reduceat(inputs * scaled[:, None], starts)
            return _gram(inputs, shares * weights) - means.T @ means

        return -(targets * weights) @ logs, (shares - targets) * weights, curvature

    return loss


def yes_or_no_loss(is_yes: np.ndarray, weights: np.ndarray, shift: float) -> Loss:
    """Of a weighted logistic regression, whose log-odds are the scores plus `shift`."""

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray, Curvature]:
        logits = scores + shift
        value, yes = weights @ (np.logaddexp(0, logits) - is_yes * logits), expit(logits)
        return value, weights * (yes - is_yes), lambda x: _gram(x, weights * yes * (1 - yes))

    return loss


def refined(rule: Rule, features: pd.DataFrame, loss: Loss, penalty: float) -> Rule:
    """`rule` plus a linear correction, on which there is an L2 `penalty`."""
    if features.empty:
        return rule
    values = features.to_numpy()
    mean, spread = values.mean(axis=0), values.std(axis=0) + 0.02
    # The last column is for the bias, which is held less tightly than a weight.
    inputs = np.column_stack([(values - mean) / spread, np.full(len(values), 3, np.float32)])
    found = _minimum(rule(features), inputs, loss, penalty)
    changes = found[:-1] / spread
    return Rule(
        {
            name: rule.weights.get(name, 0) + by
            for name, by in zip(features, changes.tolist(), strict=True)
        },
        float(rule.bias + 3 * found[-1] - mean @ changes),
    )


def log_shares(scores: np.ndarray, child: np.ndarray) -> np.ndarray:
    """The log-softmax of each child's scores, which must stand together.

    >>> np.exp(log_shares(np.zeros(3), np.array([4, 4, 9]))).tolist()
    [0.5, 0.5, 1.0]
    """
    starts, sizes = runs_of(child)
    below_best = scores - np.maximum.reduceat(scores, starts).repeat(sizes)
    return below_best - np.log(np.add.reduceat(np.exp(below_best), starts)).repeat(sizes)


def _minimum(start: np.ndarray, inputs: np.ndarray, loss: Loss, penalty: float) -> np.ndarray:
    """The features are so correlated that L-BFGS would take ten times as many steps."""
    weights = np.zeros(inputs.shape[1])
    value, slopes, curvature = loss(start)
    for _ in range(_MAX_STEPS):
        gradient = slopes.astype(np.float32) @ inputs + penalty * weights
        step = np.linalg.solve(curvature(inputs) + penalty * np.eye(len(weights)), gradient)
        if gradient @ step < _NEGLIGIBLE:
            break
        for halvings in range(_MAX_HALVINGS):
            tried = weights - step / 2**halvings
            reached, slopes, curvature = loss(start + inputs @ tried.astype(np.float32))
            reached += penalty * tried @ tried / 2
            if reached < value:
                break
        weights, value = tried, reached
    return weights


def _gram(inputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    weighted = inputs * np.sqrt(weights, dtype=np.float32)[:, None]
    return weighted.T @ weighted
