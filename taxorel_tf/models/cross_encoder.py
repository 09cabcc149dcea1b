"""A transformer that reads both senses together: slower by far, as nothing can be encoded once."""

from typing import Any

from taxorel_tf.backend import keras, tf
from taxorel_tf.models.backbones import Backbone
from taxorel_tf.models.network import Network, Options, pair_inputs, token_inputs
from taxorel_tf.models.subword_tokenizer import SubwordTokenizer


class FixedWidth(keras.layers.Layer):
    """Pads ids [senses, length] to [senses, width]."""

    def __init__(self, width: int, **layer: Any) -> None:
        super().__init__(**layer)
        self.width = width

    def call(self, ids: Any) -> Any:
        padded = tf.pad(ids, [[0, 0], [0, self.width - tf.shape(ids)[1]]])
        return tf.ensure_shape(padded, [None, self.width])


class ReadTogether(keras.layers.Layer):
    """The tokens of x and of y to the mean state of each [pairings, width], read as one text."""

    def __init__(self, backbone: Backbone, **layer: Any) -> None:
        super().__init__(**layer)
        self.backbone = backbone
        self.built = True

    def call(self, x: Any, y: Any, training: bool = False) -> list[Any]:
        ids = tf.concat([x, y[:, 1:]], axis=1)  # y's start marker goes
        sides = tf.concat([tf.zeros_like(x), tf.ones_like(y[:, 1:])], axis=1)
        ids, sides = (tf.ragged.boolean_mask(values, ids > 0) for values in (ids, sides))
        states = self.backbone(ids.to_tensor(), sides.to_tensor(), training=training)
        return [
            tf.reduce_sum(states * is_own, axis=1) / tf.reduce_sum(is_own, axis=1)
            for is_own in tf.split(tf.one_hot(sides.to_tensor(-1), 2), 2, axis=2)
        ]

    def compute_output_spec(self, x: Any, y: Any, training: bool = False) -> list[Any]:
        return [keras.KerasTensor((None, self.backbone.width)) for _ in "xy"]


def cross_encoder(vocabulary: list[str], classes: int, options: Options) -> Network:
    tokenizer = SubwordTokenizer(options["tokenizer"], vocabulary, options["max_tokens"])
    tokens = token_inputs("piece_ids", "roles", "word_ids")
    ids = FixedWidth(options["max_tokens"], name="fixed_width")(tokens["piece_ids"])
    encoder = keras.Model(tokens, {"token_ids": ids}, name="encoder")

    inputs = pair_inputs(encoder, ["token_ids"])
    read = ReadTogether(Backbone(options, name="backbone"), name="read_together")
    x, y = read(inputs["x_token_ids"], inputs["y_token_ids"])
    joint = keras.ops.concatenate([x, y, x * y], axis=1)
    dropped = keras.layers.Dropout(options["dropout"], name="dropout")(joint)
    # A few of a backbone's channels are huge, and their squares would swamp the first logits.
    small = keras.initializers.RandomNormal(stddev=0.01)
    logits = keras.layers.Dense(classes, kernel_initializer=small, name="classifier")(dropped)
    head = keras.Model(inputs, logits, name="head")
    return Network(tokenizer, encoder, head, pairings_per_batch=64, reads_pairs=True)
