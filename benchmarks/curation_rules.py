"""Fits the rules that the learners of `audit` and `place` start from, and prints their weights.

    python benchmarks/curation_rules.py --tasks=DIR

The rules matter where there is little to learn from, so they are fitted on small subtrees of each
*/place/taxonomy.tsv. Copy the weights to taxorel_tf/curation/habits.py when the model changes.
"""

from argparse import Namespace, RawDescriptionHelpFormatter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import taxorel_tf
from taxorel_tf.checkpoint import SHIPPED
from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.curation.audit.alternative_parents import compare_with_alternatives
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.candidate_table import candidate_table
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.learning.rankers import DOUBT_RULE, PARENT_RULE, fit_judge, fit_ranker
from taxorel_tf.formats.taxonomy import read_taxonomy
from taxorel_tf.taxonomy.concepts import Taxonomy
from taxorel_tf.taxonomy.graph import Graph

SUBTREES_A_TAXONOMY, CONCEPTS_A_SUBTREE = 25, 22


def subtrees(taxonomy: Taxonomy) -> Iterator[Taxonomy]:
    """Each grows down from a random concept, a random edge at a time."""
    graph, random, concepts = Graph.of(taxonomy), np.random.default_rng(0), taxonomy.concepts
    roots = [n for n in range(graph.size) if len(graph.descendants(n)) >= CONCEPTS_A_SUBTREE]
    for root in random.permutation(roots)[:SUBTREES_A_TAXONOMY].tolist():
        nodes, links = [root], []
        while len(nodes) < CONCEPTS_A_SUBTREE:
            options = [(low, up) for up in nodes for low in graph.children[up] if low not in nodes]
            low, up = options[random.integers(len(options))]
            nodes.append(low)
            links.append((concepts[low].id, concepts[up].id))
        yield Taxonomy.of((concepts[node] for node in nodes), links)


def main(flags: Namespace) -> None:
    encoder = Encoder(taxorel_tf.load(flags.checkpoint))
    files = sorted(Path(flags.tasks).glob("*/place/taxonomy.tsv"))
    if not files:
        raise taxorel_tf.TaxorelError(f"{flags.tasks}: holds no */place/taxonomy.tsv")
    trees = [
        EncodedTaxonomy(tree, encoder) for file in files for tree in subtrees(read_taxonomy(file))
    ]
    candidate_tables = [candidate_table(tree, tree.children, planting=True) for tree in trees]

    pairs = pd.concat(
        one.pairs.assign(child=one.pairs["child"] + number * CONCEPTS_A_SUBTREE)
        for number, one in enumerate(candidate_tables)
    )
    features = pd.concat(one.features[list(PARENT_RULE.weights)] for one in candidate_tables)
    ranker = fit_ranker(pairs.reset_index(drop=True), features)
    comparisons = pd.concat(
        compare_with_alternatives(tree, one, ranker(one.features)).features[
            list(DOUBT_RULE.weights)
        ]
        for tree, one in zip(trees, candidate_tables, strict=True)
    )
    judge = fit_judge(pd.concat(one.trials for one in candidate_tables), comparisons)
    # A softmax ignores the ranker's bias.
    for weights in (ranker.weights, judge.weights | {"bias": judge.bias}):
        print(pd.Series(weights).round(2).to_string(), end="\n\n")


if __name__ == "__main__":
    parser = Parser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("--tasks", required=True, metavar="DIR", help="a folder for each taxonomy")
    parser.add_argument("--checkpoint", default=SHIPPED, metavar="DIR")
    run_main(main, parser)
