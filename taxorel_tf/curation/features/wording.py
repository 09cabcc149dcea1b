"""What the words of two senses have in common, apart from any model."""

from collections.abc import Sequence

import numpy as np

from taxorel_tf.curation.features.tokens import Tokens, bags, by_rarity, numbered
from taxorel_tf.curation.matrices import normalised
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.language.rules import ENGLISH, Language

# A text that has more than this of a term's `shares` has all of it, but for rounding.
WHOLE = 0.999
_EARLY_WORDS = 10


class Wording:
    """Bags of words, a row for each sense. The first `known` senses say which words are rare."""

    def __init__(self, senses: Sequence[Sense], known: int, language: Language = ENGLISH) -> None:
        size, terms = len(senses), [sense.term for sense in senses]
        # The texts are the terms, and then the definitions.
        texts = [*terms, *(sense.definition for sense in senses)]
        tokens = Tokens(texts, np.arange(2 * size) % size < known, language, language.singular)
        self.tokens, is_term = tokens, tokens.rows < size

        distinct = dict.fromkeys(terms)
        heads = {term: "".join(tokens.parts(language.head(term))[-1:]) for term in distinct}
        keys = {term: language.name_key(term) for term in distinct}
        self.heads = numbered(map(heads.__getitem__, terms))
        self.names = numbered(map(keys.__getitem__, terms))
        self.lengths = np.bincount(tokens.rows[is_term], minlength=size)

        rows, phrases, ends = _phrases(tokens)
        shape, is_early = (2 * size, phrases.max(initial=0) + 1), ends < _EARLY_WORDS
        in_text = bags(rows, phrases, shape)
        self.in_term, self.in_definition = in_text[:size], in_text[size:]
        self.early_in_definition = bags(rows[is_early], phrases[is_early], shape)[size:]

        # A term's row sums to 1, so that its product with a text's is the share of it found there.
        self.shares = normalised(by_rarity(self.in_term, known), 1)
        self.spelling = normalised(by_rarity(tokens.spelled(is_term)[:size], known), 2)
        # Without the term, which may be shared by things that have nothing else in common.
        self.definition = normalised(by_rarity(self.in_definition, known), 2)
        self.text = normalised(by_rarity(self.in_term * 2 + self.in_definition, known), 2)


def _phrases(tokens: Tokens) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each token and each two in a row: its text, its number, and the position where it ends."""
    ids, singles, second = tokens.ids, len(tokens.spellings), np.flatnonzero(tokens.positions)
    doubles = np.unique(ids[second - 1] * singles + ids[second], return_inverse=True)[1]
    return (
        np.r_[tokens.rows, tokens.rows[second]],
        np.r_[ids, singles + doubles],
        np.r_[tokens.positions, tokens.positions[second]],
    )
