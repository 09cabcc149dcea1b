"""The concept that each row of a table describes. A concept may have several rows."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from taxorel_tf.formats.limits import MAX_EXPANSION, expansion_limit
from taxorel_tf.formats.placeholders import is_missing, is_placeholder
from taxorel_tf.formats.taxonomy.collector import Collector
from taxorel_tf.formats.taxonomy.grid import Grid
from taxorel_tf.formats.taxonomy.roles import label_counts
from taxorel_tf.language.tags import language_rank
from taxorel_tf.taxonomy.concepts import Concept, Obsolete, Taxonomy

_YES = {"true", "t", "yes", "y", "x", "1", "1.0", "-1", "obsolete", "deprecated", "retired", "✓"}
_YES |= {"wahr", "ja", "vrai", "oui", "verdadero", "sí"}
_NO = {"false", "f", "no", "n", "0", "0.0", "active", "falsch", "nein", "faux", "non", "falso"}


def split_cell(cell: str) -> tuple[str, ...]:
    """The values of a cell that holds several, with | or ; between them."""
    if is_missing(cell):
        return ()
    return tuple(filter(None, map(str.strip, re.split("[|;]", cell))))


class ConceptRows:
    """`live` are the indices of the rows that are not obsolete."""

    def __init__(self, grid: Grid, language: str | None) -> None:
        grid.check_formulas()
        self.grid = grid
        self.collector = Collector(grid.source, label_counts(grid), language)
        self.ids = grid.cells("id")
        self.terms, self.languages = self._terms_and_languages()
        self._term_column = next(iter(grid.roles.get("term") or grid.roles.get("path") or [-1]))
        self._definitions = grid.cells("definition"), grid.cells("scope_note")
        self._synonyms = [grid.columns[column] for column in grid.roles.get("synonyms", ())]
        marks = {mark: self._is_marked(mark) for mark in dict.fromkeys(grid.cells("obsolete"))}
        self.is_obsolete = [marks[mark] for mark in grid.cells("obsolete")]
        self.live = [index for index in range(len(grid)) if not self.is_obsolete[index]]
        self._characters_left = expansion_limit(sum(sum(map(len, c)) for c in grid.columns))

    def _terms_and_languages(self) -> tuple[list[str], list[str]]:
        """Where the column of the language that is read has a gap, the next one fills it."""
        grid = self.grid
        if not grid.tags.keys() & grid.roles.get("term", ()):
            return grid.cells("term"), grid.cells("language")
        terms, languages = [""] * len(grid), [""] * len(grid)
        for column in reversed(grid.roles["term"]):
            for index, term in enumerate(grid.columns[column]):
                if not is_missing(term):
                    terms[index], languages[index] = term, grid.tags.get(column, "")
        return terms, languages

    def _is_marked(self, mark: str) -> bool:
        if mark.casefold() not in _YES | _NO and not is_placeholder(mark):
            self.collector.note("marks in 'obsolete' that were taken for no", mark)
        return mark.casefold() in _YES

    def concept(self, index: int, key: str, term: str) -> Concept:
        definitions, scope_notes = self._definitions
        definition = self.collector.definition((definitions[index], scope_notes[index]))
        synonyms = tuple(text for cells in self._synonyms for text in split_cell(cells[index]))
        return Concept(key, term, definition, synonyms, self.languages[index])

    def add(self, index: int, key: str, term: str, column: int | None = None) -> None:
        """Make a row's concept, or add to the one that has its id."""
        collector, grid = self.collector, self.grid
        mention = grid.mention(index, self._term_column if column is None else column)
        collector.mentions[key].append(mention)
        if self.is_obsolete[index]:
            replacements = split_cell(grid.cells("replaced_by")[index]) if self._replaces else ()
            collector.obsolete.setdefault(key, Obsolete(term, replacements))
            return
        known, language = collector.concepts.get(key), self.languages[index]
        if known is None:
            if not term:
                raise grid.error(index, "'term' is empty")
            collector.concepts[key] = self.concept(index, key, term)
        elif language and known.language and language != known.language:
            wanted = collector.language
            if term and language_rank(language, wanted) < language_rank(known.language, wanted):
                collector.concepts[key] = self.concept(index, key, term)
        elif term:
            collector.concepts[key] = self._merged(index, known, self.concept(index, key, term))

    @property
    def _replaces(self) -> bool:
        return "replaced_by" in self.grid.roles

    def _merged(self, index: int, known: Concept, row: Concept) -> Concept:
        if row.term != known.term:
            raise self.grid.error(
                index, f"the id {row.id!r} is both {known.term!r} and {row.term!r}"
            )
        if len({row.definition, known.definition} - {""}) > 1:
            if "parent" in self.grid.roles and "id" not in self.grid.roles:
                problem = f"{row.term!r} has two definitions; add an 'id' column to tell them apart"
                raise self.grid.error(index, problem)
            self.collector.note("second definitions left out", row.id)
        return replace(
            known,
            definition=known.definition or row.definition,
            synonyms=tuple(dict.fromkeys(known.synonyms + row.synonyms)),
        )

    def spend(self, index: int, made_id: str) -> None:
        """Count an id that is made from a path against the limit."""
        self._characters_left -= len(made_id)
        if self._characters_left < 0:
            problem = f"the ancestors' paths expand the file more than {MAX_EXPANSION} times"
            raise self.grid.error(index, problem)

    def taxonomy(self, *, is_strict: bool | None = None, **origin: Any) -> Taxonomy:
        """`origin` are the fields of `Origin` that depend on the form."""
        grid, collector = self.grid, self.collector
        for key in collector.obsolete.keys() & collector.concepts.keys():
            del collector.obsolete[key]
        columns = {role: at[0] for role, at in grid.roles.items() if role != "level"}
        if columns.get("key") in (columns.get("id"), columns.get("term")):
            columns.pop("key", None)
        unused: Sequence[int] = grid.unused()
        origin = {"columns": columns, "unused_columns": unused, **origin}
        return collector.taxonomy(replace(grid.origin, **origin), is_strict=is_strict)
