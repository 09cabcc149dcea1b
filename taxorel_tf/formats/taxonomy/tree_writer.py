"""Edits paths, levels or an outline. A concept that moves takes the rows of its branch along."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise

from taxorel_tf.formats.patching.sheets import Row
from taxorel_tf.formats.taxonomy.concept_cells import ConceptCells
from taxorel_tf.formats.taxonomy.markdown_cells import MarkdownCells
from taxorel_tf.formats.taxonomy.outline_cells import OutlineCells
from taxorel_tf.formats.taxonomy.tree_cells import LevelCells, Lines, PathCells
from taxorel_tf.taxonomy.edits import Edits, Lineages, links_of
from taxorel_tf.taxonomy.origin import Mention

_CELLS: dict[str, type[PathCells | LevelCells | OutlineCells | MarkdownCells]] = {
    "paths": PathCells,
    "levels": LevelCells,
    "outline": OutlineCells,
    "markdown": MarkdownCells,
}


class TreeWriter:
    def __init__(
        self, edits: Edits, rows: list[Row], cells: ConceptCells, row_of: Callable[[Mention], Row]
    ) -> None:
        self._edits, self._rows, self._cells = edits, rows, cells
        taxonomy = edits.taxonomy
        before, self._now = Lineages(links_of(taxonomy)), Lineages(edits.links)
        owners = {row: key for key in taxonomy.indices for row in cells.rows.get(key, ())}
        # A concept with an id may have a row under each of several parents.
        above = {
            row_of(one): parent
            for (child, parent), mentions in taxonomy.origin.edges.items()
            for one in mentions
            if owners.get(row_of(one)) == child
        }
        self._old: Lines = {
            row: (*before[above.get(row, "")], owners[row]) for row in rows if row in owners
        }
        self._new: Lines = {}
        removed = set(edits.removed)
        for row, line in self._old.items():
            key, link = line[-1], (line[-1], above.get(row, ""))
            is_spare = link in removed and len(self._now[key]) > 1
            if link in removed or not link[1]:
                self._new[row] = self._now[key]
            else:
                self._new[row] = (*self._now[edits.moved.get(link, link[1])], key)
            if key in edits.merged or (is_spare and len(cells.rows[key]) > 1):
                del self._new[row]
        self._children: dict[str, list[str]] = defaultdict(list)
        for key in edits.concepts:
            self._children[("", *self._now[key])[-2]].append(key)

    def edited(self) -> list[Row]:
        edits, cells = self._edits, self._cells
        form = _CELLS[edits.taxonomy.origin.form](edits, self._rows, self._old)
        models = {len(line): row for row, line in self._old.items()}
        for key, concept in edits.concepts.items():
            # An ancestor with no row of its own needs one once it has no children.
            if key in edits.created or not (cells.rows.get(key) or self._children[key]):
                model = models.get(len(self._now[key]), models[max(models)])
                self._new[cells.new_row(concept, model)] = self._now[key]
        is_ordered = form.needs_order or self._is_in_tree_order()
        for row, line in self._new.items():
            row.is_moved = is_ordered and not row.is_new and line != self._old[row]
        rows = self._arranged(is_ordered)
        cells.finish()
        form.rewrite(rows, self._new)
        return rows

    def _is_in_tree_order(self) -> bool:
        """Whether nearly every branch's rows stand together."""
        entered = [
            line[:depth]
            for previous, line in pairwise([(), *self._old.values()])
            for depth in range(1, len(line) + 1)
            if previous[:depth] != line[:depth]
        ]
        return 10 * len(set(entered)) >= 9 * len(entered)

    def _arranged(self, is_ordered: bool) -> list[Row]:
        """Rows that stay keep their order, and the others go beside their new siblings."""
        first: dict[str, Row] = {}
        last: dict[str, Row] = {}
        for row in self._old:
            if row in self._new and not row.is_moved:
                for key in ("", *self._new[row]):
                    first.setdefault(key, row)
                    last[key] = row
        end = last.setdefault("", [*self._old][-1])
        loose: dict[str, list[Row]] = defaultdict(list)
        for row, line in self._new.items():
            if row.is_new or row.is_moved:
                loose[line[-1]].append(row)
        before: dict[Row, list[Row]] = defaultdict(list)
        after: dict[Row, list[Row]] = defaultdict(list)
        # Where a branch and the one above it end on the same row, the inner one goes on first.
        for parent in sorted(last, key=lambda key: -len(self._now[key])):
            arrivals = [key for key in self._children[parent] if key not in first or key in loose]
            if not arrivals:
                continue
            settled = [key for key in self._children[parent] if key in first]
            is_sorted = len(settled) > 1 and self._is_sorted(settled, first)
            if is_sorted:
                settled.sort(key=self._name)
            for key in sorted(arrivals, key=self._name) if is_sorted else arrivals:
                rows = [*self._branch(key, loose, first)]
                at = bisect(settled, self._name(key), key=self._name) if is_sorted else len(settled)
                if not is_ordered:
                    after[end] += rows
                elif at < len(settled):
                    before[first[settled[at]]] += rows
                else:
                    after[last[parent]] += rows
        stays = {
            row
            for row in self._rows
            if row not in self._old or (row in self._new and not row.is_moved)
        }
        return [
            one
            for row in self._rows
            for one in (*before.get(row, ()), *[row] * (row in stays), *after.get(row, ()))
        ]

    def _name(self, key: str) -> str:
        return self._edits.concept(key).term.casefold()

    def _is_sorted(self, keys: list[str], first: dict[str, Row]) -> bool:
        """Whether these siblings are in alphabetical order, but for the odd one."""
        names = [self._name(key) for key in sorted(keys, key=lambda key: first[key].number)]
        return 10 * sum(one > other for one, other in pairwise(names)) <= len(names)

    def _branch(
        self, key: str, loose: dict[str, list[Row]], settled: dict[str, Row]
    ) -> Iterator[Row]:
        """The rows of a branch that arrives as a whole, from the top down."""
        waiting = [key]
        while waiting:
            key = waiting.pop()
            yield from loose.get(key, ())
            if key not in settled:
                waiting += reversed(self._children[key])
