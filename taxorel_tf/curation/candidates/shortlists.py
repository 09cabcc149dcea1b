"""The concepts that are most like a concept, and the parents that are worth weighing for it."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from taxorel_tf.curation.candidates.search import VectorIndex, WordIndex, nearest
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.matrices import normalised, paired, strongest

_NEIGHBOURS = 32
_VOTE_TEMPERATURE = 0.07


class Sources(NamedTuple):
    """How many candidate parents each source gives a child. The defaults give some 40 in all."""

    parents_by_meaning: int = 16  # of the concepts that are most like it
    parents_by_wording: int = 8
    grandparents: int = 4
    alike_in_meaning: int = 8
    alike_in_wording: int = 3
    mentioned: int = 7
    inner_by_model: int = 12  # by child · parent, among the concepts that have children
    any_by_model: int = 0
    commonest: int = 0

    def scaled(self, breadth: float) -> "Sources":
        return Sources(*(ceil(count * breadth) for count in self))


class Neighbours(NamedTuple):
    """For each of `children`, weights [children, concepts] of the concepts most like it."""

    children: np.ndarray
    in_meaning: sparse.csr_array
    in_wording: sparse.csr_array


def neighbours_of(encoded: EncodedTaxonomy, children: np.ndarray) -> Neighbours:
    return Neighbours(
        children,
        voters(encoded, children, encoded.children_by_meaning, encoded.likeness),
        voters(encoded, children, encoded.children_by_wording, encoded.wording.text),
    )


def voters(
    encoded: EncodedTaxonomy,
    children: np.ndarray,
    index: VectorIndex | WordIndex,
    vectors: np.ndarray | sparse.csr_array,
) -> sparse.csr_array:
    """Weights [children, concepts] of the nearest in `index`, which holds `encoded.children`.

    A concept has no vote on itself, nor have its children, which would lead to its edge.
    """
    found = index.nearest(vectors[children], _NEIGHBOURS).tocoo()
    child, voter = children[found.row], encoded.children[found.col]
    described = encoded.descriptions.peer_rows(children=child, peers=voter)
    names_child = described != voter
    found.data[names_child] = paired(vectors[child[names_child]], vectors[described[names_child]])
    may_vote = (child != voter) & ~encoded.is_edge(voter, child)
    weights = np.exp(found.data[may_vote] / _VOTE_TEMPERATURE)
    shape = (len(children), len(encoded.senses))
    return normalised(sparse.csr_array((weights, (found.row[may_vote], voter[may_vote])), shape), 1)


def likely_parents(
    encoded: EncodedTaxonomy,
    neighbours: Neighbours,
    sources: Sources,
    more: Sequence[sparse.csr_array] = (),
) -> pd.DataFrame:
    """The shortlist, as (child, parent) pairs. None would close a cycle.

    Each of `more` is a further source: a matrix [children, concepts] with an entry for a candidate.
    """
    children, in_meaning, in_wording = neighbours
    wording, up = encoded.wording, encoded.relatives["grandparent"]
    mentions = wording.in_term[children] + wording.early_in_definition[children]
    mentions += wording.in_definition[children]
    votes = strongest(in_meaning @ up, 4 * _NEIGHBOURS)
    found = [
        strongest(votes, sources.parents_by_meaning),
        strongest(in_wording @ up, sources.parents_by_wording),
        strongest(votes @ up, sources.grandparents),
        strongest(in_meaning, sources.alike_in_meaning),
        strongest(in_wording, sources.alike_in_wording),
        # A concept's own name is always among those that it mentions.
        encoded.concepts_by_name.nearest(mentions, 1 + sources.mentioned),
        nearest(encoded.roles["child"][children], encoded.as_parents, sources.any_by_model)
        if sources.any_by_model
        else sparse.csr_array(votes.shape),
        *more,
    ]
    rows, parents = np.hstack(
        [
            _best_inner_nodes(encoded, children, sources.inner_by_model),
            _commonest(encoded, children, sources.commonest),
            *(source.tocoo().coords for source in found),
        ]
    )
    pairs = pd.DataFrame({"child": children[rows], "parent": parents}).drop_duplicates()
    child, parent = pairs.to_numpy().T
    closes_cycle = (child == parent) | encoded.graph.is_under(parent, child)
    return pairs[encoded.readable[parent] & ~closes_cycle]


def _best_inner_nodes(encoded: EncodedTaxonomy, children: np.ndarray, count: int) -> np.ndarray:
    """Rows of `children`, above the parents that the model chooses for them."""
    found = encoded.inner_by_model.nearest(encoded.roles["child"][children], count).tocoo()
    parents = encoded.inner[found.col]
    # A parent must not count as an inner node for its only child.
    is_inner = encoded.child_counts[parents] > encoded.is_edge(children[found.row], parents)
    return np.array([found.row, parents])[:, is_inner]


def _commonest(encoded: EncodedTaxonomy, children: np.ndarray, count: int) -> np.ndarray:
    """Rows of `children`, above each of the parents that have most children."""
    counts = encoded.child_counts
    parents = np.argsort(-counts, kind="stable")[: min(count, np.count_nonzero(counts > 1))]
    return np.reshape(np.meshgrid(np.arange(len(children)), parents), (2, -1))
