"""The best choice of parents that closes no cycle, by the algorithm of Chu, Liu and Edmonds.

NetworkX has it too, but merges one cycle at a time in Python, which is quadratic in the terms.
Here each pass merges all the cycles at once.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from taxorel_tf.curation.features.options import NONE, best_of


def maximum_arborescence(child: np.ndarray, parent: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """One row for each child, in the children's order, with the highest sum of scores.

    Every parent is also a child or NONE, and every child has some path of rows to NONE.

    >>> child, parent = np.array([[0, 1], [0, NONE], [1, 0], [1, NONE]]).T
    >>> maximum_arborescence(child, parent, np.array([5.0, 1.0, 4.0, 3.0])).tolist()
    [0, 3]
    """
    children, low = np.unique(child, return_inverse=True)
    high = np.where(parent == NONE, NONE, np.searchsorted(children, parent))
    # To have no parent closes no cycle, so a parent that scores less is never taken.
    floors = best_of(np.where(high == NONE, scores, -np.inf), low)
    rows = np.flatnonzero((scores >= floors) & (low != high))
    nodes, first_low, passes = np.arange(len(children)), low, []
    low, high, scores = low[rows], high[rows], scores[rows]
    while True:
        losses = scores - best_of(scores, low)
        ties = np.flatnonzero(losses == 0)
        best = ties[np.unique(low[ties], return_index=True)[1]]
        passes.append((nodes, rows[best]))
        links = best[high[best] != NONE]
        graph = coo_array((np.ones(len(links)), (low[links], high[links])), (len(best),) * 2)
        count, merged = connected_components(graph, connection="strong")
        if count == len(best):
            break
        nodes, low, high = merged[nodes], merged[low], np.r_[merged, NONE][high]
        rows, low, high, scores = (array[low != high] for array in (rows, low, high, losses))

    # The row that leaves a merged cycle replaces the row of the member that it starts from.
    chosen = np.zeros(0, int)
    for nodes, best in reversed(passes):
        best[nodes[first_low[chosen]]] = chosen
        chosen = best
    return chosen
