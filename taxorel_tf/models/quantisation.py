"""Rounding weights: for storage, and for a backbone's matrix products in 8 bits."""

import numpy as np

SCALE = ".scale"
# Weights are quantised to 7 bits, because int8 products overflow on x86 without VNNI.
_WEIGHT_LEVELS = 63


def is_table(name: str) -> bool:
    return name.endswith("/vectors")


def is_backbone_matrix(name: str) -> bool:
    return name.startswith("backbone/") and name.endswith("/kernel")


def compacted(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Tables of vectors in 8 bits, other matrices in 16. Doing it twice loses nothing more."""
    small = {}
    for name, array in arrays.items():
        if is_table(name):
            scale = (np.abs(array).max(axis=1, keepdims=True) / 127).clip(1e-4).astype(np.float16)
            small[name] = np.round(array / scale).clip(-127, 127).astype(np.int8)
            small[name + SCALE] = scale
        else:
            small[name] = array.astype(np.float16) if array.ndim > 1 else array
    return small


def with_integer_weights(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """`arrays` with a backbone's weight matrices as integers, and a scale for each column.

    They are not stored so, because what fine-tuning adds to a weight is less than one such step.
    """
    rounded = dict(arrays)
    for name in filter(is_backbone_matrix, arrays):
        weights = arrays[name].astype(np.float32)
        scale = (np.abs(weights).max(axis=0) / _WEIGHT_LEVELS).clip(1e-12)
        rounded[name], rounded[name + SCALE] = np.rint(weights / scale).astype(np.int8), scale
    return rounded


def expanded(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Multiply out what is held as integers and a scale; leave all else as it is."""
    return {
        name: array * arrays[name + SCALE].astype(np.float32) if name + SCALE in arrays else array
        for name, array in arrays.items()
        if not name.endswith(SCALE)
    }
