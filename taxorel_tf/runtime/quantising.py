"""Rewriting a graph to read tables, and to multiply by a backbone's weights, in 8 bits.

Each token's state gets a scale of its own, so no text changes another's rounding. A few channels
of a transformer's states are ten times the size of the rest; multiplying those apart, in full
precision, leaves a quarter of the rounding error (the idea of LLM.int8(), Dettmers et al. 2022).
"""

from typing import Any, NamedTuple

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from taxorel_tf.models.quantisation import SCALE, is_backbone_matrix, is_table
from taxorel_tf.models.tokenizing import Arrays

_OUTLIERS = 16
_ELEMENTWISE = ("Mul", "Add")
# GELU's output is never below -0.17, so most of the 256 levels can go to positive values.
_GELU_FLOOR, _GELU_ZERO = 0.17, 16


class Rounding(NamedTuple):
    """How the states that meet one weight matrix are rounded to 8 bits."""

    outliers: np.ndarray  # the channels that are multiplied apart
    follows_gelu: bool

    @property
    def zero(self) -> int:
        return _GELU_ZERO if self.follows_gelu else 128

    @property
    def least_step(self) -> float:
        return _GELU_FLOOR / _GELU_ZERO if self.follows_gelu else 1e-12

    def mask(self, channels: int) -> np.ndarray:
        """0 for each outlier, and 1 for every other channel."""
        return np.isin(range(channels), self.outliers, invert=True).astype(np.float32)


def roundings(compiled: bytes) -> dict[str, Rounding]:
    """For each 8-bit weight matrix of a compiled graph, what `quantise` chose."""
    graph = onnx.ModelProto.FromString(compiled).graph
    constants = {constant.name: constant for constant in graph.initializer}
    outliers = {
        node.input[0]: numpy_helper.to_array(constants[node.input[1]])
        for node in graph.node
        if node.op_type == "Gather" and is_backbone_matrix(node.input[0])
    }
    return {
        node.input[1]: Rounding(
            outliers.get(node.input[1], np.array([], int)),
            numpy_helper.to_array(constants[node.input[4]]).item() == _GELU_ZERO,
        )
        for node in graph.node
        if node.op_type == "MatMulIntegerToFloat"
    }


class _Writer:
    """Adds nodes and constants to a graph, and returns the names of their results."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self.graph = graph

    def __call__(self, operation: str, *inputs: Any, result: str = "", **attributes: Any) -> str:
        result = result or f"integers/{len(self.graph.node)}"
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        self.graph.node.append(helper.make_node(operation, names, [result], **attributes))
        return result

    def _constant(self, value: Any) -> str:
        name = f"integers/constant_{len(self.graph.initializer)}"
        array = np.asarray(value, np.float32 if isinstance(value, float) else None)
        self.graph.initializer.append(numpy_helper.from_array(array, name))
        return name


def quantise(model: onnx.ModelProto, sample: Arrays) -> None:
    """`sample` has a value for every input, the weights among them, to find the outliers by."""
    nodes = list(model.graph.node)
    makers = {node.output[0]: node for node in nodes}
    products = [n for n in nodes if n.op_type == "MatMul" and is_backbone_matrix(n.input[1])]
    peaks = _channel_peaks(model, [node.input[0] for node in products], sample)
    model.graph.ClearField("node")
    write = _Writer(model.graph)
    for node in nodes:
        if node.op_type == "Gather" and is_table(node.input[0]):
            _lookup(write, node.input[0], node.input[1], node.output[0])
        elif node in products:
            states, matrix = node.input
            rounding = _rounding(states, peaks[states], makers)
            product = _product(write, states, matrix, rounding, len(peaks[states]))
            write("Identity", product, result=node.output[0])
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


def _rounding(states: str, peaks: np.ndarray, makers: dict[str, onnx.NodeProto]) -> Rounding:
    # A norm or a GELU makes outliers. The other states are attention's means, which have none.
    count = min(_OUTLIERS, len(peaks) // 4) if makers[states].op_type in _ELEMENTWISE else 0
    return Rounding(np.sort(np.argsort(-peaks)[:count]), _is_gelu(states, makers))


def _is_gelu(name: str, makers: dict[str, onnx.NodeProto]) -> bool:
    """Whether `name` comes from the error function by sums and products of elements alone."""
    maker = makers.get(name)
    if maker is None or maker.op_type not in _ELEMENTWISE:
        return maker is not None and maker.op_type == "Erf"
    return any(_is_gelu(operand, makers) for operand in maker.input)


def _lookup(write: _Writer, table: str, ids: str, result: str) -> None:
    rows = write("Cast", write("Gather", table, ids), to=onnx.TensorProto.FLOAT)
    write("Mul", rows, write("Gather", table + SCALE, ids), result=result)


def _product(write: _Writer, states: str, matrix: str, rounding: Rounding, channels: int) -> str:
    if not len(rounding.outliers):
        return _rounded_product(write, states, matrix, rounding)
    usual = _rounded_product(write, write("Mul", states, rounding.mask(channels)), matrix, rounding)
    rows = write("Cast", write("Gather", matrix, rounding.outliers), to=onnx.TensorProto.FLOAT)
    apart = write("Gather", states, rounding.outliers, axis=1)
    return write("Gemm", apart, write("Mul", rows, matrix + SCALE), usual)


def _rounded_product(write: _Writer, states: str, matrix: str, rounding: Rounding) -> str:
    sizes, zero = states if rounding.follows_gelu else write("Abs", states), np.uint8(rounding.zero)
    peak = write("ReduceMax", sizes, [-1], keepdims=0)
    step = write("Max", write("Div", peak, 255.0 - rounding.zero), rounding.least_step)
    zeros = write("Expand", zero, write("Shape", step))
    integers = write("QuantizeLinear", states, step, zeros, axis=0)
    factors = integers, matrix, write("Unsqueeze", step, [1]), matrix + SCALE, zero
    return write("MatMulIntegerToFloat", *factors, domain="com.microsoft")
