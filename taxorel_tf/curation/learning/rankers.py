"""Learning a taxonomy's habits from its own edges: which parent it would choose, and which not.

Each learner starts from a rule that needs no examples, and departs from it as far as the examples
warrant. So a taxonomy of ten edges is judged by the model, and one of thousands by its own usage.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from taxorel_tf.curation.features.candidate_table import PLANTED
from taxorel_tf.curation.learning.fitting import (
    Rule,
    choice_loss,
    log_shares,
    refined,
    yes_or_no_loss,
)

# The rules to start from, as benchmarks/curation_rules.py fits them for the shipped model.
PARENT_RULE = Rule(
    {
        "is_a": 0.09,
        "meaning": 6.87,
        "meaning votes": 0.43,
        "siblings": 0.65,
        "parent early in definition": 1.87,
        # A definition resembles those of its siblings, and is more specific than its parent's.
        "definition mean sibling": 2.66,
        "definition": -1.98,
    }
)
DOUBT_RULE = Rule(
    {
        "is_a": -0.08,
        "share within": -0.96,
        "meaning": -2.32,
        "lead in meaning mean sibling": -3.16,
        "lead in definition mean sibling": -0.72,
    },
    bias=-4.59,
)

# An audit holds closer to the rules, as some of the edges that it learns from are wrong.
_PLACING_STIFFNESS, _AUDIT_STIFFNESS = 20.0, 80.0
_CHILDREN_FOR_TREES = 150
# Planted edges are given this weight beside the present ones, though real faults are rarer.
_PLANTED_ODDS, _EXPECTED_ODDS = 0.3, 0.05


def fit_ranker(
    pairs: pd.DataFrame,
    features: pd.DataFrame,
    rule: Rule = PARENT_RULE,
    stiffness: float = _AUDIT_STIFFNESS,
) -> Rule:
    """Scores whose softmax over a child's candidates says how likely each is to be its parent."""
    rows = _teaching_rows(pairs)
    loss = choice_loss(pairs["child"].to_numpy()[rows], pairs["is_edge"].to_numpy()[rows])
    return refined(rule, features[rows], loss, stiffness)


def fit_placer(
    pairs: pd.DataFrame, features: pd.DataFrame, rule: Rule = PARENT_RULE
) -> Callable[[pd.DataFrame, pd.DataFrame], np.ndarray]:
    """The ranker, joined by boosted trees if there are examples enough. Gives pairs' shares."""
    ranker, rows = fit_ranker(pairs, features, rule, _PLACING_STIFFNESS), _teaching_rows(pairs)

    def with_ranker(pairs: pd.DataFrame, features: pd.DataFrame) -> pd.DataFrame:
        return features.assign(ranker=log_shares(ranker(features), pairs["child"].to_numpy()))

    trees = None
    if pairs["child"][rows].nunique() >= _CHILDREN_FOR_TREES and not pairs["is_edge"][rows].all():
        from sklearn.ensemble import HistGradientBoostingClassifier  # takes seconds

        trees = HistGradientBoostingClassifier(
            learning_rate=0.07,
            max_leaf_nodes=12,
            min_samples_leaf=40,
            max_features=0.3,
            max_bins=63,
            l2_regularization=1.0,
            early_stopping=False,
            random_state=0,
        ).fit(with_ranker(pairs[rows], features[rows]), pairs["is_edge"][rows])

    def shares(pairs: pd.DataFrame, features: pd.DataFrame) -> np.ndarray:
        features = with_ranker(pairs, features)
        scores = features["ranker"].to_numpy()
        if trees is not None:
            scores = (scores + trees.decision_function(features)) / 2
        return np.exp(log_shares(scores, pairs["child"].to_numpy()))

    return shares


def fit_judge(trials: pd.DataFrame, features: pd.DataFrame) -> Rule:
    """The log-odds that an edge is wrong, learned by telling planted edges from present ones."""
    kinds = trials["kind"]
    is_planted = (kinds != "present").to_numpy()
    totals = {"present": 1.0} | {kind: share * _PLANTED_ODDS for kind, share in PLANTED.items()}
    weights = kinds.map(totals).to_numpy(float) / kinds.map(kinds.value_counts()).to_numpy(float)
    weights = weights * np.count_nonzero(~is_planted)
    loss = yes_or_no_loss(is_planted, weights, shift=np.log(_PLANTED_ODDS / _EXPECTED_ODDS))
    return refined(DOUBT_RULE, features, loss, _AUDIT_STIFFNESS)


def _teaching_rows(pairs: pd.DataFrame) -> np.ndarray:
    """A parent that is there only because it is the parent would teach that poor ones are right."""
    is_found = (pairs["is_candidate"] & pairs["is_edge"]).groupby(pairs["child"]).transform("any")
    return (pairs["is_candidate"] & is_found).to_numpy(bool)
