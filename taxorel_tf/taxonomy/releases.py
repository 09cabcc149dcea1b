"""What changed between two releases of a taxonomy."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from taxorel_tf.taxonomy.concepts import Concept, Taxonomy
from taxorel_tf.taxonomy.graph import Graph

# Strongest first. An id alone is not enough: a path's changes with every move, a row number's
# with every insertion, and a name that serves as an id with every renaming.
_IDENTITIES: tuple[Callable[[Concept], Hashable], ...] = (
    lambda concept: (concept.id, concept.term),
    lambda concept: (concept.term, concept.definition),
    lambda concept: concept.id,
    lambda concept: concept.term,
    lambda concept: concept.definition,
)


class Releases:
    """`earlier_index` has each later concept's index in `earlier`, and `later_index` the reverse.

    Both have -1 for a concept that only one release holds.

    >>> names = [Concept(name, name) for name in ("tree", "bush", "oak")]
    >>> first, second = (Taxonomy.of(names, [("oak", up)]) for up in ("bush", "tree"))
    >>> Releases(first, second).changed_edges.to_dict("records")
    [{'child': 2, 'parent': 0, 'change': 'moved', 'former': 1, 'was_implied': False}]
    """

    def __init__(self, earlier: Taxonomy, later: Taxonomy) -> None:
        self.earlier, self.later = earlier, later
        self.earlier_graph, self.later_graph = Graph.of(earlier), Graph.of(later)
        self.earlier_index = np.full(len(later.concepts), -1)
        self.later_index = np.full(len(earlier.concepts), -1)
        for identity in _IDENTITIES:
            self._match(identity, *map(_unmatched, (self.later_index, self.earlier_index)))
        self._match_by_parents()
        self._match_by_children()
        self._match_by_parents()

    @cached_property
    def is_reworded(self) -> np.ndarray:
        """Whether each later concept had another name or definition."""

        def differs(concept: Concept, index: int) -> bool:
            was = self.earlier.concepts[index] if index >= 0 else concept
            return (was.term, was.definition) != (concept.term, concept.definition)

        return np.fromiter(map(differs, self.later.concepts, self.earlier_index.tolist()), bool)

    @cached_property
    def is_new_edge(self) -> np.ndarray:
        """Whether the earlier release lacks each of `later.edges`."""
        return ~_among(self.earlier_index[self.later.edges], self.earlier.edges)

    @cached_property
    def is_added_together(self) -> np.ndarray:
        """Whether each of `later.edges` is one of several new ones to a concept that was there.

        None is in a release that is mostly new, which has little else to be judged by.
        """
        parents, is_new = self.later.edges[:, 1], self.is_new_edge
        counts = np.bincount(parents[is_new], minlength=len(self.later.concepts))
        is_among_others = is_new & (counts[parents] > 1) & (self.earlier_index[parents] >= 0)
        return is_among_others & (not self.is_mostly_new)

    @property
    def is_mostly_new(self) -> bool:
        return 2 * int(self.is_new_edge.sum()) > len(self.is_new_edge)

    @cached_property
    def changed_edges(self) -> pd.DataFrame:
        """The later edges that are "added", "moved" from a `former` parent, or "reworded".

        An edge `was_implied` if its parent was already an ancestor of its child.
        """
        edges = self.later.edges
        is_changed = self.is_new_edge | self.is_reworded[edges].any(axis=1)
        is_changed &= edges[:, 0] != edges[:, 1]
        (child, parent), is_new = edges[is_changed].T, self.is_new_edge[is_changed]
        formers = np.full(len(self.later.concepts), -1)
        formers[self._dropped_edges[:, 0]] = self._dropped_edges[:, 1]
        former = np.where(is_new, formers[child], -1)
        low, high = self.earlier_index[edges[is_changed]].T
        was_implied = (low >= 0) & (high >= 0) & self.earlier_graph.is_under(low, high)
        change = np.select([~is_new, former >= 0], ["reworded", "moved"], "added")
        columns = {"child": child, "parent": parent, "change": change, "former": former}
        return pd.DataFrame(columns | {"was_implied": was_implied & is_new})

    @cached_property
    def lost_edges(self) -> np.ndarray:
        """The (child, parent), as later indices, that were parted with no new parent instead."""
        child, parent = self._dropped_edges.T
        is_moved = np.isin(child, self.later.edges[self.is_new_edge, 0])
        return self._dropped_edges[~is_moved & ~self.later_graph.is_under(child, parent)]

    @cached_property
    def _dropped_edges(self) -> np.ndarray:
        edges = self.later_index[self.earlier_graph.edges]
        edges = edges[(edges >= 0).all(axis=1) & ~_among(edges, self.later.edges)]
        return np.unique(edges, axis=0)

    def _match(
        self, identity: Callable[[Concept], Hashable], earlier: Iterable[int], later: Iterable[int]
    ) -> list[int]:
        """Pair the concepts that alone have an identity on each side. Gives the later ones."""
        sides: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for index in earlier:
            sides[identity(self.earlier.concepts[index])][0].append(index)
        for index in later:
            sides[identity(self.later.concepts[index])][1].append(index)
        sides.pop("", None)
        pairs = [old + new for old, new in sides.values() if len(old) == len(new) == 1]
        old, new = np.array(pairs, int).reshape(-1, 2).T
        self.later_index[old], self.earlier_index[new] = new, old
        return new.tolist()

    def _match_by_parents(self) -> None:
        """Namesakes, such as each "Accessories" in a branch that moved."""
        child, parent = self.later_graph.edges.T
        is_open = (self.earlier_index[child] < 0) & (self.earlier_index[parent] >= 0)
        parents = np.unique(parent[is_open]).tolist()
        for new in parents:
            earlier = self.earlier_graph.children[self.earlier_index[new]]
            parents += self._match(
                lambda concept: concept.term,
                [index for index in earlier if self.later_index[index] < 0],
                [i for i in self.later_graph.children[new] if self.earlier_index[i] < 0],
            )

    def _match_by_children(self) -> None:
        """A concept that has most of the children of one that is gone is that one, renamed."""
        unmatched = _unmatched(self.earlier_index)
        for new in sorted(unmatched, key=lambda index: -self.later_graph.levels[index]):
            children = self.earlier_index[self.later_graph.children[new]]
            counts = Counter(
                old
                for child in children[children >= 0].tolist()
                for old in self.earlier_graph.parents[child]
                if self.later_index[old] < 0
            )
            for old, count in counts.most_common(1):
                if 2 * count >= max(len(children), len(self.earlier_graph.children[old])):
                    self.later_index[old], self.earlier_index[new] = new, old


def _unmatched(indices: np.ndarray) -> list[int]:
    return np.flatnonzero(indices < 0).tolist()


def _among(edges: np.ndarray, others: np.ndarray) -> np.ndarray:
    return pd.MultiIndex.from_arrays(edges.T).isin(pd.MultiIndex.from_arrays(others.T))
