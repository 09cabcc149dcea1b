"""Fit the audit's judges and thresholds to a model, and write them into its checkpoint.

    python benchmarks/fit_audit.py --checkpoint=DIR --data=DIR [--languages de fr ja]

It learns from DIR/history/train and parts of DIR/corpus. Whatever is calibrated sees only scores
from networks that did not learn from the same source.
"""

import logging
from argparse import Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from audit_calibration import calibrated
from audit_examples import Example, examples

import taxorel_tf
from taxorel_tf.checkpoint.curation import write_curation
from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.curation.audit.context_features import absent_edges
from taxorel_tf.curation.audit.edge_features import compare
from taxorel_tf.curation.audit.judges import JOB, Judges, Thresholds
from taxorel_tf.curation.audit.pair_rows import rows_of
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.candidate_table import PAIR
from taxorel_tf.curation.learning.fitting import Rule, choice_loss, yes_or_no_loss
from taxorel_tf.curation.learning.network import Network, fit_network

FOLDS = 3
# Each kind's share of the planted edges' weight, and that weight beside the sound edges'.
PLANTED = {"near": 0.42, "far": 0.42, "alike": 0.06, "second": 0.06, "mentioned": 0.04}
PLANTED_ODDS, DROPPED_ODDS = 0.3, 0.1
# A model that is fine-tuned from this one may have other labels, and no word vectors.
OPTIONAL_FEATURES = r"(lead in )?(relation |word\b)"


def lasting(features: pd.DataFrame) -> pd.DataFrame:
    return features.loc[:, ~features.columns.str.match(OPTIONAL_FEATURES)]


def fit_ranker(found: Sequence[Example]) -> Network:
    """A parent that is there only because it is the parent would teach that poor ones are right."""
    tables, children, is_edge = [], [], []
    for number, example in enumerate(found):
        pairs, edges = example.sound.table.pairs, example.sound.edges
        is_found = (pairs["is_candidate"] & pairs["is_edge"]).groupby(pairs["child"])
        rows = pairs["is_candidate"] & is_found.transform("any")
        rows &= pairs["child"].isin(edges["child"][edges["kind"] != "present"])
        tables.append(lasting(example.sound.table.features[rows]))
        children.append(number << 32 | pairs["child"][rows].to_numpy(int))
        is_edge.append(pairs["is_edge"][rows])
    child, is_right = np.concatenate(children), np.concatenate(is_edge)
    return fit_network(
        pd.concat(tables), child, lambda rows: choice_loss(child[rows], is_right[rows]), members=1
    )


def edge_table(example: Example, ranker: Network) -> pd.DataFrame:
    """The features of present and planted edges of the same children, and their `kind`."""
    sound, edges = example.sound, example.sound.edges
    edges = edges[edges["child"].isin(edges["child"][edges["kind"] != "present"])]
    features = compare(sound.encoded, sound.table, ranker(sound.table.features), edges)
    return lasting(features).assign(kind=edges["kind"].to_numpy(), source=example.source)


def absent_table(example: Example, ranker: Network) -> pd.DataFrame:
    """The features of edges that were dropped, and of those that the sound taxonomy lacks."""
    tables = []
    for kind, sample in (("sound", example.sound), ("dropped", example.damaged)):
        scores = ranker(sample.table.features)
        rows, features = absent_edges(sample.encoded, sample.patterns, sample.table, scores)
        if kind == "dropped":
            ends = sample.table.pairs.iloc[rows][PAIR].to_numpy().T
            features = features[rows_of(sample.edges, *ends) >= 0]
        tables.append(lasting(features).assign(kind=kind, source=example.source))
    return pd.concat(tables)


def fit_ratio(table: pd.DataFrame, faults: dict[str, float], odds: float, members: int) -> Network:
    """The log-likelihood ratio of a fault, from a table with each row's `kind`."""
    kinds = table["kind"]
    is_fault = kinds.isin(faults).to_numpy()
    shares = kinds.map(faults).to_numpy(float) / kinds.map(kinds.value_counts()).to_numpy(float)
    weights = np.where(is_fault, shares * odds * np.count_nonzero(~is_fault), 1)
    return fit_network(
        table.drop(columns=["kind", "source"]),
        np.arange(len(table)),
        lambda rows: yes_or_no_loss(is_fault[rows], weights[rows], np.log(odds)),
        units=24,
        members=members,
    )


def fit_judges(found: Sequence[Example]) -> Judges:
    ranker = fit_ranker(found)
    edges, absent = (
        pd.concat([table(example, ranker) for example in found], ignore_index=True)
        for table in (edge_table, absent_table)
    )

    def without(sources: Sequence[str], members: int) -> Judges:
        misplaced = fit_ratio(edges[~edges["source"].isin(sources)], PLANTED, PLANTED_ODDS, members)
        others = absent[~absent["source"].isin(sources)]
        dropped = fit_ratio(others, {"dropped": 1}, DROPPED_ODDS, 1)
        return Judges(
            ranker,
            misplaced,
            dropped,
            *[Rule({})] * 3,
            Thresholds(*[0.0] * len(Thresholds._fields)),
            {},
        )

    sources, held_out = sorted({example.source for example in found}), {}
    for fold in range(FOLDS):
        held_out |= dict.fromkeys(sources[fold::FOLDS], without(sources[fold::FOLDS], 1))
    return replace(without([], 3), **calibrated(found, held_out))


def main(flags: Namespace) -> None:
    logging.getLogger("taxorel_tf").setLevel(logging.WARNING)
    encoders = {
        language: Encoder(taxorel_tf.load(flags.checkpoint, language=language))
        for language in ["en", *flags.languages]
    }
    judges = fit_judges(list(examples(Path(flags.data), encoders)))
    write_curation({JOB: judges.to_json()}, Path(flags.checkpoint))
    print(judges.thresholds, judges.real_shares, sep="\n")


if __name__ == "__main__":
    parser = Parser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("--checkpoint", required=True, metavar="DIR")
    parser.add_argument("--data", required=True, metavar="DIR", help="holds history/ and corpus/")
    parser.add_argument(
        "--languages", nargs="+", default=[], metavar="TAG", help="also learn from these"
    )
    run_main(main, parser)
