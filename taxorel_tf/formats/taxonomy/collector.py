"""What a reader gathers from a file, by id, until it is joined into a taxonomy."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from taxorel_tf.formats.placeholders import is_placeholder
from taxorel_tf.language.tags import choose_language
from taxorel_tf.taxonomy.concepts import Concept, EdgeKind, Obsolete, Taxonomy
from taxorel_tf.taxonomy.edits import Link
from taxorel_tf.taxonomy.markup import split_camel_case
from taxorel_tf.taxonomy.origin import Mention, Origin

_PART_OF = {"bfo_0000050", "is_part_of", "holo_part"}
_ANCESTORS_SEARCHED = 1000
_NAMESPACE = re.compile(r".*[#/:](?:[A-Za-z]+_(?=\d+$))?")


def relation_name(label: str) -> str:
    """One spelling for what files call a relation.

    >>> [relation_name(label) for label in ("isPartOf", "BFO:0000050", "develops from")]
    ['part_of', 'part_of', 'develops_from']
    """
    name = re.sub(r"\W+", "_", split_camel_case(label)).strip("_").casefold()
    return "part_of" if name in _PART_OF else name


def namespace(key: str) -> str:
    """The start of an IRI or CURIE that its vocabulary's other ids share, such as "GO:"."""
    match = _NAMESPACE.match(key)
    return match[0] if match else ""


class Collector:
    """`links` are (child id, parent id), each with the places that state it."""

    def __init__(self, source: object, labels: Counter[str], language: str | None) -> None:
        """`labels` counts the file's labels by their tags, and `language` is the user's choice."""
        self.source = str(source)
        self.languages = tuple(sorted(filter(None, labels)))
        self.language = choose_language(labels, language, source)
        self.concepts: dict[str, Concept] = {}
        self.mentions: dict[str, list[Mention]] = defaultdict(list)
        self.links: dict[Link, list[Mention]] = defaultdict(list)
        self.kinds: dict[Link, EdgeKind] = {}
        self.relations: dict[str, list[Link]] = defaultdict(list)
        self.obsolete: dict[str, Obsolete] = {}
        self.outside: set[str] = set()
        self._counts: Counter[str] = Counter()
        self._examples: dict[str, str] = {}

    def note(self, what: str, example: str) -> None:
        """Count one more of something that the user should hear of."""
        self._counts[what] += 1
        self._examples.setdefault(what, example)

    def definition(self, texts: Iterable[str]) -> str:
        """The first of `texts` that says something."""
        for text in filter(None, texts):
            if not is_placeholder(text):
                return text
            self.note("placeholders taken as no definition", text)
        return ""

    def link_to_genera(self, genera: Iterable[tuple[Link, Mention]]) -> None:
        """Make each named class of an intersection a parent, unless it is a further ancestor.

        A released ontology has the reasoner's nearer parents too, and the genus beside them
        would look like a redundant edge.
        """
        genera = list(genera)
        asserted: dict[str, list[str]] = defaultdict(list)
        for child, parent in self.links if genera else ():
            asserted[child].append(parent)
        defined: dict[str, list[str]] = defaultdict(list)
        for (child, genus), _ in genera:
            defined[child].append(genus)

        def is_above_a_parent(child: str, genus: str) -> bool:
            seen, waiting = {child}, asserted[child][:_ANCESTORS_SEARCHED]
            while waiting and len(seen) < _ANCESTORS_SEARCHED:
                if (node := waiting.pop()) == genus:
                    return True
                if node not in seen:
                    seen.add(node)
                    waiting += asserted[node] + defined[node]
            return False

        for link, mention in genera:
            if link in self.links or not is_above_a_parent(*link):
                self.links[link].append(mention)

    def taxonomy(self, origin: Origin, **fields: Any) -> Taxonomy:
        """`fields` are those of `Taxonomy` that depend on the format."""
        indices = {key: index for index, key in enumerate(self.concepts)}
        unknown: list[tuple[int, str]] = []
        outside: list[tuple[int, str]] = []
        for child, parent in self.links:
            if child not in indices:
                if child not in self.obsolete:
                    self.note("edges left out, as the file does not describe the child", child)
            elif parent in self.outside:
                outside.append((indices[child], parent))
                self.note("edges to parents outside the file", parent)
            elif parent not in indices:
                unknown.append((indices[child], parent))
                self.note("edges to unknown parents", parent)
        for key in self.obsolete:
            self.note("obsolete concepts left out", key)

        def within(links: Iterable[Link]) -> np.ndarray:
            pairs = [(indices[x], indices[y]) for x, y in links if x in indices and y in indices]
            return np.array(pairs, np.int64).reshape(-1, 2)

        relations = {name: within(dict.fromkeys(links)) for name, links in self.relations.items()}
        notes = [
            f"{what}: {count:,}, such as {self._examples[what][:80]!r}"
            for what, count in self._counts.items()
        ]
        return Taxonomy(
            concepts=list(self.concepts.values()),
            edges=within(self.links),
            unknown_parents=unknown,
            outside_parents=outside,
            source=self.source,
            relations={name: pairs for name, pairs in relations.items() if len(pairs)},
            languages=self.languages,
            edge_kinds={
                (indices[child], indices[parent]): kind
                for (child, parent), kind in self.kinds.items()
                if child in indices and parent in indices
            },
            obsolete=self.obsolete,
            origin=replace(
                origin,
                concepts=dict(self.mentions),
                edges=dict(self.links),
                notes=(*origin.notes, *notes),
            ),
            **fields,
        )
