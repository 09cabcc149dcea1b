"""The taxonomies that pretraining learns from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from taxorel_tf.datasets.wordnet_graph import parents, terms_of
from taxorel_tf.definitions.wordnet import PARTS_OF_SPEECH, glosses_and_senses
from taxorel_tf.formats.taxonomy import TaxonomyLike, read_taxonomy
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy
from taxorel_tf.taxonomy.graph import Graph

_PART_OF_SPEECH_WEIGHTS = {"n": 1.0, "v": 0.7, "a": 1.0, "s": 0.2, "r": 0.1}
_WORDNET_RELATIONS = {
    "part_of": lambda synset: synset.part_holonyms() + synset.substance_holonyms(),
    "similar": lambda synset: synset.similar_tos() + synset.verb_groups(),
    "antonym": lambda synset: [a.synset() for word in synset.lemmas() for a in word.antonyms()],
}
_SIBLINGS_KEPT = 3


@dataclass(frozen=True)
class Source:
    """A taxonomy in one language. Edges that are not strict is-a teach ranking alone.

    `share` scales the number of concepts that a run takes from it. A dictionary also has
    `senses`, each word's concepts with the commonest first, and `weights`, which say how much each
    concept matters.
    """

    taxonomy: Taxonomy
    is_strict: bool
    share: float = 1.0
    senses: dict[str, list[int]] = field(default_factory=dict)
    weights: Sequence[float] | float = 1.0


def wordnet_source(reader: Any) -> Source:
    glosses, senses = glosses_and_senses(reader)
    synsets = [synset for pos, *_ in PARTS_OF_SPEECH for synset in reader.all_synsets(pos)]
    indices = {synset: index for index, synset in enumerate(synsets)}

    def edges(targets: Any) -> np.ndarray:
        found = [
            (index, indices[other]) for one, index in indices.items() for other in targets(one)
        ]
        return np.array(found, np.int64).reshape(-1, 2)

    concepts = [
        Concept(synset.name(), first, gloss, tuple(others), "en")
        for synset, gloss in zip(synsets, glosses, strict=True)
        for first, *others in [terms_of(synset)]
    ]
    relations = {name: edges(targets) for name, targets in _WORDNET_RELATIONS.items()}
    taxonomy = Taxonomy(concepts, edges(parents), source="WordNet 3.0", relations=relations)
    weights = [_PART_OF_SPEECH_WEIGHTS[synset.pos()] for synset in synsets]
    return Source(taxonomy, True, senses=senses, weights=weights)


def translations(file: TaxonomyLike, language: str | None = None) -> Iterator[Taxonomy]:
    """A file in each of its languages or in that one, with the concepts that have a label in it."""
    first = read_taxonomy(file, language=language)
    for tag in [language] if language else first.languages or [""]:
        is_read = language or len(first.languages) < 2
        whole = first if is_read else read_taxonomy(file, language=tag, is_quiet=True)
        yield part_of(whole, [concept.language in (tag, "") for concept in whole.concepts])


def in_mixed_languages(versions: Sequence[Taxonomy], random: np.random.Generator) -> Taxonomy:
    """One taxonomy's translations as one, with each concept in a language drawn at random.

    Its name in another language is its synonym. The largest translation gives the edges, and is
    drawn as often as all the others together.
    """
    largest = max(versions, key=lambda version: len(version.concepts))

    def mixed(own: Concept) -> Concept:
        others = [
            version.concepts[version.indices[own.id]]
            for version in versions
            if version is not largest and own.id in version.indices
        ]
        if not others:
            return own
        other = others[random.integers(len(others))]
        first, second = (own, other) if random.random() < 0.5 else (other, own)
        return replace(first, synonyms=(second.term,))

    return replace(largest, concepts=[mixed(concept) for concept in largest.concepts])


def sample_of(taxonomy: Taxonomy, size: int, random: np.random.Generator) -> Taxonomy:
    """About `size` concepts: small families with all their ancestors, so no is-a pair is lost."""
    if len(taxonomy.concepts) <= size:
        return taxonomy
    graph, kept = Graph.of(taxonomy), set[int]()
    wholes = dict(taxonomy.relations.get("part_of", np.zeros((0, 2), int)).tolist())
    for child, parent in random.permutation(graph.edges).tolist():
        if len(kept) >= size:
            break
        waiting = [child, wholes.get(child, child)]
        waiting += random.choice(graph.children[parent], _SIBLINGS_KEPT).tolist()
        while waiting:
            if (concept := waiting.pop()) not in kept:
                kept.add(concept)
                waiting += graph.parents[concept]
    return part_of(taxonomy, [index in kept for index in range(graph.size)])


def part_of(taxonomy: Taxonomy, is_kept: Sequence[bool]) -> Taxonomy:
    indices = np.where(is_kept, np.cumsum(is_kept) - 1, -1)

    def among_kept(edges: np.ndarray) -> np.ndarray:
        return indices[edges][(indices[edges] >= 0).all(axis=1)]

    part = Taxonomy(
        [concept for concept, kept in zip(taxonomy.concepts, is_kept, strict=True) if kept],
        among_kept(taxonomy.edges),
        source=taxonomy.source,
    )
    return replace(part, relations={k: among_kept(v) for k, v in taxonomy.relations.items()})
