"""A first mapping, by a beam search down the source's tree that learns the source's vocabulary.

The model knows few of the trade words of another language. But once "Hundebetten" has found its
equal, its letters tell part of what "Katzenbetten" means, and the next search finds more.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import sparse

from taxorel_tf.curation.candidates.search import VectorIndex
from taxorel_tf.curation.map.sides import BothSides
from taxorel_tf.curation.matrices import (
    cosines,
    divided,
    indices_in_runs,
    runs_of,
    strongest,
    unit,
)

_SEARCHES, _BEAM, _FOLLOWED, _NEAREST, _MAX_CHILDREN = 3, 12, 6, 16, 100
_GENERATIONS_BELOW = 3
# A vocabulary is learned from this many related concepts at a time, since its cost is cubic.
_CONCEPTS_PER_VOCABULARY = 1500
# Means and covariances are shrunk as if this many zero vectors were among the concepts.
_MEAN_PRIOR, _COVARIANCE_PRIOR = 100, 500


class Settings(NamedTuple):
    """Scores are in units of a typical concept's best score, so they suit any two languages."""

    sharpness: float  # the log-odds of an equal, for each unit of score
    floor: float  # the score at which an equal is as likely as following the parent
    jump: float  # the prior weight of all targets that are not under the parent's
    spelling: float  # the weight of shared letters beside the model's cosine
    learning: float  # the weight of the learned vocabulary beside the model's vector
    ridge: float


class Alignment:
    """Matrices are [concepts, concepts], and vectors have a row for each concept of both sides.

    `mapped` has each source concept's chance of each target, and `equal` the part of that chance
    which is for an equal. `nearest` has the targets that score best, wherever they stand.
    """

    def __init__(self, sides: BothSides, settings: Mapping[str, float]) -> None:
        self._sides, self._settings = sides, Settings(**settings)
        names = sides.names["meaning"].astype(np.float32)
        whitening = _whitening(names)
        self._names = self._centred(names @ whitening)
        self.vectors = self._centred((names + sides.paths.encodings["meaning"]) @ whitening)
        self.vectors[sides.sources] = self._names[sides.sources]
        self._branches = self._with_descendants()
        self._index = VectorIndex(self._branches[sides.targets])
        self._search()
        for _ in range(_SEARCHES - 1):
            self._learn_vocabulary()
            self._branches = self._with_descendants()
            self._search()

    def scores(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """How alike each source concept `low` is to the target's `high`, with their branches."""
        spelling = self._sides.described.wording.spelling
        letters = self._sides.overlaps(spelling, spelling, low, high)
        return cosines(self._branches, low, high) + self._settings.spelling * letters

    def _search(self) -> None:
        """A concept goes where its parent went, to a child of that, or seldom anywhere else."""
        sides, settings, shape = self._sides, self._settings, (self._sides.size,) * 2
        found = self._index.nearest(self._branches[sides.sources], _NEAREST).tocoo()
        where = sides.sources[found.row], sides.targets[found.col]
        self.nearest = sparse.csr_array((self.scores(*where), where), shape)
        self.typical = max(0.1, self.nearest.max(axis=1).toarray()[sides.sources].mean())
        jumps = abs(self.nearest.sign()) * (settings.jump / len(sides.targets))
        children = strongest(sides.down, _MAX_CHILDREN)
        steps = divided(children, children.sum(axis=1) + 2)

        # Each row has room for a whole beam, so that a level is filled in with no copy of the rest.
        room = np.zeros(sides.size * _BEAM, np.float32), np.zeros(sides.size * _BEAM, int)
        self.mapped = sparse.csr_array((*room, np.arange(sides.size + 1) * _BEAM), shape)
        self.equal = self.mapped.copy()
        ordered = sides.sources[np.argsort(sides.graph.levels[sides.sources], kind="stable")]
        for rows in np.split(ordered, runs_of(sides.graph.levels[ordered])[0][1:]):
            inherited = sides.up[rows] @ self.mapped
            equals = (strongest(inherited, _FOLLOWED) @ steps + jumps[rows]).tocoo()
            scores = self.scores(rows[equals.row], equals.col) / self.typical
            equals.data *= np.exp(settings.sharpness * (scores.clip(max=3) - settings.floor))
            either = (equals + inherited).tocsr()
            totals = either.sum(axis=1)
            best = strongest(divided(either, totals), _BEAM).tocoo()
            as_equal = equals.tocsr()[best.row, best.col] / totals[best.row]
            slots = rows[best.row] * _BEAM + indices_in_runs(best.row)
            for matrix, chances in ((self.mapped, best.data), (self.equal, as_equal)):
                matrix.indices[slots], matrix.data[slots] = best.col, chances
        self.mapped.eliminate_zeros()
        self.equal.eliminate_zeros()

    def _learn_vocabulary(self) -> None:
        """Kernel ridge regression from a name's letters to what its vector lacks of its equal's.

        Each name is predicted from all the others, so no match confirms itself.
        """
        sides, settings = self._sides, self._settings
        count = len(sides.sources) // _CONCEPTS_PER_VOCABULARY + 1
        for rows in np.array_split(sides.graph.in_tree_order(sides.sources), count):
            equal, letters = self.equal[rows], sides.described.wording.spelling[rows]
            lacking = unit(equal @ self._names) - self._names[rows] / 2
            weights = np.sqrt(equal.sum(axis=1) + 1e-3)[:, None]
            kernel = (letters @ letters.T).toarray() * weights * weights.T
            inverse = np.linalg.inv(kernel + settings.ridge * np.eye(len(rows), dtype=np.float32))
            left_out_errors = inverse @ (lacking * weights) / inverse.diagonal()[:, None] / weights
            learned = lacking - left_out_errors
            self.vectors[rows] = unit(self._names[rows] + settings.learning * learned)

    def _centred(self, vectors: np.ndarray) -> np.ndarray:
        """Each side's own mean is taken away, and with it most of what tells its language."""
        for rows in (self._sides.sources, self._sides.targets):
            vectors[rows] -= vectors[rows].sum(axis=0) / (len(rows) + _MEAN_PRIOR)
        return unit(vectors)

    def _with_descendants(self) -> np.ndarray:
        branches = self.vectors
        for _ in range(_GENERATIONS_BELOW):
            branches = unit(self.vectors + unit(self._sides.down @ branches))
        return branches


def _whitening(vectors: np.ndarray) -> np.ndarray:
    """A matrix that damps the directions in which most names vary."""
    centred = vectors - vectors.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred / (len(vectors) + _COVARIANCE_PRIOR))
    return axes / np.sqrt(variances + np.square(centred).mean() + 1e-6)
