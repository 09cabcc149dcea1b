"""Test checkpoints of one task together: as they are, and with WordNet's edges looked up.

The members' log probabilities are added, with weights and offsets fitted on validation.
"""

import json
from argparse import Namespace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression

import taxorel_tf
from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.definitions.wordnet_corpus import open_wordnet
from taxorel_tf.formats.pairs import read_pairs
from taxorel_tf.language.text import lookup_key
from taxorel_tf.models import metrics
from taxorel_tf.models.labels import RELATIONS, Labels
from taxorel_tf.pretraining.relations import Corpus, among
from taxorel_tf.pretraining.sources import wordnet_source
from taxorel_tf.storage import replacing

PARTS = ("train", "val", "test")
SENSES = 12


def looked_up(wordnet: Corpus, x: str, y: str) -> np.ndarray:
    """For each relation, and for a direct edge: whether senses have it, and how common they are."""
    senses = wordnet.sources[0].senses
    below, above = (senses.get(lookup_key(term), [])[:SENSES] for term in (x, y))
    if not (below and above):
        return np.zeros(2 * len(RELATIONS) + 2)
    synsets, cells = np.array([*below, *above]), np.s_[: len(below), len(below) :]
    relations = wordnet.between(synsets)[cells]
    holds = [relations == number for number in range(len(RELATIONS))]
    holds.append(among(wordnet.parents, synsets)[cells])
    ranks = np.outer(np.arange(len(below)) + 1, np.arange(len(above)) + 1)
    commonest = (np.array(holds) / ranks**0.5).max(axis=(1, 2))
    return np.concatenate([commonest > 0, commonest])


def joined(validation: np.ndarray, targets: np.ndarray, test: np.ndarray) -> np.ndarray:
    """The test pairs' classes, from the members' log probabilities [pairs, labels, members]."""
    _, labels, members = validation.shape
    start = np.concatenate([np.full(members, 1 / members), np.zeros(labels)])

    def logits(logs: np.ndarray, tried: np.ndarray) -> np.ndarray:
        return logs @ tried[:members] + tried[members:]

    def loss(tried: np.ndarray) -> float:
        likelihoods = log_softmax(logits(validation, tried), axis=1)
        # Validation has a few hundred pairs, so the prior is narrow.
        return 10 * np.sum((tried - start) ** 2) - likelihoods[range(len(targets)), targets].sum()

    return logits(test, minimize(loss, start).x).argmax(axis=1)


def main(flags: Namespace) -> None:
    pairs = {part: read_pairs(Path(flags.splits, f"{part}.tsv"), labelled=True) for part in PARTS}
    labels = Labels.of(pairs["train"])
    targets = {part: labels.targets(table) for part, table in pairs.items()}
    models = [taxorel_tf.load(checkpoint) for checkpoint in flags.checkpoints]
    for model in models:
        if model.labels != labels:
            raise taxorel_tf.TaxorelError(f"{model.folder}: has other labels than {flags.splits}")
    wordnet = Corpus([wordnet_source(open_wordnet())])

    def edges(table: pd.DataFrame) -> list[np.ndarray]:
        return [looked_up(wordnet, x, y) for x, y in zip(table["x"], table["y"], strict=True)]

    lookup = LogisticRegression(class_weight="balanced", max_iter=1000)
    lookup.fit(edges(pairs["train"]), targets["train"])

    def logs(table: pd.DataFrame) -> np.ndarray:
        members = [model.probabilities(table) for model in models]
        return np.log(np.dstack([*members, lookup.predict_proba(edges(table))]).clip(1e-9))

    validation, test = logs(pairs["val"]), logs(pairs["test"])
    results = {}
    for name, used in (("ensemble", np.s_[..., :-1]), ("looked_up", np.s_[...])):
        predicted = joined(validation[used], targets["val"], test[used])
        results[name] = metrics.by_label(labels.names, targets["test"], predicted)
        results[name]["weighted_f1"] = metrics.averaged_f1(targets["test"], predicted)[0]
    with replacing(Path(flags.output)) as draft:
        draft.write_text(json.dumps(results, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = Parser(description=__doc__)
    parser.add_argument("--splits", required=True, metavar="DIR", help="train, val and test.tsv")
    parser.add_argument("--checkpoints", required=True, nargs="+", metavar="DIR")
    parser.add_argument("--output", required=True, metavar="FILE", help="gets the figures as JSON")
    run_main(main, parser)
