"""A pretrained model with a smaller backbone, which learns to give the same features."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from taxorel_tf.backend import keras, tf
from taxorel_tf.models.encoder_inputs import Text
from taxorel_tf.models.interface import Learned
from taxorel_tf.models.keras_classifier import traced
from taxorel_tf.models.labels import RELATIONS
from taxorel_tf.models.network import Network, Tensors, specs, weigh_senses
from taxorel_tf.models.quantisation import compacted, expanded
from taxorel_tf.models.settings import Settings
from taxorel_tf.pretraining.plan import Plan
from taxorel_tf.pretraining.precision import mixed_precision
from taxorel_tf.pretraining.pruning import prune
from taxorel_tf.training.kept_states import KeptStates
from taxorel_tf.training.starting_point import new_network

_TEXTS_PER_BATCH, _BATCHES_TO_PRUNE_BY = 48, 48
_RATE, _WARM_UP_SHARE = 2e-4, 0.03
_OTHERS, _LOGITS_SCALE = 12, 0.06
_STEPS_PER_REPORT = 50

_log = logging.getLogger(__name__)


def distil(teacher: Learned, texts: Sequence[Text], settings: Settings, plan: Plan) -> Learned:
    """`teacher` less the plan's share of its backbone's matrices. `settings` freeze the backbone.

    No label is read, so the student learns no pair that the teacher had not.
    """
    random, steps = np.random.default_rng(settings.seed), plan.distillation_steps
    whole, _ = new_network(settings, len(RELATIONS), teacher)
    assert whole.backbone
    drawn = random.permutation(len(texts))[: steps * _TEXTS_PER_BATCH]
    inputs = KeptStates(whole, [texts[row] for row in drawn])
    rows = np.resize(range(len(drawn)), (steps, _TEXTS_PER_BATCH))

    samples = map(inputs.take, rows[:_BATCHES_TO_PRUNE_BY])
    blocks, changed = prune(whole.backbone, partial(_outputs, whole), samples, 1 - plan.prune)
    options = teacher.options | {"backbone": teacher.options["backbone"] | {"blocks": blocks}}
    smaller = replace(teacher, options=options, arrays=whole.arrays() | changed)
    student, _ = new_network(settings, len(RELATIONS), smaller)

    step, errors = _training_step(student, steps), []
    with mixed_precision(plan.bfloat16):
        for number, batch in enumerate(rows, 1):
            errors.append(float(step(inputs.take(batch))))
            if number % _STEPS_PER_REPORT == 0:
                _log.info("Step %d  error %.4f", number, np.mean(errors[-_STEPS_PER_REPORT:]))
    return replace(smaller, arrays=expanded(compacted(student.arrays())))


def _outputs(network: Network, inputs: Tensors) -> Any:
    """A vector [texts, all] of the features, the head's logits, and the tokens' states.

    Fine-tuning reads the states. Each part is scaled to a length of about 1.
    """
    features = network.encode(inputs)
    logits = _against_others(network, features) * _LOGITS_SCALE
    features["traits"] /= features["traits"].shape[1] ** 0.5
    is_token = tf.cast(inputs["piece_ids"] > 0, tf.float32)
    shares = tf.sqrt(is_token / tf.reduce_sum(is_token, axis=1, keepdims=True))[..., None]
    units = tf.math.l2_normalize(inputs["states"], axis=2, epsilon=1e-6)
    states = tf.reshape(units * shares, [tf.shape(shares)[0], -1])
    return tf.concat(
        [states, logits, *(v for v in features.values() if v.dtype.is_floating)], axis=1
    )


def _against_others(network: Network, features: Tensors) -> Any:
    """The logits [texts, others * relations] of each text as x, with the next few as y."""
    count = tf.shape(features["meaning"])[0]
    x = tf.repeat(tf.range(count), _OTHERS)
    y = (x + tf.tile(tf.range(1, _OTHERS + 1), [count])) % count
    logits = weigh_senses(network.head, features, x[:, None], y[:, None])
    return tf.reshape(logits, [count, -1])


def _training_step(student: Network, steps: int) -> Any:
    """A function of a batch with the teacher's "states". It returns the squared error."""
    backbone = student.backbone
    assert backbone
    backbone.trainable = True
    trained = [weight for block in backbone.blocks for weight in block.trainable_weights]
    warm_up = int(steps * _WARM_UP_SHARE)
    rate = keras.optimizers.schedules.CosineDecay(
        0.0, steps - warm_up, 0.01, "rate", _RATE, warm_up
    )
    optimizer = keras.optimizers.Adam(rate, beta_2=0.98)
    optimizer.build(trained)

    def step(inputs: Tensors) -> Any:
        wanted = _outputs(student, inputs)
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(tensors := [weight.value for weight in trained])
            states = backbone(inputs["piece_ids"], training=True)
            errors = (_outputs(student, inputs | {"states": states}) - wanted) ** 2
            error = tf.reduce_mean(tf.reduce_sum(errors, axis=1))
        optimizer.apply(tape.gradient(error, tensors), trained)
        return error

    return traced(step, specs(student.encoder.input))
