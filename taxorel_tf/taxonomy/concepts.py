"""Concepts, and the taxonomy that every reader makes of them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from taxorel_tf.defaults import SUBCLASS_OF
from taxorel_tf.taxonomy.markup import split_camel_case, strip_markup
from taxorel_tf.taxonomy.origin import SINGLE_PARENT_FORMS, Origin

EdgeKind = Literal["generic", "partitive", "instantial"]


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


class Obsolete(NamedTuple):
    """A concept that is no longer in use, and the ids of those that replace it."""

    term: str
    replaced_by: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Taxonomy:
    """Concepts and the edges between them. A concept is known by its index in `concepts`.

    `edges` is an int array [edges, 2] of distinct (child, parent) indices, in file order. It may
    hold cycles and self-loops.
    """

    concepts: list[Concept]
    edges: np.ndarray
    # (child index, parent id) where the file lacks the parent, or has it as obsolete.
    unknown_parents: list[tuple[int, str]] = field(default_factory=list)
    source: str = "taxonomy"
    predicate: str = SUBCLASS_OF  # what the file calls an edge
    # Arrays like `edges`, of (subject, object), for other relations such as "part_of".
    relations: Mapping[str, np.ndarray] = field(default_factory=dict)
    languages: tuple[str, ...] = ()  # the tags of all the labels that the file has
    language: str = ""  # the tag that was read or, in a file with none, the one asked for, if any
    is_tagged: bool = False  # whether `language` comes from the file's own tags
    # ISO 25964's kind of each (child index, parent index) for which the file gives one.
    edge_kinds: Mapping[tuple[int, int], EdgeKind] = field(default_factory=dict)
    # Whether the format makes an edge a strict is-a (OWL, OBO, WN-LMF) or "belongs under" (SKOS).
    # None where it does not say, as in a table.
    is_strict: bool | None = None
    obsolete: Mapping[str, Obsolete] = field(default_factory=dict)  # by id; not in `concepts`
    # (child index, parent id) where the parent is in a file that this one imports.
    outside_parents: list[tuple[int, str]] = field(default_factory=list)
    origin: Origin = field(default_factory=Origin)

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

    @property
    def is_single_parent(self) -> bool:
        """Whether the file's form has room for only one parent a concept."""
        return self.origin.form in SINGLE_PARENT_FORMS


def _indices(concepts: list[Concept]) -> dict[str, int]:
    return {concept.id: index for index, concept in enumerate(concepts)}
