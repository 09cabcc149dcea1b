"""The graph of a source's frequent is-a edges, which are noisy and full of cycles."""

from array import array
from collections.abc import Iterable, Iterator
from functools import cached_property
from random import Random

import numpy as np
from scipy.sparse import csgraph, csr_array

from taxorel_tf.datasets.negatives import Pair
from taxorel_tf.errors import TaxorelError
from taxorel_tf.language.text import lookup_key

# About a gigabyte, at some 200 bytes a term and 25 an edge.
MAX_TERMS = 4_000_000
MAX_EDGES = 12_000_000


class FrequentEdges:
    """Spellings of one term are one node, named by the first of them."""

    def __init__(self, edges: Iterable[Pair], source: str) -> None:
        self.terms: list[str] = []
        self._nodes: dict[str, int] = {}
        narrower, broader = array("i"), array("i")
        for x, y in edges:
            x_key, y_key = lookup_key(x), lookup_key(y)
            # Patterns also find "terms" such as "_", which have no key.
            if x_key and y_key and x_key != y_key:
                narrower.append(self._add(x, x_key))
                broader.append(self._add(y, y_key))
            if len(self.terms) > MAX_TERMS or len(narrower) > MAX_EDGES:
                raise TaxorelError(f"{source}: too many frequent pairs to hold; raise min_count")
        if not narrower:
            raise TaxorelError(f"{source}: no pair is frequent enough; lower min_count")
        self._up = csr_array(
            (np.ones(len(narrower), bool), (narrower, broader)), shape=(len(self.terms),) * 2
        )

    def __contains__(self, term: str) -> bool:
        return lookup_key(term) in self._nodes

    def sample(self, count: int, random: Random) -> Iterator[Pair]:
        """At most `count` edges, in random order."""
        edges = self._up.tocoo()
        for edge in random.sample(range(edges.nnz), min(count, edges.nnz)):
            yield self.terms[edges.row[edge]], self.terms[edges.col[edge]]

    def broader(self, term: str, depth: int) -> list[str]:
        """The terms at most `depth` edges above `term`."""
        return self._within(self._up, term, depth)[1:]

    def domain(self, root: str, depth: int) -> list[str]:
        """`root` and the terms at most `depth` edges below it."""
        return self._within(self._up.T.tocsr(), root, depth)

    def entails(self, x: str, y: str) -> bool:
        """Whether a path of any length leads up from x to y."""
        start, goal = self._nodes.get(lookup_key(x)), self._nodes.get(lookup_key(y))
        if start is None or goal is None:
            return False
        in_core, above_core = self._core
        seen, waiting = {start}, [start]
        while waiting:
            node = waiting.pop()
            if node == goal or (in_core[node] and above_core[goal]):
                return True
            # From above the core, only what is above the core can be reached.
            if above_core[goal] or not above_core[node]:
                waiting += (new := set(_neighbours(self._up, node)) - seen)
                seen |= new
        return False

    @cached_property
    def _core(self) -> tuple[np.ndarray, np.ndarray]:
        """Masks of the largest knot of cycles, and of all that it leads to.

        Most searches would walk through the whole knot, so that is done once.
        """
        _, components = csgraph.connected_components(self._up, connection="strong")
        in_core = components == np.bincount(components).argmax()
        reached = csgraph.breadth_first_order(self._up, in_core.argmax(), return_predecessors=False)
        above_core = np.zeros_like(in_core)
        above_core[reached] = True
        return in_core, above_core

    def _add(self, term: str, key: str) -> int:
        node = self._nodes.setdefault(key, len(self.terms))
        if node == len(self.terms):
            self.terms.append(key if key == term else term)  # one string serves both, mostly
        return node

    def _within(self, edges: csr_array, term: str, depth: int) -> list[str]:
        start = self._nodes[lookup_key(term)]
        found, frontier = {start}, {start}
        for _ in range(depth):
            frontier = {near for node in frontier for near in _neighbours(edges, node)} - found
            found |= frontier
        return [self.terms[node] for node in (start, *sorted(found - {start}))]


def _neighbours(edges: csr_array, node: int) -> list[int]:
    return edges.indices[edges.indptr[node] : edges.indptr[node + 1]].tolist()
