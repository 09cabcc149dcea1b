"""A taxonomy from a flat list: choose senses, join synonyms, weigh parents, take the best tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from taxorel_tf.curation.build.arborescence import maximum_arborescence
from taxorel_tf.curation.build.pairs import TermPairs
from taxorel_tf.curation.build.parents import ParentOptions
from taxorel_tf.curation.build.senses import listed_senses, senses_in_context
from taxorel_tf.curation.build.synonyms import joined_terms
from taxorel_tf.curation.descriptions import is_readable
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.options import NONE, best_of
from taxorel_tf.curation.learning.fitting import Rule
from taxorel_tf.curation.learning.rounds import choose, features_after, shares_by
from taxorel_tf.curation.place.table import best_parents
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.errors import TaxorelError
from taxorel_tf.taxonomy.concepts import Concept

_ALTERNATIVES, _MIN_ALTERNATIVE_SCORE = 5, 0.005
_FLOOR = 1e-12


@dataclass(frozen=True)
class Built:
    """The arrays have an entry for each of `terms`.

    `senses` are what the model read.
    `stands_for` is the term that it was joined to, or itself. `parent` is NONE for a root, an
    unattached term or a joined one. `score` is the chance that its edge or join is right, and NaN
    if it has neither. `alternatives` has `child`, `parent` and `score`, best first.
    """

    terms: Sequence[Concept]
    senses: Sequence[Sense]
    stands_for: np.ndarray
    parent: np.ndarray
    score: np.ndarray
    readable: np.ndarray
    alternatives: pd.DataFrame


def build_taxonomy(terms: Sequence[Concept], encoder: Encoder, root: int = NONE) -> Built:
    """With a `root`, every term that the model can read comes under it."""
    listed = listed_senses(terms, encoder)
    senses = senses_in_context(listed, encoder)
    readable = is_readable(senses, encoder)
    if root != NONE and not readable[root]:
        raise TaxorelError(f"the model cannot read the root, {terms[root].term!r}")
    if (count := readable.sum()) < 2:
        raise TaxorelError(
            f"a taxonomy needs two terms or more that the model can read, not {count}"
        )

    # All else is done among the readable terms. The last entry keeps NONE as it is.
    read = np.r_[np.flatnonzero(readable), NONE]
    own_root = NONE if root == NONE else int(readable[:root].sum())
    read_terms = [terms[index] for index in read[:-1]]
    synonyms = [term.synonyms for term in read_terms]
    pairs = TermPairs([senses[index] for index in read[:-1]], synonyms, encoder, own_root)
    joined, join_scores = joined_terms(read_terms, [listed[index] for index in read[:-1]], pairs)
    options = ParentOptions(pairs, joined)
    del pairs
    fitted = encoder.fitted["build"]
    shares = choose(options, fitted["parents"])
    if root != NONE and "rooted" in fitted:
        shares, edge_scores = _under_a_root(options, shares, fitted["rooted"])
    else:
        edge_scores = _edge_scores(options, shares, fitted["thresholds"]["root_odds"])
    chosen = maximum_arborescence(options.child, options.parent, edge_scores)

    weighed = pd.DataFrame({"child": read[options.child], "parent": read[options.parent]})
    weighed["score"] = shares
    chosen = chosen[options.parent[chosen] != NONE]
    if root == NONE and len(chosen):
        chosen = chosen[~_are_strangers(options, shares, chosen, fitted["thresholds"])]
    edges = weighed.iloc[chosen]
    stands_for, parent = np.arange(len(terms)), np.full(len(terms), NONE)
    score = np.full(len(terms), np.nan)
    stands_for[readable] = read[joined]
    score[readable] = np.where(joined == np.arange(count), np.nan, join_scores)
    parent[edges["child"]], score[edges["child"]] = edges["parent"], edges["score"]
    likely = weighed[(weighed["parent"] != NONE) & (shares >= _MIN_ALTERNATIVE_SCORE)]
    return Built(
        terms, senses, stands_for, parent, score, readable, best_parents(likely, _ALTERNATIVES)
    )


def _under_a_root(
    options: ParentOptions, shares: np.ndarray, fitted: dict[str, Any]
) -> tuple[np.ndarray, np.ndarray]:
    """The shares and edge scores in the list of one field, whose jargon no dictionary has.

    The networks learned mostly from defined terms, so a rule weighs the others' parents again.
    A wrong parent deep in the tree brings more wrong ancestors, so depth has a cost.
    """
    features, child = features_after(options, shares), options.child
    is_bare = best_of(features["child is bare"], child) > 0
    shares = np.where(is_bare, shares_by(Rule(**fitted["bare_terms"]), features, child), shares)
    return shares, np.log(shares + _FLOOR) - fitted["depth_cost"] * features["parent's depth"]


def _are_strangers(
    options: ParentOptions, shares: np.ndarray, rows: np.ndarray, thresholds: dict[str, float]
) -> np.ndarray:
    """Which edges only attach a leaf, with a low score and a much worse fit than the list's."""
    fit = options.features["fit"][rows]
    is_weak = fit < thresholds["weak_fit"] * max(0, np.median(fit))
    is_weak &= shares[rows] < thresholds["weak_score"]
    return is_weak & ~np.isin(options.child[rows], options.parent[rows])


def _edge_scores(options: ParentOptions, shares: np.ndarray, root_odds: float) -> np.ndarray:
    """A false root cuts off its whole branch, so it must be `root_odds` times as likely."""
    children = np.bincount(options.parent + 1, shares, options.child.max() + 2)[1:]
    cuts_a_branch = (options.parent == NONE) * children[options.child].clip(max=1)
    return np.log(shares + _FLOOR) - np.log(root_odds) * cuts_a_branch
