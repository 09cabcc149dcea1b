"""The pairs of concepts that must not be trained on, found by name in every source and language."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from scipy import sparse

from taxorel_tf.language.rules import ENGLISH
from taxorel_tf.language.text import lookup_key
from taxorel_tf.pretraining.relations import among, matrix_of, pattern
from taxorel_tf.pretraining.sources import Source
from taxorel_tf.taxonomy.concepts import Concept


class LeftOut:
    """Concepts that share an id are translations, so a pair in one language is left out in all.

    `sources` give the names, and `concepts` are those that will be asked about, by index.
    """

    def __init__(self, sources: Sequence[Source], concepts: Sequence[Concept]) -> None:
        ids = {key: index for index, key in enumerate(dict.fromkeys(c.id for c in concepts))}
        self._id_of = np.array([ids[concept.id] for concept in concepts])
        self._names: dict[str, int] = {}
        named = [
            (self._names.setdefault(_key(name), len(self._names)), ids[concept.id])
            for source in sources
            for name, concept in _names_in(source)
            if concept.id in ids
        ]
        self._ids_of_name = matrix_of(named, (len(self._names), len(ids)))
        self._pairs = sparse.csr_array((len(ids),) * 2, dtype=np.float32)

    def add(self, pairs: Iterable[tuple[str, str]]) -> None:
        """Leave out every sense of each x with every sense of its y, in both directions."""
        found = [[self._names.get(_key(name), -1) for name in pair] for pair in pairs]
        names = matrix_of([pair for pair in found if min(pair) >= 0], (len(self._names),) * 2)
        joined = self._ids_of_name.T @ names @ self._ids_of_name
        self._pairs = pattern(self._pairs + joined + joined.T)

    def among(self, concepts: np.ndarray) -> np.ndarray:
        return among(self._pairs, self._id_of[concepts])

    def without(self, edges: sparse.csr_array) -> sparse.csr_array:
        """The edges that may be trained on."""
        cells = np.column_stack(edges.tocoo().coords)
        if len(cells):
            cells = cells[self._pairs[*self._id_of[cells].T] == 0]
        return matrix_of(cells, edges.shape)


def _names_in(source: Source) -> Iterable[tuple[str, Concept]]:
    concepts = source.taxonomy.concepts
    yield from ((name, one) for one in concepts for name in (one.term, *one.synonyms))
    yield from ((word, concepts[sense]) for word, own in source.senses.items() for sense in own)


@lru_cache(2**16)
def _key(name: str) -> str:
    """One rule for all languages, since a benchmark's names do not say theirs."""
    return ENGLISH.name_key(lookup_key(Concept("", name).plain_term))
