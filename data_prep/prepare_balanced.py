"""As many negatives as is-a pairs: half of them reversed, half with another pair's hypernym."""

from argparse import Namespace

import numpy as np
import pandas as pd

from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.datasets.negatives import may_be_negative
from taxorel_tf.datasets.wordnet_graph import WordNetGraph
from taxorel_tf.formats.outputs import check_output, write_table
from taxorel_tf.formats.pairs import read_pairs
from taxorel_tf.models.labels import Labels


def main(flags: Namespace) -> None:
    check_output(flags.output, flags.source)
    pairs = pd.concat(read_pairs(file, labelled=True) for file in flags.source)
    pairs.attrs["source"] = ", ".join(flags.source)
    pairs = pairs[Labels.of(pairs, flags.positive).targets(pairs) > 0]
    pairs = pairs.sample(frac=1, random_state=0)
    true = list(zip(pairs["x"], pairs["y"], strict=True))
    known, wordnet = set(true), WordNetGraph()
    switched = zip(pairs["x"], np.random.default_rng(0).permutation(pairs["y"]), strict=True)
    false = [(y, x) for x, y in true[::2]]
    authorities = [lambda x, y: (x, y) in known, wordnet.entails]
    false += [pair for pair in switched if may_be_negative(*pair, authorities)]
    rows = [(*pair, "is_a") for pair in true] + [(*pair, "other") for pair in false[: len(true)]]
    write_table(pd.DataFrame(rows, columns=["x", "y", "label"]), flags.output)


if __name__ == "__main__":
    parser = Parser(description=__doc__)
    parser.add_argument("--source", required=True, nargs="+", metavar="FILE", help="labelled pairs")
    parser.add_argument("--positive", required=True, metavar="LABEL", help="means is-a in those")
    parser.add_argument("--output", required=True, metavar="FILE")
    run_main(main, parser)
