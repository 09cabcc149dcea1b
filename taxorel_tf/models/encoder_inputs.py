"""The encoder's inputs for many texts, tokenised once and handed out in batches."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from typing import Self

import numpy as np

from taxorel_tf.definitions.senses import Sense
from taxorel_tf.models.tokenizing import MAX_TEXT_CHARACTERS, UNCOUNTED_INPUTS, Arrays

# A term and its definition.
Text = tuple[str, str]

_TEXTS_PER_CALL = 8192


class EncoderInputs:
    """A row for each of `texts`."""

    def __init__(self, tokenizer: Callable[..., Arrays], texts: Sequence[Text]) -> None:
        terms, definitions = zip(*texts, strict=True)
        calls = [slice(at, at + _TEXTS_PER_CALL) for at in range(0, len(terms), _TEXTS_PER_CALL)]
        parts = [tokenizer(terms[call], definitions[call]) for call in calls]
        self._tokens = {name: _stacked([part[name] for part in parts]) for name in parts[0]}
        counted = [ids for name, ids in self._tokens.items() if name not in UNCOUNTED_INPUTS]
        self.lengths = np.sum([np.count_nonzero(ids, axis=1) for ids in counted], axis=0)
        self._batched = np.arange(len(texts))

    def __len__(self) -> int:
        return len(self.lengths)

    def only(self, senses: np.ndarray) -> Self:
        """The same rows, of which the batches hold only those that the table `senses` names."""
        part = copy(self)
        part._batched = np.unique(senses[senses >= 0])
        return part

    def batches(self, tokens: int, *, unpadded: bool = False) -> list[np.ndarray]:
        """The rows, in batches of about so many tokens, of like or of the very same length."""
        order = self._batched[np.argsort(self.lengths[self._batched], kind="stable")]
        changes = np.flatnonzero(np.diff(self.lengths[order])) + 1
        groups = np.split(order, changes) if unpadded else [order]
        return [rows[run] for rows in groups for run in runs(self.lengths[rows], tokens)]

    def take(self, rows: np.ndarray) -> Arrays:
        """The inputs for those rows, with no more padding than they need."""
        taken = {name: ids[rows] for name, ids in self._tokens.items()}
        return {name: ids[:, : max(1, ids.any(axis=0).sum())] for name, ids in taken.items()}


def number_texts(entries: Sequence[Sequence[Sense]], numbers: dict[Text, int]) -> np.ndarray:
    """The numbers [entries, senses] of the senses' texts, padded with -1. New ones are added."""
    counts = np.array([len(senses) for senses in entries])
    table = np.full((len(entries), counts.max()), -1, np.int32)
    table[np.arange(counts.max()) < counts[:, None]] = [
        numbers.setdefault((term[:MAX_TEXT_CHARACTERS], text[:MAX_TEXT_CHARACTERS]), len(numbers))
        for senses in entries
        for term, text, _ in senses
    ]
    return table


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Several ranges, one after another.

    >>> ranges(np.array([7, 2]), np.array([2, 3])).tolist()
    [7, 8, 2, 3, 4]
    """
    return np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())


def runs(costs: np.ndarray, budget: int) -> Iterator[slice]:
    """Runs of consecutive items that cost about `budget` each."""
    run_of_item = (np.cumsum(costs) - costs) // budget
    starts = np.flatnonzero(np.diff(run_of_item, prepend=-1))
    return map(slice, starts, [*starts[1:], len(costs)])


def _stacked(parts: list[np.ndarray]) -> np.ndarray:
    width = max(part.shape[1] for part in parts)
    return np.concatenate([np.pad(part, [(0, 0), (0, width - part.shape[1])]) for part in parts])
