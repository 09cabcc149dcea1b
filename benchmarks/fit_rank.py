"""Fits the rule that `rank` starts from, and writes it to a checkpoint's curation/rank.json.

    python benchmarks/fit_rank.py --checkpoint=DIR --data=DIR

It reads the training terms in DIR/discovery. To be quick, it ranks a sample of the terms against
their hypernyms and a sample of the vocabulary.
"""

from argparse import Namespace, RawDescriptionHelpFormatter
from pathlib import Path

import numpy as np
import pandas as pd
from discovery import HYPERNYMS_KEPT, discovery_split
from place_examples import sample

import taxorel_tf
from taxorel_tf.checkpoint.curation import general_curation, write_curation
from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.candidate_table import CandidateTable, joined
from taxorel_tf.curation.learning.fitting import Rule
from taxorel_tf.curation.learning.rankers import fit_ranker
from taxorel_tf.curation.rank import hypernym_table, in_play
from taxorel_tf.formats.taxonomy import read_terms

TERMS, DISTRACTORS = 200, 2000


def labelled_table(prefix: str, encoder: Encoder, random: np.random.Generator) -> CandidateTable:
    gold = dict(sample(discovery_split(prefix, "training"), random, TERMS))
    vocabulary = Path(f"{prefix}.vocabulary.txt").read_text(encoding="utf-8").splitlines()
    hypernyms = [hypernym for several in gold.values() for hypernym in several]
    candidates = read_terms(filter(None, hypernyms + sample(vocabulary, random, DISTRACTORS)))
    encoded, parents = in_play(read_terms(list(gold)), candidates, encoder, HYPERNYMS_KEPT, ())
    table = hypernym_table(encoded, encoded.new_rows, HYPERNYMS_KEPT)
    right = dict(zip(encoded.new_rows, gold.values(), strict=True))
    pairs = table.pairs[["child", "parent"]].to_numpy()
    is_edge = [parents[parent].term in right[child] for child, parent in pairs]
    # Rows are numbered anew in each set, and a child's number must not recur.
    child = table.pairs["child"] + random.integers(2**40)
    return CandidateTable(pd.DataFrame({"child": child, "is_edge": is_edge}), table.features)


def main(flags: Namespace) -> None:
    encoder, random = Encoder(taxorel_tf.load(flags.checkpoint)), np.random.default_rng(0)
    released = Rule(**general_curation()["rank"]["ranker"])
    files = sorted(map(str, flags.data.glob("discovery/*.vocabulary.txt")))
    if not files:
        raise taxorel_tf.TaxorelError(f"{flags.data}: holds no discovery/*.vocabulary.txt")
    tables = [
        labelled_table(file.removesuffix(".vocabulary.txt"), encoder, random) for file in files
    ]
    pairs, features = joined([(one.pairs, one.features[list(released.weights)]) for one in tables])
    rule = fit_ranker(CandidateTable(pairs, features), released)
    weights = {name: round(weight, 2) for name, weight in rule.weights.items()}
    write_curation({"rank": {"ranker": {"weights": weights}}}, flags.output or flags.checkpoint)
    print(pd.Series(weights).to_string())


if __name__ == "__main__":
    parser = Parser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("--checkpoint", required=True, type=Path, metavar="DIR")
    parser.add_argument("--data", required=True, type=Path, metavar="DIR")
    parser.add_argument("--output", type=Path, metavar="DIR", help="gets curation/ instead")
    run_main(main, parser)
