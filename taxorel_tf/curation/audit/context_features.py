"""Features that draw on a child's present edges, and so cannot be had for a planted one."""

import numpy as np
import pandas as pd
from scipy.special import logit

from taxorel_tf.curation.audit.fault_rate import chance_of_fault
from taxorel_tf.curation.audit.name_patterns import NamePatterns
from taxorel_tf.curation.audit.pair_rows import best_rows, pair_keys
from taxorel_tf.curation.features.candidate_table import PAIR, CandidateTable
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.text import as_table
from taxorel_tf.curation.learning.fitting import log_shares
from taxorel_tf.curation.matrices import cosines, divided, paired, strongest

_ABSENT_PER_CHILD, _PARENTS_FOLLOWED = 3, 3
_MAX_PARENTS, _MAX_OTHERS = 4, 10
_FLOOR, _NOMINAL_RATE = 2e-4, 0.05
GAIN_FEATURES = [
    *("all words in lineage", "rewrite consistency", "siblings", "meaning votes for children"),
    *("is a sibling", "is an uncle", "below the parent", "ancestors held", "levels gained"),
    *("shares children with the parent", "parents", "children", "depth"),
]


def removal_features(
    encoded: EncodedTaxonomy, patterns: NamePatterns, edges: pd.DataFrame
) -> pd.DataFrame:
    """`edges` has all present ones, with the log-odds `misplaced`. Faults come in families."""
    child, parent = edges[PAIR].to_numpy().T
    misplaced = (edges["misplaced"] - edges["misplaced"].mean()).to_numpy()

    def among_the_others(family: np.ndarray) -> np.ndarray:
        return (np.bincount(family, misplaced)[family] - misplaced) / np.bincount(family)[family]

    has_head = encoded.wording.heads[child] == encoded.wording.heads[parent]
    features = as_table(
        {
            "misplaced": misplaced,
            "siblings misplaced": among_the_others(parent),
            "co-parents misplaced": among_the_others(child),
            "parents": np.log(encoded.parent_counts[child].clip(max=_MAX_PARENTS)),
            "another head than usual": ~has_head * has_head.mean(),
            "part or whole": np.log(edges["part"].to_numpy() + _FLOOR),
            "rewrite consistency": patterns.features(child, parent)["rewrite consistency"],
            "expected": edges["expected"].to_numpy(),
        }
    )
    # Only what sets an edge apart within its taxonomy carries over to another.
    return features - features.mean()


def gain_features(encoded: EncodedTaxonomy, absent: pd.DataFrame) -> pd.DataFrame:
    """`absent` has all likely absent edges.

    Curators fill a parent in one go, so an edge is likelier where others point the same way.
    """
    dropped = absent["dropped"].to_numpy()
    chance = chance_of_fault(dropped, _NOMINAL_RATE)
    child, parent = absent[PAIR].to_numpy().T
    family = encoded.up.indices[encoded.up.indptr[child]]

    def others_with(keys: np.ndarray) -> np.ndarray:
        groups = np.unique(keys, return_inverse=True)[1]
        return np.log1p((np.bincount(groups, chance)[groups] - chance).clip(0, _MAX_OTHERS))

    return as_table(
        {name: absent[name].to_numpy() for name in GAIN_FEATURES}
        | {
            "dropped": dropped,
            "is_a": logit(absent["is_a"].to_numpy()),
            "others for the parent": others_with(parent),
            "siblings for the parent": others_with(pair_keys(family, parent)),
            "other parents for the child": others_with(child),
        }
    )


def absent_edges(
    encoded: EncodedTaxonomy, patterns: NamePatterns, table: CandidateTable, scores: np.ndarray
) -> tuple[np.ndarray, pd.DataFrame]:
    """The table's rows of each child's likeliest further parents, and their features."""
    graph, pairs = encoded.graph, table.pairs
    child, parent = pairs[PAIR].to_numpy().T
    is_edge = pairs["is_edge"].to_numpy()
    is_absent = ~is_edge & ~graph.is_under(child, parent) & ~graph.is_under(parent, child)
    is_absent &= encoded.readable[parent]
    by_name = patterns.features(child, parent)
    is_listed = is_absent & pairs["is_candidate"].to_numpy()
    rows = best_rows(pairs, scores, is_listed, _ABSENT_PER_CHILD, np.unique(child))
    rows = np.union1d(rows[rows >= 0], np.flatnonzero(is_absent & by_name["has a rewrite"]))
    present = best_rows(pairs, scores, is_edge, 1, child[rows])[:, 0]
    rows, present = rows[present >= 0], present[present >= 0]

    shares, low, high, old = log_shares(scores, child), child[rows], parent[rows], parent[present]
    up = strongest(encoded.up, _PARENTS_FOLLOWED)
    above = up[high].tocoo()
    is_held = graph.is_under(low[above.row], above.col)
    # Which parents the candidate's own children have besides.
    also_under = divided(encoded.down, encoded.child_counts + 1.0) @ up
    columns = {
        "score": scores[rows],
        "share": shares[rows],
        "lead over the parent": scores[rows] - scores[present],
        "parent's share": shares[present],
        "below the parent": graph.is_under(high, old),
        "is a sibling": paired(up[low], up[high]) > 0,
        "is an uncle": paired(up[old], up[high]) > 0,
        "ancestors held": np.bincount(above.row, is_held, len(rows)) / up[high].sum(axis=1).clip(1),
        "like the parent": cosines(encoded.vectors["meaning"], high, old),
        "shares children with the parent": paired(also_under[high], up[low]),
        "parents": np.log(encoded.parent_counts[low]),
        "children": np.log1p(encoded.child_counts[low]),
        "parent's children": np.log(encoded.child_counts[old]),
        "levels gained": np.arcsinh(graph.levels[high] - graph.levels[old]),
        "child is defined": encoded.has_definition[low],
    }
    columns |= {name: values[rows] for name, values in by_name.items()}
    columns |= patterns.lineage_features(low, high)
    features = table.features.iloc[rows].reset_index(drop=True)
    leads = (features - table.features.to_numpy()[present]).add_prefix("lead in ")
    return rows, pd.concat([as_table(columns), features, leads], axis=1)
