"""The named features by which a parent is weighed for a child."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import logit

from taxorel_tf.curation.candidates.shortlists import Neighbours
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.wording import WHOLE
from taxorel_tf.curation.matrices import blocks, cells, paired, runs_of, unit

Columns = dict[str, np.ndarray]

_PAIRS_A_BLOCK = 512
_FLOOR = 1e-4


def pair_features(
    encoded: EncodedTaxonomy, pairs: pd.DataFrame, neighbours: Neighbours
) -> pd.DataFrame:
    """A row for each pair. It is quickest if pairs that stand together have parents in common."""
    if pairs.empty:
        return pd.DataFrame(index=pairs.index)
    child, parent = pairs["child"].to_numpy(), pairs["parent"].to_numpy()
    described = encoded.descriptions.rows(children=child, parents=parent)
    parts = [
        _similarities(encoded, child[block], parent[block], described[block])
        for block in blocks(len(pairs), _PAIRS_A_BLOCK)
    ]
    columns = {
        **_mentions(encoded, child, described),
        **{name: np.concatenate([part[name] for part in parts]) for name in parts[0]},
        **_relations(encoded, child, described),
        **_votes(encoded, child, parent, neighbours),
        **_shape(encoded, child, parent),
    }
    values = np.array(list(columns.values()), np.float32)
    return pd.DataFrame(values.T, pairs.index, list(columns), copy=False)


def relation_probabilities(encoded: EncodedTaxonomy, features: pd.DataFrame) -> pd.DataFrame:
    names = encoded.encoder.labels.names
    logs = features[[f"relation {name}" for name in names]]
    return np.exp(logs).set_axis(names, axis=1).clip(0, 1)


def _relations(encoded: EncodedTaxonomy, child: np.ndarray, parent: np.ndarray) -> Columns:
    labels = encoded.encoder.labels
    probabilities = encoded.encoder.relate(encoded.encodings, x=child, y=parent)
    is_a = probabilities @ labels.is_a
    logs = np.log(probabilities.T + _FLOOR)
    columns = {f"relation {name}": log for name, log in zip(labels.names, logs, strict=True)}
    return columns | {"is_a": logit(is_a.clip(_FLOOR, 1 - _FLOOR))}


def _votes(
    encoded: EncodedTaxonomy, child: np.ndarray, parent: np.ndarray, neighbours: Neighbours
) -> Columns:
    rows = pd.Index(neighbours.children).get_indexer(child)
    columns = {}
    for name, voters in (("meaning", neighbours.in_meaning), ("wording", neighbours.in_wording)):
        votes = voters @ encoded.up
        second_hand = votes @ encoded.up
        columns[f"{name} votes"] = cells(votes, rows, parent)
        columns[f"{name} votes for children"] = cells(second_hand, rows, parent)
        above = encoded.relatives["grandparent"][parent].tocoo()
        for reach, matrix in (("grandparent", votes), ("uncles", second_hand)):
            values = cells(matrix, rows[above.row], above.col)
            columns[f"{name} votes for {reach}"] = np.bincount(above.row, values, len(parent))
    return {name: np.log(shares + 0.003) for name, shares in columns.items()}


def _shape(encoded: EncodedTaxonomy, child: np.ndarray, parent: np.ndarray) -> Columns:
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


def _mentions(encoded: EncodedTaxonomy, child: np.ndarray, parent: np.ndarray) -> Columns:
    wording, columns = encoded.wording, {}
    parent_term, child_term = wording.shares[parent], wording.shares[child]
    for name, term, text in (
        ("parent in term", parent_term, wording.in_term[child]),
        ("parent in definition", parent_term, wording.in_definition[child]),
        ("parent early in definition", parent_term, wording.early_in_definition[child]),
        ("child in term", child_term, wording.in_term[parent]),
        ("child in definition", child_term, wording.in_definition[parent]),
    ):
        columns[name] = paired(term, text)
        columns[f"whole {name}"] = columns[name] > WHOLE
    lengths = np.log1p(wording.lengths[parent])
    return columns | {
        "same head": wording.heads[child] == wording.heads[parent],
        "parent length": lengths,
        "length named in term": lengths * columns["whole parent in term"],
        "length named in definition": lengths * columns["whole parent in definition"],
    }


def _similarities(
    encoded: EncodedTaxonomy, child: np.ndarray, parent: np.ndarray, described: np.ndarray
) -> Columns:
    """How like the child is to the parent, and to the parent's other children and parents."""
    groups = {}
    for name, links in encoded.relatives.items():
        pair, other = links[parent].tocoo().coords
        is_other = other != child[pair]
        pair, other = pair[is_other], other[is_other]
        groups[name] = pair, encoded.descriptions.rows(children=child[pair], parents=other)
    children, row = np.unique(child, return_inverse=True)
    is_needed = np.zeros(len(encoded.senses), bool)
    is_needed[np.concatenate([described, *(other for _, other in groups.values())])] = True
    others, column = np.flatnonzero(is_needed), np.cumsum(is_needed) - 1

    names, tables = zip(*_views(encoded, children, others), strict=True)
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


def _views(
    encoded: EncodedTaxonomy, children: np.ndarray, others: np.ndarray
) -> Iterator[tuple[str, np.ndarray]]:
    """Scores [others, children] of several kinds."""
    yield "fit", encoded.roles["parent"][others] @ encoded.roles["child"][children].T
    for name, vectors in encoded.vectors.items():
        yield name, vectors[others] @ vectors[children].T
    likeness = encoded.likeness
    family = unit(likeness[children] + unit(encoded.down[children] @ likeness))
    both = likeness[others] @ np.vstack([family, encoded.expected[children]]).T
    yield from zip(("family", "expected"), np.hsplit(both, 2), strict=True)
    for name in ("spelling", "definition", "text"):
        bags = getattr(encoded.wording, name)
        yield name, (bags[others] @ bags[children].T).toarray()


def _best_and_mean(
    pair: np.ndarray, scores: np.ndarray, default: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Of the columns of each pair, which `pair` lists in order; `default` for one with none."""
    best, mean = default.copy(), default.copy()
    starts, counts = runs_of(pair)
    best[:, pair[starts]] = np.maximum.reduceat(scores, starts, axis=1)
    mean[:, pair[starts]] = np.add.reduceat(scores, starts, axis=1) / counts
    return best, mean
