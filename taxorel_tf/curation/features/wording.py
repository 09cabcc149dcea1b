"""What the words of two senses have in common, apart from any model."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, count

import numpy as np
from scipy import sparse

from taxorel_tf.curation.matrices import divided, indices_in_runs
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.language.text import words

# A text that has more than this of a term's `shares` has all of it, but for rounding.
WHOLE = 0.999
_MAX_CHARACTERS, _EARLY_WORDS = 500, 10
_AFTER_THE_HEAD = {"of", "in", "for", "with", "by", "to", "on", ",", "("}


class Wording:
    """Bags of words, a row for each sense. The first `known` senses say which words are rare."""

    def __init__(self, senses: Sequence[Sense], known: int) -> None:
        self._known, size = known, len(senses)
        terms = [sense.term for sense in senses]
        self.heads = _numbered(map(_head, terms))
        self.names = _numbered(map(name_key, terms))

        # The texts are the terms, and then the definitions.
        texts, stems, spellings = _stems([*terms, *(sense.definition for sense in senses)])
        is_term = texts < size
        self.lengths = np.bincount(texts[is_term], minlength=size)
        rows, phrases, ends = _phrases(texts, stems)
        shape = (2 * size, phrases.max(initial=0) + 1)
        bags, is_early = _bags(rows, phrases, shape), ends < _EARLY_WORDS
        self.in_term, self.in_definition = bags[:size], bags[size:]
        self.early_in_definition = _bags(rows[is_early], phrases[is_early], shape)[size:]

        # A term's row sums to 1, so that its product with a text's is the share of it found there.
        self.shares = self._by_rarity(self.in_term, 1)
        used, columns = np.unique(stems[is_term], return_inverse=True)
        fragments = _fragments([spellings[stem] for stem in used])
        spelled = _bags(texts[is_term], columns, (size, len(used))) @ fragments
        self.spelling = self._by_rarity(spelled.sign(), 2)
        # Without the term, which may be shared by things that have nothing else in common.
        self.definition = self._by_rarity(self.in_definition, 2)
        self.text = self._by_rarity(self.in_term * 2 + self.in_definition, 2)

    def _by_rarity(self, bags: sparse.csr_array, norm: int) -> sparse.csr_array:
        counts = np.bincount(bags.indices[: bags.indptr[self._known]], minlength=bags.shape[1])
        weighted = bags.copy()
        weighted.data *= np.log((self._known + 2) / (counts + 1))[bags.indices]
        return divided(weighted, weighted.power(norm).sum(axis=1) ** (1 / norm))


def name_key(term: str) -> str:
    """Equal for names that differ only in case, punctuation or number.

    >>> name_key("Soft-Drinks") == name_key("soft drink")
    True
    """
    return " ".join(_stem(word) for word in words(term) if word not in "-.,'")


def _numbered(texts: Iterable[str], numbers: dict[str, int] | None = None) -> np.ndarray:
    numbers = {} if numbers is None else numbers
    return np.array([numbers.setdefault(text, len(numbers)) for text in texts], int)


def _stems(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """For each word in turn, its text's number and its stem's; and how the stems are spelled."""
    distinct: dict[str, int] = defaultdict(count().__next__)
    split = [[distinct[word] for word in words(text[:_MAX_CHARACTERS])] for text in texts]
    rows = np.repeat(np.arange(len(texts)), [len(text) for text in split])
    found = np.fromiter(chain.from_iterable(split), int)
    is_word = np.array([word[0].isalnum() for word in distinct], bool)[found]
    spellings: dict[str, int] = {}
    stems = _numbered(map(_stem, distinct), spellings)
    return rows[is_word], stems[found[is_word]], list(spellings)


@lru_cache(2**16)
def _stem(word: str) -> str:
    """A form that a word and its plural share; it need not be a word."""
    if len(word) <= 3:
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("sses", "xes", "ches", "shes", "oes")):
        return word[:-2]
    return word if word.endswith(("ss", "us", "is")) else word.removesuffix("s")


def _head(term: str) -> str:
    """The word that names a term's kind: "tumour" in "brain tumours of childhood"."""
    parts = words(term[:_MAX_CHARACTERS]) or [""]
    end = next((n for n, word in enumerate(parts) if n and word in _AFTER_THE_HEAD), len(parts))
    return _stem(parts[end - 1])


def _phrases(texts: np.ndarray, stems: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each stem and each two in a row: its text, its number, and the position where it ends."""
    positions, singles = indices_in_runs(texts), stems.max(initial=0) + 1
    second = np.flatnonzero(positions)
    doubles = np.unique(stems[second - 1] * singles + stems[second], return_inverse=True)[1]
    return (
        np.r_[texts, texts[second]],
        np.r_[stems, singles + doubles],
        np.r_[positions, positions[second]],
    )


def _fragments(stems: list[str]) -> sparse.csr_array:
    """The runs of four characters in each stem."""
    marked = [f"<{stem}>" for stem in stems]
    split = [[word[at : at + 4] for at in range(max(1, len(word) - 3))] for word in marked]
    rows = np.repeat(np.arange(len(stems)), [len(word) for word in split])
    columns = _numbered(chain.from_iterable(split))
    return _bags(rows, columns, (len(stems), columns.max(initial=0) + 1))


def _bags(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    where = rows.astype(np.int32), columns.astype(np.int32)
    return sparse.csr_array((np.ones(len(rows), np.float32), where), shape).sign()
