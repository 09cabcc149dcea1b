"""What Keras models and baselines have in common: how they are fitted, stored and asked."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np

from taxorel_tf.definitions.dictionary import DefinedPairs


class Examples(NamedTuple):
    """Pairs and, for each, the number of its label."""

    pairs: DefinedPairs
    targets: np.ndarray


class Graph(NamedTuple):
    """An ONNX model, and the names of the arrays that it must be given."""

    onnx: bytes
    weights: list[str]


@dataclass(frozen=True)
class Learned:
    """All that a fitted model needs to be rebuilt: JSON values, words and arrays. No code."""

    options: dict[str, Any]
    vocabulary: list[str]
    arrays: dict[str, np.ndarray]
    # JSON values that describe the run, for the checkpoint's provenance.
    report: dict[str, Any] = field(default_factory=dict)
    # For a model that `runtime` can run.
    graphs: dict[str, Graph] = field(default_factory=dict)


class Classified(NamedTuple):
    """Probabilities [pairs, labels], and which of each side's senses gave them, from 0."""

    probabilities: np.ndarray
    x_sense: np.ndarray | int = 0
    y_sense: np.ndarray | int = 0
    # False for a pair with a side that the model cannot read.
    readable: np.ndarray | bool = True


class Classifier(Protocol):
    # How many senses of a term the model can weigh; 0 if it reads no definitions.
    max_senses: int

    def classify(self, pairs: DefinedPairs) -> Classified: ...

    def knows(self, terms: Sequence[str]) -> np.ndarray:
        """For each term, whether the model has learned anything about its words."""
