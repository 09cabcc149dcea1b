"""The model's opinion of every edge of a taxonomy, and of the edges that it lacks."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit
from tqdm import tqdm

from taxorel_tf.curation.cues import defines_a_part, is_alike_in_name_only, says_the_same
from taxorel_tf.curation.evidence import Evidence
from taxorel_tf.curation.figures import relation_probabilities
from taxorel_tf.curation.fitting import Rule, log_shares
from taxorel_tf.curation.habits import fit_judge, fit_ranker
from taxorel_tf.curation.rivals import Comparison, compare_with_rivals
from taxorel_tf.curation.survey import PAIR, Survey, groups_of_children, joined, survey
from taxorel_tf.curation.threads import side_by_side

# An edge is compared with its best rivals only, so an audit needs a shorter list than placement.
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

    `edges` adds `doubt`, the best `rival` (-1 for none), whether it `is_beaten` by that, and the
    likeliest `relation` with its `certainty`. An edge that rests on a shared word alone is `outbid`
    by the log-odds of is-a that the model gives the rival over it.
    `absent` has each child's likeliest further parent, with its `score`.
    """

    edges: pd.DataFrame
    absent: pd.DataFrame


def weigh_edges(evidence: Evidence) -> Opinions:
    """Learn from the first group of children and judge all, each by learners that never saw it."""
    first, *rest = groups_of_children(evidence)
    examples = survey(evidence, first, breadth=_BREADTH, planting=True)
    rankers = _fit_by_fold(evidence, fit_ranker, examples.pairs, examples.figures)

    def compared(surveyed: Survey) -> tuple[np.ndarray, Comparison]:
        scores = _score_by_fold(evidence, rankers, surveyed.pairs, surveyed.figures)
        return scores, compare_with_rivals(evidence, surveyed, scores)

    scores, comparison = compared(examples)
    judges = _fit_by_fold(evidence, fit_judge, examples.trials, comparison.figures)
    parts = [_opinions(evidence, judges, examples, scores, comparison)]
    for children in tqdm(rest, "Judging", leave=False, delay=2, disable=None):
        surveyed = survey(evidence, children, breadth=_BREADTH)
        parts.append(_opinions(evidence, judges, surveyed, *compared(surveyed)))
    return Opinions(*joined(parts))


def _fit_by_fold(
    evidence: Evidence,
    fit: Callable[[pd.DataFrame, pd.DataFrame], Rule],
    rows: pd.DataFrame,
    figures: pd.DataFrame,
) -> list[Rule]:
    folds = evidence.lots[rows["child"]] % _FOLDS
    return side_by_side(lambda n: fit(rows[folds != n], figures[folds != n]), range(_FOLDS))


def _score_by_fold(
    evidence: Evidence, rules: Sequence[Rule], rows: pd.DataFrame, figures: pd.DataFrame
) -> np.ndarray:
    folds = evidence.lots[rows["child"]] % _FOLDS
    return np.choose(folds, [rule(figures) for rule in rules])


def _opinions(
    evidence: Evidence,
    judges: Sequence[Rule],
    surveyed: Survey,
    scores: np.ndarray,
    comparison: Comparison,
) -> Opinions:
    own, rival, figures = comparison.own, comparison.best_rival, comparison.figures
    parents, is_beaten = surveyed.pairs["parent"].to_numpy(), scores[rival] > scores[own]
    log_odds = surveyed.figures["is_a"].to_numpy().clip(-_SURE, _SURE)
    # A child is more surely a kind of its grandparent, which says nothing against its parent.
    is_elsewhere = is_beaten & ~evidence.graph.is_under(parents[own], parents[rival])
    is_misled = is_alike_in_name_only(evidence, *surveyed.trials[PAIR].to_numpy().T)
    is_present = surveyed.trials["kind"] == "present"
    edges = surveyed.trials[PAIR].assign(
        doubt=expit(_score_by_fold(evidence, judges, surveyed.trials, figures)),
        rival=_suggested(evidence, surveyed.pairs, scores, comparison),
        is_beaten=is_beaten,
        outbid=(log_odds[rival] - log_odds[own]).clip(0) * (is_elsewhere & is_misled),
    )
    edges = _with_relations(evidence, edges[is_present], figures[is_present])
    return Opinions(edges, _absent(evidence, surveyed, scores))


def _suggested(
    evidence: Evidence, pairs: pd.DataFrame, scores: np.ndarray, comparison: Comparison
) -> np.ndarray:
    """The best rival, or else a better namesake of the parent below it, as was likely meant."""
    own, rival, parents = comparison.own, comparison.best_rival, pairs["parent"].to_numpy()
    namesakes = pd.Series(scores).groupby([pairs["child"], evidence.wording.names[parents]])
    best = namesakes.transform("idxmax").to_numpy()[own]
    is_meant = (pairs["is_candidate"] & ~pairs["is_edge"]).to_numpy()[best]
    is_meant &= evidence.graph.is_under(parents[best], parents[rival])
    return np.where(rival == own, -1, parents[np.where(is_meant, best, rival)])


def _with_relations(evidence: Evidence, edges: pd.DataFrame, figures: pd.DataFrame) -> pd.DataFrame:
    """The model's likeliest relation, unless the definitions' wording shows another."""
    child, parent = edges[PAIR].to_numpy().T
    is_a, relations = expit(figures["is_a"]), relation_probabilities(evidence, figures)
    is_part = defines_a_part(evidence, child, parent) & (is_a < 0.5)
    is_same = says_the_same(evidence, child, parent)
    certainty = relations.max(axis=1).mask(is_part, 1 - is_a) / (1 + (_IS_A_ADVANTAGE - 1) * is_a)
    return edges.assign(
        is_a=is_a,
        relation=relations.idxmax(axis=1).mask(is_part, "part_of").mask(is_same, "synonym"),
        certainty=certainty.mask(is_same, _SYNONYM_CERTAINTY),
    )


def _absent(evidence: Evidence, surveyed: Survey, scores: np.ndarray) -> pd.DataFrame:
    pairs = surveyed.pairs.assign(score=scores, is_a=expit(surveyed.figures["is_a"]))
    pairs = pairs[pairs["is_candidate"] | pairs["is_edge"]]
    weighted = pairs["score"] + np.log(_PRESENT_WEIGHT) * pairs["is_edge"]
    shares = np.exp(log_shares(weighted.to_numpy(), pairs["child"].to_numpy()))
    pairs = pairs.assign(score=shares * pairs["is_a"])[~pairs["is_edge"]]
    best = pairs.sort_values("score", ascending=False, kind="stable").drop_duplicates("child")
    is_implied = evidence.graph.is_under(best["child"], best["parent"])
    # Where a namesake of the child is under that parent, the model is misled by the name.
    child, parent = best[PAIR].to_numpy().T
    names, (lower, upper) = evidence.wording.names, evidence.graph.edges.T
    is_namesake = np.isin(
        names[child] * evidence.size + parent, names[lower] * evidence.size + upper
    )
    return best.loc[~is_implied & ~is_namesake, [*PAIR, "is_a", "score"]]
