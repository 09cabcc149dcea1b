"""Scoring a term's candidate parents, in two stages.

A linear ranker learns this taxonomy's usage from its own edges. Those edges never show a leaf as a
parent, nor how new terms differ from old ones. So a network, which was fitted once on the terms
that curators really added to other taxonomies, has the last word.
"""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import logit

from taxorel_tf.curation.features.candidate_table import PAIR, CandidateTable
from taxorel_tf.curation.features.graph import around
from taxorel_tf.curation.features.text import as_table
from taxorel_tf.curation.learning.fitting import Rule, log_shares
from taxorel_tf.curation.learning.rankers import fit_ranker
from taxorel_tf.curation.matrices import runs_of

SURE = 0.9
_FLOOR, _WEIGHT_OF_UNSURE = 0.01, 0.05
# Of the first parent, and of the best candidate by each: what says whether any parent is good.
_SUMMARISED = [
    *("cosine", "meaning", "fit", "is_a", "text", "spelling", "meaning best sibling"),
    *("text best sibling", "meaning mean sibling", "supported information", "genus at the start"),
    *("all parent's words in term", "term covered by contained name", "same head"),
    *("term's words in path", "rewrite as parent"),
]
_OF_FIRST_PARENT = [
    *("no siblings", "siblings", "term has a definition", "parent has a definition"),
    *("local share", "local share of children", "local share of parents", "parents of parent"),
    *("meaning votes", "name votes", "examples", "local accuracy"),
]


class LocalRanker:
    """`rule`, refined on `examples`, a candidate table of some of the taxonomy's own concepts.

    `reliability` is how often its sure choices for those are right. No score should claim more.
    """

    def __init__(self, examples: CandidateTable, up: sparse.csr_array, rule: Rule) -> None:
        self._up, pairs, features = up, examples.pairs, examples.features
        self._rule = fit_ranker(examples, rule)

        child = pairs["child"].to_numpy()
        self._count = len(np.unique(child))
        logs = log_shares(self._rule(features), child)
        best = _best_rows(logs, child)
        is_right = pairs["is_edge"].to_numpy()[best]
        self._accuracy = (is_right.sum() + 2) / (self._count + 4)
        # Where few edges can be foreseen, even the choices that look sure are often wrong.
        weights = np.where(logs[best] > np.log(SURE), 1, _WEIGHT_OF_UNSURE)
        self.reliability = (weights @ is_right + 1) / (weights.sum() + 2)

    def features(self, table: CandidateTable, *, are_new: bool = True) -> pd.DataFrame:
        """The table's features, and the ranker's shares of each parent and of those round it."""
        child, parent = table.pairs[PAIR].to_numpy().T
        logs = log_shares(self._rule(table.features), child)
        shares = sparse.csr_array((np.exp(logs), (child, parent)), self._up.shape)
        itself, children, parents, siblings = around(shares, self._up, child, parent)
        nearby = {
            "local share": itself,
            "local share of children": children,
            "local share of parents": parents,
            "local share of siblings": siblings - itself * np.diff(self._up.indptr)[parent],
        }
        columns = {name: np.log(values.clip(0) + _FLOOR) for name, values in nearby.items()}
        columns |= {
            "local log share": logs,
            "examples": np.full(len(child), np.log1p(min(self._count, 500))),
            "local accuracy": np.full(len(child), logit(self._accuracy)),
            "is new": np.full(len(child), are_new),
        }
        return pd.concat([table.features, as_table(columns, table.pairs.index)], axis=1)


def blend_features(scores: np.ndarray, features: pd.DataFrame) -> pd.DataFrame:
    """What a final linear score is made of, given the network's `scores`.

    The local ranker still adds to the network, but it shuns every leaf. So the blend can make up
    for that where the term is a leaf's name with words before it, as "Latex Mattresses" is.
    """
    refines_leaf = (features["no siblings"] * features["longest name ending term"]).to_numpy()
    is_bare = features["term has a definition"].to_numpy() == 0
    columns = {
        "network score": scores,
        "local log share": features["local log share"].to_numpy(),
        "refines a leaf": refines_leaf,
        "refines a leaf by name alone": refines_leaf * is_bare,
    }
    return as_table(columns, features.index)


def summary(child: np.ndarray, features: pd.DataFrame, scores: np.ndarray) -> pd.DataFrame:
    """A row for each child, by which it is judged whether it has a good parent."""
    starts, best = runs_of(child)[0], _best_rows(scores, child)
    shares = np.exp(log_shares(scores, child))
    first = features.iloc[best][_SUMMARISED + _OF_FIRST_PARENT].set_axis(child[starts])
    highest = np.maximum.reduceat(features[_SUMMARISED].to_numpy(), starts)
    columns = {
        "share": logit(shares[best].clip(1e-3, 1 - 1e-3)),
        "concentration": np.add.reduceat(shares**2, starts),
        "score": scores[best],
        **{f"highest {name}": one for name, one in zip(_SUMMARISED, highest.T, strict=True)},
    }
    return pd.concat([first, as_table(columns, first.index)], axis=1)


def _best_rows(scores: np.ndarray, child: np.ndarray) -> np.ndarray:
    """The row of each child's highest score."""
    starts, sizes = runs_of(child)
    return np.lexsort([-scores, starts.repeat(sizes)])[starts]
