"""How a taxonomy words its edges, and what each parent's children are usually like.

Every count leaves out the edges of the child that is being judged.
"""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from scipy import sparse

from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.graph import cohesion
from taxorel_tf.curation.features.text import Columns
from taxorel_tf.curation.features.tokens import bags
from taxorel_tf.curation.matrices import cells, cosines, paired

# From rows of children and of parents to a score for each pair.
Similarity = Callable[[np.ndarray, np.ndarray], np.ndarray]

# Each rate is shrunk to a general one, as if this many more examples had shown that.
_PRIOR_EDGES, _PRIOR_CHILDREN = 2, 3


class Inheritance:
    """How often each word is on both sides of an edge.

    If all that is under "Outdoor ..." is called outdoor, then "Table Legs" is not under "Outdoor
    Tables". `lower` and `upper` are the words [rows, words] of each row as a child and a parent.
    """

    def __init__(
        self, up: sparse.csr_array, lower: sparse.csr_array, upper: sparse.csr_array
    ) -> None:
        self._lower, self._upper = lower, upper
        self._above = (up @ upper).sign()
        self._below = (sparse.diags_array(up.sum(axis=1)) @ lower).sign()
        self._kept = self._above * lower
        _sort(self._above, self._below, self._kept)

    def columns(self, name: str, child: np.ndarray, parent: np.ndarray) -> Columns:
        columns, lower, upper = {}, self._lower[child], self._upper[parent]
        for way, words, others, seen in (
            (f"to {name}", upper, lower, self._above),
            (f"from {name}", lower, upper, self._below),
        ):
            pair, word = words.tocoo().coords
            rate = self._rates(seen, child[pair], word)
            is_kept = cells(others, pair, word) > 0
            surprise = np.bincount(pair, -np.log1p(-rate) * ~is_kept, len(child))
            columns[f"words lost {way}"] = np.log1p(surprise)
            columns[f"surest word lost {way}"] = _highest(pair, rate * ~is_kept, len(child))
            columns[f"words kept {way}"] = np.bincount(pair, rate * is_kept, len(child))
        return columns

    def _rates(self, seen: sparse.csr_array, child: np.ndarray, word: np.ndarray) -> np.ndarray:
        """Of the other children that have the word in `seen`, the share that keep it."""
        kept, total = (
            one.sum(axis=0)[word] - cells(one, child, word) for one in (self._kept, seen)
        )
        all_kept, in_all = (one.sum() - one.sum(axis=1)[child] for one in (self._kept, seen))
        return (kept + _PRIOR_EDGES * all_kept / (in_all + 1)) / (total + _PRIOR_EDGES)


class Usage:
    """`words` has bags [rows, words] of the `term`, its whole `text` and more.

    `names` has the meaning of each row's name alone.
    """

    def __init__(
        self,
        encoded: EncodedTaxonomy,
        words: Mapping[str, sparse.csr_array],
        names: np.ndarray,
    ) -> None:
        self._encoded, self._words = encoded, words
        roles, spelling = encoded.roles, encoded.wording.spelling
        self._similarities: dict[str, Similarity] = {
            "fit": partial(cosines, roles["child"], other_vectors=roles["parent"]),
            "meaning": partial(cosines, encoded.vectors["meaning"]),
            "bare meaning": partial(cosines, names),
            "spelling": lambda child, parent: paired(spelling[child], spelling[parent]),
        }
        up, heads = encoded.up, encoded.wording.heads
        self._inheritance = {
            name: Inheritance(up, words[name], words["term"]) for name in ("term", "text")
        }
        self._in_children = {name: encoded.down @ bag for name, bag in words.items()}

        own_head = bags(np.arange(len(heads)), heads, (len(heads), heads.max() + 1))
        self._heads_above = (up @ own_head).sign()
        self._head_pairs = (own_head.T @ self._heads_above).tocsr()

        self._edges = child, parent = up.tocoo().coords
        described = encoded.descriptions.rows(children=child, parents=parent)
        self._of_edges = {
            name: score(child, described) for name, score in self._similarities.items()
        }
        _sort(self._heads_above, self._head_pairs, *self._in_children.values())

    def columns(self, child: np.ndarray, parent: np.ndarray) -> Columns:
        columns = self._heads(child, parent) | self._usual(child, parent)
        columns |= cohesion(self._encoded, child, parent)
        for name, inheritance in self._inheritance.items():
            columns |= inheritance.columns(name, child, parent)
        for name in self._words:
            columns |= self._among_siblings(name, child, parent)
        return columns

    def _heads(self, child: np.ndarray, parent: np.ndarray) -> Columns:
        """Where the other concepts with the child's head word went."""
        heads, has_parent = self._encoded.wording.heads, self._encoded.parent_counts > 0
        count = np.bincount(heads, has_parent)[heads[child]] - has_parent[child]
        alike, same = (
            cells(self._head_pairs, heads[child], head) - cells(self._heads_above, child, head)
            for head in (heads[parent], heads[child])
        )
        return {
            "concepts with term's head": np.log1p(count),
            "term's head under parent's": np.log((alike + 0.1) / (count + 1)),
            "term's head under itself": (same + 0.5) / (count + 1),
        }

    def _usual(self, child: np.ndarray, parent: np.ndarray) -> Columns:
        """How like the parent its other children are."""
        encoded, rows, columns = self._encoded, len(self._encoded.senses), {}
        is_edge = encoded.is_edge(child, parent)
        siblings = encoded.child_counts[parent] - is_edge
        other_edges = (encoded.up.nnz - encoded.parent_counts[child]).clip(1)
        described = encoded.descriptions.rows(children=child[is_edge], parents=parent[is_edge])
        for name, scores in self._of_edges.items():
            by_child, by_parent = (np.bincount(ends, scores, rows) for ends in self._edges)
            total, mean = by_parent[parent], (scores.sum() - by_child[child]) / other_edges
            total[is_edge] -= self._similarities[name](child[is_edge], described)
            columns[f"usual {name}"] = (total - siblings * mean) / (siblings + 1)
        return columns

    def _among_siblings(self, name: str, child: np.ndarray, parent: np.ndarray) -> Columns:
        """How much commoner the child's words are under the parent than in the whole taxonomy."""
        encoded, words = self._encoded, self._words[name]
        pair, word = words[child].tocoo().coords
        is_edge = encoded.is_edge(child, parent)
        siblings = (encoded.child_counts[parent] - is_edge)[pair]
        count = cells(self._in_children[name], parent[pair], word) - is_edge[pair]
        everywhere = words[: encoded.size].sum(axis=0)[word] - (child[pair] < encoded.size)
        rate = (everywhere + 0.5) / encoded.size
        lift = np.log((count / rate + _PRIOR_CHILDREN) / (siblings + _PRIOR_CHILDREN))
        lengths = np.bincount(pair, minlength=len(child)).clip(1)
        return {
            f"{name} among siblings": np.bincount(pair, count > 0, len(child)) / lengths,
            f"{name} lift": np.bincount(pair, lift, len(child)) / lengths,
            f"highest {name} lift": _highest(pair, lift, len(child)),
        }


def _highest(pair: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """The highest of each pair's values, or 0."""
    highest = np.zeros(count, values.dtype)
    np.maximum.at(highest, pair, values)
    return highest


def _sort(*matrices: sparse.csr_array) -> None:
    """Else `cells` would sort them while other threads read them."""
    for matrix in matrices:
        matrix.sum_duplicates()
