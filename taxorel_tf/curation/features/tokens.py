"""Many texts as one array of integer tokens, and bags of those tokens."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain, count
from typing import TypeVar

import numpy as np
import regex
from scipy import sparse

from taxorel_tf.curation.matrices import indices_in_runs
from taxorel_tf.language.rules import Language

MAX_CHARACTERS = 500
_HAN = regex.compile(r"\p{Han}")

Key = TypeVar("Key", bound=Hashable)


class Tokens:
    """Token `ids[i]` stands at `positions[i]` of text `rows[i]`, and is spelled `spellings[id]`.

    A token is a word as `normalise` leaves it. A compound that is written solid, as in German or
    Finnish, is split where it ends in a word of the texts that `is_known` marks.
    """

    def __init__(
        self,
        texts: Sequence[str],
        is_known: np.ndarray,
        language: Language,
        normalise: Callable[[str], str],
    ) -> None:
        distinct: dict[str, int] = defaultdict(count().__next__)
        split = [[distinct[word] for word in language.words(t[:MAX_CHARACTERS])] for t in texts]
        rows = np.repeat(np.arange(len(texts)), [len(text) for text in split])
        words = np.fromiter(chain.from_iterable(split), int)

        stems = [normalise(word) if word[0].isalnum() else "" for word in distinct]
        stop_words = set(map(normalise, language.stop_words))
        known = {stems[word] for word in np.unique(words[is_known[rows]])} - stop_words
        heads = language.compound_heads(known.union(stems) - stop_words)
        self._heads = {stem: head for stem, head in heads.items() if head in known}
        self._normalise = normalise

        parts, numbers = [self.parts(stem) for stem in stems], dict[str, int]()
        ids = numbered(chain.from_iterable(parts), numbers)
        sizes = np.array([*map(len, parts)], int)
        occurrences = np.repeat(np.arange(len(words)), sizes[words])
        firsts = (np.cumsum(sizes) - sizes)[words[occurrences]]
        self.ids, self.rows = ids[firsts + indices_in_runs(occurrences)], rows[occurrences]
        self.positions, self.spellings = indices_in_runs(self.rows), list(numbers)
        self.is_stop_word = np.array([token in stop_words for token in numbers], bool)
        self.shape = len(texts), len(numbers)

    def parts(self, stem: str) -> list[str]:
        """The stem itself, or the parts of a compound."""
        if head := self._heads.get(stem):
            return self.parts(self._normalise(stem[: -len(head)])) + self.parts(head)
        return [stem] if stem else []

    def bags(self, is_kept: np.ndarray) -> sparse.csr_array:
        """[texts, tokens], with 1 where a text has a token that is kept."""
        return bags(self.rows[is_kept], self.ids[is_kept], self.shape)

    def spelled(self, is_kept: np.ndarray) -> sparse.csr_array:
        """[texts, n-grams]: runs of four letters in the kept tokens, and each Han character."""
        used, columns = np.unique(self.ids[is_kept], return_inverse=True)
        by_token = bags_of(_ngrams(self.spellings[token]) for token in used)
        return (bags(self.rows[is_kept], columns, (self.shape[0], len(used))) @ by_token).sign()


def numbered(texts: Iterable[Key], numbers: dict[Key, int] | None = None) -> np.ndarray:
    """An integer for each text, which equal texts share."""
    numbers = {} if numbers is None else numbers
    return np.array([numbers.setdefault(text, len(numbers)) for text in texts], int)


def bags(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    where = rows.astype(np.int32), columns.astype(np.int32)
    return sparse.csr_array((np.ones(len(rows), np.float32), where), shape).sign()


def bags_of(texts: Iterable[Iterable[Hashable]]) -> sparse.csr_array:
    """A row for each text, and a column for each distinct token."""
    listed = [list(tokens) for tokens in texts]
    rows = np.repeat(np.arange(len(listed)), np.fromiter(map(len, listed), int))
    columns = numbered(chain.from_iterable(listed))
    return bags(rows, columns, (len(listed), columns.max(initial=0) + 1))


def by_rarity(bags: sparse.csr_array, known: int) -> sparse.csr_array:
    """Each entry times its column's inverse document frequency among the first `known` rows."""
    counts = np.bincount(bags.indices[: bags.indptr[known]], minlength=bags.shape[1])
    weighted = bags.copy()
    weighted.data *= np.log((known + 2) / (counts + 1))[bags.indices]
    return weighted


def _ngrams(token: str) -> list[str]:
    marked = f"<{token}>"
    runs = [marked[at : at + 4] for at in range(max(1, len(marked) - 3))]
    return runs if token.isascii() else runs + _HAN.findall(token)
