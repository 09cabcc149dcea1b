"""Scores `build` on published test trees. Each figure is the mean over a benchmark's trees."""

import argparse
import json
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
from trees import Tree, bansal_trees, layer_trees

import taxorel_tf
from taxorel_tf.taxonomy.concepts import Concept


def ancestor_pairs(parents: dict[str, str]) -> set[tuple[str, str]]:
    pairs = set()
    for child, above in parents.items():
        while above:
            pairs.add((child, above))
            above = parents[above]
    return pairs


def f1_scores(tree: Tree, parents: dict[str, str]) -> dict[str, float]:
    """Of `parents`, which has each id's parent or "", against the tree."""
    ids = [*(concept.id for concept in tree.concepts), ""]
    right = {ids[child]: ids[parent] for child, parent in enumerate(tree.parents)}
    edges = [{pair for pair in one.items() if pair[1]} for one in (right, parents)]
    compared = {"edge F1": edges, "ancestor F1": [ancestor_pairs(right), ancestor_pairs(parents)]}
    return {name: 2 * len(a & b) / (len(a) + len(b)) for name, (a, b) in compared.items()}


def built_parents(tree: Tree, has_root: bool, model: taxorel_tf.Model) -> dict[str, str]:
    """A joined term has the parent of its concept. The list is sorted, to hide the tree's order."""
    terms = [Concept(one.id, one.term, one.definition) for one in tree.concepts]
    terms.sort(key=lambda term: term.term.casefold())
    root = tree.concepts[0].id if has_root else None
    table = taxorel_tf.build(terms, root=root, checkpoint=model)
    return {
        key: row.parent
        for row in table.itertuples()
        for key in filter(None, [row.id, *row.joined.split("|")])
    }


def mean_scores(trees: Iterable[Tree], has_root: bool, model: taxorel_tf.Model) -> dict[str, float]:
    scores = [f1_scores(tree, built_parents(tree, has_root, model)) for tree in trees]
    return pd.DataFrame(scores).mean().round(3).to_dict()


def induction_measures(data: Path, checkpoint: Path | None, split: str = "test") -> dict[str, dict]:
    """Bansal's trees have no root given, as in Chen et al.; the others do, as in Chain-of-Layer."""
    asking, alone = (
        taxorel_tf.load(checkpoint, dictionary=taxorel_tf.Dictionary(wordnet=asks), language="en")
        for asks in (True, False)
    )
    defined = list(bansal_trees(data, split))
    bare = [tree.bare() for tree in defined]
    runs = {
        "Bansal, each term's own gloss": (defined, False, alone),
        "Bansal, terms looked up in WordNet": (bare, False, asking),
        "Bansal, terms alone": (bare, False, alone),
    }
    for name in ("semeval_sci", "dblp") if split == "test" else ():
        trees = list(layer_trees(data, name))
        runs[f"{name}, terms looked up in WordNet"] = trees, True, asking
        runs[f"{name}, terms alone"] = trees, True, alone
    return {name: mean_scores(*run) for name, run in runs.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkpoint", type=Path)
    parser.add_argument("--data", type=Path, required=True)
    flags = parser.parse_args()
    print(json.dumps(induction_measures(flags.data, flags.checkpoint), indent=2))
