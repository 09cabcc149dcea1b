"""The cells that describe concepts in a table's rows, or in JSON's nodes, after edits."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import islice, product
from operator import eq

from taxorel_tf.formats.patching.sheets import Row
from taxorel_tf.formats.taxonomy.concept_rows import split_cell
from taxorel_tf.taxonomy.concepts import Concept
from taxorel_tf.taxonomy.edits import Edits, Lineages, has_own_id, links_of

_Rule = Callable[[list[Concept]], str]

_SAMPLE = 50
_LEAST_PROOF = 4
_LEVELS = 10


def _derived_rules(of_a_root: str) -> Iterator[_Rule]:
    """What exporters work out from a concept's line of ancestors, which ends in the concept."""
    yield lambda line: str(len(line))
    yield lambda line: str(len(line) - 1)
    for field in ("term", "id"):
        yield partial(_ancestor, field, -2, of_a_root)
        for step in (" > ", ">", "/", " / ", "|", ".", ","):
            for start, end in product(("", step), repeat=2):
                yield partial(_path, field, start, step, end)
        for depth in range(_LEVELS):
            yield partial(_ancestor, field, depth, "")


def _ancestor(field: str, at: int, absent: str, line: list[Concept]) -> str:
    return getattr(line[at], field) if -len(line) <= at < len(line) else absent


def _path(field: str, start: str, step: str, end: str, line: list[Concept]) -> str:
    return start + step.join(getattr(concept, field) for concept in line) + end


class ConceptCells:
    """`rows` are each concept's, by id. `columns` are the reader's, and any that were added."""

    def __init__(self, edits: Edits, rows: dict[str, list[Row]], columns: dict[str, int]) -> None:
        self.rows, self.columns = rows, columns
        self._edits, self._taxonomy = edits, edits.taxonomy
        self._live = {key: rows[key] for key in self._taxonomy.indices if key in rows}

    def main_row(self, key: str) -> Row:
        """The one in the language that was read."""
        term, column = self._edits.concept(key).term, self.columns.get("term", 0)
        return next((row for row in self.rows[key] if row[column] == term), self.rows[key][0])

    def new_row(self, concept: Concept, model: Row) -> Row:
        """Cells that taxorel does not read stay empty, since it would only be guessing at them."""
        row, columns = Row(model.number, [], is_new=True), self.columns
        texts: dict[str, str] = {
            "id": concept.id,
            "term": concept.term,
            "definition" if "definition" in columns else "scope_note": concept.definition,
            "language": concept.language or self._taxonomy.language,
            **{
                role: self._usual(columns[role]) for role in ("obsolete", "type") if role in columns
            },
        }
        if not has_own_id(concept) and self._taxonomy.is_single_parent:
            del texts["id"]
        for role in texts.keys() & columns.keys():
            row[columns[role]] = texts[role]
        self.rows[concept.id] = [row]
        self._add_synonyms(row, list(concept.synonyms))
        return row

    def finish(self) -> None:
        """Add the synonyms that concepts gain, and bring derived columns up to date."""
        for key, names in self._edits.synonyms.items():
            if self.rows.get(key):
                self._add_synonyms(self.main_row(key), list(names))
        for column in self._taxonomy.origin.unused_columns:
            if rule := self._rule_of(column):
                lineages = Lineages(self._edits.links)
                for key in self._edits.concepts.keys() & self.rows.keys():
                    if lineages[key] != self._old_lineages[key] or key in self._edits.created:
                        for row in self.rows[key]:
                            row[column] = rule([*map(self._edits.concept, lineages[key])])

    def _usual(self, column: int) -> str:
        sample = [rows[0][column] for rows in islice(self._live.values(), _SAMPLE) if rows]
        return max(sample, key=sample.count, default="")

    def _add_synonyms(self, row: Row, names: list[str]) -> None:
        if (column := self.columns.get("synonyms")) is not None:
            own = [row[column]] if split_cell(row[column]) else []
            names = [name for name in names if split_cell(name) == (name,)]
            row[column] = self._synonym_separator.join(own + names) if names else row[column]

    @cached_property
    def _synonym_separator(self) -> str:
        cells = (row[self.columns["synonyms"]] for rows in self._live.values() for row in rows)
        used = Counter(re.findall(r" ?[|;] ?", "\n".join(cells)))
        return max(used, key=used.__getitem__, default="|")

    @cached_property
    def _old_lineages(self) -> Lineages:
        return Lineages(links_of(self._taxonomy))

    def _rule_of(self, column: int) -> _Rule | None:
        """The rule that gives a column's cells, such as the depth or the full path, if one does."""
        keys = [key for key, rows in self._live.items() if rows and not rows[0].is_new]
        keys = keys[:: len(keys) // _SAMPLE + 1]
        cells = [self._live[key][0][column] for key in keys]
        if len(cells) < _LEAST_PROOF or len(set(cells)) < 2:
            return None
        lines = [[*map(self._edits.concept, self._old_lineages[key])] for key in keys]
        roots = (key for key in self._live if len(self._old_lineages[key]) == 1)
        of_a_root = next((row[column] for key in roots for row in self._live[key]), "")
        fits = (rule for rule in _derived_rules(of_a_root) if all(map(eq, map(rule, lines), cells)))
        return next(fits, None)
