"""Nearest neighbours among dense vectors and among bags of words. All pairs are never held.

Faiss's exact search is only a fifth quicker than this one, its IndexIVFFlat takes 2.5 times as
long as `VectorIndex`, and it would add 70 MB to the install.
"""

from math import isqrt

import numpy as np
from scipy import sparse

from taxorel_tf.curation.matrices import blocks, indices_in_runs, strongest, unit

_PRODUCTS_PER_BLOCK, _GROUP = 2**23, 32
_MAX_EXACT_KEYS, _CELLS_PROBED = 12_000, 16
_KEYS_PER_CENTRE, _KMEANS_ROUNDS = 32, 6
# A word of more keys than this says little, and would make a sparse search quadratic.
_COMMON = 2000


def nearest(queries: np.ndarray, keys: np.ndarray, count: int) -> sparse.csr_array:
    """Each query's `count` highest dot products, as a matrix [queries, keys].

    >>> nearest(np.array([[1.0, 0.0]]), np.array([[0.0, 1.0], [2.0, 0.0]]), 1).toarray().tolist()
    [[0.0, 2.0]]
    """
    scores, columns = _best(queries, keys, count)
    starts = np.arange(len(queries) + 1) * columns.shape[1]
    return sparse.csr_array((scores.ravel(), columns.ravel(), starts), (len(queries), len(keys)))


class VectorIndex:
    """`nearest` among fixed unit vectors.

    A few thousand are searched exactly. n more are parted into about √n cells by k-means, and a
    query searches only the cells nearest to it, so it may miss some of its matches.
    """

    def __init__(self, keys: np.ndarray) -> None:
        self._keys, self._is_exact = keys, len(keys) <= _MAX_EXACT_KEYS
        if self._is_exact:
            return
        count = isqrt(len(keys))
        cell = _clusters(keys, count)
        self._order = np.argsort(cell, kind="stable")
        self._keys = keys[self._order]
        # A crowded cell is cut up, so that no query's work is unbounded.
        starts = np.flatnonzero(indices_in_runs(cell[self._order]) % (4 * count) == 0)
        self._cells = list(map(slice, starts, [*starts[1:], len(keys)]))
        self._centres = unit(np.array([self._keys[cell].sum(axis=0) for cell in self._cells]))

    def nearest(self, queries: np.ndarray, count: int) -> sparse.csr_array:
        if self._is_exact:
            return nearest(queries, self._keys, count)
        probes, parts = nearest(queries, self._centres, _CELLS_PROBED).tocsc(), []
        for cell, rows in zip(
            self._cells, np.split(probes.indices, probes.indptr[1:-1]), strict=True
        ):
            scores, columns = _best(queries[rows], self._keys[cell], count)
            parts.append((scores, rows.repeat(columns.shape[1]), self._order[cell][columns]))
        scores, *where = (np.concatenate(arrays, axis=None) for arrays in zip(*parts, strict=True))
        return strongest(sparse.coo_array((scores, where), (len(queries), len(self._keys))), count)


class WordIndex:
    """`nearest` among fixed bags of words. Keys that share only very common words are not found."""

    def __init__(self, keys: sparse.csr_array) -> None:
        self._by_word = keys.T.tocsr()
        counts = np.diff(self._by_word.indptr)
        self._by_word.data[np.repeat(counts > _COMMON, counts)] = 0
        self._by_word.eliminate_zeros()

    def nearest(self, queries: sparse.csr_array, count: int) -> sparse.csr_array:
        return strongest(queries @ self._by_word, count)


def _clusters(keys: np.ndarray, count: int) -> np.ndarray:
    """Each key's cluster, by k-means on a sample."""
    from scipy.cluster.vq import kmeans2  # only a large index pays for the import

    sample = keys[np.random.default_rng(0).permutation(len(keys))[: count * _KEYS_PER_CENTRE]]
    # Equal starting points would leave clusters empty.
    starts = np.unique(sample[:count], axis=0)
    centres = unit(kmeans2(sample, starts, _KMEANS_ROUNDS, minit="matrix")[0])
    return _best(keys, centres, 1)[1].ravel()


def _best(queries: np.ndarray, keys: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The scores of each query's best keys and the rows of those keys, both [queries, count]."""
    count = min(count, len(keys))
    columns, scores = np.empty((len(queries), count), int), np.empty((len(queries), count))
    for block in blocks(len(queries) if count else 0, _PRODUCTS_PER_BLOCK // (len(keys) + 1) + 1):
        products = queries[block] @ keys.T
        columns[block] = _highest(products, count)
        scores[block] = np.take_along_axis(products, columns[block], axis=1)
    return scores, columns


def _highest(scores: np.ndarray, count: int) -> np.ndarray:
    """The columns of each row's `count` highest scores, in no order."""
    rows, width = scores.shape
    groups = width // _GROUP
    if groups <= 2 * count:
        return np.argpartition(scores, width - count, axis=1)[:, width - count :]
    # The best columns lie in the groups with the best maxima, which are quick to find.
    maxima = scores[:, : groups * _GROUP].reshape(rows, _GROUP, groups).max(axis=1)
    members = _highest(maxima, count)[:, :, None] + groups * np.arange(_GROUP)
    rest = np.tile(np.arange(groups * _GROUP, width), (rows, 1))
    columns = np.hstack([members.reshape(rows, -1), rest])
    best = np.argpartition(np.take_along_axis(scores, columns, axis=1), -count, axis=1)
    return np.take_along_axis(columns, best[:, -count:], axis=1)
