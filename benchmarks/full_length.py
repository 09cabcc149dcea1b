"""Train both papers' models as the papers do: for up to 100 epochs, with early stopping.

A cell, SET/SPLIT/METHOD, is run three times. Each seed both deals the split and starts the network,
and its measures go to checkpoints/full/SET/SPLIT/METHOD/SEED.json. Finished runs are skipped, and
all runs share one process, so that TensorFlow is imported once.
"""

import gc
import logging
from argparse import Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

import taxorel_tf
from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.datasets import splits
from taxorel_tf.datasets.bless import bless_pairs
from taxorel_tf.datasets.word_relations import pooled_pairs
from taxorel_tf.formats.outputs import write_measures, write_table
from taxorel_tf.formats.vectors import read_vectors, write_vectors

SEEDS = (0, 1, 2)
PREPARED, RESULTS = Path("data/full"), Path("checkpoints/full")
PARTS = ("train", "test", "val")
# The first paper's lexical split of BLESS.
PAPER_SIZES = dict(zip(PARTS, (757, 675, 103), strict=True))

FIRST_PAPER = ("paper", "paper_subinput", "paper_concat", "siamese")
# A method is an architecture, or one of these other readings of a paper's text.
READINGS: dict[str, dict[str, Any]] = {
    "printed_rate": {"architecture": "paper", "preset": "printed", "patience": 100},
    "paper_adam": {"architecture": "paper", "optimizer": "adam", "learning_rate": 1e-4},
    "paper_standard_cell": {"architecture": "paper", "cell": "standard"},
    "paper_300_units": {"architecture": "paper", "units": 300},
    "eoann_average": {"architecture": "eoann", "combiner": "average"},
    "eoann_vote": {"architecture": "eoann", "combiner": "vote"},
    "eoann_pooled": {"architecture": "eoann", "pool_size": 2},
    "eoann_adadelta": {"architecture": "eoann", "optimizer": "adadelta"},
}
# The cheapest and most telling come first.
CELLS = (
    *(f"bless/small/{method}" for method in FIRST_PAPER),
    *(f"bless/{split}/paper" for split in ("distinct_pairs", "unseen_x")),
    *(f"evalution/{split}/eoann" for split in ("naive", "no_synonyms")),
    "root09/naive/eoann",
    *(f"bless/small/{method}" for method in READINGS if method.startswith("paper")),
    *(f"evalution/naive/{method}" for method in READINGS if method.startswith("eoann")),
    "bless/small/printed_rate",
    *(
        f"{name}/{split}/eoann"
        for split in ("lexical", "standard")
        for name in ("evalution", "root09")
    ),
    *(f"bless/lexical/{method}" for method in FIRST_PAPER),
    "bless/random/paper",
    *(
        f"persian/{split}/{method}"
        for method in ("transformer", "eoann")
        for split in ("naive", "inverses_together")
    ),
)


def runs() -> Iterator[tuple[str, int]]:
    for cell in CELLS:
        is_costly = cell.endswith("printed_rate") or cell.startswith("persian")
        yield from ((cell, seed) for seed in (SEEDS[:1] if is_costly else SEEDS))


def distinct_pairs(pairs: pd.DataFrame, *, seed: int) -> splits.Split:
    """The first paper's own words for a lexical split: each part has "distinct term pairs"."""
    sample = pairs.sample(sum(PAPER_SIZES.values()), random_state=seed)
    return splits.random_split(sample, seed=seed, shares=PAPER_SIZES)


def unseen_x(pairs: pd.DataFrame, *, seed: int) -> splits.Split:
    """A looser lexical split, of about the paper's sizes: no x is on two sides, but a y may be."""
    sample = pairs.sample(sum(PAPER_SIZES.values()), random_state=seed)
    words = splits.random_split(sample.assign(y=""), seed=seed, shares=PAPER_SIZES)
    return {name: sample.loc[part.index] for name, part in words.items()}


def no_synonyms(pairs: pd.DataFrame, *, seed: int) -> splits.Split:
    """The second paper's Table 1 names six of EVALution's seven relations."""
    return SPLITTERS["naive"](pairs[pairs["label"] != "Synonym"], seed=seed)


SPLITTERS: dict[str, Callable[..., splits.Split]] = {
    "random": splits.random_split,
    "lexical": splits.lexical_split,
    "small": partial(splits.sized_lexical_split, sizes=list(PAPER_SIZES.values())),
    "distinct_pairs": distinct_pairs,
    "naive": partial(splits.random_split, shares=splits.EOANN_SHARES),
    "unseen_x": unseen_x,
    "no_synonyms": no_synonyms,
}


@cache
def all_pairs(data: str, name: str) -> pd.DataFrame:
    if name == "bless":
        pairs = bless_pairs(Path(data, "sources/bless-original.txt"))
        defined = taxorel_tf.Dictionary().with_definitions(pairs)
        return defined[["x", "x_definition", "y", "y_definition", "label"]]
    return pooled_pairs(
        [Path(data, "pairs", name, f"{part}.tsv") for part in ("train", "val", "test")]
    )


def split_folder(data: str, name: str, split: str, seed: int) -> Path:
    if name == "persian":
        return Path("data/persian", split)
    if split == "standard":
        return Path(data, "pairs", name)
    folder = PREPARED / name / split / str(seed)
    for part, pairs in SPLITTERS[split](all_pairs(data, name), seed=seed).items():
        write_table(pairs, folder / f"{part}.tsv")
    return folder


@cache
def needed_vectors(data: str, vectors: str) -> Path:
    """Only the vectors of these sets' words: reading all would take longer than a short run."""
    tables = [
        all_pairs(data, name).drop(columns="label") for name in ("bless", "root09", "evalution")
    ]
    kept = read_vectors(vectors, commonest=0, texts=(t for one in tables for t in one.values.flat))
    write_vectors(kept.vocabulary, kept.matrix, PREPARED / "vectors.bin")
    return PREPARED / "vectors.bin"


def settings_for(cell: str, test: Path, flags: Namespace) -> dict[str, Any]:
    name, split, method = cell.split("/")
    settings: dict[str, Any] = {"architecture": method, "epochs": flags.epochs}
    if method == "transformer":
        return settings | {"language": "fa"}
    vectors = (
        "data/persian_vectors.bin"
        if name == "persian"
        else needed_vectors(flags.data, flags.vectors)
    )
    # The test words keep their vectors; their labels are not read.
    settings |= {"vectors": vectors, "vocabulary_size": 0, "vocabulary_from": test}
    if name == "bless":
        settings["positive"] = "hyper"
    if split in ("small", "distinct_pairs", "unseen_x"):
        settings["patience"] = 10  # an epoch is only six steps
    return settings | READINGS.get(method, {})


def train_and_test(cell: str, seed: int, flags: Namespace) -> dict[str, float]:
    name, split, _ = cell.split("/")
    folder = split_folder(flags.data, name, split, seed)
    train, test, val = (folder / f"{part}.tsv" for part in PARTS)
    checkpoint, settings = RESULTS / cell / str(seed), settings_for(cell, test, flags)
    model = taxorel_tf.train(train=train, val=val, checkpoint=checkpoint, seed=seed, **settings)
    provenance = model.checkpoint.provenance
    learners = [provenance.get(learner, {}) for learner in ("model", "cnn", "lstm")]
    return taxorel_tf.evaluate(test, checkpoint=model, language=settings.get("language")) | {
        "val_f1": provenance["model"]["val_f1"],
        "epochs": max(learner.get("epochs", 0) for learner in learners),
    }


def main(flags: Namespace) -> None:
    for pattern in flags.cells:
        for cell, seed in runs():
            result = RESULTS / cell / f"{seed}.json"
            if fnmatch(cell, pattern) and not result.exists():
                logging.getLogger("taxorel_tf").info("== %s", result)
                write_measures(train_and_test(cell, seed, flags), result)
                gc.collect()  # traced graphs hold cycles


if __name__ == "__main__":
    parser = Parser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("cells", nargs="*", default=["*"], help="patterns such as 'bless/small/*'")
    parser.add_argument("--data", required=True, metavar="DIR", help="has sources/ and pairs/")
    parser.add_argument("--vectors", required=True, metavar="FILE", help="English word vectors")
    parser.add_argument("--epochs", type=int, help="the most epochs (default: the papers' 100)")
    run_main(main, parser)
