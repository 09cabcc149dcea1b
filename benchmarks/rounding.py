"""What a `transformer`'s 8-bit backbone costs: its measures, and its scores, beside 32-bit ones."""

from argparse import Namespace
from dataclasses import replace

import numpy as np
from tables import cell, show

import taxorel_tf
from taxorel_tf.checkpoint import SHIPPED
from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.models.keras_classifier import KerasClassifier, restore_network


def main(flags: Namespace) -> None:
    model = taxorel_tf.load(flags.checkpoint)
    unrounded = replace(model.checkpoint.learned, graphs={})
    networks = {
        "as exported": model.network,
        "not rounded": restore_network("transformer", len(model.labels.names), unrounded),
    }
    classifiers = {"`predict`": model.classifier} | {
        name: KerasClassifier(network, model.classifier.max_senses)
        for name, network in networks.items()
    }
    own, rows = model.predict(flags.pairs)["is_a"], []
    for name, model.classifier in classifiers.items():
        measures = taxorel_tf.evaluate(flags.pairs, checkpoint=model, positive=flags.positive)
        apart = np.nanpercentile(abs(model.predict(flags.pairs)["is_a"] - own), [50, 99, 100])
        cells = (cell(measures, one) for one in ("f1", "average_precision", "weighted_f1"))
        rows.append([name, *cells, " / ".join(f"{value:.3f}" for value in apart)])
    header = ["", "F1", "AP", "Weighted F1", "`is_a` from `predict`'s: median / 99% / most"]
    show(f"{len(own):,} pairs", header, rows)


if __name__ == "__main__":
    parser = Parser(description=__doc__)
    parser.add_argument("--checkpoint", default=SHIPPED, metavar="DIR")
    parser.add_argument("--pairs", required=True, metavar="FILE")
    parser.add_argument("--positive", metavar="LABEL")
    run_main(main, parser)
