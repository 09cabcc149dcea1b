"""What WordNet's hypernyms say of the concepts that have only a name.

The model reads such a name in one sense, and can hardly tell a conch from a crab. A taxonomy need
not agree with WordNet, so only the classes whose children mostly do are held to it.
"""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np
import pandas as pd

from taxorel_tf.curation.audit.offers import ACCEPTED
from taxorel_tf.curation.features.candidate_table import PAIR
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.tokens import bags_of
from taxorel_tf.curation.matrices import paired, strongest
from taxorel_tf.definitions.wordnet import WordNet

# A class follows WordNet if that confirms this many of its children, and this share of those known.
_MIN_KINDS, _MIN_SHARE = 3, 0.6
_MIN_LETTERS, _MAX_LETTERS, _PARENTS_FOLLOWED = 4, 30, 3
_QUALIFIER = re.compile(r" \([^()]*\)$")


class DictionaryCheck:
    """`moves` has a `child`, its only `parent`, a `better` one, and the model's `is_a` for that.

    The better parent either `is_below` the present one, or is a class nearby that excludes it.
    """

    def __init__(self, encoded: EncodedTaxonomy) -> None:
        self._encoded, senses = encoded, encoded.senses[: encoded.size]
        self._names = [_QUALIFIER.sub("", sense.term) for sense in senses]
        sources = np.array([sense.source for sense in senses])
        self._is_bare = ~encoded.has_definition & (sources != "glossary")
        # A file in which no name had to be looked up needs no WordNet.
        wordnet = encoded.encoder.dictionary.wordnet
        if wordnet and np.isin(sources, [wordnet.name, "term"]).any():
            lineages = _lineages(self._names, wordnet)
        else:
            lineages = [[]] * encoded.size
        both = bags_of(
            [[lineage[0] for lineage in own] for own in lineages]
            + [chain.from_iterable(lineage[1:] for lineage in own) for own in lineages]
        )
        self._senses, self._hypernyms = both[: encoded.size], both[encoded.size :]
        self.moves = self._accepted(self._moves())

    def confirms(self, child: np.ndarray, parent: np.ndarray) -> np.ndarray:
        """Whether each child has only a name, and is a kind of its parent in some sense.

        A parent that has a namesake in the file may be the other sense.
        """
        names = self._encoded.wording.names[: self._encoded.size]
        is_only = np.bincount(names)[names[parent]] == 1
        return self._is_bare[child] & is_only & self._is_kind(child, parent)

    def _is_kind(self, child: np.ndarray, parent: np.ndarray) -> np.ndarray:
        return paired(self._hypernyms[child], self._senses[parent]) > 0

    def _moves(self) -> pd.DataFrame:
        encoded, graph, size = self._encoded, self._encoded.graph, self._encoded.size
        down = encoded.down[:size, :size]
        kinds = (down @ self._hypernyms) * self._senses  # [classes, the senses of their names]
        row, count = kinds.tocoo().row, kinds.tocoo().data
        known = down @ np.diff(self._senses.indptr).clip(max=1)
        kinds.data *= (count >= _MIN_KINDS) & (count >= _MIN_SHARE * known[row])
        kinds.eliminate_zeros()

        is_movable = self._is_bare & (encoded.child_counts[:size] == 0)
        leaves = np.flatnonzero(is_movable & (encoded.parent_counts[:size] == 1))
        row, better = (self._hypernyms[leaves] @ kinds.T).tocoo().coords
        child = leaves[row]
        parent = encoded.up.indices[encoded.up.indptr[child]]
        up = strongest(encoded.up, _PARENTS_FOLLOWED)
        nearby = up + up @ up
        is_below = graph.is_under(better, parent)
        is_instead = (np.diff(kinds.indptr)[parent] > 0) & ~self._is_kind(child, parent)
        is_instead &= ~self._is_kind(parent, better) & ~self._is_kind(better, parent)
        is_instead &= ~graph.is_under(child, better) & (paired(nearby[parent], nearby[better]) > 0)
        moves = pd.DataFrame(
            {"child": child, "parent": parent, "better": better, "is_below": is_below}
        )
        # Of a child's moves, the last is to the lowest class, and down its own branch if any is.
        order = np.lexsort([better, graph.levels[better], is_below])
        return moves.iloc[order[(is_below | is_instead)[order]]]

    def _accepted(self, moves: pd.DataFrame) -> pd.DataFrame:
        x, y = ([self._names[index] for index in moves[end]] for end in ("child", "better"))
        moves = moves.assign(is_a=self._encoded.encoder.is_a_by_name(x=x, y=y))
        return moves[moves["is_a"] >= ACCEPTED].drop_duplicates(PAIR, keep="last")


def _lineages(names: Sequence[str], wordnet: WordNet) -> list[list[list[int]]]:
    """A word that WordNet lacks, such as "surfclam", counts as the name that ends it."""
    found = {name.casefold(): own for name, own in wordnet.lineages(set(names)).items()}
    splits = [
        (word, word[:at], word[at:])
        for word in sorted({name.casefold() for name in names}.difference(found))
        if word.isalpha() and len(word) <= _MAX_LETTERS
        for at in range(len(word) - _MIN_LETTERS, _MIN_LETTERS - 1, -1)
        if word[at:] in found
    ]
    modifiers = wordnet.definitions({modifier for _, modifier, _ in splits})
    found |= {word: found[head] for word, modifier, head in splits if modifier in modifiers}
    return [found.get(name.casefold(), []) for name in names]
