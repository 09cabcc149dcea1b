"""Each source concept's possible targets, and what its relatives' mappings say of them."""

import numpy as np
from scipy import sparse
from scipy.special import expit

from taxorel_tf.curation.features.options import (
    NONE,
    best_of,
    leaders,
    log_chance,
    spread_out,
    with_none,
)
from taxorel_tf.curation.features.text import Columns
from taxorel_tf.curation.learning.network import Network
from taxorel_tf.curation.learning.rounds import scores_of
from taxorel_tf.curation.map.alignment import Alignment
from taxorel_tf.curation.map.pairs import GENERATIONS, pair_features, shortlist
from taxorel_tf.curation.map.sides import BothSides
from taxorel_tf.curation.matrices import cells, divided, strongest

_ABSOLUTE = ("likeness", "meaning of names", "is_a", "aligned branches")


class TargetOptions:
    """A row for each pair, and one of NONE for each source concept that the model can read.

    `is_exact` is the chance that a pair, if it is the right one, is of equals.
    """

    def __init__(self, sides: BothSides, alignment: Alignment, at_least: int) -> None:
        self._up, self._down, self._graph = sides.up, sides.down, sides.graph
        low, high = shortlist(sides, alignment, at_least)
        self.child, self.parent = with_none(low, high, sides.sources)
        self._low, self._high = (rows[self.parent != NONE] for rows in (self.child, self.parent))
        self.features = spread_out(
            pair_features(sides, alignment, self._low, self._high), self.parent
        )
        for name in _ABSOLUTE:
            values = np.where(self.parent == NONE, -np.inf, self.features[name])
            self.features[f"best {name}"] = best_of(values, self.child)
        self.features["none"] = self.parent == NONE
        # These tell two releases of a taxonomy from two strangers, or two languages.
        self._sources = sides.sources
        namesakes = np.unique(self.child[self.features["a name in common"] > 0])
        self.features |= self._for_all(
            {"typical score": alignment.typical, "share named": len(namesakes) / len(sides.sources)}
        )
        self.is_exact = np.zeros(len(self.child))

    def weigh_equality(self, network: Network) -> None:
        self.is_exact = expit(scores_of(network, self.features)) * (self.parent != NONE)
        self.features["exact"] = self.is_exact.astype(np.float32)

    def context(self, shares: np.ndarray) -> Columns:
        up, down, low, high = self._up, self._down, self._low, self._high
        mapped = leaders(shares, self.child, self.parent, up.shape)
        equal = leaders(shares * self.is_exact, self.child, self.parent, up.shape)
        anchors, own = self._anchors(equal), cells(mapped, low, high)
        counts = np.diff(down.indptr)
        of_children = divided(down, counts) @ mapped
        of_family, of_parent = strongest(down @ mapped, 20), up @ mapped
        siblings = (up @ counts - 1).clip(0)[low]
        pair, above = up[high].tocoo().coords
        weights = cells(up, high[pair], above)

        def at_its_parent(matrix: sparse.csr_array) -> np.ndarray:
            return np.bincount(pair, weights * cells(matrix, low[pair], above), len(low))

        def here(matrix: sparse.csr_array) -> np.ndarray:
            return cells(matrix, low, high)

        # The concept's own choice is taken out of its siblings' votes.
        beside = up @ strongest(of_family @ up, 20) - mapped @ up
        claims = equal.sum(axis=0)[high] - here(equal)
        chances = {
            "parent went here": here(of_parent),
            "parent equals this": here(up @ equal),
            "parent went above": at_its_parent(of_parent),
            "parent went below": here(of_parent @ up),
            "under where the parent went": self._is_under(of_parent),
            "ancestor equals this": here(anchors),
            "ancestor equals its parent": at_its_parent(anchors),
            "under an ancestor's equal": self._is_under(anchors),
            "children went here": here(of_children),
            "children went below": here(strongest(of_children, 20) @ up),
            "children went above": at_its_parent(of_children),
            "siblings went here": (here(up @ of_family) - own) / (siblings + 1),
            "siblings went below": here(beside) / (siblings + 1),
            "siblings went beside": at_its_parent(beside) / (siblings + 1),
            "a sibling equals this": here(up @ strongest(down @ equal, 50)) - here(equal),
            "another equals this": (claims - here(anchors)).clip(0, 1),
        }
        found = {name: log_chance(values) for name, values in chances.items()}
        found |= {
            f"{name}, linear": chances[name]
            for name in (
                "parent went here",
                "ancestor equals this",
                "under an ancestor's equal",
                "another equals this",
            )
        }
        unmapped = np.bincount(self.child, shares * (self.parent == NONE), up.shape[0])
        sure = shares[self.parent != NONE] * here(equal)
        agreement = sure @ chances["ancestor equals its parent"] + 1, sure.sum() + 2
        overall = {
            "trees agree": agreement[0] / agreement[1],
            "share with an equal": equal.sum() / len(self._sources),
        }
        return (
            spread_out(found, self.parent)
            | self._for_all(overall)
            | {
                "parent went nowhere": log_chance(up @ unmapped)[self.child],
                "an ancestor has an equal": anchors.sum(axis=1)[self.child],
                "has an equal": equal.sum(axis=1)[self.child],
            }
        )

    def _for_all(self, values: dict[str, float]) -> Columns:
        return {name: np.full(len(self.child), one, np.float32) for name, one in values.items()}

    def _anchors(self, equal: sparse.csr_array) -> sparse.csr_array:
        """The equal of each concept's nearest ancestor that has one."""
        has_none = sparse.diags_array((1 - equal.sum(axis=1)).clip(0))
        anchors = self._up @ equal
        for _ in range(GENERATIONS):
            anchors = self._up @ (equal + has_none @ anchors)
            anchors.data[anchors.data < 0.005] = 0
            anchors.eliminate_zeros()
        return anchors

    def _is_under(self, chances: sparse.csr_array) -> np.ndarray:
        """For each pair, the sum of its source's `chances` over the target's ancestors."""
        found = strongest(chances, 4)[self._low].tocoo()
        is_under = self._graph.is_under(self._high[found.row], found.col)
        return np.bincount(found.row, found.data * is_under, len(self._low))
