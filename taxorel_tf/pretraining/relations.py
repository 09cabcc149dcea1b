"""Which relation holds between any two of WordNet's synsets, as sparse matrices."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from taxorel_tf.datasets.wordnet_graph import parents
from taxorel_tf.definitions.wordnet import PARTS_OF_SPEECH, glosses_and_senses
from taxorel_tf.language.text import lookup_key
from taxorel_tf.models.labels import RELATIONS

UNRELATED, IS_A, HAS_KIND, SIBLING, SYNONYM, ANTONYM, PART_OF, HAS_PART = range(len(RELATIONS))

# Below this depth a class is narrow enough for its grandchildren to be alike (cat, dog), and for
# its parts to be worth naming as parts of its kinds (wheel, car).
_NARROW_DEPTH = 7
_INHERITED_LEVELS = 3


class SynsetRelations:
    """Synsets are numbered as `glosses_and_senses` numbers their glosses."""

    def __init__(self, reader: Any) -> None:
        self.glosses, self.senses = glosses_and_senses(reader)
        self.synsets = [s for pos, *_ in PARTS_OF_SPEECH for s in reader.all_synsets(pos)]
        self._numbers = {synset: number for number, synset in enumerate(self.synsets)}

        self.parents = self._edges(parents)
        # 1 / distance for each ancestor.
        self.ancestors = reach = self.parents
        for distance in range(2, len(self.synsets)):
            reach = _pattern(reach @ self.parents)
            reach = _pattern(reach - reach.multiply(self.ancestors > 0))
            if not reach.nnz:
                break
            self.ancestors = self.ancestors + reach / distance

        is_narrow = np.diff(self.ancestors.indptr) >= _NARROW_DEPTH - 1
        narrow = sparse.diags_array(is_narrow.astype(np.float32))
        # Two synsets are siblings if they share a column here.
        self.families = _pattern(self.parents + self.parents @ self.parents @ narrow)
        wholes = self._edges(lambda s: s.part_holonyms() + s.substance_holonyms())
        inherited = (self.ancestors >= 1 / _INHERITED_LEVELS - 1e-6).astype(np.float32) @ narrow
        self.wholes = _pattern(wholes + wholes @ inherited.T)

        self.similar = self._edges(lambda s: s.similar_tos() + s.verb_groups())
        opposite = self._edges(lambda s: [a.synset() for w in s.lemmas() for a in w.antonyms()])
        beside = self.similar @ opposite  # "scorching" is like "hot", and so opposed to "cold"
        self.opposites = _pattern(opposite + opposite.T + beside + beside.T)

    def between(self, synsets: np.ndarray) -> np.ndarray:
        """The relation of each of `synsets` to each, [n, n]."""
        families = self.families[synsets]
        is_a, part_of = (among(edges, synsets) for edges in (self.ancestors, self.wholes))
        relations = np.full(is_a.shape, UNRELATED, np.int8)
        for relation, holds in (  # where several hold, the later wins
            (SIBLING, (families @ families.T).toarray() > 0),
            (HAS_PART, part_of.T),
            (PART_OF, part_of),
            (SYNONYM, among(self.similar, synsets)),
            (ANTONYM, among(self.opposites, synsets)),
            (HAS_KIND, is_a.T),
            (IS_A, is_a),
            (SYNONYM, synsets[:, None] == synsets),
        ):
            relations[holds] = relation
        return relations

    def joined_by(self, pairs: Iterable[tuple[str, str]]) -> sparse.csr_array:
        """Every two synsets that some senses of one of the word pairs are, in both directions."""
        cells = [
            (a, b)
            for x, y in pairs
            for a in self.senses.get(lookup_key(x), ())
            for b in self.senses.get(lookup_key(y), ())
        ]
        joined = self._matrix(cells)
        return _pattern(joined + joined.T)

    def _edges(self, targets: Callable[[Any], Sequence[Any]]) -> sparse.csr_array:
        numbers = self._numbers
        return self._matrix(
            [(n, numbers[other]) for s, n in numbers.items() for other in targets(s)]
        )

    def _matrix(self, cells: list[tuple[int, int]]) -> sparse.csr_array:
        rows, columns = np.array(cells, np.int32).reshape(-1, 2).T
        shape = (len(self.synsets),) * 2
        return _pattern(sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape))


def among(edges: sparse.csr_array, synsets: np.ndarray) -> np.ndarray:
    """Which of `synsets` have an edge to which, [n, n]."""
    return (edges[synsets][:, synsets] > 0).toarray()


def _pattern(matrix: Any) -> sparse.csr_array:
    return sparse.csr_array(matrix > 0).astype(np.float32)
