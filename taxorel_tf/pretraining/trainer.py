"""The training loop on sampled batches, with the losses that only pretraining has."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from taxorel_tf.backend import tf
from taxorel_tf.models.network import Tensors
from taxorel_tf.pretraining.relations import UNRELATED
from taxorel_tf.pretraining.sampling import Sampler
from taxorel_tf.training.trainer import Batch, Trainer

_RANKING_SHARPNESS, _RANKING_WEIGHT = 20.0, 0.4
_PAIRING_WEIGHT = 0.3


class Pretrainer(Trainer):
    """`settings.batch_size` counts anchors, and an epoch is `steps` batches."""

    def __init__(self, *usual: Any, sampler: Sampler, steps: int) -> None:
        self._sampler, self._steps = sampler, steps
        super().__init__(*usual)

    @property
    def steps(self) -> int:
        return self._steps

    def batches(self, random: np.random.Generator) -> Iterator[Batch]:
        return (
            self._sampler.batch(self.settings.batch_size or 1, random) for _ in range(self.steps)
        )

    def extra_loss(self, features: Tensors, senses: Any, evidence: Any, batch: Batch) -> Any:
        rows = tf.boolean_mask(senses, senses >= 0)
        roles = {role: tf.gather(features[role], rows) for role in ("child", "parent")}
        return (
            super().extra_loss(features, senses, evidence, batch)
            + _PAIRING_WEIGHT * self._pairing_loss(senses, evidence, batch)
            + _RANKING_WEIGHT * self._ranking_loss(roles, batch)
            + 0.01 * self._baseline_loss(features)
        )

    def _pairing_loss(self, senses: Any, evidence: Any, batch: Batch) -> Any:
        """Teaches each pairing of a related pair its own relation: most are of wrong senses."""
        relations = tf.numpy_function(
            lambda *pairs: self._sampler.pairings(*pairs).relations.astype(np.int32),
            [batch.entries, batch.x, batch.y],
            tf.int32,
        )
        x, y = (tf.gather(senses, entries) >= 0 for entries in (batch.x, batch.y))
        cells = tf.where(tf.reshape(x[:, :, None] & y[:, None], tf.shape(evidence)[:2]))
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(
            tf.reshape(relations, [-1]), tf.gather_nd(evidence, cells)
        )
        pairings = tf.math.count_nonzero(x, 1, dtype=tf.float32) * tf.math.count_nonzero(
            y, 1, dtype=tf.float32
        )
        weights = tf.cast((batch.targets != UNRELATED) & (pairings > 1), tf.float32)
        weights = tf.gather(weights / tf.sqrt(pairings), cells[:, 0])
        return tf.math.divide_no_nan(tf.reduce_sum(losses * weights), tf.reduce_sum(weights))

    def _ranking_loss(self, features: Tensors, batch: Batch) -> Any:
        """Makes child · parent put an anchor's parent above all else in the batch."""
        marks = tf.numpy_function(
            self._sampler.ranking, [batch.entries, self.settings.batch_size], tf.int32
        )
        marks.set_shape([None, None])
        asked = tf.where(tf.reduce_any(marks == 1, axis=1))[:, 0]
        marks, children = tf.gather(marks, asked), tf.gather(features["child"], asked)
        scores = _RANKING_SHARPNESS * tf.matmul(children, features["parent"], transpose_b=True)
        allowed, right = (
            tf.reduce_logsumexp(tf.where(m, scores, -1e4), 1) for m in (marks >= 0, marks == 1)
        )
        return tf.math.divide_no_nan(
            tf.reduce_sum(allowed - right), tf.cast(tf.size(asked), tf.float32)
        )

    def _baseline_loss(self, features: Tensors) -> Any:
        """Holds the logit of "unrelated" near 0, so that pairings of senses can be compared."""
        sample = self.settings.batch_size or 1
        inputs = {f"x_{name}": values[:sample] for name, values in features.items()}
        inputs |= {f"y_{name}": values[-sample:] for name, values in features.items()}
        return tf.reduce_mean(self.classifier.head(inputs)[:, UNRELATED] ** 2)
