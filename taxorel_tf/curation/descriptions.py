"""What the model reads for each concept: its definition, or the best stand-in for one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.matrices import cells
from taxorel_tf.definitions.dictionary import Dictionary
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.taxonomy.concepts import Concept
from taxorel_tf.taxonomy.context import (
    ANCESTORS_NAMED,
    BEFORE_CHILDREN,
    BEFORE_PATH,
    CHILDREN_NAMED,
    context_of,
)
from taxorel_tf.taxonomy.graph import Graph


@dataclass(frozen=True)
class Descriptions:
    """`senses[index]` describes each concept as a child, which is without its path.

    Further descriptions follow those. `as_parent` has the row of each concept's with its path. One
    that names a child would vouch for that child's edge, so `second[child, parent]` is the row of
    another description of the parent, which names other children or none.
    """

    senses: list[Sense]
    as_parent: np.ndarray
    second: sparse.csr_array

    def rows(self, *, children: np.ndarray, parents: np.ndarray) -> np.ndarray:
        """The row of `senses` that stands for each parent when it is judged with that child."""
        rows, is_concept = parents.copy(), parents < len(self.as_parent)
        rows[is_concept] = self.as_parent[parents[is_concept]]
        return self._unless_named(rows, children, parents)

    def peer_rows(self, *, children: np.ndarray, peers: np.ndarray) -> np.ndarray:
        """The same for concepts that are compared with the child as its equals, with no path."""
        return self._unless_named(peers.copy(), children, peers)

    def _unless_named(self, rows: np.ndarray, children: np.ndarray, own: np.ndarray) -> np.ndarray:
        if self.second.nnz:
            is_concept = np.flatnonzero(children < self.second.shape[0])
            second = cells(self.second, children[is_concept], own[is_concept])
            rows[is_concept[second > 0]] = second[second > 0]
        return rows


def describe(
    concepts: Sequence[Concept],
    dictionary: Dictionary,
    graph: Graph | None = None,
    *,
    with_paths: bool = False,
) -> Descriptions:
    """Use the definition; else the concept's context; else the dictionary; else the term alone.

    `with_paths` is for a model that was taught to read them.
    """
    texts: list[tuple[str, str]] = []
    further: list[tuple[str, str]] = []
    as_parent = np.arange(len(concepts))
    second = sparse.dok_array((len(concepts),) * 2, dtype=int)

    def in_context(index: int, path: list[int], children: list[int]) -> tuple[str, str]:
        above, below = ([concepts[other] for other in part] for part in (path, children))
        return concepts[index].plain_term, context_of(concepts[index], path=above, children=below)

    for index, concept in enumerate(concepts):
        if concept.plain_definition or not graph:
            texts.append((concept.plain_term, concept.plain_definition or context_of(concept)))
            continue
        children = _by_name(graph.children[index], concepts)
        path = path_above(index, concepts, graph) if with_paths else []
        named, others = (_spread(children[half::2]) for half in (0, 1))
        texts.append(in_context(index, [], named))
        if path:
            as_parent[index] = len(concepts) + len(further)
            further.append(in_context(index, path, named))
        for child in named:
            second[child, index] = len(concepts) + len(further)
        if named:
            further.append(in_context(index, path, others))

    texts += further
    found = dictionary.senses(term for term, text in texts if not text)
    senses = [Sense(term, text, "given") if text else found[term][0] for term, text in texts]
    return Descriptions(senses, as_parent, second.tocsr())


def path_above(index: int, concepts: Sequence[Concept], graph: Graph) -> list[int]:
    """A concept's nearest ancestors, each through the parent that comes first by name."""
    path = [index]
    while len(path) <= ANCESTORS_NAMED and graph.parents[path[-1]]:
        path.append(_by_name(graph.parents[path[-1]], concepts)[0])
    return path[1:]


def is_readable(senses: Sequence[Sense], encoder: Encoder) -> np.ndarray:
    """Whether the model can read each description, the words that join its parts aside."""
    return encoder.reads(
        [
            one._replace(
                definition=one.definition.replace(BEFORE_CHILDREN, "").replace(BEFORE_PATH, "")
            )
            for one in senses
        ]
    )


def _by_name(indices: list[int], concepts: Sequence[Concept]) -> list[int]:
    """So that the order of a file's rows changes no description."""
    return sorted(indices, key=lambda index: (concepts[index].term, concepts[index].id))


def _spread(children: list[int]) -> list[int]:
    return children[:: max(1, len(children) // CHILDREN_NAMED)][:CHILDREN_NAMED]
