"""A score from named features with one hidden layer, fitted once and kept in a checkpoint."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from taxorel_tf.curation.learning.fitting import Loss, check_feature_names
from taxorel_tf.curation.matrices import indices_in_runs, runs_of

_ROWS_PER_BATCH, _MIN_STEPS = 2048, 300
_LEARNING_RATE, _DROPOUT = 4e-3, 0.1
# In standard deviations. A taxonomy unlike those of training gets no wild scores.
_MAX_INPUT = 6
_DIGITS = 4


@dataclass(frozen=True)
class Network:
    """score = relu(x @ hidden + biases) @ output + bias, where x is the standardised features."""

    names: list[str]
    mean: np.ndarray
    spread: np.ndarray
    hidden: np.ndarray
    biases: np.ndarray
    output: np.ndarray
    bias: float

    def __call__(self, features: pd.DataFrame) -> np.ndarray:
        return (self.units(features) @ self.output).astype(float) + self.bias

    def units(self, features: pd.DataFrame) -> np.ndarray:
        """The hidden layer's values [rows, units]."""
        if not len(features):
            return np.zeros((0, len(self.output)), np.float32)
        check_feature_names(self.names, features)
        inputs = _standardised(features[self.names].to_numpy(np.float32), self.mean, self.spread)
        return np.maximum(inputs @ self.hidden + self.biases, 0)

    def to_json(self) -> dict[str, Any]:
        """A row of numbers is one string, so that the file has a line for each feature."""
        rows = np.column_stack([self.mean, self.spread, self.hidden])
        return {
            "features": dict(zip(self.names, map(_as_text, rows), strict=True)),
            "biases": _as_text(self.biases),
            "output": _as_text(self.output),
            "bias": round(self.bias, _DIGITS),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Network":
        rows = np.array([row.split() for row in stored["features"].values()], np.float32)
        biases, output = (np.array(stored[key].split(), np.float32) for key in ("biases", "output"))
        mean, spread, hidden = rows[:, 0], rows[:, 1], rows[:, 2:]
        return cls(list(stored["features"]), mean, spread, hidden, biases, output, stored["bias"])


def fit_network(
    features: pd.DataFrame,
    groups: np.ndarray,
    loss_of: Callable[[np.ndarray], Loss],
    *,
    units: int = 32,
    members: int = 3,
    epochs: int = 6,
    decay: float = 0.1,
) -> Network:
    """The mean of `members` networks, each trained by AdamW from its own random start.

    Rows with one number in `groups` must stand together, and are never parted among batches.
    `loss_of(rows)` is the loss of those rows, such as a `choice_loss`.
    """
    values = np.ascontiguousarray(features.to_numpy(np.float32))
    mean, spread = values.mean(axis=0), values.std(axis=0) + np.float32(0.02)
    inputs = _standardised(values, mean, spread)
    trained = [
        _train(inputs, groups, loss_of, units, epochs, decay, np.random.default_rng(seed))
        for seed in range(members)
    ]
    hidden, biases, output, bias = (np.hstack(arrays) for arrays in zip(*trained, strict=True))
    return Network(
        list(features), mean, spread, hidden, biases, output / members, float(bias.mean())
    )


def _train(
    inputs: np.ndarray,
    groups: np.ndarray,
    loss_of: Callable[[np.ndarray], Loss],
    units: int,
    epochs: int,
    decay: float,
    random: np.random.Generator,
) -> list[np.ndarray]:
    width = inputs.shape[1]
    initial = [random.normal(0, 0.5 / width**0.5, (width, units)), np.zeros(units)]
    initial += [random.normal(0, 1 / units**0.5, units), np.zeros(1)]
    hidden, biases, output, bias = weights = [array.astype(np.float32) for array in initial]
    means, squares = ([np.zeros_like(array) for array in weights] for _ in range(2))

    starts, sizes = runs_of(groups)
    per_epoch = min(len(starts), len(inputs) // _ROWS_PER_BATCH + 1)
    orders = (random.permutation(len(starts)) for _ in range(max(epochs, _MIN_STEPS // per_epoch)))
    batches = [batch for order in orders for batch in np.array_split(order, per_epoch)]
    for step, batch in enumerate(batches, 1):
        firsts = starts[batch].repeat(sizes[batch])
        rows = firsts + indices_in_runs(firsts)
        # Features are dropped for a whole batch, so that the network leans on none alone.
        kept = (random.random((width, 1), np.float32) > _DROPOUT) / np.float32(1 - _DROPOUT)
        x = inputs[rows]
        values = np.maximum(x @ (hidden * kept) + biases, 0)
        slopes = loss_of(rows)(values @ output + bias)[1].astype(np.float32)
        inner = (values > 0) * slopes[:, None] * output
        gradients = x.T @ inner * kept, inner.sum(axis=0), slopes @ values, slopes.sum()
        rate = _LEARNING_RATE * min(step / 20, 1 - (step - 1) / len(batches))
        for array, gradient, mean, square in zip(weights, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            array -= rate * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-6)
        hidden *= 1 - rate * decay
    return weights


def _standardised(values: np.ndarray, mean: np.ndarray, spread: np.ndarray) -> np.ndarray:
    scaled = values - mean
    scaled /= spread
    return scaled.clip(-_MAX_INPUT, _MAX_INPUT, out=scaled)


def _as_text(values: np.ndarray) -> str:
    return " ".join(f"{value:.{_DIGITS}g}" for value in values.tolist())
