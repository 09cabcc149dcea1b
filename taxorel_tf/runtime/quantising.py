"""Rewriting a graph to read tables, and to multiply by a backbone's kernels, in 8 bits.

Each piece's state gets a scale of its own, so no text changes another's rounding. A few channels
of a transformer's states are ten times the size of the rest; multiplying those apart, in full
precision, leaves a quarter of the rounding error (the idea of LLM.int8(), Dettmers et al. 2022).
"""

from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from taxorel_tf.models.quantisation import SCALE, is_backbone_kernel, is_table
from taxorel_tf.models.tokenizing import Arrays

_OUTLIERS = 16
# GELU's output is never below -0.17, so most of the 256 levels can go to positive values.
_GELU_FLOOR, _GELU_ZERO = 0.17, 16
# The kernels of a `Block` that GELU's output, and attention's means of other states, meet.
_AFTER_GELU, _AFTER_ATTENTION = "narrow/kernel", "attended/kernel"


class _Writer:
    """Adds nodes and constants to a graph, and returns the names of their results."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self.graph = graph

    def __call__(self, operation: str, *inputs: Any, result: str = "", **attributes: Any) -> str:
        result = result or f"whole_numbers/{len(self.graph.node)}"
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        self.graph.node.append(helper.make_node(operation, names, [result], **attributes))
        return result

    def _constant(self, value: Any) -> str:
        name = f"whole_numbers/constant_{len(self.graph.initializer)}"
        array = np.asarray(value, np.float32 if isinstance(value, float) else None)
        self.graph.initializer.append(numpy_helper.from_array(array, name))
        return name


def quantise(model: onnx.ModelProto, sample: Arrays) -> None:
    """`sample` has a value for every input, the weights among them, to find the outliers by."""
    nodes = list(model.graph.node)
    products = [n for n in nodes if n.op_type == "MatMul" and is_backbone_kernel(n.input[1])]
    peaks = _channel_peaks(model, [node.input[0] for node in products], sample)
    model.graph.ClearField("node")
    write = _Writer(model.graph)
    for node in nodes:
        if node.op_type == "Gather" and is_table(node.input[0]):
            _lookup(write, node.input[0], node.input[1], node.output[0])
        elif node in products:
            _product(write, node.input[0], node.input[1], node.output[0], peaks[node.input[0]])
        else:
            model.graph.node.append(node)


def _channel_peaks(model: onnx.ModelProto, names: list[str], sample: Arrays) -> Arrays:
    if not names:
        return {}
    probe = onnx.ModelProto.FromString(model.SerializeToString())
    probe.graph.output.extend(map(helper.make_empty_tensor_value_info, names))
    session = onnxruntime.InferenceSession(probe.SerializeToString())
    needed = {given.name: np.asarray(sample[given.name]) for given in session.get_inputs()}
    found = session.run(names, needed)
    return {name: np.abs(states).max(axis=0) for name, states in zip(names, found, strict=True)}


def _lookup(write: _Writer, table: str, ids: str, result: str) -> None:
    rows = write("Cast", write("Gather", table, ids), to=onnx.TensorProto.FLOAT)
    write("Mul", rows, write("Gather", table + SCALE, ids), result=result)


def _product(write: _Writer, states: str, kernel: str, result: str, peaks: np.ndarray) -> None:
    if kernel.endswith(_AFTER_ATTENTION):  # means have no outliers
        write("Identity", _rounded_product(write, states, kernel), result=result)
        return
    outliers = np.sort(np.argsort(-peaks)[: min(_OUTLIERS, len(peaks) // 4)])
    usual = write("Mul", states, np.isin(range(len(peaks)), outliers, invert=True).astype("f4"))
    rows = write("Cast", write("Gather", kernel, outliers), to=onnx.TensorProto.FLOAT)
    apart = write("Gather", states, outliers, axis=1)
    product = _rounded_product(write, usual, kernel)
    write("Gemm", apart, write("Mul", rows, kernel + SCALE), product, result=result)


def _rounded_product(write: _Writer, states: str, kernel: str) -> str:
    if kernel.endswith(_AFTER_GELU):
        sizes, zero, least_step = states, _GELU_ZERO, _GELU_FLOOR / _GELU_ZERO
    else:
        sizes, zero, least_step = write("Abs", states), 128, 1e-12
    peak = write("ReduceMax", sizes, [-1], keepdims=0)
    step = write("Max", write("Div", peak, 255.0 - zero), least_step)
    zeros = write("Expand", np.uint8(zero), write("Shape", step))
    whole = write("QuantizeLinear", states, step, zeros, axis=0)
    factors = whole, kernel, write("Unsqueeze", step, [1]), kernel + SCALE, np.uint8(zero)
    return write("MatMulIntegerToFloat", *factors, domain="com.microsoft")
