"""What TensorBoard shows of a run: curves, hyperparameters, PR curves and attention."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Self

import numpy as np
from tensorboard.plugins.hparams import summary_v2 as hparams
from tensorboard.plugins.pr_curve import summary as pr_curves

from taxorel_tf.backend import tf
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.models.interface import Examples
from taxorel_tf.models.keras_classifier import KerasClassifier
from taxorel_tf.models.labels import Labels
from taxorel_tf.models.settings import Settings
from taxorel_tf.training.heat_map import draw_heat_map

_PAIRS_SHOWN = 5


@contextmanager
def full_disk_as_os_error() -> Iterator[None]:
    """TensorFlow's writer reports a full disk as an error of its own."""
    try:
        yield
    except tf.errors.OpError as error:
        if "tfevents" not in error.message:
            raise
        raise OSError(error.message.partition("\n")[0]) from error


class Dashboard:
    def __init__(
        self,
        folder: Path,
        settings: Settings,
        classifier: KerasClassifier,
        validation: Examples,
        labels: Labels,
    ) -> None:
        self._classifier, self._targets, self._labels = classifier, validation.targets, labels
        self._shown = (
            _senses_to_show(validation, labels) if classifier.network.has_attention else []
        )
        self._writer = tf.summary.create_file_writer(str(folder))
        chosen = {
            name: v for name, v in asdict(settings).items() if isinstance(v, str | int | float)
        }
        with self._writer.as_default():
            hparams.hparams(chosen)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self._writer.close()

    def log(self, epoch: int, measures: dict[str, float], probabilities: np.ndarray) -> None:
        with self._writer.as_default(step=epoch):
            for name, value in measures.items():
                part = "validation" if name.startswith("val_") else "train"
                tf.summary.scalar(f"{part}/{name.removeprefix('val_')}", value)
            for number, label in enumerate(self._labels.names):
                curve = pr_curves.pb(label, self._targets == number, probabilities[:, number])
                tf.summary.experimental.write_raw_pb(curve.SerializeToString())
            if self._shown:
                terms = [sense.term for sense in self._shown]
                picture = draw_heat_map(terms, self._classifier.attention(self._shown))
                tf.summary.image("attention", picture[None])
        self._writer.flush()


def _senses_to_show(validation: Examples, labels: Labels) -> list[Sense]:
    """Both sides of a few validation pairs from all over the file, is-a pairs if there are any."""
    pairs, targets = validation
    rows = np.flatnonzero(labels.is_a[targets] == labels.is_a[targets].max())
    spread = rows[:: -(-len(rows) // _PAIRS_SHOWN)]
    entries = dict.fromkeys(entry for row in spread for entry in (pairs.x[row], pairs.y[row]))
    return [pairs.entries[entry][0] for entry in entries]
