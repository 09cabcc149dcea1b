"""Drawing a concept's relatives, and the near misses that are easily taken for its parent."""

import numpy as np
from scipy import sparse

from taxorel_tf.language.text import words
from taxorel_tf.pretraining.relations import Corpus, matrix_of


class Choices:
    """Draws a column for each given row of a matrix of weights."""

    def __init__(self, weights: sparse.sparray) -> None:
        self._weights = sparse.csr_array(weights)
        self._weights.eliminate_zeros()
        self._totals = np.concatenate([[0], np.cumsum(self._weights.data, dtype=float)])

    def __call__(self, rows: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """-1 for a row that is empty, or is itself -1."""
        start, end = self._weights.indptr[rows], self._weights.indptr[rows + 1]
        found = np.full(len(rows), -1)
        has = (rows >= 0) & (end > start)
        drawn = random.uniform(self._totals[start[has]], self._totals[end[has]])
        found[has] = self._weights.indices[np.searchsorted(self._totals, drawn, "right") - 1]
        return found


class Relatives:
    """`weights` say how often each concept is drawn, and `homonyms` which ones share a word."""

    def __init__(self, corpus: Corpus, weights: np.ndarray, homonyms: sparse.sparray) -> None:
        weigh = sparse.diags_array(weights)
        # Nearly everything is an "entity", and nobody needs to be told so often.
        descendants = np.diff(corpus.ancestors.tocsc().indptr)
        informative = sparse.diags_array(np.minimum(1, 5000 / np.maximum(descendants, 1)) ** 2)
        self._parent, self._child = (Choices(m @ weigh) for m in (corpus.parents, corpus.children))
        self._ancestor = Choices(corpus.ancestors.power(0.5) @ weigh @ informative)
        self._any_ancestor = Choices((corpus.ancestors > 0).astype(np.float32))
        self._large_child = Choices(corpus.children @ sparse.diags_array(weights * descendants))
        self._descendant = Choices((corpus.ancestors > 0).T @ weigh)
        self._family, self._member = Choices(corpus.families), Choices(corpus.families.T @ weigh)
        self._whole, self._part = (Choices(m @ weigh) for m in (corpus.wholes, corpus.wholes.T))
        self._similar, self._opposite = (
            Choices(m @ weigh) for m in (corpus.similar, corpus.opposites)
        )
        self._homonym = Choices(homonyms - sparse.diags_array(homonyms.diagonal()))

        in_name, in_text = _words_of(corpus, weights > 0)
        counts = in_name.sum(axis=0)
        # Beyond the concept's own name, a rare word is the likeliest to mislead.
        others = in_text.multiply(counts).tocsr() - in_name
        others.eliminate_zeros()
        self._word, self._named = Choices(others.power(-1.0)), Choices(in_name.T)

    def __call__(self, anchor: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """[kinds, anchors], -1 for none. The anchors come first, then parents, then ancestors.

        Most are the parents of others among them, so that few texts make many edges. The last are
        the anchors again, to be read under another name.
        """

        def sometimes(share: float, concepts: np.ndarray) -> np.ndarray:
            return np.where(random.random(len(anchor)) < share, concepts, -1)

        parent = self._parent(anchor, random)
        grandparent = sometimes(0.7, self._parent(parent, random))
        uncle = sometimes(0.7, self._child(grandparent, random))
        look_alike = sometimes(0.8, self._named(self._word(anchor, random), random))
        # Without the classes of distant cousins, any large class nearby would pass for an ancestor,
        # as "reptile" would for "poodle".
        cousins = (self._descendant(self._ancestor(parent, random), random) for _ in range(2))
        # Cousins seldom come from as far as "animal" is from "oak", or "fruit" from "leaf".
        far_branches = (
            self._large_child(self._any_ancestor(anchor, random), random) for _ in range(2)
        )
        return np.stack(
            [
                anchor,
                parent,
                sometimes(0.6, self._ancestor(anchor, random)),
                grandparent,
                uncle,
                self._child(uncle, random),
                sometimes(0.7, self._child(parent, random)),
                sometimes(0.3, self._member(self._family(anchor, random), random)),
                sometimes(0.3, self._child(self._ancestor(parent, random), random)),
                *(self._ancestor(cousin, random) for cousin in cousins),
                *far_branches,
                look_alike,
                sometimes(0.5, self._parent(look_alike, random)),
                sometimes(0.3, self._homonym(parent, random)),
                sometimes(0.5, self._similar(anchor, random)),
                self._opposite(anchor, random),
                self._whole(anchor, random),
                self._part(anchor, random),
                sometimes(0.5, anchor),
            ]
        )


def _words_of(corpus: Corpus, is_used: np.ndarray) -> list[sparse.csr_array]:
    """[concepts, words]: those of the name, and of the name and definition. Sources share none."""
    numbers: dict[tuple[int, str], int] = {}
    in_name, in_text = [], []
    used = list(zip(np.flatnonzero(is_used), corpus.source_of[is_used].tolist(), strict=True))
    for index, source in used:
        for word in filter(str.isalpha, words(corpus.concepts[index].plain_term)):
            in_name.append((index, numbers.setdefault((source, word), len(numbers))))
    for index, source in used:
        for word in words(corpus.concepts[index].definition[:120]):
            if len(word) > 3 and (source, word) in numbers:
                in_text.append((index, numbers[source, word]))
    shape = (len(corpus.concepts), len(numbers))
    return [matrix_of(in_name, shape), matrix_of(in_name + in_text, shape)]
