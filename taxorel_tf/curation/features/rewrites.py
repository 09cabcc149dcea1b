"""Consistency among names: how often a taxonomy goes from a child's name to a parent's alike.

A name's hash is the sum of its words' hashes, so in the difference of two the shared words cancel.
Thus (car, vehicle) and (electric car, electric vehicle) are the same rewrite.
"""

import zlib
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse


def name_hashes(words: sparse.csr_array, spellings: Sequence[str]) -> np.ndarray:
    """A hash for each row of `words`, which is [names, spellings]."""
    hashes = np.array([zlib.crc32(ascii(word).encode()) for word in spellings], np.int64)
    return words.astype(np.int64) @ hashes


class Rewrites:
    """The rewrites along `links` [lower, upper], counted."""

    def __init__(self, hashes: np.ndarray, links: sparse.csr_array) -> None:
        self._hashes = hashes
        self._counts = [
            pd.Series(keys).value_counts() for keys in self._keys(*links.tocoo().coords)
        ]

    def count(self, child: np.ndarray, parent: np.ndarray) -> np.ndarray:
        """How many links make the same rewrite as each pair, the child's own aside."""
        everywhere, own = (
            counts.reindex(keys, fill_value=0).to_numpy()
            for counts, keys in zip(self._counts, self._keys(child, parent), strict=True)
        )
        return everywhere - own

    def _keys(self, lower: np.ndarray, upper: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rewrites = self._hashes[lower] - self._hashes[upper]
        return rewrites, rewrites + (lower.astype(np.int64) << 40)
