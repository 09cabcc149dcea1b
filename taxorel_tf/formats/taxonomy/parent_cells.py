"""Turns the cells that name a row's parents, or its other relations, into links."""

import re
from collections import Counter, defaultdict

from taxorel_tf.formats.taxonomy import robot
from taxorel_tf.formats.taxonomy.collector import relation_name
from taxorel_tf.formats.taxonomy.concept_rows import ConceptRows
from taxorel_tf.formats.taxonomy.grid import Grid
from taxorel_tf.formats.taxonomy.headings import heading_key
from taxorel_tf.formats.taxonomy.references import is_no_parent, spelt_as_key, split_references
from taxorel_tf.language.text import single_spaced
from taxorel_tf.taxonomy.edits import Link
from taxorel_tf.taxonomy.origin import Mention

_RELATION_HEADINGS = re.compile(r"predicate(id|label)?|(relation|relationship|edge|link)(type)?")
_IS_A = re.compile(
    r"(rdfs_|skos_)?(is_?a|(sub_?(class|type)|kind|child)_?of|broader|hypernym|parent|bt)"
)


def is_a(predicate: str) -> bool:
    """Whether a row with this in its column of relations states an edge."""
    return not predicate or bool(_IS_A.fullmatch(relation_name(predicate)))


def find_relation_column(grid: Grid) -> None:
    """An edge list may say of each row whether it is `is_a`, `part_of` or another relation."""
    for column in grid.unused():
        is_headed = _RELATION_HEADINGS.fullmatch(heading_key(grid.heading(column)))
        if is_headed and any(map(is_a, {*grid.columns[column]} - {""})):
            grid.roles.setdefault("relation", [column])


class ParentCells:
    def __init__(self, rows: ConceptRows, ids: list[str]) -> None:
        grid = self.grid = rows.grid
        self.rows, self.ids = rows, ids
        self.is_by_name = grid.roles["key"][0] in grid.roles["term"]
        self.is_owl = grid.origin.form == "robot_template" or heading_key(
            grid.heading(grid.roles["parent"][0])
        ).startswith("subclassof")
        self.hits = 0
        self.genera: list[tuple[Link, Mention]] = []
        self._class_types = grid.cells("class_type")
        self.absent: dict[str, int] = {}  # each with the first row that names it
        self.separators: Counter[str] = Counter()
        self.no_parent = ""
        self._rows: dict[str, list[int]] = defaultdict(list)
        for keys in (ids, rows.terms) if self.is_owl else (grid.cells("key"),):
            for index, key in enumerate(keys):
                self._rows[key or ids[index]].append(index)
        self._rows = dict(self._rows)
        self._by_spacing = {single_spaced(key): key for key in self._rows}
        # A root of a bare list of edges is known only as a parent.
        self._names = self._rows.keys() | {
            cell for cell in set(grid.cells("parent")) if not set(cell) & set("|\n;,")
        }
        self._ids: dict[tuple[str, str], str] = {}

    def id_of(self, index: int, name: str) -> str | None:
        """The id that row `index` means by a name. Live rows in its own language come first."""
        key = spelt_as_key(name, self._rows) or self._by_spacing.get(single_spaced(name))
        if key is None:
            return None
        if self.grid.roles["key"] == self.grid.roles.get("id") and not self.is_owl:
            return key
        rows, language = self.rows, self.rows.languages[index]
        if (key, language) not in self._ids:
            ranks = {
                i: (rows.is_obsolete[i], rows.languages[i] != language) for i in self._rows[key]
            }
            best = min(ranks.values())
            found, *others = {self.ids[i] for i, rank in ranks.items() if rank == best}
            if others:
                raise self.grid.error(index, f"several concepts are named {name!r}; give its id")
            self._ids[key, language] = found
        return self._ids[key, language]

    def add(self, index: int, column: int, relation: str) -> bool:
        """Add the edges, or the links of a `relation`, in one cell. Says whether it had any."""
        cell = self.grid.columns[column][index]
        if not cell:
            return False
        heading, axiom = self.grid.heading(column), self._axiom(index, column)
        if axiom == "disjoint":
            return False
        if (declared := re.search("SPLIT=(.+)", heading)) and declared[1] in cell:
            separator = declared[1]
            names = list(filter(None, map(str.strip, cell.split(separator))))
        else:
            names, separator = split_references(cell, self._names, are_ids=not self.is_by_name)
        if separator:
            self.separators[separator] += 1
        found = False
        for name in names:
            is_expression = self.is_owl and name not in self._rows and self._is_expression(name)
            if is_expression:
                parts = [(relation_name(by) or relation, to) for by, to in robot.conjuncts(name)]
            else:
                parts = [] if axiom == "equivalent" else [(relation, name)]
            if not parts:
                self.rows.collector.note("class expressions left out", name)
            via = "intersection_of" if is_expression or axiom == "intersection" else ""
            for by, target in parts:
                found |= self._add_link(index, column, by, target, via)
        return found

    def _axiom(self, index: int, column: int) -> str:
        """What a cell states, if not a subclass. In a template's "C %" columns CLASS_TYPE says."""
        grid = self.grid
        if column in grid.roles.get("equivalent", ()):
            return "equivalent"
        axiom = self._class_types[index].casefold()
        if not axiom or not grid.heading(column).startswith("C "):
            return ""
        parts = [at for at, text in enumerate(grid.origin.headings) if text.startswith("C ")]
        is_joined = sum(bool(grid.columns[at][index]) for at in parts) > 1
        return "intersection" if axiom == "equivalent" and is_joined else axiom

    def _is_expression(self, text: str) -> bool:
        """ "salt and pepper" is one if it is no class of the file, and both of its parts are."""
        parts = [name for _, name in robot.conjuncts(text)] if " and " in text else []
        return robot.is_expression(text) or (len(parts) > 1 and self._rows.keys() >= {*parts})

    def _add_link(self, index: int, column: int, relation: str, name: str, via: str) -> bool:
        collector, key = self.rows.collector, self.id_of(index, name)
        if key is None and (is_no_parent(name) or (self.is_owl and name == "Thing")):
            self.no_parent = self.no_parent or ("" if relation else name)
            collector.note("placeholders taken as no parent", name)
            return False
        if relation:
            collector.relations[relation].append((self.ids[index], key or name))
            return False
        if key is None:
            self.absent.setdefault(name, index)
        self.hits += key is not None
        link = self.ids[index], key or name
        mention = self.grid.mention(index, column, name)._replace(via=via)
        if column in self.grid.roles["parent"]:
            collector.links[link].append(mention)
        else:
            self.genera.append((link, mention))
        return True
