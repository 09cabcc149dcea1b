"""Wrong parents of the kinds that slip into taxonomies, to learn from and to test with."""

import numpy as np
from scipy import sparse

from taxorel_tf.curation.matrices import blocks, strongest
from taxorel_tf.taxonomy.graph import Graph

_TRIES, _MAX_HOPS, _MAX_NEIGHBOURS = 12, 3, 60
_EDGES_PER_BLOCK = 2000


def wrong_parents(
    graph: Graph, edges: np.ndarray, random: np.random.Generator, *, near: bool
) -> np.ndarray:
    """For each edge, another inner node that is neither above nor below the child; else -1.

    A `near` one is at most three steps from the edge's parent, and the others are anywhere.
    """
    inner = np.unique(graph.edges[:, 1])
    if near:
        tries = _around(graph, inner, edges[:, 1], random)
    else:
        tries = random.choice(inner, (len(edges), _TRIES))
    found = np.full(len(edges), -1)
    for attempt in tries.T:
        rows = np.flatnonzero(found < 0)
        child, parent = edges[rows, 0], attempt[rows]
        is_related = (child == parent) | graph.is_under(child, parent)
        is_wrong = ~is_related & ~graph.is_under(parent, child)
        found[rows[is_wrong]] = parent[is_wrong]
    return found


def _around(
    graph: Graph, inner: np.ndarray, starts: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Inner nodes [starts, tries], drawn evenly from those within a few steps of each start."""

    def sampled(matrix: sparse.csr_array) -> sparse.csr_array:
        """Hubs and crowded neighbourhoods are sampled, so that the work for an edge is bounded."""
        matrix.data = 1 + random.random(matrix.nnz)
        return strongest(matrix, _MAX_NEIGHBOURS)

    links = graph.edges[np.isin(graph.edges[:, 0], inner)]
    links = np.vstack([links, links[:, ::-1]])
    steps = sampled(sparse.csr_array((np.ones(len(links)), links.T), (graph.size,) * 2))
    steps += sparse.eye_array(graph.size)
    tries = np.empty((len(starts), _TRIES), int)
    order = np.argsort(starts, kind="stable")
    for block in blocks(len(starts), _EDGES_PER_BLOCK):
        distinct, rows = np.unique(starts[order[block]], return_inverse=True)
        reached = steps[distinct]
        for _ in range(_MAX_HOPS - 1):
            reached = sampled(reached) @ steps
        ranges = reached.indptr[rows, None], reached.indptr[rows + 1, None]
        tries[order[block]] = reached.indices[random.integers(*ranges, (len(rows), _TRIES))]
    return tries
