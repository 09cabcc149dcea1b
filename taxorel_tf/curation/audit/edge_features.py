"""The features of an edge: beside its child's other possible parents, and beside its siblings."""

import numpy as np
import pandas as pd

from taxorel_tf.curation.features.candidate_table import PAIR, CandidateTable
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.text import Columns, as_table, relations
from taxorel_tf.curation.matrices import cosines, indices_in_runs, paired, strongest

_ALTERNATIVES, _CO_PARENTS, _SIBLINGS = 8, 3, 8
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

    def others(among: str, count: int, *, are_co_parents: bool) -> np.ndarray:
        rows = best_rows(pairs, scores, pairs[among].to_numpy(), count, child)
        is_co_parent = is_edge[rows] & (parents[rows] != stands_for[:, None])
        return np.where((rows != own[:, None]) & (is_co_parent == are_co_parents), rows, -1)

    def likeness(rows: np.ndarray) -> np.ndarray:
        ends = parent.repeat(rows.shape[1]), parents[rows].ravel()
        return cosines(encoded.vectors["meaning"], *ends).reshape(rows.shape) * (rows >= 0)

    alternatives = others("is_candidate", _ALTERNATIVES, are_co_parents=False)
    odds = np.exp((scores[alternatives] - scores[own, None]).clip(-30, 30)) * (alternatives >= 0)
    total = 1 + odds.sum(axis=1)
    shares = odds / total[:, None]
    kinship = _kinship(encoded, parent, parents[alternatives])
    columns = {name: np.log(paired(shares, is_so) + _FLOOR) for name, is_so in kinship.items()}
    # A better parent further down does not make an edge wrong, only too general.
    is_below = kinship["share below"]
    best = _first_of(np.where(is_below, -1, alternatives), default=own)
    best_below = _first_of(np.where(is_below, alternatives, -1), default=own)

    co_parents = others("is_edge", _CO_PARENTS, are_co_parents=True)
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
        "margin to co-parent": scores[own] - scores[best_co_parent],
        "like a co-parent": likeness(co_parents).max(axis=1),
        "implied by a co-parent": is_implied,
        "is a branch": encoded.child_counts[child] > 0,
        "child is defined": encoded.has_definition[child],
        "parent is defined": encoded.has_definition[parent],
        "taxonomy size": np.full(len(own), np.log(np.clip(encoded.size, 20, 1000))),
    }
    columns |= _beside_siblings(encoded, child, parent, is_a[own])
    features = table.features.iloc[own].reset_index(drop=True)
    leads = (features - table.features.to_numpy()[best]).add_prefix("lead in ")
    return pd.concat([as_table(columns), features, leads], axis=1)


def rows_of(pairs: pd.DataFrame, child: np.ndarray, parent: np.ndarray) -> np.ndarray:
    """The row of each (child, parent) in `pairs`, or -1."""
    keys = pair_keys(*pairs[PAIR].to_numpy().T)
    return pd.Index(keys).get_indexer(pair_keys(child, parent))


def pair_keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One integer for each pair of indices."""
    return first.astype(np.int64) << 32 | second.astype(np.int64)


def best_rows(
    pairs: pd.DataFrame, scores: np.ndarray, among: np.ndarray, count: int, children: np.ndarray
) -> np.ndarray:
    """[children, count]: each child's best-scored rows where `among` holds, and then -1."""
    rows, owners = np.flatnonzero(among), pairs["child"].to_numpy()
    rows = rows[np.lexsort([-scores[rows], owners[rows]])]
    ranks = indices_in_runs(owners[rows])
    rows, ranks = rows[ranks < count], ranks[ranks < count]
    distinct = np.unique(owners)
    best = np.full((len(distinct), count), -1)
    best[distinct.searchsorted(owners[rows]), ranks] = rows
    return best[distinct.searchsorted(children)]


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


def _beside_siblings(
    encoded: EncodedTaxonomy, child: np.ndarray, parent: np.ndarray, is_a: np.ndarray
) -> Columns:
    """How well the parent's other children fit it, and each other.

    If none does, the parent is a catch-all such as "Other", or its name is misread.
    """
    parents, row = np.unique(parent, return_inverse=True)
    families = strongest(encoded.down[parents], _SIBLINGS)
    family, member = families.tocoo().coords
    described = encoded.descriptions.rows(children=member, parents=parents[family])
    meaning = encoded.vectors["meaning"]
    sums = families @ meaning
    sizes = np.bincount(family, minlength=len(parents))
    values = {
        "is_a": relations(encoded, member, described)["is_a"],
        "meaning": cosines(meaning, member, described),
        "cohesion": (np.vecdot(meaning[member], sums[family]) - 1) / (sizes[family] - 1).clip(1),
    }
    own = rows_of(pd.DataFrame({"child": member, "parent": family}), child, row)
    count = sizes[row] - (own >= 0)
    columns = {}
    for name, value in values.items():
        totals = np.bincount(family, value, len(parents))[row] - np.pad(value, (0, 1))[own]
        columns[f"siblings' {name}"] = totals / count.clip(1)
    return columns | {"is_a over siblings": (is_a - columns["siblings' is_a"]) * (count > 0)}
