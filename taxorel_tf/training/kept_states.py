"""A frozen backbone runs once for a whole training run, as it will in use: compiled, in 8 bits."""

import os
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from taxorel_tf.array_cache import ArrayCache
from taxorel_tf.backend import tf
from taxorel_tf.models.encoder_inputs import EncoderInputs, Text, ranges
from taxorel_tf.models.network import Network
from taxorel_tf.models.quantisation import compacted
from taxorel_tf.models.tokenizing import Arrays
from taxorel_tf.runtime.compiling import compile_backbone
from taxorel_tf.runtime.cores import on_all_cores
from taxorel_tf.runtime.sessions import TOKENS_PER_BATCH, Session

_TEXTS_PER_QUERY, _BATCHES_PER_COMMIT = 8192, 64


class KeptStates(EncoderInputs):
    """Inputs with "states". A folder named by $TAXOREL_STATE_CACHE keeps them for all runs."""

    def __init__(self, network: Network, texts: Sequence[Text]) -> None:
        super().__init__(network.tokenizer, texts)
        backbone = network.backbone
        assert backbone
        self._starts = np.cumsum(self.lengths) - self.lengths
        self._states = np.empty((self.lengths.sum(), backbone.width), np.float16)

        arrays = compacted({weight.path: weight.numpy() for weight in backbone.weights})
        self._cache = _state_cache(arrays)
        is_missing = self._fill_from_cache()
        if is_missing.any():
            self._compute(is_missing, Session(compile_backbone(network), arrays))

    def take(self, rows: np.ndarray) -> Arrays:
        inputs = super().take(rows)
        tokens = self._starts[rows, None] + np.arange(inputs["piece_ids"].shape[1])
        # Padding gets other tokens' states, which pooling ignores. TensorFlow widens them faster.
        states = tf.cast(self._states.take(tokens, axis=0, mode="clip"), tf.float32)
        return inputs | {"states": states}

    def _fill_from_cache(self) -> np.ndarray:
        is_missing = np.ones(len(self), bool)
        if self._cache is None:
            return is_missing
        for start in range(0, len(self), _TEXTS_PER_QUERY):
            rows = np.arange(start, min(start + _TEXTS_PER_QUERY, len(self)))
            found = self._cache.get(self._keys(rows))
            is_missing[rows] = [value is None for value in found]
            self._keep(rows[~is_missing[rows]], np.frombuffer(b"".join(filter(None, found)), "f2"))
        return is_missing

    def _compute(self, is_missing: np.ndarray, session: Session) -> None:
        def compute(rows: np.ndarray) -> np.ndarray:
            return session({"piece_ids": EncoderInputs.take(self, rows)["piece_ids"]})["states"]

        every = self.batches(TOKENS_PER_BATCH, unpadded=True)
        batches = [rows[is_missing[rows]] for rows in every if is_missing[rows].any()]
        shown = tqdm(batches, "Encoding", leave=False, delay=2, disable=None)
        computed = zip(shown, on_all_cores(compute, batches), strict=True)
        unsaved: dict[bytes, bytes] = {}
        for number, (rows, states) in enumerate(computed, 1):
            self._keep(rows, states)
            if self._cache:
                unsaved.update(zip(self._keys(rows), map(bytes, states), strict=True))
                if number % _BATCHES_PER_COMMIT == 0 or number == len(batches):
                    self._cache.put(unsaved)
                    unsaved.clear()

    def _keep(self, rows: np.ndarray, states: np.ndarray) -> None:
        tokens = ranges(self._starts[rows], self.lengths[rows])
        self._states[tokens] = states.reshape(-1, self._states.shape[1])

    def _keys(self, rows: np.ndarray) -> list[bytes]:
        return [ids[ids > 0].tobytes() for ids in super().take(rows)["piece_ids"]]


def _state_cache(weights: Arrays) -> ArrayCache | None:
    if not (folder := os.environ.get("TAXOREL_STATE_CACHE")):
        return None
    name = f"{zlib.crc32(b''.join(map(np.ndarray.tobytes, weights.values()))):08x}"
    return ArrayCache(Path(folder, f"states-{name}.sqlite"), name)
