"""The concepts that are most like a concept, and the parents that are worth weighing for it."""

from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from taxorel_tf.curation.candidates.search import nearest
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.matrices import divided, paired, strongest

_NEIGHBOURS = 32
_VOTE_TEMPERATURE = 0.07


class Neighbours(NamedTuple):
    """For each of `children`, weights [children, concepts] of the concepts most like it."""

    children: np.ndarray
    in_meaning: sparse.csr_array
    in_wording: sparse.csr_array


def neighbours_of(encoded: EncodedTaxonomy, children: np.ndarray) -> Neighbours:
    likeness, text = encoded.likeness, encoded.wording.text
    in_meaning = encoded.children_by_meaning.nearest(likeness[children], _NEIGHBOURS)
    in_wording = encoded.children_by_wording.nearest(text[children], _NEIGHBOURS)
    return Neighbours(
        children,
        _as_voters(encoded, children, in_meaning, likeness),
        _as_voters(encoded, children, in_wording, text),
    )


def _as_voters(
    encoded: EncodedTaxonomy,
    children: np.ndarray,
    scores: sparse.csr_array,
    vectors: np.ndarray | sparse.csr_array,
) -> sparse.csr_array:
    """A concept has no vote on itself, nor have its children, which would lead to its edge."""
    found = scores.tocoo()
    child, voter = children[found.row], encoded.children[found.col]
    described = encoded.descriptions.rows(children=child, parents=voter)
    names_child = described != voter
    found.data[names_child] = paired(vectors[child[names_child]], vectors[described[names_child]])
    may_vote = (child != voter) & ~encoded.is_edge(voter, child)
    weights = np.exp(found.data[may_vote] / _VOTE_TEMPERATURE)
    shape = (len(children), len(encoded.senses))
    matrix = sparse.csr_array((weights, (found.row[may_vote], voter[may_vote])), shape)
    return divided(matrix, matrix.sum(axis=1))


def likely_parents(
    encoded: EncodedTaxonomy, neighbours: Neighbours, *, breadth: float, at_least: int
) -> pd.DataFrame:
    """Some 40 times `breadth` (child, parent) pairs for each child. None would close a cycle."""
    children, in_meaning, in_wording = neighbours
    wording, up = encoded.wording, encoded.up
    mentions = wording.in_term[children] + wording.early_in_definition[children]
    mentions += wording.in_definition[children]
    votes = in_meaning @ up
    sources = [
        strongest(scores, ceil(count * breadth))
        for scores, count in (
            (votes, 16),
            (in_wording @ up, 8),
            (votes @ up, 4),
            (in_meaning, 8),
            (in_wording, 3),
        )
    ]
    # A concept's own name is always among those that it mentions.
    sources.append(encoded.concepts_by_name.nearest(mentions, 1 + ceil(7 * breadth)))
    if at_least:
        likeness = encoded.likeness
        sources.append(nearest(likeness[children], likeness[: encoded.size], at_least))
    by_model = _best_inner_nodes(encoded, children, ceil(12 * breadth))
    rows, parents = np.hstack([by_model, *(source.tocoo().coords for source in sources)])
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
