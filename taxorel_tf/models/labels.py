"""A model's labels, and which of them mean "x is a kind of y"."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.tables import row_error

BINARY = ("not_is_a", "is_a")
# The shipped model's labels. Each reads "x RELATION y".
RELATIONS = (
    "unrelated",
    "is_a",
    "has_kind",
    "sibling",
    "synonym",
    "antonym",
    "part_of",
    "has_part",
)
# Stands where a relation would, for a pair that the model cannot read.
UNREADABLE = "unreadable"
# How people write is-a. A later group counts only where no label is of an earlier one: K&H+N's
# "hypo" says it of x, but beside "hyper" it is the reverse.
_IS_A_SPELLINGS = ({"isa", "hyper", "hypernym", "hypernymy", "instancehypernym"}, {"hypo"})
_YES = {"true", "yes", "1", "+1"}


@dataclass(frozen=True)
class Labels:
    """The classes of a model, and the class of each (case-folded) label of its training data."""

    names: list[str]
    classes: dict[str, int]

    def __post_init__(self) -> None:
        if not set(self.classes.values()) <= set(range(len(self.names))):
            raise ValueError(f"the classes {self.classes} do not fit the names {self.names}")

    @classmethod
    def of(cls, pairs: pd.DataFrame, positive: str | None = None) -> "Labels":
        """The labels of `pairs`, or two classes if `positive` lists those that mean is-a."""
        spellings = {label.casefold(): label for label in reversed(pairs["label"].unique())}
        if positive is None:
            folded = sorted(spellings)
            return cls([spellings[key] for key in folded], {key: n for n, key in enumerate(folded)})
        wanted = {label.strip().casefold() for label in str(positive).split(",")}
        if missing := wanted - spellings.keys():
            raise TaxorelError(
                f"{pairs.attrs['source']}: no row has the positive label '{min(missing)}'; "
                f"its labels are {', '.join(sorted(spellings.values())[:20])}"
            )
        return cls(list(BINARY), {key: int(key in wanted) for key in sorted(spellings)})

    @property
    def is_binary(self) -> bool:
        return tuple(self.names) == BINARY

    @property
    def is_a(self) -> np.ndarray:
        """1 for each class that means is-a, so that `probabilities @ is_a` is its probability."""
        plain = [re.sub(r"(?<=[a-z])[\W_]+", "", name.casefold()) for name in self.names]
        groups = (*_IS_A_SPELLINGS, _YES if len(plain) == 2 else set())
        spellings = next((group for group in groups if group.intersection(plain)), set())
        return np.array([name in spellings for name in plain], np.float32)

    def targets(self, pairs: pd.DataFrame, advice: str = "") -> np.ndarray:
        """The class of each pair's label. `advice` ends the error about an unknown one."""
        classes = {name.casefold(): n for n, name in enumerate(self.names)} | self.classes
        targets = pairs["label"].str.casefold().map(classes)
        if targets.isna().any():
            row = targets.isna().idxmax()
            raise row_error(
                pairs,
                row,
                f"unknown label '{pairs['label'][row]}'; the model was trained on "
                f"{', '.join(list(self.classes)[:20])}{advice}",
            )
        return targets.to_numpy(np.int32)
