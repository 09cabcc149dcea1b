"""Fitting a Keras architecture: each of its learners, and then what is set from validation."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from taxorel_tf.checkpoint import LOGS
from taxorel_tf.formats.vectors import WordVectors
from taxorel_tf.models import ARCHITECTURES
from taxorel_tf.models.interface import Examples, Learned
from taxorel_tf.models.keras_classifier import KerasClassifier
from taxorel_tf.models.labels import Labels
from taxorel_tf.models.quantisation import compacted
from taxorel_tf.models.settings import Settings
from taxorel_tf.training.starting_point import new_network, starting_point
from taxorel_tf.training.tensorboard import Dashboard, full_disk_as_os_error
from taxorel_tf.training.trainer import Trainer, validation_measures
from taxorel_tf.training.workspace import RESUME

# With fewer validation pairs, a fitted temperature is more noise than calibration.
_PAIRS_TO_CALIBRATE = 200


def fit_network(
    training: Examples,
    validation: Examples,
    labels: Labels,
    settings: Settings,
    vectors: WordVectors | None,
    folder: Path,
    make_trainer: Any = Trainer,
    start: Learned | None = None,
) -> Learned:
    network, learned = new_network(
        settings, len(labels.names), start or starting_point(settings, vectors)
    )
    max_senses = settings.max_senses or 0
    report: dict[str, Any] = {}
    probabilities = []
    for name, head in (network.learners or {"model": network.head}).items():
        classifier = KerasClassifier(network, max_senses, head)
        trainer = make_trainer(classifier, training, validation, labels, settings)
        if "pretrained_relations" in learned.options:
            trainer.rename_relations(learned.options.pop("offsets", [0.0]))
        logs = folder / LOGS / name
        with (
            full_disk_as_os_error(),
            Dashboard(logs, settings, classifier, validation, labels) as dashboard,
        ):
            report[name] = trainer.fit(folder / RESUME / f"{name}.safetensors", dashboard)
        probabilities.append(trainer.validate())
    if network.fit_combiner:
        report |= network.fit_combiner(probabilities, validation.targets)
        joined = KerasClassifier(network, max_senses).classify(validation.pairs).probabilities
        report["model"] = validation_measures(joined, validation.targets, labels)

    arrays = network.arrays()
    architecture = ARCHITECTURES[settings.architecture]
    if architecture.has_backbone:
        arrays = compacted(arrays)
        if len(validation.targets) >= _PAIRS_TO_CALIBRATE:
            temperature, network.offsets = _calibration(probabilities[0], validation.targets)
            network.temperature *= temperature
            learned.options.update(temperature=network.temperature, offsets=network.offsets)
    if architecture.is_compiled:
        from taxorel_tf.runtime.compiling import compile_network

        learned = replace(learned, graphs=compile_network(network))
    return replace(learned, arrays=arrays, report=report)


def _calibration(probabilities: np.ndarray, targets: np.ndarray) -> tuple[float, list[float]]:
    """The temperature and offsets under which the validation labels are likeliest.

    The offsets matter on new words: a model is surest of a rare label where it has seen the words.
    """
    logits = np.log(probabilities.astype(float).clip(1e-30))

    def loss(tried: np.ndarray) -> float:
        logs = log_softmax(logits / tried[0] + tried[1:], axis=1)
        # The standard normal prior holds the offset of a label that validation hardly has.
        return tried[1:] @ tried[1:] / 2 - logs[np.arange(len(targets)), targets].sum()

    labels = logits.shape[1]
    best = minimize(loss, [1] + [0] * labels, bounds=[(0.5, 4)] + [(None, None)] * labels).x
    temperature, *offsets = best.round(4).tolist()
    return temperature, offsets
