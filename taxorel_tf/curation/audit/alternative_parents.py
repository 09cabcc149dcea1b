"""How an edge compares with the other parents that its child could have."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from taxorel_tf.curation.features.candidate_table import PAIR, CandidateTable
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.matrices import cosines, paired

_ALTERNATIVES = 10
_FLOOR = 1e-3


@dataclass(frozen=True)
class Comparison:
    """For each trial: its row of the candidate table, its best alternative's, and its features.

    A trial with no alternative is its own best alternative.
    """

    own: np.ndarray
    best_alternative: np.ndarray
    features: pd.DataFrame


def compare_with_alternatives(
    encoded: EncodedTaxonomy, candidates: CandidateTable, scores: np.ndarray
) -> Comparison:
    """`scores` are the ranker's for `candidates.pairs`. A co-parent is no alternative."""
    graph, trials = encoded.graph, candidates.trials
    pairs = candidates.pairs.assign(score=scores, row=np.arange(len(scores)))
    own = trials[PAIR].merge(pairs, how="left")["row"].to_numpy()

    ranked = pairs[pairs["is_candidate"]].sort_values("score", ascending=False, kind="stable")
    leading = pd.concat([ranked.groupby("child").head(_ALTERNATIVES), pairs[pairs["is_edge"]]])
    others = (
        trials.assign(trial=np.arange(len(trials)))
        .merge(leading.drop_duplicates("row").rename(columns={"parent": "other"}), on="child")
        .query("other != parent")
    )
    is_co_parent = others["is_edge"] & (others["other"] != others["stands_for"])
    co_parents = others[is_co_parent]
    alternatives = others[~is_co_parent & others["is_candidate"]].sort_values(
        "score", ascending=False
    )
    alternatives = alternatives[alternatives.groupby("trial").cumcount() < _ALTERNATIVES - 1]
    # A better place further down does not make an edge wrong, only too general.
    is_below = graph.is_under(alternatives["other"], alternatives["parent"])

    def per_trial(table: pd.DataFrame, values: np.ndarray, how: str, empty: float) -> np.ndarray:
        grouped = pd.Series(values).groupby(table["trial"].to_numpy()).agg(how)
        return grouped.reindex(range(len(trials)), fill_value=empty).to_numpy()

    best_alternative = per_trial(
        alternatives[~is_below], alternatives["row"].to_numpy()[~is_below], "first", -1
    )
    best_alternative = np.where(best_alternative < 0, own, best_alternative)

    trial, parent, other = (alternatives[name].to_numpy() for name in ("trial", "parent", "other"))
    odds = np.exp(np.clip(alternatives["score"].to_numpy() - scores[own][trial], -30, 30))
    total = 1 + per_trial(alternatives, odds, "sum", 0)
    up, meaning = encoded.up, encoded.vectors["meaning"]
    kinship = {
        "below": is_below,
        "above": graph.is_under(parent, other),
        "beside": paired(up[parent], up[other]) > 0,
        "an uncle": paired(up[parent] @ up, up[other]) > 0,
        "a nephew": paired(up[parent], up[other] @ up) > 0,
    }
    kinship["elsewhere"] = ~np.any(list(kinship.values()), axis=0)
    shares = {
        name: per_trial(alternatives, odds * is_so, "sum", 0) / total
        for name, is_so in kinship.items()
    }
    columns = {f"share {name}": np.log(share + _FLOOR) for name, share in shares.items()}

    def likeness(table: pd.DataFrame) -> np.ndarray:
        return cosines(meaning, table["parent"], table["other"])

    has_co_parent = per_trial(co_parents, np.ones(len(co_parents)), "max", 0)
    best_co_parent = per_trial(co_parents, co_parents["score"].to_numpy(), "max", 0)
    columns |= {
        "score": scores[own],
        "share": -np.log(total),
        "share within": np.log(1 / total + shares["below"]),
        "margin": scores[own] - scores[best_alternative],
        "rank": np.log1p(per_trial(alternatives, odds > 1, "sum", 0)),
        "like its alternatives": (
            1 + per_trial(alternatives, odds * likeness(alternatives), "sum", 0)
        )
        / total,
        "has a co-parent": has_co_parent,
        "margin to co-parent": (scores[own] - best_co_parent) * has_co_parent,
        "like a co-parent": per_trial(co_parents, likeness(co_parents), "max", 0),
        "is a branch": encoded.child_counts[trials["child"]] > 0,
    }
    features = candidates.features.iloc[own].reset_index(drop=True)
    leads = (features - candidates.features.to_numpy()[best_alternative]).add_prefix("lead in ")
    features = pd.concat([pd.DataFrame(columns, dtype=np.float32), features, leads], axis=1)
    return Comparison(own, best_alternative, features)
