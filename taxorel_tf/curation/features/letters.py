"""The letters that two names share, which need no rules of any language."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from taxorel_tf.curation.features.text import Columns
from taxorel_tf.curation.features.tokens import by_rarity
from taxorel_tf.curation.matrices import normalised, paired

_LETTERS_COMPARED = 24


class Letters:
    """`ngrams` has a row for each of `names`. The first `known` say which n-grams are rare."""

    def __init__(self, names: Sequence[str], ngrams: sparse.csr_array, known: int) -> None:
        self._letters, self._letter_shares = ngrams, normalised(by_rarity(ngrams, known), 1)
        keys = [name.replace(" ", "") for name in names]
        self._ends = {"prefix": _letters(keys), "suffix": _letters([key[::-1] for key in keys])}
        self._key_lengths = np.count_nonzero(self._ends["prefix"], axis=1).clip(1)

    def columns(self, child: np.ndarray, parent: np.ndarray) -> Columns:
        columns = {
            "parent's letters in term": paired(self._letter_shares[parent], self._letters[child])
        }
        for end, letters in self._ends.items():
            agrees = (letters[child] == letters[parent]) & (letters[child] > 0)
            common = np.logical_and.accumulate(agrees, axis=1).sum(axis=1)
            columns[f"common {end}"] = np.log1p(common)
            columns[f"parent as {end}"] = common / self._key_lengths[parent]
        return columns


def _letters(keys: list[str]) -> np.ndarray:
    """The first code points of each key [keys, letters], padded with zeros."""
    return np.array(keys, f"U{_LETTERS_COMPARED}").view(np.uint32).reshape(len(keys), -1)
