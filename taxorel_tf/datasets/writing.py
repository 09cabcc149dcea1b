"""Writing a data set's splits as the tuples (x, d_x, y, d_y, label), and describing them."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from taxorel_tf.datasets.splits import (
    EOANN_SHARES,
    Split,
    lexical_split,
    random_split,
    sized_lexical_split,
)
from taxorel_tf.definitions.dictionary import Dictionary
from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.outputs import write_table
from taxorel_tf.storage import PathLike, refuse_to_overwrite, replacing

_COLUMNS = ["x", "x_definition", "y", "y_definition", "label", "x_source", "y_source"]
_SUMMARY = "summary.tsv"
_SPLITS, _PARTS = ("random", "lexical", "naive", "inverses_together"), ("train", "test", "val")


def write_paper_splits(
    pairs: pd.DataFrame,
    folder: PathLike,
    *,
    dictionary: Dictionary,
    seed: int,
    lexical_sizes: Sequence[int] | None = None,
) -> pd.DataFrame:
    """Define the terms, then write the first paper's random and lexical 14:5:1 splits."""
    defined = dictionary.with_definitions(pairs)
    splits = {
        "random": random_split(defined, seed=seed),
        "lexical": lexical_split(defined, seed=seed)
        if lexical_sizes is None
        else sized_lexical_split(defined, seed=seed, sizes=lexical_sizes),
    }
    return write_splits(splits, folder, total=len(pairs))


def write_eoann_splits(pairs: pd.DataFrame, folder: PathLike, *, seed: int) -> pd.DataFrame:
    """Write the second paper's 90/10 split, and one that keeps a pair with its inverse."""
    splits = {
        name: random_split(pairs, seed=seed, shares=EOANN_SHARES, inverses_together=together)
        for name, together in (("naive", False), ("inverses_together", True))
    }
    return write_splits(splits, folder, total=len(pairs))


def write_splits(splits: Mapping[str, Split], folder: PathLike, *, total: int) -> pd.DataFrame:
    """Write `folder/<split>/<part>.tsv` and a summary, all or nothing, and return the summary.

    `total` is the number of pairs before splitting, from which the dropped ones are counted.
    """
    check_destination(folder)
    rows = []
    with replacing(folder) as draft:
        for split_name, split in splits.items():
            for part_name, part in split.items():
                columns = [column for column in _COLUMNS if column in part]
                write_table(part[columns], draft / split_name / f"{part_name}.tsv")
                rows.append({"split": split_name, "part": part_name, **_describe(part)})
            _warn_of_missing_labels(split_name, split)
            if dropped := total - sum(map(len, split.values())):
                rows.append({"split": split_name, "part": "dropped", "pairs": dropped})
        summary = pd.DataFrame(rows).fillna("")
        write_table(summary, draft / _SUMMARY)
    return summary


def check_destination(path: PathLike, inputs: Iterable[PathLike | None] = ()) -> None:
    """Refuse a folder that holds an input, or anything but an earlier data set."""
    refuse_to_overwrite(path, inputs)
    folder = Path(path)
    if not folder.exists():
        return
    files = {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}
    ours = {Path(_SUMMARY), *(Path(split, f"{part}.tsv") for split in _SPLITS for part in _PARTS)}
    if folder.is_file() or files - ours or (files and Path(_SUMMARY) not in files):
        raise TaxorelError(f"{folder}: holds other files than a data set; choose another folder")


def _warn_of_missing_labels(name: str, split: Split) -> None:
    labels = {part_name: set(part["label"].unique()) for part_name, part in split.items()}
    for part_name, present in labels.items():
        if missing := sorted(set().union(*labels.values()) - present):
            logging.getLogger(__name__).warning(
                "%s/%s has no pair labelled %s", name, part_name, ", ".join(missing[:20])
            )


def _describe(part: pd.DataFrame) -> dict[str, object]:
    description: dict[str, object] = {"pairs": len(part), "labels": _shares(part["label"])}
    if "x_source" in part:
        sources = dict(
            zip([*part["x"], *part["y"]], [*part["x_source"], *part["y_source"]], strict=True)
        )
        description["definitions"] = _shares(pd.Series(sources.values()))
    return description


def _shares(values: pd.Series) -> str:
    shares = values.value_counts(normalize=True).sort_index()
    return ", ".join(f"{name} {share:.1%}" for name, share in shares.items())
