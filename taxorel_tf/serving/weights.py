"""A network as it is exported: what the checkpoint holds in 8 bits stays in 8 bits."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from taxorel_tf.backend import keras, tf
from taxorel_tf.checkpoint import Checkpoint
from taxorel_tf.errors import TaxorelError
from taxorel_tf.models.backbones import Norm
from taxorel_tf.models.keras_classifier import restore_network
from taxorel_tf.models.network import Network
from taxorel_tf.models.quantisation import SCALE, is_table, with_integer_weights
from taxorel_tf.runtime.quantising import roundings
from taxorel_tf.serving.integer_dense import IntegerDense, has_integer_products, row_norm


class ServedWeights(NamedTuple):
    """A network that can only be traced, and the variables that it reads."""

    network: Network
    variables: list[Any]
    rounds_states: bool


class IntegerTable(tf.Module):
    """Stands in for a table of vectors: `tf.gather` reads a variable through `sparse_read`."""

    def __init__(self, integers: np.ndarray, scales: np.ndarray) -> None:
        super().__init__()
        self.integers = tf.Variable(integers, trainable=False)
        self.scales = tf.Variable(scales.astype(np.float32), trainable=False)

    def sparse_read(self, indices: Any, name: str | None = None) -> Any:
        rows = tf.cast(tf.gather(self.integers, indices), tf.float32)
        return rows * tf.gather(self.scales, indices)


def served_weights(checkpoint: Checkpoint, *, onednn: bool) -> ServedWeights:
    """With `onednn`, a backbone multiplies in 8 bits and rounds as it does in `runtime`."""
    learned = checkpoint.learned
    if onednn and not learned.graphs:
        raise TaxorelError(f"--onednn is for `transformer`, not `{checkpoint.architecture}`")
    if onednn and not has_integer_products():
        raise TaxorelError("--onednn needs TensorFlow's x86-64 build for Linux or Windows")
    network = restore_network(checkpoint.architecture, len(checkpoint.labels.names), learned)
    kept = network.weights
    rounding = roundings(learned.graphs["encoder"].onnx) if onednn else {}
    arrays = with_integer_weights(learned.arrays) if rounding else learned.arrays

    def stand_in(part: Any) -> Any:
        if isinstance(part, keras.Variable) and is_table(part.path) and part.path + SCALE in arrays:
            del kept[part.path]
            return IntegerTable(arrays[part.path], arrays[part.path + SCALE])
        if isinstance(part, keras.layers.Dense) and (matrix := part.kernel.path) in rounding:
            del kept[matrix], kept[part.bias.path]
            stored = arrays[matrix], arrays[matrix + SCALE], arrays[part.bias.path]
            return IntegerDense(*stored, rounding[matrix])
        if isinstance(part, Norm) and rounding:
            return partial(row_norm, part)
        return part

    modules = []
    for layer in _layers(network):
        # Past Keras, which lets no built layer change.
        vars(layer).update({name: stand_in(part) for name, part in vars(layer).items()})
        modules += [v for v in vars(layer).values() if isinstance(v, IntegerTable | IntegerDense)]
    variables = [*(weight.value for weight in kept.values()), *modules]
    return ServedWeights(network, variables, bool(rounding))


def _layers(network: Network) -> list[keras.Layer]:
    models = filter(None, (network.backbone, network.encoder, network.head))
    return list({id(one): one for model in models for one in model._flatten_layers()}.values())
