"""A network run by TensorFlow."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from taxorel_tf.backend import keras, tf
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.models import ARCHITECTURES
from taxorel_tf.models.encoder_inputs import EncoderInputs
from taxorel_tf.models.interface import Classified, Learned
from taxorel_tf.models.network import Network, specs
from taxorel_tf.models.network_classifier import NetworkClassifier
from taxorel_tf.models.quantisation import expanded, with_integer_weights
from taxorel_tf.models.tokenizing import Arrays

SENSES = tf.TensorSpec([None, None], tf.int32)


def traced(function: Callable[..., Any], *signature: Any) -> Any:
    # No code here branches on a tensor in Python, and tracing is quicker without AutoGraph.
    return tf.function(function, signature, autograph=False)


def restore_network(architecture: str, classes: int, learned: Learned) -> Network:
    """A stored network, with its weights rounded as `runtime` rounds them if it runs there."""
    network = ARCHITECTURES[architecture].build(learned.vocabulary, classes, learned.options)
    arrays = expanded(with_integer_weights(learned.arrays) if learned.graphs else learned.arrays)
    network.assign({name: arrays[name] for name in network.weights})
    network.temperature = float(learned.options["temperature"])
    network.offsets = learned.options.get("offsets", network.offsets)
    return network


class KerasClassifier(NetworkClassifier):
    """`head` may stand in for the network's own."""

    def __init__(self, network: Network, max_senses: int, head: keras.Model | None = None) -> None:
        features = network.features
        layout = np.dtype([(name, v.dtype, v.shape[1:]) for name, v in features.items()])
        super().__init__(network.tokenizer, max_senses, layout)
        self.network, self.head = network, head or network.head
        self.pairings_per_batch = network.pairings_per_batch
        self._traced_encode = traced(network.encode, specs(network.encoder.input))
        self._traced_answer = traced(
            partial(network.answer, head=self.head), specs(features), SENSES, SENSES
        )

    def attention(self, senses: Sequence[Sense]) -> list[tuple[list[str], np.ndarray]]:
        """For each sense, the tokens that the encoder attends to, and their weights."""
        texts = [sense[:2] for sense in senses]
        inputs = EncoderInputs(self.tokenizer, texts).take(np.arange(len(texts)))
        weights = self.network.read(tf.nest.map_structure(tf.constant, inputs))["attention"].numpy()
        tokens = self.tokenizer.tokens(*zip(*texts, strict=True))
        return [(row, weight[: len(row)]) for row, weight in zip(tokens, weights, strict=True)]

    def compare(
        self, features: Arrays, senses: np.ndarray, x: np.ndarray, y: np.ndarray
    ) -> Classified:
        if not self.network.reads_pairs:
            return super().compare(features, senses, x, y)
        lengths = np.count_nonzero(features["token_ids"][: senses.max() + 1], axis=1)
        order = shortest_first(lengths, senses, x, y)
        found = super().compare(features, senses, x[order], y[order])
        return Classified(*(np.asarray(values)[np.argsort(order)] for values in found[:3]))

    def _encode(self, inputs: Arrays) -> Arrays:
        if (backbone := self.network.backbone) and "states" not in inputs:
            inputs = inputs | {"states": backbone(tf.constant(inputs["piece_ids"]))}
        return self._traced_encode(inputs)

    def _answer(self, features: Arrays, x: np.ndarray, y: np.ndarray) -> Sequence[np.ndarray]:
        # TensorFlow copies its inputs, so it gets only the rows that these pairs need.
        rows, (x, y) = renumbered(x, y)
        return self._traced_answer({name: values[rows] for name, values in features.items()}, x, y)


def shortest_first(
    lengths: np.ndarray, senses: np.ndarray, x: np.ndarray, y: np.ndarray
) -> np.ndarray:
    """The order of the pairs of entries (x, y) by the `lengths` of their longest senses."""
    longest = np.where(senses < 0, 0, lengths[senses]).max(axis=1)
    return np.argsort(longest[x] + longest[y], kind="stable")


def renumbered(*tables: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """The distinct rows that tables of senses name, and the tables as indices among those."""
    rows = np.unique(np.concatenate([table[table >= 0] for table in tables]))
    return rows, [np.where(t < 0, t, np.searchsorted(rows, t)).astype(np.int32) for t in tables]
