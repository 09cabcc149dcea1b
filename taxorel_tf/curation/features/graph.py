"""The features of a pair that come from the taxonomy round the parent."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from taxorel_tf.curation.candidates.shortlists import Neighbours
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.text import Columns, similarity_tables
from taxorel_tf.curation.matrices import cells, cosines, runs_of, unit

# From children and other rows to named scores [others, children].
Tables = Callable[[np.ndarray, np.ndarray], Iterable[tuple[str, np.ndarray]]]


def votes(
    encoded: EncodedTaxonomy, child: np.ndarray, parent: np.ndarray, neighbours: Neighbours
) -> Columns:
    rows = pd.Index(neighbours.children).get_indexer(child)
    by_meaning = votes_of(encoded, "meaning", neighbours.in_meaning, rows, parent)
    return by_meaning | votes_of(encoded, "wording", neighbours.in_wording, rows, parent)


def votes_of(
    encoded: EncodedTaxonomy,
    view: str,
    voters: sparse.csr_array,
    rows: np.ndarray,
    parent: np.ndarray,
) -> Columns:
    """The log-shares of the voters in `rows` that are under each parent, or near it."""
    up = encoded.relatives["grandparent"]
    names = "", " for children", " for grandparent", " for uncles"
    shares = around(voters @ up, up, rows, parent)
    return {
        f"{view} votes{name}": np.log(one + 0.003) for name, one in zip(names, shares, strict=True)
    }


def around(
    shares: sparse.csr_array, up: sparse.csr_array, rows: np.ndarray, parent: np.ndarray
) -> list[np.ndarray]:
    """In `rows` of `shares`: each parent's own, its children's, its parents', and its siblings'."""
    above, matrices = up[parent].tocoo(), (shares, shares @ up)
    return [cells(matrix, rows, parent) for matrix in matrices] + [
        np.bincount(above.row, cells(matrix, rows[above.row], above.col), len(parent))
        for matrix in matrices
    ]


def shape(encoded: EncodedTaxonomy, child: np.ndarray, parent: np.ndarray) -> Columns:
    is_edge, is_leaf = encoded.is_edge(child, parent), encoded.child_counts == 0
    siblings = encoded.child_counts[parent] - is_edge
    leaves = (encoded.down @ is_leaf)[parent] - (is_edge & is_leaf[child])
    leaf_share = (leaves + 0.5) / (siblings + 1) - 0.5
    return {
        "siblings": np.log1p(siblings),
        "no siblings": siblings == 0,
        "one sibling": siblings == 1,
        "leaves among siblings": leaf_share * is_leaf[child],
        "leaves beside a branch": leaf_share * ~is_leaf[child],
        "siblings of a branch": np.log1p(siblings) * ~is_leaf[child],
        "depth": np.log1p(encoded.graph.levels[parent]),
        "depth above a branch": np.log1p(encoded.graph.levels[parent]) * ~is_leaf[child],
    }


def cohesion(encoded: EncodedTaxonomy, child: np.ndarray, parent: np.ndarray) -> Columns:
    """How like one another the parent's other children are, and how like their mean the child."""
    is_edge, sums = encoded.is_edge(child, parent), encoded.family_sums
    siblings = encoded.child_counts[parent] - is_edge
    product = cosines(encoded.likeness, child, parent, sums)
    parents, rows = np.unique(parent, return_inverse=True)
    square = cosines(sums, parents, parents)[rows] - is_edge * (2 * product - 1)
    return {
        "cohesion of siblings": (square - siblings + 0.3) / (siblings * (siblings - 1) + 1),
        "centre of siblings": (product - is_edge) / square.clip(0.01) ** 0.5 * (siblings > 0),
    }


def similarities(
    encoded: EncodedTaxonomy,
    child: np.ndarray,
    parent: np.ndarray,
    described: np.ndarray,
    more: Tables | None,
) -> Columns:
    """How like the child is to the parent, and to the parent's other children and parents."""
    groups = {}
    for name, links in encoded.relatives.items():
        pair, other = links[parent].tocoo().coords
        is_other = other != child[pair]
        pair, other = pair[is_other], other[is_other]
        if name == "sibling":
            groups[name] = pair, encoded.descriptions.peer_rows(children=child[pair], peers=other)
        else:
            groups[name] = pair, encoded.descriptions.rows(children=child[pair], parents=other)
    children, row = np.unique(child, return_inverse=True)
    is_needed = np.zeros(len(encoded.senses), bool)
    is_needed[np.concatenate([described, *(other for _, other in groups.values())])] = True
    others, column = np.flatnonzero(is_needed), np.cumsum(is_needed) - 1

    names, tables = zip(
        *_tables(encoded, children, others), *(more(children, others) if more else ()), strict=True
    )
    scores = np.array(tables).reshape(len(names), -1)  # [views, others * children]
    direct = scores.take(column[described] * len(children) + row, axis=1)
    found = {"{}": direct}
    for name, (pair, other) in groups.items():
        relatives = scores.take(column[other] * len(children) + row[pair], axis=1)
        found[f"{{}} best {name}"], mean = _best_and_mean(pair, relatives, direct)
        if name == "sibling":
            found["{} mean sibling"] = mean
    columns = {
        pattern.format(view): values
        for pattern, table in found.items()
        for view, values in zip(names, table, strict=True)
    }
    pair, sibling = groups["sibling"]
    heads = encoded.wording.heads
    counts = np.bincount(pair, minlength=len(child))
    shared = np.bincount(pair, heads[sibling] == heads[child[pair]], len(child))
    return columns | {"siblings with the same head": shared / (counts + 1)}


def _tables(
    encoded: EncodedTaxonomy, children: np.ndarray, others: np.ndarray
) -> Iterator[tuple[str, np.ndarray]]:
    """Scores [others, children]: those of the texts, and two that need edges."""
    yield from similarity_tables(encoded, children, others)
    likeness = encoded.likeness
    family = unit(likeness[children] + unit(encoded.family_sums[children]))
    both = likeness[others] @ np.vstack([family, encoded.expected[children]]).T
    yield from zip(("family", "expected"), np.hsplit(both, 2), strict=True)


def _best_and_mean(
    pair: np.ndarray, scores: np.ndarray, default: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Of the columns of each pair, which `pair` lists in order; `default` for one with none."""
    best, mean = default.copy(), default.copy()
    starts, counts = runs_of(pair)
    best[:, pair[starts]] = np.maximum.reduceat(scores, starts, axis=1)
    mean[:, pair[starts]] = np.add.reduceat(scores, starts, axis=1) / counts
    return best, mean
