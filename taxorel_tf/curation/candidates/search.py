"""Nearest neighbours among dense vectors, with Faiss, and among bags of words."""

from math import isqrt

import faiss
import numpy as np
from scipy import sparse

from taxorel_tf.curation.matrices import indices_in_runs, strongest, unit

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

    Faiss's own IndexIVFFlat takes 2.5 times as long: it scans a cell once for each query, where
    here all the queries of a cell share one matrix product.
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
    """Each key's cluster, by spherical k-means on a sample."""
    kmeans = faiss.Kmeans(
        keys.shape[1],
        count,
        niter=_KMEANS_ROUNDS,
        spherical=True,
        min_points_per_centroid=1,
        max_points_per_centroid=_KEYS_PER_CENTRE,
    )
    kmeans.train(keys)
    return kmeans.assign(keys)[1]


def _best(queries: np.ndarray, keys: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The scores of each query's best keys and the rows of those keys, both [queries, count]."""
    count = min(count, len(keys))
    if not count:
        return np.empty((len(queries), 0), np.float32), np.empty((len(queries), 0), int)
    return faiss.knn(queries, keys, count, faiss.METRIC_INNER_PRODUCT)
