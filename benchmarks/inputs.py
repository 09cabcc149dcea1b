"""Inputs of any size for timing, cut from WordNet's nouns. No default was tuned on them."""

from collections.abc import Iterable
from functools import cache

import numpy as np
import pandas as pd

from taxorel_tf.datasets.wordnet_graph import parents, terms_of
from taxorel_tf.definitions.wordnet_corpus import open_wordnet
from taxorel_tf.pretraining.sources import translations


def _depth_first(rows: Iterable[tuple[str, str, str, str]]) -> pd.DataFrame:
    """Concepts with one parent each, in such an order that any first rows make a taxonomy."""
    children: dict[str, list] = {}
    for row in rows:
        children.setdefault(row[-1], []).append(row)
    ordered, waiting = [], children[""]
    while waiting:
        ordered.append(waiting.pop())
        waiting += children.get(ordered[-1][0], ())
    return pd.DataFrame(ordered, columns=["id", "term", "definition", "parent"])


@cache
def _nouns() -> pd.DataFrame:
    return _depth_first(
        (one.name(), terms_of(one)[0], one.definition(), above[0].name() if above else "")
        for one in open_wordnet().all_synsets("n")
        for above in [list(parents(one))]
    )


def concepts_of(file: str, language: str) -> pd.DataFrame:
    """As `taxonomy`, but all of a file's concepts that have a name in that language."""
    tree = next(translations(file, language))
    first = {child: tree.concepts[parent].id for child, parent in tree.edges[::-1].tolist()}
    return _depth_first(
        (one.id, one.term, one.definition, first.get(index, ""))
        for index, one in enumerate(tree.concepts)
    )


def taxonomy(size: int) -> pd.DataFrame:
    return _nouns()[:size]


def labelled_pairs(count: int, *, terms: int, seed: int = 0) -> pd.DataFrame:
    """Bare terms, half under their parent and half under any of the first so many."""
    nouns, random = taxonomy(terms).set_index("id"), np.random.default_rng(seed)
    children = random.integers(1, terms, count)
    is_a = random.random(count) < 0.5
    own = nouns.index.get_indexer(nouns["parent"])[children]
    names = nouns["term"].to_numpy()
    y = names[np.where(is_a, own, random.integers(terms, size=count))]
    return pd.DataFrame({"x": names[children], "y": y, "label": np.where(is_a, "is_a", "other")})
