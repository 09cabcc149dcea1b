"""Which relation holds between any two concepts of the sources, as sparse matrices."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from taxorel_tf.models.labels import RELATIONS
from taxorel_tf.pretraining.sources import Source

UNRELATED, IS_A, HAS_KIND, SIBLING, SYNONYM, ANTONYM, PART_OF, HAS_PART = range(len(RELATIONS))

# Below this depth a class is narrow enough for its grandchildren to be alike (cat, dog), and for
# its parts to be worth naming as parts of its kinds (wheel, car).
_NARROW_DEPTH = 7
_INHERITED_LEVELS = 3


class Corpus:
    """The sources' concepts, numbered one source after another. No edge joins two sources."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources
        self.concepts = [concept for source in sources for concept in source.taxonomy.concepts]
        sizes = [len(source.taxonomy.concepts) for source in sources]
        self.starts = np.cumsum(sizes) - sizes
        self.source_of = np.repeat(np.arange(len(sources)), sizes)
        self.is_strict = np.repeat([source.is_strict for source in sources], sizes)

        self.parents = self._joined([source.taxonomy.edges for source in sources])
        self.children = self.parents.T.tocsr()
        # 1 / distance for each ancestor.
        self.ancestors = reach = self.parents
        for distance in range(2, len(self.concepts)):
            reach = pattern(reach @ self.parents)
            reach = pattern(reach - reach.multiply(self.ancestors > 0))
            if not reach.nnz:
                break
            self.ancestors = self.ancestors + reach / distance

        is_narrow = np.diff(self.ancestors.indptr) >= _NARROW_DEPTH - 1
        narrow = sparse.diags_array(is_narrow.astype(np.float32))
        # Two concepts are siblings if they share a column here.
        self.families = pattern(self.parents + self.parents @ self.parents @ narrow)
        wholes = self._relation("part_of")
        inherited = (self.ancestors >= 1 / _INHERITED_LEVELS - 1e-6).astype(np.float32) @ narrow
        self.wholes = pattern(wholes + wholes @ inherited.T)

        self.similar, opposite = self._relation("similar"), self._relation("antonym")
        beside = self.similar @ opposite  # "scorching" is like "hot", and so opposed to "cold"
        self.opposites = pattern(opposite + opposite.T + beside + beside.T)

    def between(self, concepts: np.ndarray) -> np.ndarray:
        """The relation of each of `concepts` to each, [n, n]."""
        families = self.families[concepts]
        is_a, part_of = (among(edges, concepts) for edges in (self.ancestors, self.wholes))
        relations = np.full(is_a.shape, UNRELATED, np.int8)
        for relation, holds in (  # where several hold, the later wins
            (SIBLING, (families @ families.T).toarray() > 0),
            (HAS_PART, part_of.T),
            (PART_OF, part_of),
            (SYNONYM, among(self.similar, concepts)),
            (ANTONYM, among(self.opposites, concepts)),
            (HAS_KIND, is_a.T),
            (IS_A, is_a),
            (SYNONYM, concepts[:, None] == concepts),
        ):
            relations[holds] = relation
        return relations

    def _relation(self, name: str) -> sparse.csr_array:
        none = np.zeros((0, 2), int)
        return self._joined([source.taxonomy.relations.get(name, none) for source in self.sources])

    def _joined(self, edges: Sequence[np.ndarray]) -> sparse.csr_array:
        cells = np.vstack([own + start for own, start in zip(edges, self.starts, strict=True)])
        return matrix_of(cells[cells[:, 0] != cells[:, 1]], (len(self.concepts),) * 2)


def matrix_of(cells: Any, shape: tuple[int, ...]) -> sparse.csr_array:
    """1 in each of the (row, column) `cells`."""
    rows, columns = np.array(cells, np.int32).reshape(-1, 2).T
    return pattern(sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape))


def among(edges: sparse.csr_array, rows: np.ndarray) -> np.ndarray:
    """Which of `rows` have an edge to which, [n, n]."""
    return (edges[rows][:, rows] > 0).toarray()


def pattern(matrix: Any) -> sparse.csr_array:
    return sparse.csr_array(matrix > 0).astype(np.float32)
