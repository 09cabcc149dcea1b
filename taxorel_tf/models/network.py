"""The shape that all architectures share: an encoder sees each sense once, a head compares two."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from taxorel_tf.backend import keras, tf
from taxorel_tf.models.tokenizing import Arrays, Tokenizer

Tensors = dict[str, Any]
Options = dict[str, Any]

_IMPOSSIBLE = -1e4


@dataclass
class Network:
    """Two functional models and the tokenizer in front of them.

    `encoder` maps the tokenizer's outputs to named features of each sense, and perhaps to
    "attention". `head` takes features as "x_<name>" and "y_<name>", and returns logits.
    """

    tokenizer: Tokenizer
    encoder: keras.Model
    head: keras.Model
    # Frozen, and run ahead of the encoder to give it the input "states", which can then be kept.
    backbone: keras.Layer | None = None
    # Probabilities are calibrated as softmax(logits / temperature + offsets).
    temperature: float = 1.0
    offsets: Sequence[float] = (0.0,)
    pairings_per_batch: int = 2048
    # Whether the head reads both texts, as the one feature "token_ids". A batch then costs as much
    # as its longest pair, so pairs are sorted by length.
    reads_pairs: bool = False
    # The heads to train, one after the other, where `head` is an ensemble of them.
    learners: dict[str, keras.Model] = field(default_factory=dict)
    # Fits what joins the learners, from their validation probabilities and the targets.
    fit_combiner: Callable[[Sequence[np.ndarray], np.ndarray], dict[str, float]] | None = None

    @property
    def features(self) -> Tensors:
        """The encoder's outputs that the head reads."""
        return {
            name: v for name, v in self.encoder.output.items() if f"x_{name}" in self.head.input
        }

    @property
    def has_attention(self) -> bool:
        return "attention" in self.encoder.output

    @property
    def weights(self) -> dict[str, keras.Variable]:
        models = filter(None, (self.backbone, self.encoder, self.head))
        return {weight.path: weight for model in models for weight in model.weights}

    def arrays(self) -> Arrays:
        return {name: np.asarray(weight.numpy()) for name, weight in self.weights.items()}

    def assign(self, arrays: Arrays) -> None:
        weights = self.weights
        for name, array in arrays.items():
            weights[name].assign(tf.cast(array, weights[name].dtype))

    def read(self, inputs: Tensors, *, training: bool = False) -> Tensors:
        """All that the encoder gives, for the tokenizer's outputs and any kept states."""
        if self.backbone and "states" not in inputs:
            inputs = inputs | {"states": self.backbone(inputs["piece_ids"])}
        return self.encoder(inputs, training=training)

    def encode(self, inputs: Tensors, *, training: bool = False) -> Tensors:
        encoded = self.read(inputs, training=training)
        return {name: encoded[name] for name in self.features}

    def answer(
        self, features: Tensors, x: Any, y: Any, head: keras.Model | None = None
    ) -> tuple[Any, Any, Any]:
        """Each pair's probabilities, and the senses of x and y that best bear out its label."""
        evidence = weigh_senses(head or self.head, features, x, y)
        logits = tf.reduce_logsumexp(evidence, axis=1) / self.temperature + list(self.offsets)
        is_best = tf.one_hot(tf.argmax(logits, axis=1), logits.shape[1])
        # Counting the weights twice lets commoner senses win where the evidence is alike.
        weights = tf.reshape(_prior(x, y), tf.shape(evidence)[:2])
        fit = tf.reduce_sum(evidence * is_best[:, None], axis=2) + tf.math.log(weights + 1e-9)
        best = tf.argmax(fit, 1, tf.int32)
        y_senses = tf.shape(y)[1]
        return tf.nn.softmax(logits), best // y_senses, best % y_senses


def weigh_senses(
    head: keras.Model, features: Tensors, x: Any, y: Any, *, training: bool = False
) -> Any:
    """The evidence [pairs, pairings, labels] whose log-sum-exp over pairings is a pair's logits.

    `x` and `y` are [pairs, senses]: rows of `features`, commonest sense first, padded with -1.
    Every pairing of a sense of x with a sense of y is scored, and exp(logit) is averaged with
    weights that fall as 1 / rank. One telling pairing can outweigh many dull ones, but as the
    weights sum to 1, more senses alone add nothing.
    """
    prior = _prior(x, y)
    cells = tf.where(prior > 0)  # [pairings, 3]
    rows = {
        side: tf.gather_nd(senses, tf.gather(cells, [0, axis], axis=1))
        for side, senses, axis in (("x", x, 1), ("y", y, 2))
    }
    inputs = {
        f"{side}_{name}": tf.cast(tf.gather(values, rows[side]), head.input[f"x_{name}"].dtype)
        for side in "xy"
        for name, values in features.items()
    }
    weighed = head(inputs, training=training) + tf.math.log(tf.gather_nd(prior, cells))[:, None]

    is_there = tf.reshape(tf.cast(prior > 0, tf.int32), [-1])
    indices = tf.reshape(tf.cumsum(is_there) * is_there, [tf.shape(x)[0], -1])
    nothing = tf.fill([1, weighed.shape[1]], _IMPOSSIBLE)
    return tf.gather(tf.concat([nothing, weighed], 0), indices)


def _prior(x: Any, y: Any) -> Any:
    """The weight of each pairing, [pairs, x senses, y senses]."""

    def weights(senses: Any) -> Any:
        is_there = tf.cast(senses >= 0, tf.float32)
        falling = is_there / tf.cumsum(is_there, axis=1)
        return falling / tf.reduce_sum(falling, axis=1, keepdims=True)

    return weights(x)[:, :, None] * weights(y)[:, None]


def token_inputs(*names: str) -> Tensors:
    return {name: keras.Input((None,), dtype="int32", name=name) for name in names}


def pair_inputs(encoder: keras.Model, features: Sequence[str]) -> Tensors:
    """A head's inputs for those features of `encoder`, on both sides."""
    return {
        f"{side}_{name}": keras.Input(
            encoder.output[name].shape[1:], dtype=encoder.output[name].dtype, name=f"{side}_{name}"
        )
        for side in "xy"
        for name in features
    }


def specs(tensors: Tensors) -> Tensors:
    """The signature of a functional model's inputs or outputs."""
    return {name: tf.TensorSpec(v.shape, v.dtype, name) for name, v in tensors.items()}
