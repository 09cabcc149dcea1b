"""The target's concepts that are worth weighing for each of the source's, with their features.

Both taxonomies are one graph here: the source's concepts come first, and then the target's.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from taxorel_tf.curation.candidates.search import VectorIndex, WordIndex
from taxorel_tf.curation.descriptions import describe
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.encoded_senses import EncodedSenses
from taxorel_tf.curation.features.options import best_of, text_columns
from taxorel_tf.curation.features.text import Columns
from taxorel_tf.curation.matrices import blocks, cosines, divided, paired, strongest, unit
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.language.rules import Language
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy
from taxorel_tf.taxonomy.context import ANCESTORS_NAMED, context_of
from taxorel_tf.taxonomy.graph import Graph

GENERATIONS = 8
_BY_LIKENESS, _BY_FIT, _BY_NAME, _INHERITED, _NEAR_INHERITED, _ABOVE = 7, 5, 4, 8, 5, 6
_MAX_RELATIVES = 50
_COMPARED = ("fit", "is_a", "text", "meaning of names", "meaning of paths", "likeness")


class BothSides:
    """Each concept is read three ways: with its definition, by its name alone, and with its path.

    `up[child, parent]` shares 1 among a concept's parents.
    """

    def __init__(self, source: Taxonomy, target: Taxonomy, encoder: Encoder) -> None:
        concepts = [*source.concepts, *target.concepts]
        self.size, first = len(concepts), len(source.concepts)
        self.graph = graph = Graph(self.size, np.vstack([source.edges, target.edges + first]))
        both = readings(source, encoder), readings(target, encoder, is_target=True)
        described, paths, bare = (one + other for one, other in zip(*both, strict=True))
        self.described, self.paths = (
            EncodedSenses(described, encoder),
            EncodedSenses(paths, encoder),
        )
        self.names = encoder.encode(bare)
        self.likeness = unit(self.described.likeness + self.paths.likeness)
        self.is_defined = np.array([bool(concept.plain_definition) for concept in concepts])

        readable = np.flatnonzero(self.described.readable)
        self.sources, self.targets = readable[readable < first], readable[readable >= first]
        ones = np.ones(len(graph.edges), np.float32)
        links = strongest(sparse.csr_array((ones, graph.edges.T), (self.size,) * 2), _MAX_RELATIVES)
        self.up, self.down = divided(links, links.sum(axis=1)), links.T.tocsr()
        self.child_counts = np.diff(self.down.indptr)
        self._all_names = _names_of(concepts, encoder.language)

    def shortlist(self, at_least: int) -> np.ndarray:
        """(source, target) pairs [2, pairs], with repeats."""
        described, paths, likeness = self.described, self.paths, self.likeness
        wording, names = described.wording, self._all_names
        alike = self._nearest(VectorIndex, likeness, likeness, max(_BY_LIKENESS, at_least))
        namesakes = self._nearest(WordIndex, names, names, _BY_NAME)
        found = [
            alike,
            namesakes,
            self._nearest(VectorIndex, paths.roles["child"], described.roles["parent"], _BY_FIT),
            self._nearest(
                WordIndex, wording.in_term + wording.in_definition, wording.shares, _BY_NAME
            ),
        ]

        # Where its ancestors may go, the nearest first; and the concepts just above and below.
        best = strongest(strongest(alike, 2) + namesakes.sign() / 2, 2)
        best.data = best.data.clip(0.01)
        inherited = self.up @ best
        for _ in range(GENERATIONS):
            inherited = strongest(self.up @ (best + 0.7 * inherited), _INHERITED)
        near = strongest(inherited, 2) @ strongest(self.down, _MAX_RELATIVES)
        near.data = 2 + cosines(likeness, *near.tocoo().coords)
        above = votes = strongest(alike, 4) @ self.up
        for _ in range(GENERATIONS):
            above = strongest(above @ self.up, _ABOVE)
            votes = votes + above / 2
        found += [inherited, strongest(near, _NEAR_INHERITED), strongest(votes, _ABOVE)]
        found.append(strongest(best @ self.up, 3))
        pairs = np.hstack([matrix.tocoo().coords for matrix in found])
        return pairs[:, described.readable[pairs].all(axis=0)]

    def features(self, low: np.ndarray, high: np.ndarray) -> Columns:
        """Of each source concept `low` with the target's `high`."""
        described, paths, names, up = self.described, self.paths, self.names, self.up
        meaning, roles, wording = (
            names["meaning"].astype(np.float32),
            paths.roles,
            described.wording,
        )
        parents = up @ meaning
        children = unit(self.down @ meaning)
        path_meaning = paths.encodings["meaning"].astype(np.float32)
        products = {
            "likeness": (self.likeness, self.likeness),
            "meaning of names": (meaning, meaning),
            "fit of names": (names["child"], names["parent"]),
            "reverse fit of names": (names["parent"], names["child"]),
            "meaning of paths": (path_meaning, path_meaning),
            "fit of paths": (roles["child"], roles["parent"]),
            "reverse fit of paths": (roles["parent"], roles["child"]),
            "parents alike": (parents, parents),
            "children alike": (children, children),
            "like the source's parent": (parents, meaning),
            "like the source's grandparent": (up @ parents, meaning),
            "like the target's parent": (meaning, parents),
            "like the target's children": (meaning, children),
        }
        found = text_columns(described, low, high)
        found |= {name: cosines(left, low, high, right) for name, (left, right) in products.items()}
        shared = {
            "a name in common": (self._all_names, self._all_names),
            "words of paths": (paths.wording.text, paths.wording.text),
            "target in the path": (paths.wording.in_definition, paths.wording.shares),
            "source in the path": (paths.wording.shares, paths.wording.in_definition),
            "named as the parent": (up @ self._all_names, self._all_names),
        }
        for name, (left, right) in shared.items():
            parts = [paired(left[low[at]], right[high[at]]) for at in blocks(len(low), 2**16)]
            found[name] = np.concatenate(parts).clip(0, 1)
        found["same name"] = wording.names[low] == wording.names[high]
        for name in _COMPARED:
            found[f"lead in {name}"] = found[name] - best_of(found[name], low)
        for name in ("likeness", "meaning of names"):
            found[f"reverse lead in {name}"] = found[name] - best_of(found[name], high)
        for side, rows in (("source", low), ("target", high)):
            found[f"{side} is defined"] = self.is_defined[rows]
            found[f"{side} is a leaf"] = self.child_counts[rows] == 0
            found[f"{side} is a root"] = self.graph.levels[rows] == 0
            found[f"{side}'s children"] = np.log1p(self.child_counts[rows], dtype=np.float32)
        return found

    def _nearest(
        self, index: type, queries: np.ndarray, keys: np.ndarray, count: int
    ) -> sparse.csr_array:
        """[concepts, concepts]: the best of the target's `keys` for the source's `queries`."""
        found = index(keys[self.targets]).nearest(queries[self.sources], count).tocoo()
        where = self.sources[found.row], self.targets[found.col]
        return sparse.csr_array((found.data, where), (self.size,) * 2)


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
        path = [index]
        while len(path) <= ANCESTORS_NAMED and graph.parents[path[-1]]:
            # By name, so that the order of a file's rows changes no path.
            path.append(min(graph.parents[path[-1]], key=lambda parent: concepts[parent].term))
        name = Concept("", concept.term)
        text = context_of(name, path=[concepts[ancestor] for ancestor in path[1:]])
        senses.append(Sense(concept.plain_term, text or concept.plain_term, "given"))
    return senses


def _names_of(concepts: Sequence[Concept], language: Language) -> sparse.csr_array:
    """[concepts, names]: 1 for a concept's term and each of its synonyms."""
    numbers: dict[str, int] = {}
    cells = [
        (index, numbers.setdefault(key, len(numbers)))
        for index, concept in enumerate(concepts)
        for key in dict.fromkeys(map(language.name_key, (concept.plain_term, *concept.synonyms)))
    ]
    return sparse.csr_array((np.ones(len(cells), np.float32), np.transpose(cells)))
