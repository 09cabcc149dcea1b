"""Wrong parents of the kinds that slip into taxonomies, to learn from and to test with."""

import numpy as np
from scipy import sparse

from taxorel_tf.curation.matrices import strongest
from taxorel_tf.taxonomy.graph import Graph

_TRIES, _MAX_HOPS, _MAX_STEPS = 12, 3, 60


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
    links = graph.edges[np.isin(graph.edges[:, 0], inner)]
    links = np.vstack([links, links[:, ::-1]])
    steps = sparse.csr_array((1 + random.random(len(links)), links.T), (graph.size,) * 2)
    # A hub is sampled, so that the work for an edge is bounded.
    steps = strongest(steps, _MAX_STEPS) + sparse.eye_array(graph.size)
    reached = steps[starts]
    for _ in range(_MAX_HOPS - 1):
        reached = reached @ steps
    ranges = reached.indptr[:-1, None], reached.indptr[1:, None]
    return reached.indices[random.integers(*ranges, (len(starts), _TRIES))]
