"""Ancestor tests on a graph with no cycles, in linear memory."""

import numpy as np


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
        reached = self._proved(low, high)
        for pair in np.flatnonzero(~reached & self._possible(low, high)):
            reached[pair] = self._search(int(low[pair]), int(high[pair]))
        return reached

    def _proved(self, low: np.ndarray | int, high: np.ndarray | int) -> np.ndarray:
        return (self.number[high] <= self.number[low]) & (self.number[low] < self.end[high])

    def _possible(self, low: np.ndarray | int, high: np.ndarray | int) -> np.ndarray:
        within = (self.first[high] <= self.first[low]) & (self.last[low] <= self.last[high])
        return within & (self.level[high] < self.level[low])

    def _search(self, low: int, high: int) -> bool:
        stack, seen = [low], {low}
        while stack:
            for parent in self.parents[stack.pop()]:
                if parent not in seen:
                    seen.add(parent)
                    if self._proved(parent, high):
                        return True
                    if self._possible(parent, high):
                        stack.append(parent)
        return False
