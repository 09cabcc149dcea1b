"""The training loop: eq. 12 of the first paper, with early stopping, resumable after any epoch."""

import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from taxorel_tf.backend import keras, tf
from taxorel_tf.errors import TaxorelError
from taxorel_tf.models import ARCHITECTURES, metrics
from taxorel_tf.models.encoder_inputs import EncoderInputs, Text, number_texts
from taxorel_tf.models.interface import Examples
from taxorel_tf.models.keras_classifier import (
    SENSES,
    KerasClassifier,
    renumbered,
    shortest_first,
    traced,
)
from taxorel_tf.models.labels import Labels
from taxorel_tf.models.network import Tensors, specs, weigh_senses
from taxorel_tf.models.settings import Settings
from taxorel_tf.training.fine_tuning import transitions
from taxorel_tf.training.resuming import Epoch, Progress, read_progress, write_progress
from taxorel_tf.training.tensorboard import Dashboard

_INDICES = tf.TensorSpec([None], tf.int32)
_WARM_UP_STEPS = 60

_log = logging.getLogger(__name__)


class Batch(NamedTuple):
    """Pairs as indices into `entries`, so that each distinct side is encoded once a step."""

    entries: np.ndarray
    x: np.ndarray
    y: np.ndarray
    targets: np.ndarray


class Trainer:
    """Fits one head, and the encoder under it."""

    # Whether a pretrained model's own weights compete with the epochs.
    scores_start = True

    def __init__(
        self,
        classifier: KerasClassifier,
        training: Examples,
        validation: Examples,
        labels: Labels,
        settings: Settings,
    ) -> None:
        self.classifier, self.settings, self.labels = classifier, settings, labels
        self.training, self.validation = training, validation
        self._architecture = ARCHITECTURES[settings.architecture]
        encoder, head = classifier.network.encoder, classifier.head
        self._trained = [*encoder.trainable_variables, *head.trainable_variables]
        texts: dict[Text, int] = {}
        self._validation_senses = number_texts(validation.pairs.entries, texts)
        self.senses = number_texts(training.pairs.entries, texts)
        if classifier.network.backbone:
            from taxorel_tf.training.kept_states import KeptStates  # which loads ONNX

            self.inputs: EncoderInputs = KeptStates(classifier.network, list(texts))
        else:
            self.inputs = EncoderInputs(classifier.tokenizer, list(texts))
        self._optimizer = self.optimizer()
        self._optimizer.build(self._trained)
        # All that the next step depends on, dropout's random state included.
        changing = [
            v for v in (*encoder.variables, *head.variables) if v.trainable or "seed" in v.name
        ]
        self._state = [*changing, *self._optimizer.variables]
        self._step = traced(self._learn, specs(encoder.input), SENSES, Batch(*[_INDICES] * 4))

    def fit(self, state_file: Path, dashboard: Dashboard) -> dict[str, Any]:
        """Train until validation accuracy stops rising, and keep the best weights.

        Those of a pretrained model are kept, as epoch 0, unless an epoch is more accurate. A lower
        loss is not enough: learning a few pairs by heart lowers it, and harms all other pairs.
        """
        if not (self.scores_start and self.settings.init == "shipped"):
            return self._train(state_file, dashboard)
        start_weights, (start, probabilities) = self._weights(), self._measure()
        if not state_file.exists():
            dashboard.log(0, start, probabilities)
        _log.info("Starting model  %s", _in_words(start))
        report = self._train(state_file, dashboard)
        if report["val_accuracy"] > start["val_accuracy"]:
            return report | {"start": start}
        self._assign(start_weights)
        return {"epochs": report["epochs"], "best_epoch": 0, **start, "start": start}

    def rename_relations(self, offsets: Sequence[float]) -> None:
        """Point a pretrained head's relations, with their calibration, at the user's labels."""
        head, network = self.classifier.head, self.classifier.network
        pairs, targets = self.training
        relations = keras.Model(head.input, head.get_layer("relations").output)
        calibrated = replace(network, offsets=offsets)
        pretrained = KerasClassifier(calibrated, self.classifier.max_senses, relations)
        features = self.classifier.encode(self.inputs.only(self.senses))
        predicted = pretrained.compare(features, self.senses, pairs.x, pairs.y).probabilities
        logs = np.log(transitions(predicted, targets, self.labels)) + np.array(offsets)[:, None]
        head.get_layer("relabel").transitions.assign(logs * network.temperature)

    def optimizer(self) -> keras.optimizers.Optimizer:
        if self.settings.optimizer == "adadelta":
            return keras.optimizers.Adadelta(self.rate(), epsilon=1e-6)
        return keras.optimizers.Adam(self.rate())

    def best_epoch(self, history: list[Epoch]) -> int:
        """The number, from 1, of the epoch with the best validation accuracy; loss breaks a tie."""
        scores = [(epoch["val_accuracy"], -epoch["val_loss"]) for epoch in history]
        return scores.index(max(scores)) + 1

    def _train(self, state_file: Path, dashboard: Dashboard) -> dict[str, Any]:
        history, best_weights = self._resume(state_file)
        while len(history) < (self.settings.epochs or 0) and not self._has_stalled(history):
            started = time.perf_counter()
            epoch = self.run_epoch(len(history))
            measures, probabilities = self._measure()
            history.append(epoch | measures)
            if self.best_epoch(history) == len(history):
                best_weights = self._weights()
            dashboard.log(len(history), history[-1], probabilities)
            state = [variable.numpy() for variable in self._state]
            write_progress(Progress(history, state + best_weights), state_file)
            seconds = time.perf_counter() - started
            _log.info("Epoch %d  %s  (%.1f s)", len(history), _in_words(history[-1]), seconds)
        self._assign(best_weights)
        best = self.best_epoch(history)
        return {"epochs": len(history), "best_epoch": best, **history[best - 1]}

    def _measure(self) -> tuple[Epoch, np.ndarray]:
        probabilities, targets = self.validate(), self.validation.targets
        return validation_measures(probabilities, targets, self.labels), probabilities

    def _weights(self) -> list[np.ndarray]:
        return [variable.numpy() for variable in self._trained]

    def _assign(self, weights: list[np.ndarray]) -> None:
        for variable, value in zip(self._trained, weights, strict=True):
            variable.assign(value)

    def run_epoch(self, epoch: int) -> Epoch:
        totals = np.zeros(3)
        batches = self.batches(np.random.default_rng([self.settings.seed, epoch]))
        for batch in tqdm(batches, f"Epoch {epoch + 1}", self.steps, leave=False, disable=None):
            rows, (senses,) = renumbered(self.senses[batch.entries])
            indices = Batch(*(array.astype(np.int32) for array in batch))
            totals += self._step(self.inputs.take(rows), senses, indices).numpy()
        if not np.isfinite(totals).all():
            raise TaxorelError(f"the loss is not finite in epoch {epoch + 1}; lower learning_rate")
        loss, accuracy = (totals[:2] / totals[2]).tolist()
        return {"loss": loss, "accuracy": accuracy}

    @property
    def steps(self) -> int:
        return -(-len(self.training.pairs) // (self.settings.batch_size or 1))

    def batches(self, random: np.random.Generator) -> Iterator[Batch]:
        pairs, targets = self.training
        order, size = random.permutation(len(pairs)), self.settings.batch_size or 1
        starts = np.arange(self.steps) * size
        if self.classifier.network.reads_pairs:
            x, y = pairs.x[order], pairs.y[order]
            order = order[shortest_first(self.inputs.lengths, self.senses, x, y)]
            starts = random.permutation(starts)
        for start in starts:
            rows = order[start : start + size]
            entries, (x, y) = np.unique([pairs.x[rows], pairs.y[rows]], return_inverse=True)
            yield Batch(entries, x, y, targets[rows])

    def rate(self) -> Any:
        """Constant, as in the papers. On a backbone it rises, and then falls to the last epoch."""
        if not self._architecture.has_backbone:
            return self.settings.learning_rate
        total = self.steps * (self.settings.epochs or 1)
        warm_up = min(_WARM_UP_STEPS, total // 10)
        return keras.optimizers.schedules.CosineDecay(
            (self.settings.learning_rate or 0) / (warm_up + 1),
            total - warm_up,
            0.02,
            warmup_target=self.settings.learning_rate,
            warmup_steps=warm_up,
        )

    def extra_loss(self, features: Tensors, senses: Any, evidence: Any, batch: Batch) -> Any:
        """What is minimised beside the negative log-likelihood: the L2 penalty."""
        if not self.settings.l2:
            return 0.0
        penalties = [tf.nn.l2_loss(v) for v in self._trained if v.name.endswith("kernel")]
        return 2 * self.settings.l2 * tf.add_n(penalties)

    def validate(self) -> np.ndarray:
        """The probabilities of the validation pairs under the present weights."""
        features = self.classifier.encode(self.inputs.only(self._validation_senses))
        pairs = self.validation.pairs
        return self.classifier.compare(features, self._validation_senses, pairs.x, pairs.y)[0]

    def _learn(self, inputs: Tensors, senses: Any, batch: Batch) -> Any:
        x, y = tf.gather(senses, batch.x), tf.gather(senses, batch.y)
        with tf.GradientTape() as tape:
            features = self.classifier.network.encode(inputs, training=True)
            evidence = weigh_senses(self.classifier.head, features, x, y, training=True)
            logits = tf.reduce_logsumexp(evidence, axis=1)
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(batch.targets, logits)
            objective = tf.reduce_mean(losses) + self.extra_loss(features, senses, evidence, batch)
        tensors = [variable.value for variable in self._trained]
        gradients = tape.gradient(objective, tensors, unconnected_gradients="zero")
        self._optimizer.apply(gradients, self._trained)
        is_right = tf.cast(tf.argmax(logits, 1, tf.int32) == batch.targets, tf.float32)
        return tf.reduce_sum([losses, is_right, tf.ones_like(losses)], axis=1)

    def _has_stalled(self, history: list[Epoch]) -> bool:
        patience = self.settings.patience or 1
        return bool(history) and len(history) - self.best_epoch(history) >= patience

    def _resume(self, file: Path) -> tuple[list[Epoch], list[np.ndarray]]:
        history, arrays = read_progress(file)
        if not 0 < len(history) <= (self.settings.epochs or 0):
            return [], []
        for variable, value in zip(self._state, arrays, strict=False):
            variable.assign(value)
        _log.info("Resuming after epoch %d", len(history))
        return history, arrays[len(self._state) :]


def validation_measures(probabilities: np.ndarray, targets: np.ndarray, labels: Labels) -> Epoch:
    predicted = probabilities.argmax(axis=1)
    likelihood = probabilities[np.arange(len(targets)), targets].clip(1e-12)
    return {
        "val_loss": float(-np.log(likelihood).mean()),
        "val_accuracy": float(np.mean(predicted == targets)),
        "val_f1": metrics.selection_f1(targets, predicted, labels.is_a),
    }


def _in_words(measures: Epoch) -> str:
    return "  ".join(f"{name} {value:.4f}" for name, value in measures.items())
