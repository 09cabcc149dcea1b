"""The pairs that are weighed for a group of concepts, with the encoded for each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from taxorel_tf.curation.candidates.shortlists import Sources, likely_parents, neighbours_of
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.pairs import pair_features
from taxorel_tf.curation.learning.planting import wrong_parents
from taxorel_tf.curation.matrices import blocks
from taxorel_tf.curation.threads import side_by_side

PAIR = ["child", "parent"]
# As many as are candidate_rows at a time, and learned from.
CHILDREN_A_GROUP = 4000
_CHILDREN_A_THREAD = 500
# The kinds of planted edge, and how much of the planted weight each has.
PLANTED = {"near": 0.45, "far": 0.45, "alike": 0.1}


@dataclass(frozen=True)
class CandidateTable:
    """`pairs` has `child`, `parent`, `is_candidate` and `is_edge`; `features` has the same rows.

    `trials` are the edges to judge: `child`, `parent`, the `kind` ("present", or how it was
    planted), and the parent that it `stands_for`.
    """

    pairs: pd.DataFrame
    features: pd.DataFrame
    trials: pd.DataFrame


def groups_of_children(encoded: EncodedTaxonomy) -> list[np.ndarray]:
    """All concepts that have a parent, in groups. The first is a fair sample, to learn from."""
    drawn = encoded.children[np.argsort(encoded.hashes[encoded.children], kind="stable")]
    # Relatives have most candidates in common, so they are quicker to weigh together.
    sample, rest = map(encoded.graph.in_tree_order, np.split(drawn, [CHILDREN_A_GROUP]))
    return [sample, *(rest[block] for block in blocks(len(rest), CHILDREN_A_GROUP))]


def candidate_table(
    encoded: EncodedTaxonomy,
    children: np.ndarray,
    *,
    breadth: float = 1.0,
    at_least: int = 0,
    planting: bool = False,
    also: pd.DataFrame | None = None,
) -> CandidateTable:
    """Weigh the children's likely and present parents, and with `planting` some wrong ones."""

    def tables(children: np.ndarray) -> tuple[pd.DataFrame, ...]:
        neighbours = neighbours_of(encoded, children)
        candidates = likely_parents(
            encoded, neighbours, Sources(any_by_model=at_least).scaled(breadth)
        )
        rows, parents = encoded.up[children].tocoo().coords
        present = pd.DataFrame({"child": children[rows], "parent": parents, "stands_for": parents})
        trials = present.assign(kind="present")
        if planting:
            random = np.random.default_rng(encoded.hashes[children[0]])
            trials = pd.concat([trials, _planted(encoded, present, candidates, random)])

        extra = trials[PAIR]
        if also is not None:
            extra = pd.concat([extra, also.loc[also["child"].isin(children), PAIR]])
        pairs = pd.concat(
            [candidates.assign(is_candidate=True), extra.assign(is_candidate=False)]
        ).drop_duplicates(PAIR)
        pairs = in_turn(encoded, pairs, children)
        return pairs, pair_features(encoded, pairs, neighbours), trials

    return CandidateTable(*in_parts(tables, children))


def in_turn(encoded: EncodedTaxonomy, pairs: pd.DataFrame, children: np.ndarray) -> pd.DataFrame:
    """The pairs in the order of `children`, each with `is_edge`."""
    turns = pd.Index(children).get_indexer(pairs["child"])
    pairs = pairs.iloc[np.lexsort([pairs["parent"], turns])].reset_index(drop=True)
    return pairs.assign(is_edge=encoded.is_edge(*pairs[PAIR].to_numpy().T))


def in_parts(
    tables: Callable[[np.ndarray], tuple[pd.DataFrame, ...]], children: np.ndarray
) -> list[pd.DataFrame]:
    """`tables(children)`, made for some of the children on each core."""
    parts = side_by_side(tables, np.array_split(children, len(children) // _CHILDREN_A_THREAD + 1))
    return joined(parts)


def joined(parts: Sequence[Sequence[pd.DataFrame]]) -> list[pd.DataFrame]:
    """Whole tables, from parts that each hold some rows of every table."""
    return [pd.concat(tables, ignore_index=True) for tables in zip(*parts, strict=True)]


def _planted(
    encoded: EncodedTaxonomy,
    present: pd.DataFrame,
    candidates: pd.DataFrame,
    random: np.random.Generator,
) -> pd.DataFrame:
    """Features ignore a child's own edges, so a wrong one can be tried without being made."""
    graph, edges = encoded.graph, present[PAIR].to_numpy()
    planted = [
        present.assign(parent=wrong_parents(graph, edges, random, near=kind == "near"), kind=kind)
        for kind in ("near", "near", "far")
    ]
    # People are misled by a like name or a like topic, and may put a term under a leaf.
    alike = candidates[~graph.is_under(candidates["child"], candidates["parent"])]
    alike = alike.sample(frac=1, random_state=random).drop_duplicates("child")
    planted.append(present.drop(columns="parent").merge(alike).assign(kind="alike"))
    trials = pd.concat(planted)
    return trials[(trials["parent"] >= 0) & encoded.readable[trials["parent"]]]
