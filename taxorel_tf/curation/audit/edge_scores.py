"""The scores of a taxonomy's edges, of the edges that it lacks, and of other possible parents."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit
from tqdm import tqdm

from taxorel_tf.curation.audit.context_features import (
    GAIN_FEATURES,
    absent_edges,
    gain_features,
    removal_features,
)
from taxorel_tf.curation.audit.edge_features import compare, is_modifier
from taxorel_tf.curation.audit.fault_rate import fault_rate, with_scores
from taxorel_tf.curation.audit.judges import Judges
from taxorel_tf.curation.audit.name_patterns import NamePatterns
from taxorel_tf.curation.audit.pair_rows import best_rows, pair_keys
from taxorel_tf.curation.features.candidate_table import (
    PAIR,
    CandidateTable,
    candidate_table,
    joined,
)
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.text import relation_probabilities
from taxorel_tf.curation.learning.fitting import log_shares
from taxorel_tf.curation.threads import side_by_side

# An edge is compared with its best alternatives only, so an audit's shortlist is short.
BREADTH = 1 / 3
_CHILDREN_PER_BLOCK, _OFFERED = 1400, 5


class EdgeScores(NamedTuple):
    """`edges` are present, `absent` are not, and `rate` is the estimated share of gross faults.

    Each table has `child`, `parent`, and the model's probability `is_a`. `edges` and `absent` have
    a `score`, the chance of a fault, and that of a `gross` one.
    `offers` has each child's best other parents, best first.
    """

    edges: pd.DataFrame
    absent: pd.DataFrame
    offers: pd.DataFrame
    rate: float


def score_taxonomy(encoded: EncodedTaxonomy, judges: Judges) -> EdgeScores:
    """Judge every edge that the model can read. There must be one."""
    patterns = NamePatterns(encoded)

    def judge(table: CandidateTable, scores: np.ndarray) -> list[pd.DataFrame]:
        present = table.pairs.loc[table.pairs["is_edge"], PAIR]
        return [
            judged_edges(encoded, judges, table, scores, present),
            judged_absent(encoded, judges, patterns, table, scores),
            offers(encoded, table, scores),
        ]

    by_name = patterns.pairs[patterns.pairs["is_open"]]
    edges, absent, offered = in_blocks(encoded, judges, encoded.children, judge, also=by_name)

    subtle = judges.removed(removal_features(encoded, patterns, edges))
    damaged = judges.thresholds.damaged
    edges = with_scores(edges, "misplaced", subtle, damaged)
    absent = with_scores(absent, "dropped", judges.gained(gain_features(encoded, absent)), damaged)
    return EdgeScores(edges, absent, offered, fault_rate(edges["misplaced"].to_numpy()))


def in_blocks(
    encoded: EncodedTaxonomy,
    judges: Judges,
    children: np.ndarray,
    judge: Callable[[CandidateTable, np.ndarray], list[pd.DataFrame]],
    also: pd.DataFrame | None = None,
) -> list[pd.DataFrame]:
    """The tables that `judge` makes of the children's candidates and the ranker's scores.

    Each core takes some children at a time. If none has a candidate, there are no tables.
    """
    # Relatives have most candidates in common, so they are quicker to weigh together.
    children = encoded.graph.in_tree_order(np.unique(children))

    def tables(block: np.ndarray) -> list[pd.DataFrame]:
        table = candidate_table(encoded, block, breadth=BREADTH, also=also)
        progress.update(len(block))
        return judge(table, judges.ranker(table.features)) if len(table.pairs) else []

    blocks = np.array_split(children, len(children) // _CHILDREN_PER_BLOCK + 1)
    with tqdm(None, "Judging", len(children), leave=False, delay=2, disable=None) as progress:
        return joined([part for part in side_by_side(tables, filter(len, blocks)) if part])


def judged_edges(
    encoded: EncodedTaxonomy,
    judges: Judges,
    table: CandidateTable,
    scores: np.ndarray,
    edges: pd.DataFrame,
) -> pd.DataFrame:
    """`edges`, with the log-odds `misplaced`, the ranker's `fit` and the model's `relation`.

    Each is judged beside its child's present parents, but for any that it `stands_for`.
    """
    stands_for = edges.get("stands_for", edges["parent"])
    features = compare(encoded, table, scores, edges.assign(stands_for=stands_for))
    relations = relation_probabilities(encoded, features)
    return edges.reset_index(drop=True).assign(
        misplaced=judges.misplaced(features),
        fit=features["score"],
        is_a=expit(features["is_a"]),
        relation=relations.idxmax(axis=1),
        part=relations.filter(like="part").sum(axis=1),
        expected=features["expected"],
        is_modifier=is_modifier(features),
        is_alike_in_name_only=features["alike in name only"] > 0,
        paraphrase=_paraphrase(features),
        siblings_is_a=expit(features["siblings' is_a"]),
    )


def _paraphrase(features: pd.DataFrame) -> pd.Series:
    """How alike two definitions are; 0 where the child names its parent, as a kind would."""
    is_open = (features["child is defined"] > 0) & (features["parent is defined"] > 0)
    is_open &= features[["parent in term", "whole parent in definition"]].max(axis=1) == 0
    return is_open * (features["meaning"] + features["definition"]) / 2


def judged_absent(
    encoded: EncodedTaxonomy,
    judges: Judges,
    patterns: NamePatterns,
    table: CandidateTable,
    scores: np.ndarray,
) -> pd.DataFrame:
    """The likeliest absent edges, with the log-odds `dropped` and their `GAIN_FEATURES`."""
    rows, features = absent_edges(encoded, patterns, table, scores)
    absent = table.pairs.iloc[rows][PAIR].reset_index(drop=True)
    absent = absent.assign(
        is_a=expit(features["is_a"]),
        lead=features["lead over the parent"],
        # "Kettle Filters" and "Kettles" share a word, and yet neither is a kind of the other.
        is_by_modifier=(features["whole child in term"] > 0)
        | is_modifier(features) & (features["child is defined"] == 0)
        | (features["all words in name"] > features["same head"])
        & (features["rewrite consistency"] < 0.5),
        is_entailed=(features["rewrite is stated"] > 0) & (features["rewrite lacked"] == 0),
        dropped=judges.dropped(features),
    )
    return absent.join(features[GAIN_FEATURES])


def offers(encoded: EncodedTaxonomy, table: CandidateTable, scores: np.ndarray) -> pd.DataFrame:
    """Each child's best parents that are not yet its ancestors, with their `fit` and `share`."""
    pairs, (child, parent) = table.pairs, table.pairs[PAIR].to_numpy().T
    is_open = pairs["is_candidate"].to_numpy() & ~encoded.graph.is_under(child, parent)
    rows = best_rows(pairs, scores, is_open, _OFFERED, np.unique(child))
    rows = rows[rows >= 0]
    names, present = encoded.wording.names, encoded.up.tocoo()
    return pairs.iloc[rows][PAIR].assign(
        is_namesake=np.isin(
            pair_keys(child[rows], names[parent[rows]]), pair_keys(present.row, names[present.col])
        ),
        fit=scores[rows],
        share=np.exp(log_shares(scores, child))[rows],
        is_a=expit(table.features["is_a"].to_numpy()[rows]),
    )
