"""Running a network on many pairs, in any runtime: each distinct sense is encoded once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from threading import Lock
from typing import Any

import numpy as np
from tqdm import tqdm

from taxorel_tf.definitions.dictionary import DefinedPairs
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.models.encoder_inputs import EncoderInputs, Text, number_texts, runs
from taxorel_tf.models.interface import Classified
from taxorel_tf.models.tokenizing import Arrays, Tokenizer

# Features are remembered between calls up to this size, and then forgotten all at once.
_REMEMBERED_BYTES = 600 * 2**20


class NetworkClassifier(ABC):
    """`layout` gives the type and shape of each feature of a sense."""

    tokens_per_batch, pairings_per_batch, is_unpadded = 4096, 2048, False

    def __init__(self, tokenizer: Tokenizer, max_senses: int, layout: np.dtype) -> None:
        self.tokenizer, self.max_senses, self.layout = tokenizer, max_senses, layout
        self._numbers: dict[Text, int] = {}
        self._remembered: Arrays = self._empty(0)
        self._remembering = Lock()

    @abstractmethod
    def _encode(self, inputs: Arrays) -> Arrays: ...

    @abstractmethod
    def _answer(self, features: Arrays, x: np.ndarray, y: np.ndarray) -> Sequence[np.ndarray]:
        """As `Network.answer`."""

    def _map(self, function: Callable[[Any], Any], batches: Iterable[Any]) -> Iterator[Any]:
        return map(function, batches)

    def classify(self, pairs: DefinedPairs) -> Classified:
        with self._remembering:
            senses = self._remember(pairs.entries)
            classified = self.compare(self._remembered, senses, pairs.x, pairs.y)
        readable = self.reads([senses[0] for senses in pairs.entries])
        return classified._replace(readable=readable[pairs.x] & readable[pairs.y])

    def knows(self, terms: Sequence[str]) -> np.ndarray:
        return self.tokenizer.knows(terms)

    def reads(self, senses: Sequence[Sense]) -> np.ndarray:
        """For each sense, whether the model can read its term or its definition."""
        readable = self.tokenizer.reads([sense.term for sense in senses])
        others = np.flatnonzero(~readable).tolist()
        readable[others] = self.tokenizer.reads([senses[row].definition for row in others])
        return readable

    def encode(self, inputs: EncoderInputs, into: Arrays | None = None) -> Arrays:
        """The features of each row of `inputs`."""
        features = into or self._empty(len(inputs))
        batches = inputs.batches(self.tokens_per_batch, unpadded=self.is_unpadded)
        encoded = self._map(lambda rows: self._encode(inputs.take(rows)), batches)
        shown = tqdm(batches, "Encoding", leave=False, delay=2, disable=None)
        for rows, batch in zip(shown, encoded, strict=True):
            for name, values in features.items():
                values[rows] = batch[name]
        return features

    def compare(
        self, features: Arrays, senses: np.ndarray, x: np.ndarray, y: np.ndarray
    ) -> Classified:
        """Relate the entries `x` to the entries `y`; `senses` has their rows of `features`."""
        counts = (senses >= 0).sum(axis=1)

        def answer(run: slice) -> Sequence[np.ndarray]:
            return self._answer(features, *(senses[e, : counts[e].max()] for e in (x[run], y[run])))

        parts = self._map(answer, runs(counts[x] * counts[y], self.pairings_per_batch))
        probabilities, x_sense, y_sense = map(np.concatenate, zip(*parts, strict=True))
        return Classified(probabilities, x_sense, y_sense)

    def _remember(self, entries: Sequence[Sequence[Sense]]) -> np.ndarray:
        """Encode the senses that are new, and return the rows of all in `_remembered`."""
        # Until the new ones are encoded nothing counts as remembered, in case that is interrupted.
        numbers, self._numbers = self._numbers, {}
        known, senses = len(numbers), number_texts(entries, numbers)
        if len(numbers) > min(map(len, self._remembered.values())):
            numbers, known = {}, 0
            senses = number_texts(entries, numbers)
            # Pages that are never written take no memory.
            room = max(len(numbers), _REMEMBERED_BYTES // self.layout.itemsize)
            self._remembered = self._empty(room)
        if new := list(islice(numbers, known, None)):
            free = {name: values[known:] for name, values in self._remembered.items()}
            self.encode(EncoderInputs(self.tokenizer, new), free)
        self._numbers = numbers
        return senses

    def _empty(self, count: int) -> Arrays:
        return {name: np.empty(count, self.layout[name]) for name in self.layout.names or ()}
