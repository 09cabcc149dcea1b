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
    BEFORE_CHILDREN,
    CHILDREN_NAMED,
    context_of,
)
from taxorel_tf.taxonomy.graph import Graph


@dataclass(frozen=True)
class Descriptions:
    """`senses[place]` describes each concept, and second descriptions follow those.

    A description that names a child would vouch for that child's edge. So `second[child, parent]`
    is the row of another description of the parent, which names other children or none.
    """

    senses: list[Sense]
    second: sparse.csr_array

    def rows(self, *, children: np.ndarray, parents: np.ndarray) -> np.ndarray:
        """The row of `senses` that stands for each parent when it is judged with that child."""
        rows = parents.copy()
        if self.second.nnz:
            is_concept = np.flatnonzero(children < self.second.shape[0])
            second = cells(self.second, children[is_concept], parents[is_concept])
            rows[is_concept[second > 0]] = second[second > 0]
        return rows


def describe(
    concepts: Sequence[Concept], dictionary: Dictionary, graph: Graph | None = None
) -> Descriptions:
    """Use the definition; else synonyms and children; else the dictionary; else the term alone."""
    texts: list[tuple[str, str]] = []
    second_texts: list[tuple[str, str]] = []
    second = sparse.dok_array((len(concepts),) * 2, dtype=int)
    for place, concept in enumerate(concepts):
        children = graph.children[place] if graph and not concept.plain_definition else []
        # Sorted, so that the order of a file's rows changes no description.
        children = sorted(children, key=lambda child: (concepts[child].term, concepts[child].id))
        named, others = (_spread(children[half::2]) for half in (0, 1))
        texts.append(_own_words(concept, [concepts[child] for child in named]))
        for child in named:
            second[child, place] = len(concepts) + len(second_texts)
        if named:
            second_texts.append(_own_words(concept, [concepts[child] for child in others]))

    texts += second_texts
    found = dictionary.senses(term for term, text in texts if not text)
    senses = [Sense(term, text, "given") if text else found[term][0] for term, text in texts]
    return Descriptions(senses, second.tocsr())


def is_readable(senses: Sequence[Sense], encoder: Encoder) -> np.ndarray:
    """Whether the model can read each description, the words that join its parts aside."""
    return encoder.reads(
        [one._replace(definition=one.definition.replace(BEFORE_CHILDREN, "")) for one in senses]
    )


def _spread(children: list[int]) -> list[int]:
    return children[:: max(1, len(children) // CHILDREN_NAMED)][:CHILDREN_NAMED]


def _own_words(concept: Concept, children: list[Concept]) -> tuple[str, str]:
    return concept.plain_term, concept.plain_definition or context_of(concept, children=children)
