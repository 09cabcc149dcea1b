"""Each term's possible parents in a flat list, and what the rest of the list says of them."""

import numpy as np
from scipy import sparse

from taxorel_tf.curation.build.pairs import TermPairs
from taxorel_tf.curation.features.options import (
    NONE,
    best_of,
    leaders,
    log_chance,
    spread_out,
    with_none,
)
from taxorel_tf.curation.features.text import Columns
from taxorel_tf.curation.matrices import cells, cosines, divided, strongest

_COMPARED = (
    *("fit", "is_a", "meaning", "fit of names", "text"),
    *("length named in term", "named early in definition"),
)
_GENERATIONS, _VOTE_TEMPERATURE = 5, 0.1


class ParentOptions:
    """A row for each pair, and a row of NONE for each term. Under a given root, only it has one.

    `stands_for` has the term that takes each term's place, as one does for its synonyms.
    """

    def __init__(self, pairs: TermPairs, stands_for: np.ndarray) -> None:
        self._size, root = len(stands_for), pairs.root
        self._likeness, self._roles = pairs.likeness, pairs.roles
        terms, rows = np.unique(stands_for), _rows_between(pairs, stands_for)
        self._low, self._high = low, high = pairs.child[rows], stands_for[pairs.parent[rows]]
        self.child, self.parent = with_none(low, high, terms if root == NONE else np.array([root]))

        own = {name: values[rows] for name, values in pairs.features.items()}
        self._is_a, self._voters = self._matrix(own["is_a"] + 10), self._weights(own["meaning"])
        self._peers = self._weights(own["sibling"] * _VOTE_TEMPERATURE + own["kind"] / 2)
        best = {name: self._best(own[name], low) for name in _COMPARED}
        own |= {f"lead in {name}": own[name] - best[name][low] for name in _COMPARED}
        own["lead among children"] = own["fit"] - best_of(own["fit"], high)
        own["parent is the root"] = high == root
        generality = self._generality(pairs, own)
        own |= {f"parent's {name}": values[high] for name, values in generality.items()}
        self.features = spread_out(own, self.parent) | {
            "none": self.parent == NONE,
            "root given": np.full(len(self.child), root != NONE),
            "terms": np.full(len(self.child), np.log(len(terms)), np.float32),
            **{f"best {name}": best[name][self.child] for name in ("fit", "is_a", "meaning")},
            **{f"child's {name}": values[self.child] for name, values in generality.items()},
        }
        # The features are most of a long list's memory.
        for name, values in self.features.items():
            self.features[name] = values.astype(np.float16)

    def context(self, shares: np.ndarray) -> Columns:
        low, high, size = self._low, self._high, self._size
        has_parent = self.parent != NONE
        up, own = leaders(shares, self.child, self.parent, (size, size)), shares[has_parent]
        in_up = cells(up, low, high)
        two_up = up @ up
        remote = two_up + strongest(two_up, 6) @ (up + two_up)
        is_root = np.bincount(self.child, shares * ~has_parent, size)
        children, below, depth = np.bincount(high, own, size), np.zeros(size), np.zeros(size)
        for _ in range(_GENERATIONS):
            below, depth = (1 + below) @ up, up @ (1 + depth)
        largest = below.max() + 1

        # Nothing that a child chose may vouch for its own choice.
        family = up.T @ self._likeness
        overlap = cosines(self._likeness, low, high, family) - in_up
        votes = self._voters @ up
        pair, above = up[high].tocoo().coords
        weights = cells(up, high[pair], above)

        def by_grandparents(matrix: sparse.csr_array) -> np.ndarray:
            return np.bincount(pair, weights * cells(matrix, low[pair], above), len(low))

        chances = {
            "reverse share": cells(up, high, low),
            "is the grandparent": cells(two_up, low, high),
            "is a remote ancestor": cells(remote, low, high),
            "is a descendant": cells(remote, high, low),
            "is a sibling": by_grandparents(up),
            "votes": cells(votes, low, high),
            "votes of likely siblings": cells(self._peers @ up, low, high),
            "votes for the grandparent": by_grandparents(votes),
            "parent is a root": is_root[high],
        }
        siblings = (children[high] - own).clip(0)
        others_below = (below[high] - in_up * (1 + below[low])).clip(0)
        found = {name: log_chance(values) for name, values in chances.items()} | {
            "siblings": np.log(siblings + 0.1),
            "like the siblings": overlap / (siblings + 0.5),
            "is_a of the grandparent": by_grandparents(self._is_a),
            "parent's descendants": np.log1p(others_below),
            "parent's part of the largest tree": others_below / largest,
            "parent's depth": depth[high],
        }
        found |= self._fits_of_relatives(up, children)
        return spread_out(found, self.parent) | {
            "child's children": np.log(children + 0.1, dtype=np.float32)[self.child],
            "child's descendants": np.log1p(below, dtype=np.float32)[self.child],
            "child's part of the largest tree": (below / largest).astype(np.float32)[self.child],
            "part in the largest tree": np.full(len(shares), largest / size, np.float32),
            "part of roots": np.full(len(shares), is_root.mean(), np.float32),
        }

    def _fits_of_relatives(self, up: sparse.csr_array, children: np.ndarray) -> Columns:
        """A term's children must be kinds of its parent too, and the term a kind of the next."""
        low, high, size = self._low, self._high, self._size
        as_child, as_parent = (self._roles[name].astype(np.float32) for name in ("child", "parent"))
        family = up.T @ as_child
        # The parent may itself be among the likely children, and is no witness.
        in_family = cells(up, high, low)
        own_fit = cosines(as_child, np.arange(size), np.arange(size), as_parent)
        others = (children[low] - in_family).clip(0) + 0.5
        to_parent = cosines(family, low, high, as_parent) - in_family * own_fit[high]
        to_child = np.vecdot(family, as_parent)[low]
        to_child -= in_family * cosines(as_child, high, low, as_parent)
        del family
        return {
            "children's fit": to_parent / others,
            "children's gain in fit": (to_parent - to_child) / others,
            "fit of the grandparent": cosines(as_child, low, high, up @ as_parent),
        }

    def _generality(self, pairs: TermPairs, own: Columns) -> Columns:
        """How broad each term is: by the model, and by how many others point to it."""
        low, high, size = self._low, self._high, self._size
        found = pairs.generality | {
            "mentions in terms": np.log1p(np.bincount(high, own["ends term"], size)),
            "mentions in definitions": np.log1p(
                np.bincount(high, own["named early in definition"], size)
            ),
            "kinds": np.log1p(np.bincount(high, own["is_a"] > 0, size)),
            "loose mentions": np.log1p(
                np.bincount(high, own["loosely longest name in term"], size)
            ),
            "best fits": np.log1p(
                np.bincount(high, np.exp(own["lead in fit"] / _VOTE_TEMPERATURE), size)
            ),
            "neighbours": np.log1p(
                np.bincount(high, np.exp(own["lead in meaning"] / _VOTE_TEMPERATURE), size)
            ),
            "hypernyms": np.log1p(np.bincount(low, own["is_a"] > 0, size)),
        }
        return {name: values.astype(np.float32) for name, values in found.items()}

    def _best(self, values: np.ndarray, low: np.ndarray) -> np.ndarray:
        best = np.zeros(self._size, np.float32)
        best[low] = best_of(values, low)
        return best

    def _matrix(self, values: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((values, (self._low, self._high)), (self._size,) * 2)

    def _weights(self, likeness: np.ndarray) -> sparse.csr_array:
        weights = self._matrix(np.exp(likeness / _VOTE_TEMPERATURE))
        return divided(weights, weights.sum(axis=1))


def _rows_between(pairs: TermPairs, stands_for: np.ndarray) -> np.ndarray:
    """In order, a row for each two concepts: of a parent's synonyms, that which fits best."""
    child, parent = pairs.child, stands_for[pairs.parent]
    rows = np.flatnonzero((stands_for[child] == child) & (child != parent) & (child != pairs.root))
    rows = rows[np.argsort(-pairs.features["fit"][rows], kind="stable")]
    return rows[np.unique(child[rows] * len(stands_for) + parent[rows], return_index=True)[1]]
