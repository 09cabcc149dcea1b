"""Ancestor tests on a graph with no cycles, in linear memory."""

import numpy as np

_BITS_PER_PASS = 4096


class Reachability:
    """Nodes are numbered along a spanning tree.

    A node's subtree is then the range `number` to `end`, which proves ancestry, and all its
    descendants lie from `first` to `last`, which can disprove it. Only the pairs that neither range
    settles are searched.
    """

    def __init__(self, parents: list[list[int]], children: list[list[int]]) -> None:
        self.parents, count = parents, len(parents)
        waiting = [len(above) for above in parents]
        order = [node for node in range(count) if not waiting[node]]
        level, tree_parent = [0] * count, [-1] * count
        for node in order:
            for child in children[node]:
                waiting[child] -= 1
                if not waiting[child]:
                    level[child], tree_parent[child] = level[node] + 1, node
                    order.append(child)

        # The extra last entry is the roots' parent, -1.
        size, free = [1] * (count + 1), [0] * (count + 1)
        for node in reversed(order):
            size[tree_parent[node]] += size[node]
        number = [0] * count
        for node in order:
            number[node] = free[tree_parent[node]]
            free[tree_parent[node]] += size[node]
            free[node] = number[node] + 1

        first, last = number.copy(), number.copy()
        for node in reversed(order):
            for parent in parents[node]:
                first[parent] = min(first[parent], first[node])
                last[parent] = max(last[parent], last[node])
        self.level, self.number, self.first, self.last = np.array([level, number, first, last], int)
        self.end = self.number + size[:-1]

    def reaches(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        reached = (self.number[high] <= self.number[low]) & (self.number[low] < self.end[high])
        within = (self.first[high] <= self.first[low]) & (self.last[low] <= self.last[high])
        unsettled = np.flatnonzero(~reached & within & (self.level[high] < self.level[low]))
        if len(unsettled):
            passes = np.unique(high[unsettled], return_inverse=True)[1] // _BITS_PER_PASS
            for number in range(passes.max() + 1):
                pairs = unsettled[passes == number]
                reached[pairs] = self._search(low[pairs].tolist(), high[pairs].tolist())
        return reached

    def _search(self, lows: list[int], highs: list[int]) -> list[bool]:
        """Each of `highs` is a bit that is passed down, so an edge is followed once for all."""
        bits = {node: 1 << index for index, node in enumerate(set(highs))}
        top = self.level[highs].min()
        nodes, frontier = set(lows), set(lows)
        while frontier:
            above = (self.parents[node] for node in frontier if self.level[node] > top)
            frontier = set().union(*above) - nodes
            nodes |= frontier
        masks: dict[int, int] = {}
        for node in sorted(nodes, key=self.level.item):
            mask = bits.get(node, 0)
            for parent in self.parents[node]:
                mask |= masks.get(parent, 0)
            masks[node] = mask
        return [bool(masks[low] & bits[high]) for low, high in zip(lows, highs, strict=True)]
