"""The training loop: eq. 12 of the first paper, with early stopping, resumable after any epoch."""

import json
import logging
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors
import safetensors.numpy
from tqdm import tqdm

from taxorel_tf.backend import keras, tf
from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.models import ARCHITECTURES, metrics
from taxorel_tf.models.encoder_inputs import EncoderInputs, Text, number_texts
from taxorel_tf.models.interface import Examples
from taxorel_tf.models.keras_classifier import SENSES, KerasClassifier, renumbered, traced
from taxorel_tf.models.labels import Labels
from taxorel_tf.models.network import Tensors, specs, weigh_senses
from taxorel_tf.models.settings import Settings
from taxorel_tf.storage import replacing
from taxorel_tf.training.tensorboard import Dashboard

Epoch = dict[str, float]

_INDICES = tf.TensorSpec([None], tf.int32)
_WARM_UP_STEPS = 60

_log = logging.getLogger(__name__)


class Batch(NamedTuple):
    """Pairs as places in `entries`, so that each distinct side is encoded once a step."""

    entries: np.ndarray
    x: np.ndarray
    y: np.ndarray
    targets: np.ndarray


class Trainer:
    """Fits one head, and the encoder under it."""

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
        # Validation's texts come first, so that they can be encoded without the rest.
        texts: dict[Text, int] = {}
        self._validation_senses = number_texts(validation.pairs.entries, texts)
        self._validation_texts = len(texts)
        self.senses = number_texts(training.pairs.entries, texts)
        if classifier.network.backbone:
            from taxorel_tf.training.kept_states import KeptStates  # which loads ONNX

            self.inputs: EncoderInputs = KeptStates(classifier.network, list(texts))
        else:
            self.inputs = EncoderInputs(classifier.tokenizer, list(texts))
        self._optimizer = (
            keras.optimizers.Adadelta(self.rate(), epsilon=1e-6)
            if settings.optimizer == "adadelta"
            else keras.optimizers.Adam(self.rate())
        )
        self._optimizer.build(self._trained)
        # All that the next step depends on, dropout's random state included.
        changing = [
            v for v in (*encoder.variables, *head.variables) if v.trainable or "seed" in v.name
        ]
        self._state = [*changing, *self._optimizer.variables]
        self._step = traced(self._learn, specs(encoder.input), SENSES, Batch(*[_INDICES] * 4))

    def fit(self, state_file: Path, dashboard: Dashboard) -> dict[str, Any]:
        """Train until validation accuracy stops rising, and keep the best epoch's weights."""
        history, best_weights = self._resume(state_file)
        while len(history) < (self.settings.epochs or 0) and not self._has_stalled(history):
            started = time.perf_counter()
            epoch = self.run_epoch(len(history))
            probabilities = self.validate()
            epoch |= validation_measures(probabilities, self.validation.targets, self.labels)
            history.append(epoch)
            if _best(history) == len(history):
                best_weights = [variable.numpy() for variable in self._trained]
            dashboard.log(len(history), epoch, probabilities)
            self._save(state_file, history, best_weights)
            figures = "  ".join(f"{name} {value:.4f}" for name, value in epoch.items())
            _log.info(
                "Epoch %d  %s  (%.1f s)", len(history), figures, time.perf_counter() - started
            )
        for variable, value in zip(self._trained, best_weights, strict=True):
            variable.assign(value)
        return {"epochs": len(history), "best_epoch": _best(history), **history[_best(history) - 1]}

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
        if self._architecture.reads_pairs:
            lengths = np.where(self.senses < 0, 0, self.inputs.lengths[self.senses]).max(axis=1)
            order = order[np.argsort((lengths[pairs.x] + lengths[pairs.y])[order], kind="stable")]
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
            0.0 if warm_up else self.settings.learning_rate,
            total - warm_up,
            0.02,
            warmup_target=self.settings.learning_rate,
            warmup_steps=warm_up,
        )

    def extra_loss(self, features: Tensors, senses: Any, evidence: Any, batch: Batch) -> Any:
        """What is minimised beside the negative log-likelihood: the L2 penalty."""
        if not self.settings.l2:
            return 0.0
        kernels = [tf.nn.l2_loss(v) for v in self._trained if v.name.endswith("kernel")]
        return 2 * self.settings.l2 * tf.add_n(kernels)

    def validate(self) -> np.ndarray:
        """The probabilities of the validation pairs under the present weights."""
        features = self.classifier.encode(self.inputs.first(self._validation_texts))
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
        return bool(history) and len(history) - _best(history) >= (self.settings.patience or 1)

    def _save(self, file: Path, history: list[Epoch], best_weights: list[np.ndarray]) -> None:
        arrays = [*(np.asarray(variable.numpy()) for variable in self._state), *best_weights]
        content = safetensors.numpy.save(
            {str(number): array for number, array in enumerate(arrays)},
            metadata={"history": json.dumps(history)},
        )
        with replacing(file) as draft:
            draft.write_bytes(content)

    def _resume(self, file: Path) -> tuple[list[Epoch], list[np.ndarray]]:
        if not file.exists():
            return [], []
        with reading(file, safetensors.SafetensorError), safetensors.safe_open(file, "np") as saved:
            history = json.loads(saved.metadata()["history"])
            arrays = [saved.get_tensor(str(number)) for number in range(len(saved.keys()))]
        if len(history) > (self.settings.epochs or 0):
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


def _best(history: list[Epoch]) -> int:
    """The number, from 1, of the epoch with the best validation accuracy; loss breaks a tie."""
    scores = [(epoch["val_accuracy"], -epoch["val_loss"]) for epoch in history]
    return scores.index(max(scores)) + 1
