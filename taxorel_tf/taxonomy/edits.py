"""The net effect of a review on a taxonomy, as each format's writer takes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from taxorel_tf.taxonomy.concepts import Concept, Taxonomy

Link = tuple[str, str]  # a child's id and its parent's


@dataclass(frozen=True)
class Edits:
    """`moved`, `removed` and `added` share no link, and cover created and merged concepts too."""

    taxonomy: Taxonomy
    moved: Mapping[Link, str] = field(default_factory=dict)  # to the parent that takes its place
    removed: Sequence[Link] = ()
    added: Sequence[Link] = ()
    created: Mapping[str, Concept] = field(default_factory=dict)  # parents before their children
    merged: Mapping[str, str] = field(default_factory=dict)  # to the concept that stays
    synonyms: Mapping[str, Sequence[str]] = field(default_factory=dict)  # that a concept gains

    @property
    def is_empty(self) -> bool:
        return not (self.lost or self.added or self.created or self.merged or self.synonyms)

    @cached_property
    def lost(self) -> list[Link]:
        return [*self.moved, *self.removed]

    @cached_property
    def gained(self) -> list[Link]:
        return [*((child, parent) for (child, _), parent in self.moved.items()), *self.added]

    @cached_property
    def links(self) -> list[Link]:
        """All that the taxonomy has after the edits."""
        lost = set(self.lost)
        return [link for link in links_of(self.taxonomy) if link not in lost] + self.gained

    @cached_property
    def concepts(self) -> dict[str, Concept]:
        """All that the taxonomy has after the edits, by id."""
        concepts = {one.id: one for one in self.taxonomy.concepts if one.id not in self.merged}
        for key, names in self.synonyms.items():
            concepts[key] = replace(concepts[key], synonyms=(*concepts[key].synonyms, *names))
        return concepts | dict(self.created)

    @cached_property
    def added_parents(self) -> dict[str, list[str]]:
        parents: dict[str, list[str]] = {}
        for child, parent in self.added:
            parents.setdefault(child, []).append(parent)
        return parents

    def successor(self, link: Link) -> str:
        """The parent that stands in for a lost one, though the child may have had it already."""
        return self.moved.get(link) or self.merged.get(link[1], "")

    def relative(self, key: str) -> str:
        """For a new concept, the nearest one above it that the file has; else `key` itself."""
        while key in self.created and key in self.added_parents:
            key = self.added_parents[key][0]
        return key

    def concept(self, key: str) -> Concept:
        if key in self.taxonomy.indices:
            return self.taxonomy.concepts[self.taxonomy.indices[key]]
        return self.created.get(key, Concept(key, key))


class Lineages:
    """The ids from a root down to each concept, by first parents. A cycle is cut short."""

    def __init__(self, links: Sequence[Link]) -> None:
        self._parents = dict(reversed(links))
        self._known: dict[str, tuple[str, ...]] = {"": ()}

    def __getitem__(self, key: str) -> tuple[str, ...]:
        below: dict[str, None] = {}
        above = key
        while above not in self._known and above not in below:
            below[above] = None
            above = self._parents.get(above, "")
        return self._known.setdefault(key, (*self._known.get(above, ()), *reversed(below)))


def links_of(taxonomy: Taxonomy) -> list[Link]:
    """Every edge by ids, also those to a parent that the file does not hold."""
    ids = [concept.id for concept in taxonomy.concepts]
    beyond = [*taxonomy.unknown_parents, *taxonomy.outside_parents]
    inside = [(ids[child], ids[parent]) for child, parent in taxonomy.edges.tolist()]
    return inside + [(ids[child], parent) for child, parent in beyond]


def has_own_id(concept: Concept) -> bool:
    """Whether the file gives it an id. If not, its term or its path serves as one."""
    return not f" > {concept.id}".casefold().endswith(f" > {concept.term}".casefold())
