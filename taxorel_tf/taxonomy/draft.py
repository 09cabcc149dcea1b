"""A taxonomy that is being edited: its links by ids, and what has changed so far."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from taxorel_tf.taxonomy.concepts import Concept, Taxonomy
from taxorel_tf.taxonomy.edits import Edits, Link, links_of


class Draft:
    """Each step takes time in the concepts that it touches, and not in the size of the taxonomy."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self.taxonomy = taxonomy
        self.concepts = {concept.id: concept for concept in taxonomy.concepts}
        self.created: dict[str, Concept] = {}
        self.merged: dict[str, str] = {}
        self.synonyms: dict[str, list[str]] = defaultdict(list)
        self._before = dict.fromkeys(links_of(taxonomy))
        # Each parent of a child, with the parent in the file whose place it has taken, if any.
        self.parents: dict[str, dict[str, str]] = defaultdict(dict)
        self.children: dict[str, dict[str, None]] = defaultdict(dict)
        self._named: dict[str, list[str]] = defaultdict(list)
        self._touched: dict[str, None] = {}
        for child, parent in self._before:
            self.parents[child][parent] = parent
            self.children[parent][child] = None
        for concept in taxonomy.concepts:
            self._named[concept.term.casefold()].append(concept.id)

    def current(self, key: str) -> str:
        """The concept that `key` has been merged into, or else `key` itself."""
        while key in self.merged:
            key = self.merged[key]
        return key

    def named(self, term: str) -> list[str]:
        return [key for key in self._named.get(term.casefold(), ()) if key not in self.merged]

    def child_named(self, term: str, parent: str) -> str:
        """The id of a child of `parent`, or with no parent of a root, that has this term."""
        keys = self.named(term)
        return next((key for key in keys if parent in (self.parents[key] or [""])), "")

    def ancestors(self, key: str) -> set[str]:
        """`key` and all above it."""
        found, waiting = {key}, [key]
        while waiting:
            new = self.parents[waiting.pop()].keys() - found
            found |= new
            waiting += new
        return found

    def height(self, key: str) -> int:
        """The number of levels in the branch that starts at `key`."""
        height, level, seen = 0, {key}, {key}
        while level:
            level = {child for one in level for child in self.children[one]} - seen
            seen |= level
            height += 1
        return height

    def create(self, concept: Concept) -> None:
        self.concepts[concept.id] = self.created[concept.id] = concept
        self._named[concept.term.casefold()].append(concept.id)

    def relink(self, child: str, old: str = "", new: str = "") -> None:
        """Take `child` from under `old`, and put it under `new`. Either may be empty."""
        self._touched[child] = None
        stands_for = self.parents[child].pop(old, "")
        self.children[old].pop(child, None)
        if new:
            self.parents[child].setdefault(new, stands_for)
            self.children[new][child] = None

    def merge(self, gone: str, kept: str) -> None:
        for parent in [*self.parents[gone]]:
            self.relink(gone, parent)
        for child in [*self.children[gone]]:
            self.relink(child, gone, "" if child == kept else kept)
        concept = self.concepts[gone]
        self.add_synonyms(kept, [concept.term, *concept.synonyms, *self.synonyms.pop(gone, ())])
        self.merged[gone] = kept

    def add_synonyms(self, key: str, names: Iterable[str]) -> list[str]:
        """Give a concept those of `names` that it lacks, and return them."""
        concept = self.concepts[key]
        known = set(map(str.casefold, [concept.term, *concept.synonyms, *self.synonyms[key]]))
        new = [name for name in dict.fromkeys(names) if name.casefold() not in known]
        self.synonyms[key] += new
        return new

    def edits(self) -> Edits:
        lost: dict[str, list[str]] = defaultdict(list)
        for child, parent in self._before:
            if child in self._touched and parent not in self.parents[child]:
                lost[child].append(parent)
        moved: dict[Link, str] = {}
        added: list[Link] = []
        for child in self._touched:
            gained = [up for up in self.parents[child] if (child, up) not in self._before]
            # A new parent takes the place of the one that it replaced, or else of any lost one.
            for parent in sorted(gained, key=lambda up: self.parents[child][up] not in lost[child]):
                if not lost[child]:
                    added.append((child, parent))
                    continue
                old = self.parents[child][parent]
                lost[child].remove(old := old if old in lost[child] else lost[child][0])
                moved[child, old] = parent
        created = {
            key: replace(concept, synonyms=(*concept.synonyms, *self.synonyms.get(key, ())))
            for key, concept in self.created.items()
            if key not in self.merged
        }
        return Edits(
            self.taxonomy,
            moved,
            [(child, parent) for child, parents in lost.items() for parent in parents],
            added,
            created,
            {key: self.current(key) for key in self.merged if key not in self.created},
            {key: names for key, names in self.synonyms.items() if names and key not in created},
        )
