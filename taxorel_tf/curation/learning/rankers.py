"""Learning from a taxonomy's own edges which parent it would choose.

A ranker starts from a stored rule, and departs from it as far as the examples warrant. So a
taxonomy of ten edges is judged by the model, and one of thousands by its own usage.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from taxorel_tf.curation.features.candidate_table import CandidateTable
from taxorel_tf.curation.learning.fitting import Rule, choice_loss, log_shares, refined
from taxorel_tf.curation.learning.network import Network, fit_network

_PENALTY = 20.0
_CHILDREN_FOR_NETWORK = 150


def fit_ranker(examples: CandidateTable, rule: Rule) -> Rule:
    """Scores whose softmax over a child's candidates says how likely each is to be its parent."""
    child, is_edge, features = _teaching_rows(examples)
    return refined(rule, features, choice_loss(child, is_edge), _PENALTY)


def fit_shares(examples: CandidateTable, rule: Rule) -> Callable[[CandidateTable], np.ndarray]:
    """The ranker, joined by a network if there are examples enough. It gives each pair's share."""
    scorers: list[Rule | Network] = [fit_ranker(examples, rule)]
    child, is_edge, features = _teaching_rows(examples)
    if len(np.unique(child)) >= _CHILDREN_FOR_NETWORK:
        scorers.append(
            fit_network(features, child, lambda rows: choice_loss(child[rows], is_edge[rows]))
        )

    def shares(table: CandidateTable) -> np.ndarray:
        scores = np.mean([scorer(table.features) for scorer in scorers], axis=0)
        return np.exp(log_shares(scores, table.pairs["child"].to_numpy()))

    return shares


def _teaching_rows(examples: CandidateTable) -> tuple[np.ndarray, np.ndarray, pd.DataFrame]:
    """Those of the children whose parent was shortlisted."""
    pairs = examples.pairs
    rows = pairs.groupby("child")["is_edge"].transform("any").to_numpy(bool)
    return (
        pairs["child"].to_numpy()[rows],
        pairs["is_edge"].to_numpy()[rows],
        examples.features[rows],
    )
