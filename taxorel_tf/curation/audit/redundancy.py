"""The edges that a graph's other edges imply."""

from collections.abc import Iterator

import numpy as np

from taxorel_tf.taxonomy.graph import Graph

_BITS_PER_PASS = 8192


def implied_edges(graph: Graph) -> Iterator[tuple[int, int, int]]:
    """Each (child, parent, another parent that is under it). A path round a cycle does not count.

    Ancestors are passed down the graph as sets of bits, so no two parents are ever compared.

    >>> list(implied_edges(Graph(3, np.array([[2, 1], [1, 0], [2, 0]]))))
    [(2, 0, 1)]
    """
    component = graph.components.tolist()
    child, parent = graph.edges.T
    is_possible = (np.bincount(child)[child] > 1) & (np.bincount(parent)[parent] > 1)
    targets = np.unique(graph.components[parent[is_possible]]).tolist()
    order = np.argsort(graph.levels, kind="stable").tolist()
    for start in range(0, len(targets), _BITS_PER_PASS):
        bits = {one: 1 << n for n, one in enumerate(targets[start : start + _BITS_PER_PASS])}
        ancestors = [0] * graph.size  # of each component
        for node in order:
            parents = [up for up in graph.parents[node] if component[up] != component[node]]
            direct = {bits[component[up]]: up for up in parents if component[up] in bits}
            unexplained = sum(direct)
            ancestors[component[node]] |= unexplained
            for through in parents:
                above = ancestors[component[through]]
                ancestors[component[node]] |= above
                implied = above & unexplained
                unexplained ^= implied
                while implied:
                    yield node, direct[lowest := implied & -implied], through
                    implied ^= lowest
