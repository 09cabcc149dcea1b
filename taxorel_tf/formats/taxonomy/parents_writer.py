"""Edits a table that gives each row's parents. New concepts go at its end."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import chain

from taxorel_tf.formats.patching.sheets import Row
from taxorel_tf.formats.taxonomy import robot
from taxorel_tf.formats.taxonomy.concept_cells import ConceptCells
from taxorel_tf.formats.taxonomy.constraints import is_defining
from taxorel_tf.formats.taxonomy.parent_cells import is_a
from taxorel_tf.formats.taxonomy.references import is_no_parent
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy
from taxorel_tf.taxonomy.edits import Edits, Link
from taxorel_tf.taxonomy.id_patterns import IdPattern
from taxorel_tf.taxonomy.origin import Mention

# These describe a row's one parent, so a second parent needs a row of its own.
_OF_ONE_PARENT = ("parent_term", "relation")
_TRUE = {"false": "true", "f": "t", "no": "yes", "n": "y", "0": "1", "active": "obsolete"}


class ParentsWriter:
    def __init__(
        self, edits: Edits, rows: list[Row], cells: ConceptCells, row_of: Callable[[Mention], Row]
    ) -> None:
        self._edits, self._rows, self._cells, self._row_of = edits, rows, cells, row_of
        self._origin, self._columns = edits.taxonomy.origin, cells.columns
        mentions = [(link, one) for link, found in self._origin.edges.items() for one in found]
        self._parent_counts = Counter(row_of(one) for _, one in mentions)
        self._relation, self._is_a = self._columns.get("relation"), ""
        self._other_rows: set[Row] = set()
        if (at := self._relation) is not None:
            self._is_a = max((row_of(one)[at] for _, one in mentions), default="")
            # A row of another relation is neither a root's, nor spare.
            own = (row for found in cells.rows.values() for row in found)
            self._other_rows = {row for row in own if not is_a(row[at])}
            self._parent_counts.update(self._other_rows)
        mentions = [(link, one) for link, one in mentions if not is_defining(one)]
        self._parent_columns = sorted(
            {self._columns["parent"], *(one.column for _, one in mentions)}
        )
        self._is_bare = not cells.rows.keys() >= edits.taxonomy.indices.keys()
        self._separator = self._separator_in_cells(mentions)
        by_term = sum(
            one.text.strip("'") == edits.concept(up).term != up for (_, up), one in mentions
        )
        self._is_by_term = self._origin.parent_key == "term" or 2 * by_term > len(mentions)
        self._last = max(
            (row for own in cells.rows.values() for row in own), key=lambda row: row.number
        )
        self._after: dict[Row, list[Row]] = defaultdict(list)
        self._deleted: set[Row] = set()
        headings = [heading.casefold() for heading in self._origin.headings]
        # A `verdict` is about the edge only in a table that `build` wrote.
        names = ["score", *["verdict"] * ({"score", "joined"} <= {*headings})]
        self._judgements = [headings.index(name) for name in names if name in headings]

    def edited(self) -> list[Row]:
        edits, rows = self._edits, self._cells.rows
        for key in [*edits.created, *(child for child, _ in edits.added if child not in rows)]:
            self._give_row(key)
        for link in edits.lost:
            self._change_edge(link)
        for child, parent in edits.added:
            self._add_edge(child, parent)
        for child in dict.fromkeys(
            child for child, _ in edits.removed if child not in edits.merged
        ):
            self._drop_spare_rows(child)
        for gone, kept in edits.merged.items():
            self._retire(gone, kept)
        if edits.merged and "part_of" in self._columns:
            self._redirect(self._columns["part_of"], chain.from_iterable(rows.values()))
        self._redirect(self._columns["parent"], self._other_rows)
        # Roots need no rows only while every row has a parent, and each of them has a child.
        implied = [key for key in edits.concepts if not rows.get(key)]
        has_roots = any(
            not self._parent_counts[row] for key in edits.concepts for row in rows.get(key, ())
        )
        for key in implied if has_roots or not self._parents.issuperset(implied) else ():
            self._give_row(key)
        if self._origin.are_roots_loops:
            for key in edits.concepts.keys() - {child for child, _ in edits.links}:
                for row in rows[key]:
                    row[self._columns["parent"]] = self._reference(key)
        self._cells.finish()
        order = (one for row in self._rows for one in (row, *self._after.get(row, ())))
        return [row for row in order if row not in self._deleted]

    def _separator_in_cells(self, mentions: list[tuple[Link, Mention]]) -> str:
        """What parts several parents in a cell, with its spaces; "" if the file has none such."""
        parent = self._columns["parent"]
        if declared := re.search(
            r"SPLIT=(.+)", "".join(self._origin.headings[parent : parent + 1])
        ):
            return declared[1]
        mentions_per_cell = Counter((self._row_of(one), one.column) for _, one in mentions)
        sign = re.escape(self._origin.value_separator)
        for (row, column), count in mentions_per_cell.items():
            if count > 1 and (found := re.search(rf" *(?:{sign}|;) *", row[column])):
                return found[0]
        is_array = self._origin.syntax == "json" and "".join(
            self._origin.headings[parent : parent + 1]
        ).endswith("s")
        return "|" * is_array

    @cached_property
    def _parents(self) -> set[str]:
        return {parent for _, parent in self._edits.links}

    @cached_property
    def _keys(self) -> IdPattern:
        """For a column that the parents point at, and that is not the id."""
        keys = [Concept(own[0][self._columns["key"]], "") for own in self._cells.rows.values()]
        return IdPattern(Taxonomy.of(keys, []))

    def _reference(self, key: str) -> str:
        if "key" in self._columns and self._cells.rows.get(key):
            return self._cells.rows[key][0][self._columns["key"]]
        return self._edits.concept(key).term if self._is_by_term else key

    def _give_row(self, key: str) -> None:
        if self._cells.rows.get(key):
            return
        concept = self._edits.concept(key)
        own_key = self._keys.new_id(concept.term) if "key" in self._columns else ""
        self._after[self._last].append(row := self._cells.new_row(concept, self._last))
        row[self._columns["parent"]] = self._origin.no_parent
        if own_key:
            row[self._columns["key"]] = own_key

    def _change_edge(self, link: Link) -> None:
        new, old = self._edits.moved.get(link, ""), self._edits.concept(link[1])
        for mention in self._origin.edges[link]:
            row, column = self._row_of(mention), mention.column
            names = [mention.text, self._reference(old.id), old.id, old.term]
            reference = self._reference(new) if new else ""
            cell = _replaced(row[column], names, reference)
            self._parent_counts[row] -= not new
            self._set(row, column, cell, new, old.term)

    def _set(self, row: Row, column: int, cell: str, parent: str, old_term: str = "") -> None:
        is_first = column == self._columns["parent"]
        row[column] = cell or self._origin.no_parent * is_first
        if is_first and (labels := self._columns.get("parent_term")) is not None:
            term = parent and self._edits.concept(parent).term
            if not cell or (parent and cell == self._reference(parent)):
                row[labels] = term
            elif old_term:
                # The cell has the names of the other parents too.
                row[labels] = _replaced(row[labels], [old_term], term)
        if self._relation is not None:
            row[self._relation] = self._is_a if cell else ""
        for column in self._judgements:
            row[column] = ""  # it was the old edge's

    def _add_edge(self, child: str, parent: str) -> None:
        rows, reference = self._cells.rows[child], self._reference(parent)
        row = next(
            (one for one in rows if not self._parent_counts[one]), self._cells.main_row(child)
        )
        is_root = not self._parent_counts[row]
        if is_root and self._origin.are_roots_loops:
            row[self._columns["parent"]] = ""
        free = [
            at for at in self._parent_columns if not row[at] or (is_root and is_no_parent(row[at]))
        ]
        column = free[0] if free else self._columns["parent"]
        if not free and self._separator and self._columns.keys().isdisjoint(_OF_ONE_PARENT):
            reference = row[column] + self._separator + reference
        elif not free:
            row = Row(row.number, [*row.cells], is_new=True)
            for other in self._parent_columns:
                row[other] = ""
            # A new concept's rows are all at the end.
            self._after[self._last if rows[-1].is_new else rows[-1]].append(row)
            rows.append(row)
        self._parent_counts[row] += 1
        self._set(row, column, reference, parent)

    def _drop_spare_rows(self, key: str) -> None:
        """A row that has lost its edge goes, once the concept's next row has all that it said."""
        rows = self._cells.rows[key]
        of_edge = {
            *self._parent_columns,
            *map(self._columns.get, _OF_ONE_PARENT),
            *self._judgements,
        }
        read = set(self._columns.values()) - of_edge
        for row in [one for one in rows if not self._parent_counts[one]]:
            filled = [at for at, cell in enumerate(row.cells) if cell and at not in of_edge]
            for other in (one for one in rows if one is not row):
                if all(other[at] in ("", row[at]) for at in filled if at in read):
                    for at in filled:
                        other[at] = other[at] or row[at]
                    break
            else:
                is_named = set(filled) <= {self._columns.get("id"), self._columns["term"]}
                if not (self._is_bare and is_named and key in self._parents):
                    continue
            self._deleted.add(row)
            rows.remove(row)

    def _retire(self, gone: str, kept: str) -> None:
        rows = self._cells.rows.get(gone, [])
        if "obsolete" not in self._columns:
            self._deleted.update(rows)
            return
        column = self._columns["obsolete"]
        marks = (self._cells.rows[key][0][column] for key in self._edits.taxonomy.obsolete)
        for row in rows:
            mark = _TRUE.get(row[column].casefold(), "true")
            row[column] = next(marks, mark.upper() if row[column].isupper() else mark)
            if "replaced_by" in self._columns:
                row[self._columns["replaced_by"]] = self._reference(kept)

    def _redirect(self, column: int, rows: Iterable[Row]) -> None:
        names = {
            self._reference(gone): self._reference(kept)
            for gone, kept in self._edits.merged.items()
        }
        for row in rows:
            for name in names.keys() & {
                row[column],
                *map(str.strip, re.split("[|;,]", row[column])),
            }:
                row[column] = _replaced(row[column], [name], names[name])


def _replaced(cell: str, names: list[str], new: str) -> str:
    """`cell` with `new` for one of `names`, or without it."""
    for separator in ("\0", r"[|\n]", r"[|\n;]", r"[|\n;,]"):
        parts = re.split(rf"(\s*{separator}\s*)", cell)
        for at in range(0, len(parts), 2):
            if parts[at] in names or parts[at].strip("'") in names:
                if new:
                    parts[at] = new
                else:
                    del parts[max(at - 1, 0) : max(at + 1, 2)]
                return "".join(parts)
    parts = re.split(r"(\|)", cell)
    return "".join(robot.with_class(part, names, new) for part in parts) if new else cell
