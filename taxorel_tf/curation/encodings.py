"""The model as curation uses it: each sense is encoded once for all runs, and pairs are related."""

import hashlib
import json
from collections.abc import Sequence
from typing import cast

import numpy as np
import pandas as pd
from tqdm import tqdm

from taxorel_tf.array_cache import ArrayCache
from taxorel_tf.checkpoint import CONFIG
from taxorel_tf.curation.matrices import blocks
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.models.encoder_inputs import EncoderInputs
from taxorel_tf.models.network_classifier import NetworkClassifier
from taxorel_tf.scoring import Model
from taxorel_tf.storage import cache_folder

_SENSES_PER_CALL, _PAIRS_PER_CALL = 4096, 65536


class Encoder:
    """An *encoding* is a record of a sense's features, such as `child`, `parent` and `meaning`.

    `language` is that of the texts, whose rules the spelling features follow.
    """

    def __init__(self, model: Model) -> None:
        if (architecture := model.checkpoint.architecture) != "transformer":
            raise TaxorelError(
                f"{model.folder}: the jobs on taxonomies need a `transformer` checkpoint, "
                f"such as the shipped one, not `{architecture}`"
            )
        if not model.labels.is_a.any():
            raise TaxorelError(
                f"{model.folder}: none of its labels ({', '.join(model.labels.names)}) means "
                "is-a; train it with --positive"
            )
        self._model, self.labels, self.dictionary = model, model.labels, model.dictionary
        self.language = model.language
        self.reads_paths = bool(model.checkpoint.learned.options.get("reads_paths"))
        # For each job, the weights and thresholds that were fitted to this model.
        self.fitted = model.checkpoint.curation
        # The config holds the checksums of the network's files, and not those of curation/.
        with reading(model.folder / CONFIG):
            name = hashlib.sha256((model.folder / CONFIG).read_bytes()).hexdigest()[:16]
        self._cache = ArrayCache(cache_folder() / "encodings" / f"{name}.sqlite", name)

    def kinds(self, roles: np.ndarray) -> np.ndarray:
        """The part of `child` or `parent` vectors that says what kind of thing a text names."""
        return roles[:, : self._record["meaning"].shape[0]]

    def tokens(self, roles: np.ndarray) -> np.ndarray:
        """The rest of them, which matches the texts' tokens. A model need not have any."""
        return roles[:, self._record["meaning"].shape[0] :]

    def reads(self, senses: Sequence[Sense]) -> np.ndarray:
        return self._classifier.reads(senses)

    def encode(self, senses: Sequence[Sense]) -> np.ndarray:
        """An encoding for each sense. Those of a run that is cut short are kept."""
        encodings = np.empty(len(senses), self._record)
        parts = list(blocks(len(senses), _SENSES_PER_CALL))
        for part in tqdm(parts, "Encoding", leave=False, delay=2, disable=None):
            encodings[part] = self._through_cache(senses[part])
        return encodings

    def relate(self, encodings: np.ndarray, *, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Each label's probability [pairs, labels], for pairs of rows of `encodings`."""
        probabilities = np.empty((len(x), len(self.labels.names)), np.float32)
        for part in blocks(len(x), _PAIRS_PER_CALL):
            rows, sides = np.unique([x[part], y[part]], return_inverse=True)
            features = {name: encodings[name][rows] for name in self._record.names or ()}
            senses = np.arange(len(rows), dtype=np.int32)[:, None]
            probabilities[part] = self._classifier.compare(features, senses, *sides).probabilities
        return probabilities

    def is_a_by_name(self, *, x: Sequence[str], y: Sequence[str]) -> np.ndarray:
        """As `predict` judges two bare names: in whichever of their senses suit each other."""
        return self._model.probabilities(pd.DataFrame({"x": x, "y": y})) @ self.labels.is_a

    def _through_cache(self, senses: Sequence[Sense]) -> np.ndarray:
        keys = [json.dumps(sense[:2]).encode() for sense in senses]
        found = {
            key: value for key, value in zip(keys, self._cache.get(keys), strict=True) if value
        }
        if missing := {key: one for key, one in zip(keys, senses, strict=True) if key not in found}:
            new = dict(zip(missing, map(bytes, self._computed([*missing.values()])), strict=True))
            self._cache.put(new)
            found |= new
        return np.frombuffer(b"".join(found[key] for key in keys), self._record)

    def _computed(self, senses: list[Sense]) -> np.ndarray:
        encodings = np.empty(len(senses), self._record)
        inputs = EncoderInputs(self._classifier.tokenizer, [sense[:2] for sense in senses])
        self._classifier.encode(
            inputs, {name: encodings[name] for name in self._record.names or ()}
        )
        return encodings

    @property
    def _classifier(self) -> NetworkClassifier:
        return cast(NetworkClassifier, self._model.classifier)

    @property
    def _record(self) -> np.dtype:
        return self._classifier.layout
