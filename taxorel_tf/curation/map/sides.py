"""Two taxonomies as one graph: the source's concepts come first, and then the target's."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from taxorel_tf.curation.descriptions import describe, path_above
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.encoded_senses import EncodedSenses
from taxorel_tf.curation.features.tokens import bags_of
from taxorel_tf.curation.matrices import blocks, divided, paired, strongest, unit
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy
from taxorel_tf.taxonomy.context import context_of
from taxorel_tf.taxonomy.graph import Graph

MAX_RELATIVES = 50
_SENSES_COMPARED, _PAIRS_PER_BLOCK = 6, 2**16


class BothSides:
    """Each concept is read three ways: with its definition, by its name alone, and with its path.

    `sources` and `targets` are the concepts that the model can read. `up[child, parent]` shares 1
    among a concept's parents. `all_names` and `senses` are bags of each concept's names, and of
    the senses that WordNet has for its term.
    """

    def __init__(self, source: Taxonomy, target: Taxonomy, encoder: Encoder) -> None:
        concepts = [*source.concepts, *target.concepts]
        self.size, first = len(concepts), len(source.concepts)
        self.graph = graph = Graph(self.size, np.vstack([source.edges, target.edges + first]))
        both = readings(source, encoder), readings(target, encoder, is_target=True)
        described, paths, bare = (one + other for one, other in zip(*both, strict=True))
        self.described = EncodedSenses(described, encoder)
        self.paths = EncodedSenses(paths, encoder)
        self.names = encoder.encode(bare)
        self.likeness = unit(self.described.likeness + self.paths.likeness)
        self.is_defined = np.array([bool(concept.plain_definition) for concept in concepts])

        readable = np.flatnonzero(self.described.readable)
        self.sources, self.targets = readable[readable < first], readable[readable >= first]
        ones = np.ones(len(graph.edges), np.float32)
        links = strongest(sparse.csr_array((ones, graph.edges.T), (self.size,) * 2), MAX_RELATIVES)
        self.up, self.down = divided(links, links.sum(axis=1)), links.T.tocsr()
        self.child_counts = np.diff(self.down.indptr)
        self.all_names = bags_of(
            map(encoder.language.name_key, (one.plain_term, *one.synonyms)) for one in concepts
        )
        self.senses = bags_of(_dictionary_senses(described, encoder))

    @staticmethod
    def overlaps(
        left: sparse.csr_array, right: sparse.csr_array, low: np.ndarray, high: np.ndarray
    ) -> np.ndarray:
        """The dot product of each row `low` of `left` with the row `high` of `right`."""
        parts = (
            paired(left[low[at]], right[high[at]]) for at in blocks(len(low), _PAIRS_PER_BLOCK)
        )
        return np.concatenate([np.zeros(0, np.float32), *parts])


def readings(
    taxonomy: Taxonomy, encoder: Encoder, *, is_target: bool = False
) -> tuple[list[Sense], list[Sense], list[Sense]]:
    """The concepts with their definitions, with their paths, and alone.

    A target's concept with no definition is described as a parent is, by its path and children.
    """
    graph = Graph.of(taxonomy)
    found = describe(
        taxonomy.concepts, encoder.dictionary, graph if is_target else None, with_paths=True
    )
    described = [found.senses[row] for row in found.as_parent]
    bare = [Sense(sense.term, sense.term, "term") for sense in described]
    return described, _with_paths(taxonomy.concepts, graph), bare


def _with_paths(concepts: Sequence[Concept], graph: Graph) -> list[Sense]:
    senses = []
    for index, concept in enumerate(concepts):
        path = [concepts[ancestor] for ancestor in path_above(index, concepts, graph)]
        text = context_of(Concept("", concept.term), path=path)
        senses.append(Sense(concept.plain_term, text or concept.plain_term, "given"))
    return senses


def _dictionary_senses(described: Sequence[Sense], encoder: Encoder) -> list[list[str]]:
    """Files that define all their concepts need no WordNet, so it is not opened for this alone."""
    wordnet, found = encoder.dictionary.wordnet, {}
    if wordnet and any(sense.source == wordnet.name for sense in described):
        found = wordnet.definitions({sense.term for sense in described})
    return [found.get(sense.term, [])[:_SENSES_COMPARED] for sense in described]
