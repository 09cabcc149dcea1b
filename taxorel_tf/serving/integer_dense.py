"""A dense layer in 8 bits for a SavedModel, with the rounding of `runtime/quantising.py`.

Of TensorFlow's integer products, only oneDNN's convolution is quick on every x86-64 processor:
`QuantizedMatMul` is slower than 32 bits, and oneDNN's own matrix product is thirty times slower
without VNNI. The public `QuantizedConv2D` reaches that kernel only while `TF_ENABLE_ONEDNN_OPTS`
is on, so the kernel is named outright. It is private, and not in every build, so an export uses
it only when asked to.
"""

import platform
from typing import Any

import numpy as np
from tensorflow.core.framework.attr_value_pb2 import AttrValue
from tensorflow.python.framework import kernels, op_def_library

from taxorel_tf.backend import keras, tf
from taxorel_tf.runtime.quantising import Rounding

_CONVOLUTION, _KERNEL_LABEL = "_MklQuantizedConv2D", b"QuantizedMklOp"
_NORM = "_MklLayerNorm"
# oneDNN compiles a kernel for each number of rows, and sums leftover rows in another order.
_ROWS_PER_BLOCK = 16


def has_integer_products() -> bool:
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    return is_x86 and bool(kernels.get_registered_kernels_for_op(_CONVOLUTION).kernel)


class IntegerDense(tf.Module):
    """States [rows, channels] to `states @ (integers * scales) + bias`."""

    def __init__(
        self, integers: np.ndarray, scales: np.ndarray, bias: np.ndarray, rounding: Rounding
    ) -> None:
        super().__init__()
        self._rounding = lambda: rounding  # a function, so that saving does not follow it
        # One small product adds the outliers' share and the bias, and takes the zero point away.
        of_zero = -rounding.zero * integers.sum(axis=0, dtype=np.int32) * scales
        rest = np.vstack([integers[rounding.outliers] * scales, of_zero, bias])
        self.integers = tf.Variable(integers[None, None], trainable=False)
        self.scales = tf.Variable(scales.astype(np.float32), trainable=False)
        self.rest = tf.Variable(rest.astype(np.float32), trainable=False)

    def __call__(self, states: Any) -> Any:
        rounding = self._rounding()
        usual = states * rounding.mask(states.shape[1]) if len(rounding.outliers) else states
        peak = tf.reduce_max(usual if rounding.follows_gelu else tf.abs(usual), 1, keepdims=True)
        step = tf.maximum(peak / (255 - rounding.zero), rounding.least_step)
        integers = tf.cast(usual * (1 / step) + (rounding.zero + 0.5), tf.uint8)
        apart = [tf.gather(states, rounding.outliers, axis=1), step, tf.ones_like(step)]
        rows = tf.shape(states)[0]
        integers, apart = (
            tf.pad(one, [[0, -rows % _ROWS_PER_BLOCK], [0, 0]])
            for one in (integers, tf.concat(apart, axis=1))
        )
        product = tf.cast(self._product(integers)[:rows], tf.float32) * self.scales * step
        return product + (apart @ self.rest)[:rows]

    def _product(self, integers: Any) -> Any:
        channels, units = self.integers.shape[2:]
        sums, *_ = op_def_library.apply_op(
            _CONVOLUTION,
            name="product",
            input=tf.bitcast(tf.reshape(integers, [1, 1, -1, channels]), tf.quint8),
            filter=tf.bitcast(self.integers, tf.qint8),
            # With these ranges, one step is 1 on both sides.
            **{"min_input": 0.0, "max_input": 255.0, "min_filter": -127.0, "max_filter": 127.0},
            **{"strides": [1] * 4, "padding": "VALID", "is_filter_const": True},
            **dict.fromkeys(("out_type", "data_format", "dilations", "padding_list")),
        )
        sums.op._set_attr("_kernel", AttrValue(s=_KERNEL_LABEL))
        return tf.reshape(tf.bitcast(sums, tf.int32), [-1, units])


def row_norm(layer: keras.layers.LayerNormalization, states: Any) -> Any:
    """What `layer` gives, but for each row to the last bit whatever the other rows are."""
    weights = {"scale": layer.gamma.value, "offset": layer.beta.value}
    return op_def_library.apply_op(_NORM, name="norm", x=states, epsilon=layer.epsilon, **weights)
