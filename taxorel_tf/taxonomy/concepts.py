"""Concepts, and the taxonomy that every reader makes of them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from taxorel_tf.defaults import SUBCLASS_OF
from taxorel_tf.taxonomy.markup import split_camel_case, strip_markup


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
    """Concepts and the edges between them. A concept is known by its index in `concepts`.

    `edges` is an int array [edges, 2] of distinct (child, parent) indices, in file order. It may
    hold cycles and self-loops. `unknown_parents` are (child index, parent id) for the parents
    that the file names but does not hold. `predicate` is what the file calls an edge.
    `relations` has arrays like `edges` for other relations, such as "part_of". `languages` are
    the tags of all the labels that the file has.
    """

    concepts: list[Concept]
    edges: np.ndarray
    unknown_parents: list[tuple[int, str]] = field(default_factory=list)
    source: str = "taxonomy"
    predicate: str = SUBCLASS_OF
    relations: Mapping[str, np.ndarray] = field(default_factory=dict)
    languages: tuple[str, ...] = ()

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
        indices = _indices(concepts)
        distinct = [(indices[child], up) for child, up in dict.fromkeys(links) if child in indices]
        edges = [(child, indices[parent]) for child, parent in distinct if parent in indices]
        unknown = [(child, parent) for child, parent in distinct if parent not in indices]
        return cls(concepts, np.array(edges, np.int64).reshape(-1, 2), unknown, source, predicate)

    @cached_property
    def indices(self) -> dict[str, int]:
        """The index of each id."""
        return _indices(self.concepts)


def _indices(concepts: list[Concept]) -> dict[str, int]:
    return {concept.id: index for index, concept in enumerate(concepts)}
