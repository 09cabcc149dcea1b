"""Hypernym discovery, on the files and by the rules of SemEval-2018 Task 9.

    python benchmarks/discovery.py DIR/2B.music [--validation=SEED]

With --validation no test file is opened: a fifth of the training terms is held out.
"""

from argparse import Namespace, RawDescriptionHelpFormatter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

import taxorel_tf
from taxorel_tf.cli.model_flags import add_model_flags, model_from
from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.formats.outputs import write_table

HYPERNYMS_KEPT = 15


def semeval_scores(predicted: Sequence[str], gold: Sequence[str]) -> dict[str, float]:
    """As the task's scorer has it: only as many predictions as there are gold ones can count."""
    right = {hypernym.lower() for hypernym in gold}
    hits = np.zeros(HYPERNYMS_KEPT)
    counted = list(dict.fromkeys(map(str.lower, predicted)))[: min(len(right), HYPERNYMS_KEPT)]
    hits[: len(counted)] = [hypernym in right for hypernym in counted]
    precisions = np.cumsum(hits) / np.minimum(np.arange(1, HYPERNYMS_KEPT + 1), len(right))
    reciprocal = hits.any() / (hits.argmax() + 1)
    return {"MRR": reciprocal, "MAP": precisions.mean(), "P@5": precisions[4]}


def discovery_split(prefix: str, name: str) -> list[tuple[str, list[str]]]:
    """Each term with its hypernyms."""
    terms, hypernyms = (
        [line.strip().split("\t") for line in file.read_text(encoding="utf-8").splitlines()]
        for file in (Path(f"{prefix}.{name}.{part}.txt") for part in ("data", "gold"))
    )
    return list(zip((cells[0] for cells in terms), hypernyms, strict=True))


def discovery_measures(
    prefix: str, seed: int | None, model: taxorel_tf.Model
) -> Iterator[tuple[str, pd.Series]]:
    train = discovery_split(prefix, "training")
    if seed is None:
        test = discovery_split(prefix, "test")
    else:
        train = [train[row] for row in np.random.default_rng(seed).permutation(len(train))]
        test, train = train[: len(train) // 5], train[len(train) // 5 :]
    terms = pd.DataFrame({"id": map(str, range(len(test))), "term": [term for term, _ in test]})
    pairs = [(term, hypernym) for term, hypernyms in train for hypernym in hypernyms if hypernym]

    def scored(predictions: Sequence[Sequence[str]]) -> pd.Series:
        rows = (semeval_scores(p, gold) for p, (_, gold) in zip(predictions, test, strict=True))
        return 100 * pd.DataFrame(rows).mean()

    commonest = pd.Series([hypernym for _, hypernym in pairs]).value_counts().index.tolist()
    yield "commonest hypernyms", scored([commonest] * len(test))
    for name, examples in (("taxorel, untaught", None), ("taxorel --train", pairs)):
        ranked = taxorel_tf.rank(
            terms=terms, candidates=f"{prefix}.vocabulary.txt", train=examples, checkpoint=model
        )
        yield name, scored(ranked.groupby("id", sort=False)["parent_term"].agg(list).tolist())


def main(flags: Namespace) -> None:
    columns = dict(discovery_measures(flags.prefix, flags.validation, model_from(flags)))
    write_table(pd.DataFrame(columns).round(1).reset_index(names="measure"), None)


if __name__ == "__main__":
    parser = Parser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("prefix", metavar="PREFIX", help="of the files of one set")
    parser.add_argument("--validation", type=int, metavar="SEED", help="use no test data")
    add_model_flags(parser)
    run_main(main, parser)
