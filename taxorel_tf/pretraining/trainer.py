"""The training loop on sampled batches, with the losses that only pretraining has."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from taxorel_tf.backend import keras, tf
from taxorel_tf.models.network import Tensors
from taxorel_tf.pretraining.relations import UNRELATED
from taxorel_tf.pretraining.sampling import Mix, Sampler
from taxorel_tf.training.trainer import Batch, Epoch, Trainer

_SHARPNESS = 20.0
# While the backbone learns, ranking matters most. The head is finished afterwards.
_RANKING_WEIGHTS = {"backbone": 3.0, "head": 0.4}
_SAMENESS_WEIGHT = 0.5
_PAIRING_WEIGHT = 0.3
_BACKBONE_SHARE_OF_RATE = 0.07


class _Adam(keras.optimizers.Adam):
    """Takes smaller steps in the backbone, which starts out trained."""

    def __init__(self, rate: Any, backbone: keras.Layer | None) -> None:
        super().__init__(rate, beta_2=0.98, name="adam")
        self._slow = {id(weight.value) for weight in backbone.weights} if backbone else set()

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        share = _BACKBONE_SHARE_OF_RATE if id(variable) in self._slow else 1.0
        super().update_step(gradient, variable, learning_rate * share)


class Pretrainer(Trainer):
    """An epoch is `steps` batches. The rate falls to the last epoch, so that one is kept."""

    scores_start = False

    def __init__(self, *usual: Any, sampler: Sampler, mix: Mix, steps: int) -> None:
        self._sampler, self._mix, self._steps = sampler, mix, steps
        super().__init__(*usual)

    @property
    def steps(self) -> int:
        return self._steps

    def optimizer(self) -> keras.optimizers.Optimizer:
        encoder = self.classifier.network.encoder
        backbone = encoder.get_layer("backbone") if self.settings.tune_backbone else None
        return _Adam(self.rate(), backbone)

    def best_epoch(self, history: list[Epoch]) -> int:
        return len(history)

    def batches(self, random: np.random.Generator) -> Iterator[Batch]:
        return (self._sampler.batch(self._mix, random) for _ in range(self.steps))

    def extra_loss(self, features: Tensors, senses: Any, evidence: Any, batch: Batch) -> Any:
        rows = tf.boolean_mask(senses, senses >= 0)
        child, parent, meaning = (
            tf.gather(features[name], rows) for name in ("child", "parent", "meaning")
        )
        parents, same = tf.numpy_function(self._sampler.marks, [batch.entries], [tf.int32] * 2)
        stage = "backbone" if self.settings.tune_backbone else "head"
        loss = (
            super().extra_loss(features, senses, evidence, batch)
            + _PAIRING_WEIGHT * self._pairing_loss(senses, evidence, batch)
            + _RANKING_WEIGHTS[stage] * _ranking_loss(child, parent, parents)
            + 0.01 * self._baseline_loss(features)
        )
        if self.settings.tune_backbone:
            # Ranking alone would pull apart the sentence vectors of synonyms and translations.
            loss += _SAMENESS_WEIGHT * _ranking_loss(meaning, meaning, same)
        return loss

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

    def _baseline_loss(self, features: Tensors) -> Any:
        """Holds the logit of "unrelated" near 0, so that pairings of senses can be compared."""
        sample = self._mix.anchors
        inputs = {f"x_{name}": values[:sample] for name, values in features.items()}
        inputs |= {f"y_{name}": values[-sample:] for name, values in features.items()}
        return tf.reduce_mean(self.classifier.head(inputs)[:, UNRELATED] ** 2)


def _ranking_loss(queries: Any, answers: Any, marks: Any) -> Any:
    """A softmax that puts each query's answers marked 1 above those marked 0."""
    marks.set_shape([None, None])
    asked = tf.where(tf.reduce_any(marks == 1, axis=1))[:, 0]
    marks = tf.gather(marks, asked)
    scores = _SHARPNESS * tf.matmul(tf.gather(queries, asked), answers, transpose_b=True)
    allowed, right = (
        tf.reduce_logsumexp(tf.where(m, scores, -1e4), 1) for m in (marks >= 0, marks == 1)
    )
    count = tf.cast(tf.size(asked), tf.float32)
    return tf.math.divide_no_nan(tf.reduce_sum(allowed - right), count)
