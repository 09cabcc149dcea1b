"""A Keras network as ONNX graphs. They hold no weights, but name the checkpoint's."""

import logging
from collections.abc import Callable
from typing import Any

import numpy as np
import onnx

from taxorel_tf.backend import keras, tf
from taxorel_tf.models.interface import Graph
from taxorel_tf.models.network import Network, Tensors, specs
from taxorel_tf.models.quantisation import SCALE, is_table
from taxorel_tf.models.subword_tokenizer import MARKER
from taxorel_tf.models.tokenizing import Arrays
from taxorel_tf.runtime.quantising import quantise

_OPSET = 18
_SAMPLE_TEXTS = 24


def compile_network(network: Network) -> dict[str, Graph]:
    """The graphs "encoder" and "head". Features pass between them in 16 bits."""

    def encode(inputs: Tensors) -> Tensors:
        features = network.encode(inputs)
        return {name: tf.cast(v, _narrowed(v.dtype)) for name, v in features.items()}

    def answer(inputs: Tensors) -> Tensors:
        features = {name: inputs[name] for name in network.features}
        found = network.answer(features, inputs["x"], inputs["y"])
        return dict(zip(("probabilities", "x_sense", "y_sense"), found, strict=True))

    tokens = {name: v for name, v in specs(network.encoder.input).items() if name != "states"}
    compared = {
        **{n: tf.TensorSpec(v.shape, _narrowed(v.dtype), n) for n, v in network.features.items()},
        **{side: tf.TensorSpec([None, None], tf.int32, side) for side in "xy"},
    }
    return {"encoder": _graph(network, encode, tokens), "head": _graph(network, answer, compared)}


def compile_backbone(network: Network) -> Graph:
    """The graph from "piece_ids" to the frozen backbone's "states", in 16 bits."""

    def states(inputs: Tensors) -> Tensors:
        assert network.backbone
        return {"states": tf.cast(network.backbone(inputs["piece_ids"]), tf.float16)}

    return _graph(network, states, specs({"piece_ids": network.encoder.input["piece_ids"]}))


def _narrowed(dtype: Any) -> Any:
    return tf.float16 if tf.as_dtype(dtype).is_floating else dtype


def _graph(network: Network, function: Callable[[Tensors], Tensors], signature: Tensors) -> Graph:
    from tf2onnx import optimizer, tfonnx

    weights = network.weights

    def of_weights(inputs: Tensors, values: Tensors) -> Tensors:
        with keras.StatelessScope([(weights[name], value) for name, value in values.items()]):
            return function(inputs)

    given = signature, {name: tf.TensorSpec(weight.shape) for name, weight in weights.items()}
    traced = tf.function(of_weights, autograph=False).get_concrete_function(*given)
    # TensorFlow flattens a dict in the order of its keys.
    names = [name for part in given for name in sorted(part)]
    inputs = {tensor.name: name for tensor, name in zip(traced.inputs, names, strict=True)}
    outputs = {tensor.name: name for name, tensor in traced.structured_outputs.items()}
    # Not `tf2onnx.convert`: it first reorders arithmetic, and ONNX Runtime then misses the GELU.
    logging.getLogger("tf2onnx").setLevel(logging.ERROR)
    converted = tfonnx.process_tf_graph(
        traced.graph,
        opset=_OPSET,
        extra_opset=[onnx.helper.make_opsetid("com.microsoft", 1)],
        input_names=list(inputs),
        output_names=list(outputs),
        tensors_to_rename=inputs | outputs,
    )
    model = optimizer.optimize_graph(converted).make_model("")

    quantise(model, _sample(network) | {name: weight.value for name, weight in weights.items()})
    declared = _declare_weights(model.graph, weights)
    return Graph(model.SerializeToString(), declared)


def _sample(network: Network) -> Arrays:
    """Random tokens in the shape of a sense: they have the same outliers as real text."""
    tokens = network.tokenizer(["a"] * _SAMPLE_TEXTS, ["a " * 13] * _SAMPLE_TEXTS)
    ids, roles = (tokens[name][:, tokens["roles"][0] > 0] for name in ("piece_ids", "roles"))
    size = network.weights["backbone/vectors"].shape[0]
    drawn = np.random.default_rng(0).integers(size // 30, size // 3, ids.shape, np.int32) + 1
    return tokens | {"piece_ids": np.where(roles == MARKER, ids, drawn), "roles": roles}


def _declare_weights(graph: onnx.GraphProto, weights: dict[str, keras.Variable]) -> list[str]:
    """Turn the weights from inputs into external data, which a session is handed as it opens."""
    inputs = [given for given in graph.input if given.name not in weights]
    graph.ClearField("input")
    graph.input.extend(inputs)
    used = {name for node in graph.node for name in node.input}
    declared = []

    def declare(name: str, shape: tuple[int, ...], kind: int = onnx.TensorProto.FLOAT) -> None:
        tensor = graph.initializer.add(name=name, dims=shape, data_type=kind)
        tensor.data_location = onnx.TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value="checkpoint")
        declared.append(name)

    for name, weight in weights.items():
        if name + SCALE in used:
            declare(name, weight.shape, onnx.TensorProto.INT8)
            declare(name + SCALE, (weight.shape[0], 1) if is_table(name) else weight.shape[1:])
        elif name in used:
            declare(name, weight.shape)
    return declared
