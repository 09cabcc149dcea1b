"""The pairs that are weighed for some concepts, with the features of each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from taxorel_tf.curation.candidates.shortlists import Sources, likely_parents, neighbours_of
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.pairs import pair_features
from taxorel_tf.curation.threads import side_by_side

PAIR = ["child", "parent"]
_CHILDREN_PER_THREAD = 500


@dataclass(frozen=True)
class CandidateTable:
    """`pairs` has `child`, `parent`, `is_candidate` and `is_edge`; `features` has the same rows.

    The rows of a child stand together.
    """

    pairs: pd.DataFrame
    features: pd.DataFrame

    def __getitem__(self, is_kept: np.ndarray) -> "CandidateTable":
        return CandidateTable(self.pairs[is_kept], self.features[is_kept])


def candidate_table(
    encoded: EncodedTaxonomy,
    children: np.ndarray,
    *,
    breadth: float = 1.0,
    also: pd.DataFrame | None = None,
) -> CandidateTable:
    """Weigh the children's likely parents, their present ones, and their pairs in `also`."""

    def tables(children: np.ndarray) -> tuple[pd.DataFrame, ...]:
        neighbours = neighbours_of(encoded, children)
        likely = likely_parents(encoded, neighbours, Sources().scaled(breadth))
        rows, parents = encoded.up[children].tocoo().coords
        others = pd.DataFrame({"child": children[rows], "parent": parents})
        if also is not None:
            others = pd.concat([others, also.loc[also["child"].isin(children), PAIR]])
        pairs = pd.concat([likely.assign(is_candidate=True), others.assign(is_candidate=False)])
        pairs = in_turn(encoded, pairs.drop_duplicates(PAIR), children)
        return pairs, pair_features(encoded, pairs, neighbours)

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
    parts = side_by_side(
        tables, np.array_split(children, len(children) // _CHILDREN_PER_THREAD + 1)
    )
    return joined(parts)


def joined(parts: Sequence[Sequence[pd.DataFrame]]) -> list[pd.DataFrame]:
    """Whole tables, from parts that each hold some rows of every table."""
    return [pd.concat(tables, ignore_index=True) for tables in zip(*parts, strict=True)]
