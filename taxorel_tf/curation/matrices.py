"""Small operations on the rows of dense and sparse matrices."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse


def blocks(length: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, length, size))


def unit(vectors: np.ndarray) -> np.ndarray:
    """Each row at length 1; a row of zeros stays."""
    return vectors / np.sqrt(np.vecdot(vectors, vectors)).clip(1e-12)[:, None]


def divided(matrix: sparse.csr_array, divisors: np.ndarray) -> sparse.csr_array:
    """Each row of `matrix` over its own divisor."""
    data = matrix.data / np.repeat(divisors, np.diff(matrix.indptr))
    return sparse.csr_array((data, matrix.indices.copy(), matrix.indptr), matrix.shape)


def normalised(matrix: sparse.csr_array, norm: int) -> sparse.csr_array:
    """Each row at length 1, by the L1 or L2 norm. No entry may be negative."""
    return divided(matrix, matrix.power(norm).sum(axis=1) ** (1 / norm))


def strongest(matrix: sparse.sparray, count: int) -> sparse.csr_array:
    """`matrix` with only the `count` highest entries of each row."""
    matrix = sparse.csr_array(matrix, copy=True)
    rows = np.flatnonzero(np.diff(matrix.indptr) > count)
    starts, ends = matrix.indptr[rows].tolist(), matrix.indptr[rows + 1].tolist()
    for start, end in zip(starts, ends, strict=True):
        values = matrix.data[start:end]
        values[values.argpartition(-count)[: len(values) - count]] = 0
    matrix.eliminate_zeros()
    return matrix


def paired(left: np.ndarray | sparse.csr_array, right: np.ndarray | sparse.csr_array) -> np.ndarray:
    """The dot product of each row of `left` with the same row of `right`."""
    return (left * right).sum(axis=1)


def cosines(
    vectors: np.ndarray, rows: ArrayLike, others: ArrayLike, other_vectors: np.ndarray | None = None
) -> np.ndarray:
    """The dot product of each of `rows` with the same entry of `others`, a block at a time."""
    right = vectors if other_vectors is None else other_vectors
    rows, others = np.asarray(rows), np.asarray(others)
    found = np.empty(len(rows), np.float32)
    for block in blocks(len(rows), 256):
        found[block] = np.vecdot(vectors[rows[block]], right[others[block]], dtype=np.float32)
    return found


def products(bags: sparse.csr_array, rows: np.ndarray, few: np.ndarray) -> np.ndarray:
    """`bags[rows] @ bags[few].T` as a dense array, in a time that the unused columns do not add to.

    >>> products(sparse.csr_array([[1, 0, 2], [0, 4, 3]]), np.array([0, 1]), np.array([0])).tolist()
    [[5], [6]]
    """
    left, right = bags[rows], bags[few]
    used, columns = np.unique(right.indices, return_inverse=True)
    # All other columns become the first, in which `few` have nothing.
    renumbered = np.zeros(bags.shape[1], left.indices.dtype)
    renumbered[used] = np.arange(1, len(used) + 1)
    dense = np.zeros((len(used) + 1, len(few)), bags.dtype)
    dense[columns + 1, np.arange(len(few)).repeat(np.diff(right.indptr))] = right.data
    narrow = left.data, renumbered[left.indices], left.indptr
    return sparse.csr_array(narrow, (len(rows), len(dense))) @ dense


def cells(matrix: sparse.csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """`matrix[rows, columns]`, which SciPy would make a sparse array if there were none."""
    matrix.sum_duplicates()  # which sorts each row, so that a cell is found by bisection
    return matrix[rows, columns] if len(rows) else np.zeros(0, matrix.dtype)


def runs_of(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each run of equal numbers starts, and how long it is. No number may be negative.

    >>> [part.tolist() for part in runs_of(np.array([4, 4, 9, 2]))]
    [[0, 2, 3], [2, 1, 1]]
    """
    starts = np.flatnonzero(np.diff(values, prepend=-1))
    return starts, np.diff(starts, append=len(values))


def indices_in_runs(values: np.ndarray) -> np.ndarray:
    """How far each number stands from the start of its run.

    >>> indices_in_runs(np.array([4, 4, 9, 2])).tolist()
    [0, 1, 0, 0]
    """
    return np.arange(len(values)) - np.repeat(*runs_of(values))
