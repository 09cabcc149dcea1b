"""A loaded model, and its predictions for tables of pairs."""

from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from tqdm import tqdm

from taxorel_tf.baselines import BASELINES
from taxorel_tf.checkpoint import CONFIG, SHIPPED, read_checkpoint
from taxorel_tf.definitions.dictionary import DefinedPairs, Dictionary
from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.pairs import PAIRS, PairsLike, read_pairs
from taxorel_tf.formats.pipes import rereadable
from taxorel_tf.formats.tables import ROWS_A_CHUNK, read_chunks
from taxorel_tf.models import ARCHITECTURES
from taxorel_tf.models.interface import Classified, Classifier
from taxorel_tf.models.labels import UNREADABLE
from taxorel_tf.storage import PathLike

if TYPE_CHECKING:
    from taxorel_tf.models.network import Network


class Model:
    """A checkpoint, with the dictionary in which it looks up terms that bring no definition."""

    def __init__(
        self, checkpoint: PathLike = SHIPPED, *, dictionary: Dictionary | None = None
    ) -> None:
        self.folder = Path(checkpoint)
        self.checkpoint = read_checkpoint(self.folder)
        self.labels = self.checkpoint.labels
        self.dictionary = dictionary or Dictionary()

    @cached_property
    def classifier(self) -> Classifier:
        name, learned = self.checkpoint.architecture, self.checkpoint.learned
        with reading(self.folder / CONFIG, KeyError, TypeError, ValueError):
            if name in BASELINES:
                return import_module(f"taxorel_tf.baselines.{BASELINES[name]}").load(learned)
            if name not in ARCHITECTURES:
                raise TaxorelError(f"{self.folder / CONFIG}: unknown architecture '{name}'")
            if learned.graphs:
                from taxorel_tf.runtime.onnx_classifier import CompiledClassifier

                return CompiledClassifier(learned)
            from taxorel_tf.models.keras_classifier import KerasClassifier

            return KerasClassifier(self.network, int(learned.options["max_senses"]))

    @cached_property
    def network(self) -> "Network":
        """The Keras models. Asking for them loads TensorFlow."""
        name = self.checkpoint.architecture
        if name not in ARCHITECTURES:
            raise TaxorelError(f"{self.folder}: '{name}' is not a Keras model")
        from taxorel_tf.models.keras_classifier import restore_network

        with reading(self.folder / CONFIG, KeyError, TypeError, ValueError):
            return restore_network(name, len(self.labels.names), self.checkpoint.learned)

    def predict(self, pairs: PairsLike) -> pd.DataFrame:
        """One row for each pair, in order, with the definitions that were used."""
        return self.score(read_pairs(pairs))[0].reset_index(drop=True)

    def predict_file(self, path: PathLike) -> Iterator[pd.DataFrame]:
        """`predict` in parts, indexed by the file's row numbers, for a file of any size.

        The whole file is checked first, so a bad row at its end costs no scoring and no output.
        """
        with rereadable(path) as file:
            count = sum(map(len, read_chunks(file, PAIRS)))
            with tqdm(None, "Scoring", count, leave=False, delay=2, disable=None) as progress:
                for pairs in read_chunks(file, PAIRS):
                    yield self.score(pairs)[0]
                    progress.update(len(pairs))

    def score(self, pairs: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
        """The predictions for a checked table, and its `probabilities`."""
        tables, probabilities = [], []
        for chunk, defined, classified in self._classify(pairs):
            tables.append(self._predictions(chunk, defined, classified))
            probabilities.append(_of_readable(classified))
        return pd.concat(tables), np.concatenate(probabilities)

    def probabilities(self, pairs: pd.DataFrame) -> np.ndarray:
        """Every label's probability [pairs, labels]; 0 for a pair that the model cannot read."""
        return np.concatenate([_of_readable(answer) for *_, answer in self._classify(pairs)])

    def _classify(
        self, pairs: pd.DataFrame
    ) -> Iterator[tuple[pd.DataFrame, DefinedPairs, Classified]]:
        if pairs.empty:
            nothing = Classified(np.empty((0, len(self.labels.names))))
            yield pairs, self.dictionary.define(pairs), nothing
        # Even with sixteen new senses in each row, a chunk fits in what the classifier remembers.
        for start in range(0, len(pairs), ROWS_A_CHUNK):
            chunk = pairs.iloc[start : start + ROWS_A_CHUNK]
            defined = self.dictionary.define(chunk, self.classifier.max_senses)
            yield chunk, defined, self.classifier.classify(defined)

    def _predictions(
        self, pairs: pd.DataFrame, defined: DefinedPairs, classified: Classified
    ) -> pd.DataFrame:
        probabilities, x_sense, y_sense, readable = classified
        is_a = (probabilities @ self.labels.is_a).clip(0, 1).astype(float)
        relations = np.array(self.labels.names, dtype=object)[probabilities.argmax(axis=1)]
        return pairs[["x", "y"]].assign(
            is_a=np.where(readable, is_a, np.nan),
            relation=np.where(readable, relations, UNREADABLE),
            **defined.sense_columns(x_sense, y_sense),
        )


def _of_readable(classified: Classified) -> np.ndarray:
    return classified.probabilities * np.reshape(classified.readable, (-1, 1))
