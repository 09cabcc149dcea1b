"""Compares a file that has been read back with what the edits should have made of it."""

import operator
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from taxorel_tf.formats.taxonomy.constraints import is_defining
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy
from taxorel_tf.taxonomy.edits import Edits, Link, has_own_id, links_of


class ReadBack:
    """`ids` gives each concept's id in `written`: where ids are paths, a move changes them."""

    def __init__(self, edits: Edits, written: Taxonomy, ids: dict[str, str]) -> None:
        self._edits, self._written = edits, written
        self._expected = edits.concepts
        self._gaining = {*edits.synonyms, *edits.merged.values()}
        spelled = {_unescaped(key): key for key in written.indices.keys() - self._expected.keys()}
        wanted = {key: ids.get(key, key) for key in self._expected}
        self.ids = {key: spelled.get(new, new) for key, new in wanted.items()}
        if edits.taxonomy.is_single_parent:
            self._follow_paths()

    @cached_property
    def surfaced(self) -> set[Link]:
        """The edges that logical definitions keep, now that no other path leads to their genus."""
        return _only_defined(self._written) - set(self._edits.links)

    def concept(self, key: str) -> Concept | None:
        index = self._written.indices.get(self.ids.get(key, key))
        return None if index is None else self._written.concepts[index]

    def differences(self) -> Iterator[str]:
        ids, edits = self.ids, self._edits
        expected = {(ids[child], ids.get(parent, parent)) for child, parent in edits.links}
        found = set(links_of(self._written))
        # A reader leaves out the genus of a logical definition where it is a further ancestor.
        expected -= _only_defined(edits.taxonomy) - found
        found -= self.surfaced
        for child, parent in sorted(expected - found):
            yield f"{child} would not be under {parent}"
        for child, parent in sorted(found - expected):
            yield f"{child} would be under {parent}"
        for key in sorted(self._written.indices.keys() - ids.values()):
            yield f"{key} would be a concept"
        for key, concept in self._expected.items():
            if (now := self.concept(key)) is None:
                if not self._is_only_a_name(concept):
                    yield f"{key} would be lost"
            elif not self._reads_alike(concept, now):
                yield f"the texts of {key} would change"

    def _is_only_a_name(self, concept: Concept) -> bool:
        """RDF may say nothing of a concept but its edges, and then it goes with them."""
        is_rdf = self._edits.taxonomy.origin.form in ("skos", "owl")
        return is_rdf and not concept.language and concept.id.rstrip("#/").endswith(concept.term)

    def _reads_alike(self, concept: Concept, now: Concept) -> bool:
        if concept.id in self._edits.created:
            return _unescaped(now.term) == _unescaped(concept.term)
        before = self._edits.concept(concept.id)
        may_gain = concept.id in self._gaining
        has_synonyms = (operator.le if may_gain else operator.eq)(
            {*before.synonyms}, {*now.synonyms}
        )
        texts = ([_unescaped(one.term), _unescaped(one.definition)] for one in (before, now))
        return has_synonyms and operator.eq(*texts)

    def _follow_paths(self) -> None:
        written = self._written
        parents = dict(links_of(written))
        by_place = {
            (parents.get(one.id, ""), _unescaped(one.term)): one.id for one in written.concepts
        }
        children = defaultdict(list)
        expected_parents = dict(self._edits.links)
        for key in self._expected:
            children[expected_parents.get(key, "")].append(key)
        waiting = [""]
        for parent in waiting:
            for key in children[parent]:
                concept = self._expected[key]
                found = by_place.get((self.ids.get(parent, ""), _unescaped(concept.term)), key)
                if not has_own_id(concept) or " > " in key + found:
                    self.ids[key] = found
                waiting.append(key)


def _only_defined(taxonomy: Taxonomy) -> set[Link]:
    edges = taxonomy.origin.edges.items()
    return {link for link, mentions in edges if mentions and all(map(is_defining, mentions))}


def _unescaped(term: str) -> str:
    """In CSV, an apostrophe keeps a spreadsheet from running a term as a formula."""
    return term.removeprefix("'")
