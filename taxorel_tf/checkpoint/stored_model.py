"""A checkpoint's folder, and what is built from it on first need."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from taxorel_tf.baselines import BASELINES, baseline
from taxorel_tf.checkpoint import CONFIG, read_checkpoint
from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.models import ARCHITECTURES
from taxorel_tf.models.interface import Classifier

if TYPE_CHECKING:
    from taxorel_tf.models.network import Network


class StoredModel:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.checkpoint = read_checkpoint(folder)

    @cached_property
    def classifier(self) -> Classifier:
        name, learned = self.checkpoint.architecture, self.checkpoint.learned
        with reading(self.folder / CONFIG, KeyError, TypeError, ValueError):
            if name in BASELINES:
                return baseline(name).load(learned)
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
            return restore_network(name, len(self.checkpoint.labels.names), self.checkpoint.learned)
