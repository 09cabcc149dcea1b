"""Word vectors under the spellings that the models look up."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from unicodedata import normalize

import numpy as np

from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.packed import open_packed
from taxorel_tf.formats.vector_files import load_vector_file
from taxorel_tf.language.text import ZERO_WIDTH_NON_JOINER, phrase, words
from taxorel_tf.storage import PathLike, replacing

MAX_PHRASE_WORDS = 5


@dataclass(frozen=True)
class WordVectors:
    """Row i of `matrix` is the vector of `vocabulary[i]`, which is spelt as `text.phrase` does."""

    vocabulary: list[str]
    matrix: np.ndarray

    @cached_property
    def rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.vocabulary)}

    def term_rows(self, term: str) -> list[int]:
        """The row of a known phrase, or else the rows of those of its words that are known."""
        parts = words(term)
        if (row := self.rows.get(" ".join(parts))) is not None:
            return [row]
        return [self.rows[word] for word in parts if word in self.rows]


def read_vectors(
    path: PathLike, *, commonest: int | None = None, texts: Iterable[str] = ()
) -> WordVectors:
    """Read the `commonest` entries (all by default), and the words and phrases of `texts`.

    Files list their commonest words first. A fastText model also gives vectors, from character
    n-grams, to the words of `texts` that it does not list.
    """
    file = load_vector_file(path)
    wanted = {gram for text in set(texts) for gram in _phrases_in(words(text))}
    rows = {
        word: row
        for rank, (word, row) in enumerate(_spellings(file.keys).items())
        if commonest is None or rank < commonest or word in wanted
    }
    vocabulary, matrix = list(rows), file.matrix[list(rows.values())]
    if file.compose:
        unlisted = sorted(word for word in wanted - rows.keys() if " " not in word)
        # Folding takes accents apart, but the n-grams were learned from composed text.
        made = (file.compose(normalize("NFC", word)) for word in unlisted)
        vocabulary, matrix = vocabulary + unlisted, np.vstack([matrix, *made])
    if not matrix.size or not np.isfinite(matrix).all():
        raise TaxorelError(f"{path}: word vectors must be finite numbers, and at least one")
    return WordVectors(vocabulary, matrix.astype(np.float32, copy=False))


def write_vectors(vocabulary: Sequence[str], matrix: np.ndarray, path: PathLike) -> None:
    """Write word2vec's binary format if the name ends in .bin, and its text format otherwise."""
    is_binary = ".bin" in Path(path).suffixes
    with replacing(path) as draft, open_packed(draft, "wb") as stream:
        stream.write(f"{len(vocabulary)} {matrix.shape[1]}\n".encode())
        for word, row in zip(vocabulary, matrix.astype("<f4", copy=False), strict=True):
            numbers = row.tobytes() if is_binary else f"{' '.join(map(str, row))}\n".encode()
            stream.write(f"{'_'.join(word.split())} ".encode() + numbers)


def _phrases_in(parts: list[str]) -> Iterable[str]:
    for start in range(len(parts)):
        for end in range(start + 1, min(start + MAX_PHRASE_WORDS, len(parts)) + 1):
            yield " ".join(parts[start:end])


def _spellings(keys: Sequence[str]) -> dict[str, int]:
    """Each folded spelling's row: that of its lower-case entry, or else of its commonest."""
    rows: dict[str, int] = {}
    exact: set[str] = set()
    for row, key in enumerate(keys):
        # Persian is typed with the non-joiner, without it, or with a space in its place.
        for word in dict.fromkeys(map(phrase, (key, key.replace(ZERO_WIDTH_NON_JOINER, " ")))):
            if word and word.count(" ") < MAX_PHRASE_WORDS and word not in exact:
                if key.islower():
                    exact.add(word)
                    rows[word] = row
                rows.setdefault(word, row)
    return rows
