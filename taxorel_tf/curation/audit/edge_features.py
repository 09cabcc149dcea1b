"""The features of an edge: beside its child's other possible parents, and beside its siblings."""

import numpy as np
import pandas as pd

from taxorel_tf.curation.audit.pair_rows import best_rows, rows_of
from taxorel_tf.curation.audit.relatives import beside_branches, beside_siblings
from taxorel_tf.curation.features.candidate_table import PAIR, CandidateTable
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.text import Columns, as_table
from taxorel_tf.curation.matrices import cosines, paired, strongest

_ALTERNATIVES, _CO_PARENTS = 8, 3
_FLOOR = 1e-3


def compare(
    encoded: EncodedTaxonomy, table: CandidateTable, scores: np.ndarray, edges: pd.DataFrame
) -> pd.DataFrame:
    """`edges` has `child`, `parent`, and the present parent that it `stands_for`, or -1.

    The table's features ignore a child's own edges, so a planted edge can stand for a present one
    without being made. `scores` are the ranker's, for the table's rows.
    """
    graph, pairs = encoded.graph, table.pairs
    child, parent, stands_for = edges[[*PAIR, "stands_for"]].to_numpy().T
    own = rows_of(pairs, child, parent)
    parents, is_edge = pairs["parent"].to_numpy(), pairs["is_edge"].to_numpy()

    def others(among: np.ndarray, count: int, *, are_co_parents: bool) -> np.ndarray:
        rows = best_rows(pairs, scores, among, count, child)
        is_co_parent = is_edge[rows] & (parents[rows] != stands_for[:, None])
        return np.where((rows != own[:, None]) & (is_co_parent == are_co_parents), rows, -1)

    def likeness(rows: np.ndarray) -> np.ndarray:
        ends = parent.repeat(rows.shape[1]), parents[rows].ravel()
        return cosines(encoded.vectors["meaning"], *ends).reshape(rows.shape) * (rows >= 0)

    is_alternative = pairs["is_candidate"].to_numpy() & ~is_modifier(table.features)
    alternatives = others(is_alternative, _ALTERNATIVES, are_co_parents=False)
    odds = np.exp((scores[alternatives] - scores[own, None]).clip(-30, 30)) * (alternatives >= 0)
    total = 1 + odds.sum(axis=1)
    shares = odds / total[:, None]
    kinship = _kinship(encoded, parent, parents[alternatives])
    columns = {name: np.log(paired(shares, is_so) + _FLOOR) for name, is_so in kinship.items()}
    # A better parent further down does not make an edge wrong, only too general.
    is_below = kinship["share below"]
    best = _first_of(np.where(is_below, -1, alternatives), default=own)
    best_below = _first_of(np.where(is_below, alternatives, -1), default=own)

    co_parents = others(is_edge, _CO_PARENTS, are_co_parents=True)
    best_co_parent = _first_of(co_parents, default=own)
    is_implied = graph.is_under(parents[best_co_parent], parent)
    is_a = table.features["is_a"].to_numpy()
    columns |= {
        "score": scores[own],
        "share": -np.log(total),
        "share within": np.log(1 / total + paired(shares, is_below)),
        "margin": scores[own] - scores[best],
        "margin below": scores[own] - scores[best_below],
        "is_a below": np.where(best_below == own, -10, is_a[best_below]),
        "rank": np.log1p((odds > 1).sum(axis=1)),
        "like its alternatives": 1 / total + paired(shares, likeness(alternatives)),
        "has a co-parent": best_co_parent != own,
        "co-parents are rare": (best_co_parent != own) * _rarity_of_co_parents(encoded, child),
        "margin to co-parent": scores[own] - scores[best_co_parent],
        "like a co-parent": likeness(co_parents).max(axis=1),
        "implied by a co-parent": is_implied,
        "is a branch": encoded.child_counts[child] > 0,
        "child is defined": encoded.has_definition[child],
        "parent is defined": encoded.has_definition[parent],
        "alike in name only": _is_alike_in_name_only(encoded, child, parent),
        "taxonomy size": np.full(len(own), np.log(np.clip(encoded.size, 20, 1000))),
    }
    columns |= beside_siblings(encoded, child, parent, is_a[own])
    columns |= beside_branches(encoded, child, parent)
    features = table.features.iloc[own].reset_index(drop=True)
    leads = (features - table.features.to_numpy()[best]).add_prefix("lead in ")
    return pd.concat([as_table(columns), features, leads], axis=1)


def is_modifier(features: pd.DataFrame) -> np.ndarray:
    """Whether the child's name has the parent's, but another head: "Kettle Filters", "Kettles"."""
    return (features["whole parent in term"] > features["same head"]).to_numpy()


def _is_alike_in_name_only(
    encoded: EncodedTaxonomy, child: np.ndarray, parent: np.ndarray
) -> np.ndarray:
    """Whether the names share words, none of which the child's definition bears out."""
    wording = encoded.wording
    shared = wording.in_term[child] * wording.in_term[parent]
    is_borne_out = paired(shared, wording.in_definition[child]) > 0
    return (shared.sum(axis=1) > 0) & ~is_borne_out & encoded.has_definition[child]


def _rarity_of_co_parents(encoded: EncodedTaxonomy, child: np.ndarray) -> np.ndarray:
    """In a file that is otherwise a tree, a second parent is more likely to be a slip."""
    has_several = encoded.parent_counts > 1
    return -np.log(0.02 + (has_several.sum() - has_several[child]) / encoded.size)


def _first_of(rows: np.ndarray, *, default: np.ndarray | int) -> np.ndarray:
    """The first entry of each row that is not -1."""
    first = rows[np.arange(len(rows)), (rows >= 0).argmax(axis=1)]
    return np.where(first >= 0, first, default)


def _kinship(encoded: EncodedTaxonomy, parent: np.ndarray, others: np.ndarray) -> Columns:
    """Where each of `others` [edges, alternatives] stands, seen from the edge's parent."""
    graph, up = encoded.graph, strongest(encoded.up, _CO_PARENTS)
    one, other = parent.repeat(others.shape[1]), others.ravel()
    ones, others_up = up[one], up[other]
    kinship = {
        "share below": graph.is_under(other, one),
        "share above": graph.is_under(one, other),
        "share of siblings": paired(ones, others_up) > 0,
        "share of uncles": paired(ones @ up, others_up) > 0,
        "share of nephews": paired(ones, others_up @ up) > 0,
    }
    kinship["share elsewhere"] = ~np.any(list(kinship.values()), axis=0)
    return {name: is_so.reshape(others.shape) for name, is_so in kinship.items()}
