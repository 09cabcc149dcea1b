"""A table that gives each row's parents: by their ids, their names or, in ROBOT's, expressions."""

from collections import Counter, defaultdict

from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.taxonomy import robot
from taxorel_tf.formats.taxonomy.collector import relation_name
from taxorel_tf.formats.taxonomy.concept_rows import ConceptRows
from taxorel_tf.formats.taxonomy.grid import are_codes
from taxorel_tf.formats.taxonomy.headings import heading_key
from taxorel_tf.formats.taxonomy.references import is_no_parent, spelt_as_key, split_references
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy

_CLASS_TYPES = ("", "class", "owl:class")


def read(rows: ConceptRows) -> Taxonomy:
    grid, collector = rows.grid, rows.collector
    # Without ids, the term is the id.
    ids = [key or term for key, term in zip(rows.ids, rows.terms, strict=True)]
    is_template = grid.origin.form == "robot_template"
    live = []
    for index, kind in enumerate(grid.cells("type")):
        if kind.casefold() not in _CLASS_TYPES:
            collector.note("rows left out that are no classes", ids[index])
            continue
        # A template may add to a class that has its label elsewhere.
        is_nameless = is_template and ids[index] not in collector.concepts
        rows.add(index, ids[index], rows.terms[index] or (ids[index] if is_nameless else ""))
        if not rows.is_obsolete[index]:
            live.append(index)
    references = _References(rows, ids)
    has_roots = False
    for index in live:
        found = [references.add(index, column, "") for column in grid.roles["parent"]]
        has_roots = has_roots or not any(found)
        for column in grid.roles.get("part_of", ()):
            references.add(index, column, "part_of")
    for key, obsolete in collector.obsolete.items():
        replacements = tuple(references.id_of(0, name) or name for name in obsolete.replaced_by)
        collector.obsolete[key] = obsolete._replace(replaced_by=replacements)
    if is_template:
        # A template is merged into an ontology, and refers to that one's classes too.
        collector.outside = set(references.absent)
    elif not has_roots and ("id" not in grid.roles or "parent_term" in grid.roles):
        _add_roots(rows, references.absent)
    elif references.is_by_name and references.absent and not references.hits:
        _check_are_names(rows, list(references.absent))
    [key_column] = grid.roles["key"]
    return rows.taxonomy(
        is_strict=True if references.is_owl else None,
        parent_key=next(
            role for role in ("id", "term", "key") if grid.roles.get(role, [])[:1] == [key_column]
        ),
        value_separator=max(
            references.separators, key=references.separators.__getitem__, default="|"
        ),
        no_parent=references.no_parent,
    )


def _add_roots(rows: ConceptRows, absent: dict[str, int]) -> None:
    """A bare list of edges gives its roots no rows."""
    names = rows.grid.cells("parent_term")
    if absent and "parent_term" not in rows.grid.roles:
        _check_are_names(rows, list(absent))
    for key, index in absent.items():
        rows.collector.concepts[key] = Concept(key, names[index] or key)
        rows.collector.note("parents with no row, taken as roots", names[index] or key)


def _check_are_names(rows: ConceptRows, absent: list[str]) -> None:
    grid = rows.grid
    if are_codes(grid.cells("parent")) and not are_codes(rows.terms):
        raise TaxorelError(
            f"{grid.source}: the parents in {grid.name(grid.roles['parent'][0])!r}, such as "
            f"{absent[0]!r}, look like ids, but no column has them; use --columns=id=HEADING"
        )


class _References:
    def __init__(self, rows: ConceptRows, ids: list[str]) -> None:
        grid = self.grid = rows.grid
        self.rows, self.ids = rows, ids
        self.is_by_name = grid.roles["key"][0] in grid.roles["term"]
        self.is_owl = grid.origin.form == "robot_template" or heading_key(
            grid.heading(grid.roles["parent"][0])
        ).startswith("subclassof")
        self.hits = 0
        self.absent: dict[str, int] = {}  # each with the first row that names it
        self.separators: Counter[str] = Counter()
        self.no_parent = ""
        self._rows: dict[str, list[int]] = defaultdict(list)
        for keys in (ids, rows.terms) if self.is_owl else (grid.cells("key"),):
            for index, key in enumerate(keys):
                self._rows[key or ids[index]].append(index)
        self._rows = dict(self._rows)
        # A root of a bare list of edges is known only as a parent.
        self._names = self._rows.keys() | {
            cell for cell in set(grid.cells("parent")) if not set(cell) & set("|\n;,")
        }
        self._ids: dict[tuple[str, str], str] = {}

    def id_of(self, index: int, name: str) -> str | None:
        """The id that row `index` means by a name. Live rows in its own language come first."""
        if (key := spelt_as_key(name, self._rows)) is None:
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
        names, separator = split_references(cell, self._names, are_ids=not self.is_by_name)
        if separator:
            self.separators[separator] += 1
        found = False
        for name in names:
            if self.is_owl and name not in self._rows and robot.is_expression(name):
                parts = [(relation_name(by) or relation, to) for by, to in robot.conjuncts(name)]
                if not parts:
                    self.rows.collector.note("class expressions left out", name)
            else:
                parts = [(relation, name)]
            for by, target in parts:
                found |= self._add_link(index, column, by, target)
        return found

    def _add_link(self, index: int, column: int, relation: str, name: str) -> bool:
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
        collector.links[self.ids[index], key or name].append(self.grid.mention(index, column, name))
        return True
