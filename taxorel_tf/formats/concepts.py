"""Concepts, and the taxonomy that every reader makes of them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from taxorel_tf.defaults import SUBCLASS_OF
from taxorel_tf.formats.markup import split_camel_case, strip_markup


@dataclass(frozen=True)
class Concept:
    """One node of a taxonomy, or one new term, in the user's own text."""

    id: str
    term: str
    definition: str = ""
    synonyms: tuple[str, ...] = ()
    language: str = ""

    @cached_property
    def plain_term(self) -> str:
        """The term for the model.

        >>> Concept("7", "LocalBusiness").plain_term
        'Local Business'
        """
        return split_camel_case(strip_markup(self.term)) or self.term

    @cached_property
    def plain_definition(self) -> str:
        """The definition for the model; empty if there is none."""
        return strip_markup(self.definition)


@dataclass(frozen=True, eq=False)
class Taxonomy:
    """Concepts and the edges between them. A *place* is an index into `concepts`.

    `edges` is an int array [edges, 2] of distinct (child, parent) places, in file order. It may
    hold cycles and self-loops. `unknown_parents` are (child place, parent id) for the parents
    that the file names but does not hold. `predicate` is what the file calls an edge.
    """

    concepts: list[Concept]
    edges: np.ndarray
    unknown_parents: list[tuple[int, str]] = field(default_factory=list)
    source: str = "taxonomy"
    predicate: str = SUBCLASS_OF

    @classmethod
    def of(
        cls,
        concepts: Iterable[Concept],
        links: Iterable[tuple[str, str]],
        source: str = "taxonomy",
        predicate: str = SUBCLASS_OF,
    ) -> "Taxonomy":
        """Join concepts by (child id, parent id) links; one whose child is absent is dropped."""
        concepts = list(concepts)
        places = _places(concepts)
        distinct = [(places[child], up) for child, up in dict.fromkeys(links) if child in places]
        edges = [(child, places[parent]) for child, parent in distinct if parent in places]
        unknown = [(child, parent) for child, parent in distinct if parent not in places]
        return cls(concepts, np.array(edges, np.int64).reshape(-1, 2), unknown, source, predicate)

    @cached_property
    def places(self) -> dict[str, int]:
        """The place of each id."""
        return _places(self.concepts)


def _places(concepts: list[Concept]) -> dict[str, int]:
    return {concept.id: place for place, concept in enumerate(concepts)}
