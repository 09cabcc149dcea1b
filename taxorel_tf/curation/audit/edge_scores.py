"""The model's opinion of every edge of a taxonomy, and of the edges that it lacks."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit
from tqdm import tqdm

from taxorel_tf.curation.audit.alternative_parents import Comparison, compare_with_alternatives
from taxorel_tf.curation.audit.cues import defines_a_part, is_alike_in_name_only, says_the_same
from taxorel_tf.curation.features.candidate_table import (
    PAIR,
    CandidateTable,
    candidate_table,
    groups_of_children,
    joined,
)
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.pairs import relation_probabilities
from taxorel_tf.curation.learning.fitting import Rule, log_shares
from taxorel_tf.curation.learning.rankers import fit_judge, fit_ranker
from taxorel_tf.curation.threads import side_by_side

# An edge is compared with its best alternatives only, so an audit's shortlist is shorter.
_BREADTH = 1 / 3
_FOLDS = 8
# A second parent need not beat the first, so present parents count for this much against it.
_PRESENT_WEIGHT = 0.5
# Is-a is far commoner among a taxonomy's edges than among the pairs that the model learned from.
_IS_A_ADVANTAGE = 10
# Beyond these log-odds the model is simply sure, and more of them tell nothing.
_SURE = 3.0
_SYNONYM_CERTAINTY = 0.8


class Opinions(NamedTuple):
    """Both tables have `child`, `parent`, and the probability `is_a`.

    `edges` adds `doubt`, the best `alternative` (-1 for none), whether that beats it, and the
    likeliest `relation` with its `certainty`. An edge that rests on a shared word alone is `outbid`
    by the log-odds of is-a that the model gives the alternative over it.
    `absent` has each child's likeliest further parent, with its `score`.
    """

    edges: pd.DataFrame
    absent: pd.DataFrame


def weigh_edges(encoded: EncodedTaxonomy) -> Opinions:
    """Learn from the first group of children and judge all, each by learners that never saw it."""
    first, *rest = groups_of_children(encoded)
    examples = candidate_table(encoded, first, breadth=_BREADTH, planting=True)
    rankers = _fit_by_fold(encoded, fit_ranker, examples.pairs, examples.features)

    def compared(candidate_rows: CandidateTable) -> tuple[np.ndarray, Comparison]:
        scores = _score_by_fold(encoded, rankers, candidate_rows.pairs, candidate_rows.features)
        return scores, compare_with_alternatives(encoded, candidate_rows, scores)

    scores, comparison = compared(examples)
    judges = _fit_by_fold(encoded, fit_judge, examples.trials, comparison.features)
    parts = [_opinions(encoded, judges, examples, scores, comparison)]
    for children in tqdm(rest, "Judging", leave=False, delay=2, disable=None):
        candidate_rows = candidate_table(encoded, children, breadth=_BREADTH)
        parts.append(_opinions(encoded, judges, candidate_rows, *compared(candidate_rows)))
    return Opinions(*joined(parts))


def _fit_by_fold(
    encoded: EncodedTaxonomy,
    fit: Callable[[pd.DataFrame, pd.DataFrame], Rule],
    rows: pd.DataFrame,
    features: pd.DataFrame,
) -> list[Rule]:
    folds = encoded.hashes[rows["child"]] % _FOLDS
    return side_by_side(lambda n: fit(rows[folds != n], features[folds != n]), range(_FOLDS))


def _score_by_fold(
    encoded: EncodedTaxonomy, rules: Sequence[Rule], rows: pd.DataFrame, features: pd.DataFrame
) -> np.ndarray:
    folds = encoded.hashes[rows["child"]] % _FOLDS
    return np.choose(folds, [rule(features) for rule in rules])


def _opinions(
    encoded: EncodedTaxonomy,
    judges: Sequence[Rule],
    candidate_rows: CandidateTable,
    scores: np.ndarray,
    comparison: Comparison,
) -> Opinions:
    own, alternative, features = comparison.own, comparison.best_alternative, comparison.features
    parents, is_beaten = (
        candidate_rows.pairs["parent"].to_numpy(),
        scores[alternative] > scores[own],
    )
    log_odds = candidate_rows.features["is_a"].to_numpy().clip(-_SURE, _SURE)
    # A child is more surely a kind of its grandparent, which says nothing against its parent.
    is_elsewhere = is_beaten & ~encoded.graph.is_under(parents[own], parents[alternative])
    is_misled = is_alike_in_name_only(encoded, *candidate_rows.trials[PAIR].to_numpy().T)
    is_present = candidate_rows.trials["kind"] == "present"
    edges = candidate_rows.trials[PAIR].assign(
        doubt=expit(_score_by_fold(encoded, judges, candidate_rows.trials, features)),
        alternative=_suggested(encoded, candidate_rows.pairs, scores, comparison),
        is_beaten=is_beaten,
        outbid=(log_odds[alternative] - log_odds[own]).clip(0) * (is_elsewhere & is_misled),
    )
    edges = _with_relations(encoded, edges[is_present], features[is_present])
    return Opinions(edges, _absent(encoded, candidate_rows, scores))


def _suggested(
    encoded: EncodedTaxonomy, pairs: pd.DataFrame, scores: np.ndarray, comparison: Comparison
) -> np.ndarray:
    """The best alternative, or else a better namesake of the parent below it."""
    own, alternative, parents = (
        comparison.own,
        comparison.best_alternative,
        pairs["parent"].to_numpy(),
    )
    namesakes = pd.Series(scores).groupby([pairs["child"], encoded.wording.names[parents]])
    best = namesakes.transform("idxmax").to_numpy()[own]
    is_meant = (pairs["is_candidate"] & ~pairs["is_edge"]).to_numpy()[best]
    is_meant &= encoded.graph.is_under(parents[best], parents[alternative])
    return np.where(alternative == own, -1, parents[np.where(is_meant, best, alternative)])


def _with_relations(
    encoded: EncodedTaxonomy, edges: pd.DataFrame, features: pd.DataFrame
) -> pd.DataFrame:
    """The model's likeliest relation, unless the definitions' wording shows another."""
    child, parent = edges[PAIR].to_numpy().T
    is_a, relations = expit(features["is_a"]), relation_probabilities(encoded, features)
    is_part = defines_a_part(encoded, child, parent) & (is_a < 0.5)
    is_same = says_the_same(encoded, child, parent)
    certainty = relations.max(axis=1).mask(is_part, 1 - is_a) / (1 + (_IS_A_ADVANTAGE - 1) * is_a)
    return edges.assign(
        is_a=is_a,
        relation=relations.idxmax(axis=1).mask(is_part, "part_of").mask(is_same, "synonym"),
        certainty=certainty.mask(is_same, _SYNONYM_CERTAINTY),
    )


def _absent(
    encoded: EncodedTaxonomy, candidate_rows: CandidateTable, scores: np.ndarray
) -> pd.DataFrame:
    pairs = candidate_rows.pairs.assign(score=scores, is_a=expit(candidate_rows.features["is_a"]))
    pairs = pairs[pairs["is_candidate"] | pairs["is_edge"]]
    weighted = pairs["score"] + np.log(_PRESENT_WEIGHT) * pairs["is_edge"]
    shares = np.exp(log_shares(weighted.to_numpy(), pairs["child"].to_numpy()))
    pairs = pairs.assign(score=shares * pairs["is_a"])[~pairs["is_edge"]]
    best = pairs.sort_values("score", ascending=False, kind="stable").drop_duplicates("child")
    is_implied = encoded.graph.is_under(best["child"], best["parent"])
    # Where a namesake of the child is under that parent, the model is misled by the name.
    child, parent = best[PAIR].to_numpy().T
    names, (lower, upper) = encoded.wording.names, encoded.graph.edges.T
    is_namesake = np.isin(names[child] * encoded.size + parent, names[lower] * encoded.size + upper)
    return best.loc[~is_implied & ~is_namesake, [*PAIR, "is_a", "score"]]
