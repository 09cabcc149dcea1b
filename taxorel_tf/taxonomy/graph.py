"""Questions about a taxonomy's shape. Nodes are indices into `Taxonomy.concepts`.

Nothing recurses and nothing holds all pairs, so cycles, deep chains and large files are safe.
"""

from collections import deque
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from taxorel_tf.taxonomy.concepts import Taxonomy
from taxorel_tf.taxonomy.reachability import Reachability


class Graph:
    """`parents[node]` and `children[node]` list a node's neighbours, without self-loops.

    >>> graph = Graph(4, np.array([[1, 0], [2, 1], [3, 0]]))
    >>> graph.is_under([2, 2, 0], [0, 3, 0]).tolist()
    [True, False, False]
    """

    def __init__(self, size: int, edges: np.ndarray) -> None:
        self.size = size
        self.edges = edges[edges[:, 0] != edges[:, 1]]
        self.parents: list[list[int]] = [[] for _ in range(size)]
        self.children: list[list[int]] = [[] for _ in range(size)]
        for child, parent in self.edges.tolist():
            self.parents[child].append(parent)
            self.children[parent].append(child)

    @classmethod
    def of(cls, taxonomy: Taxonomy) -> "Graph":
        return cls(len(taxonomy.concepts), taxonomy.edges)

    @cached_property
    def components(self) -> np.ndarray:
        """A number for each node, which two nodes share only if each is under the other."""
        links = coo_array((np.ones(len(self.edges)), self.edges.T), shape=(self.size, self.size))
        return connected_components(links, connection="strong")[1]

    def descendants(self, node: int) -> set[int]:
        """Every other node below `node`."""
        return _spread(node, self.children).keys() - {node}

    def is_under(self, narrower: ArrayLike, broader: ArrayLike) -> np.ndarray:
        """Whether a path leads up from each `narrower` to its `broader`; the two broadcast.

        No node is under itself.
        """
        low, high = np.broadcast_arrays(np.asarray(narrower, int), np.asarray(broader, int))
        reached = self._index.reaches(self.components[low.ravel()], self.components[high.ravel()])
        return reached.reshape(low.shape) & (low != high)

    @cached_property
    def levels(self) -> np.ndarray:
        """The length of each node's longest path to a root, with a cycle counted as one node."""
        return self._index.level[self.components]

    def in_tree_order(self, nodes: np.ndarray) -> np.ndarray:
        """`nodes` as a walk down a spanning tree meets them, so that relatives stand together."""
        return nodes[np.argsort(self._index.number[self.components[nodes]], kind="stable")]

    def path_in_cycle(self, start: int, end: int) -> list[int]:
        """A shortest path up from `start` to `end`, two nodes that share a component."""
        inside = self._members[int(self.components[start])]
        below = {node: inside.intersection(self.children[node]) for node in inside}
        steps, path = _spread(end, below), [start]
        while (step := steps[path[-1]]) is not None:
            path.append(step)
        return path

    @cached_property
    def _members(self) -> dict[int, set[int]]:
        members: dict[int, set[int]] = {}
        for node, component in enumerate(self.components.tolist()):
            members.setdefault(component, set()).add(node)
        return members

    @cached_property
    def _index(self) -> Reachability:
        merged_edges = np.unique(self.components[self.edges], axis=0)
        merged = Graph(int(self.components.max(initial=-1)) + 1, merged_edges)
        return Reachability(merged.parents, merged.children)


def _spread(
    start: int, neighbours: Sequence[list[int]] | dict[int, set[int]]
) -> dict[int, int | None]:
    """The nodes that a breadth-first search finds, each with the one that it was reached from."""
    queue = deque([start])
    came_from: dict[int, int | None] = {start: None}
    while queue:
        node = queue.popleft()
        for neighbour in neighbours[node]:
            if neighbour not in came_from:
                came_from[neighbour] = node
                queue.append(neighbour)
    return came_from
