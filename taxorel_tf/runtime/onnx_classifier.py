"""A compiled `transformer` behind the `Classifier` interface."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from taxorel_tf.models.encoder_inputs import EncoderInputs
from taxorel_tf.models.interface import Learned
from taxorel_tf.models.network_classifier import NetworkClassifier
from taxorel_tf.models.subword_tokenizer import SubwordTokenizer
from taxorel_tf.models.tokenizing import Arrays
from taxorel_tf.runtime.cores import on_all_cores
from taxorel_tf.runtime.sessions import TOKENS_PER_BATCH, Session

_TYPES = {"tensor(float16)": np.float16, "tensor(int32)": np.int32}


class CompiledClassifier(NetworkClassifier):
    # Padding would move a sum by a bit, and rounding to 8 bits can make much of that.
    tokens_per_batch, pairings_per_batch, is_unpadded = TOKENS_PER_BATCH, 1024, True
    _map = staticmethod(on_all_cores)

    def __init__(self, learned: Learned) -> None:
        self._learned, options = learned, learned.options
        self._head = Session(learned.graphs["head"], learned.arrays)
        features = [given for given in self._head.inputs if given.name not in ("x", "y")]
        super().__init__(
            SubwordTokenizer(options["tokenizer"], learned.vocabulary, options["max_tokens"]),
            int(options["max_senses"]),
            np.dtype([(one.name, _TYPES[one.type], tuple(one.shape[1:])) for one in features]),
        )

    @cached_property
    def _encoder(self) -> Session:
        return Session(self._learned.graphs["encoder"], self._learned.arrays)

    def encode(self, inputs: EncoderInputs, into: Arrays | None = None) -> Arrays:
        _ = self._encoder  # now, before threads race to open it
        return super().encode(inputs, into)

    def _encode(self, inputs: Arrays) -> Arrays:
        return self._encoder(inputs)

    def _answer(self, features: Arrays, x: np.ndarray, y: np.ndarray) -> Sequence[np.ndarray]:
        found = self._head(features | {"x": x, "y": y})
        return found["probabilities"], found["x_sense"], found["y_sense"]
