"""The vectors that an SVM sees for the two terms of a pair."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.preprocessing import normalize

from taxorel_tf.formats.vectors import WordVectors


@dataclass(frozen=True)
class TermVectors:
    """`words` gives every term's vector, unless `as_hypernym` has other rows for the y side."""

    words: WordVectors
    as_hypernym: np.ndarray | None = None

    @classmethod
    def from_arrays(cls, vocabulary: list[str], arrays: dict[str, np.ndarray]) -> "TermVectors":
        return cls(WordVectors(vocabulary, arrays["vectors"]), arrays.get("hypernym_vectors"))

    def arrays(self) -> dict[str, np.ndarray]:
        own = {} if self.as_hypernym is None else {"hypernym_vectors": self.as_hypernym}
        return {"vectors": self.words.matrix, **own}

    def knows(self, terms: Sequence[str]) -> np.ndarray:
        return np.array([bool(self.words.term_rows(term)) for term in terms], bool)

    def of_pairs(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Vectors [pairs, 2, width] for the terms; zero where a term is unknown."""
        y_matrix = self.words.matrix if self.as_hypernym is None else self.as_hypernym
        return np.stack([self._of(x, self.words.matrix), self._of(y, y_matrix)], axis=1)

    def _of(self, terms: np.ndarray, matrix: np.ndarray) -> np.ndarray:
        distinct, indices = np.unique(terms, return_inverse=True)
        sums = [matrix[self.words.term_rows(term)].sum(axis=0) for term in distinct]
        # Components of about 1: at unit length, products of them would vanish beside sums.
        return (normalize(sums) * matrix.shape[1] ** 0.5).astype(np.float32)[indices]
