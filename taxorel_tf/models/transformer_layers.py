"""The layers that `transformer` puts round its backbone."""

from typing import Any

import numpy as np

from taxorel_tf.backend import keras, tf
from taxorel_tf.models.subword_tokenizer import DEFINITION, MAX_TERM_TOKENS, TERM, UNKNOWN_WORD

Shape = tuple[int | None, ...]

_TERM_TOKENS, _DEFINITION_TOKENS = 6, 28
_POSITIONS = 32
_HASHES, _CODE_WIDTH = 4093, 256


def _unit(vectors: Any) -> Any:
    return tf.math.l2_normalize(vectors, axis=-1, epsilon=1e-8)


def _lined_up(ids: Any, positions: Any, width: int) -> Any:
    """[senses, width], whose column n has the id with the position n + 1, or else 0."""
    is_at = positions[:, None] == tf.range(1, width + 1)[:, None]
    return tf.reduce_sum(tf.cast(is_at, tf.int32) * ids[:, None], axis=2)


def _token_scores(layer: Any, states: Any, positions: Any, position_weight: float = 1.0) -> Any:
    """Additive attention [senses, queries, length], by a layer's `key`, `position` and `query`."""
    keys = layer.key(tf.reshape(states, [-1, states.shape[-1]]))
    where = layer.position(tf.reshape(positions, [-1])) * position_weight
    shape = [-1, tf.shape(positions)[1], layer.query.units]
    return tf.transpose(tf.reshape(layer.query(tf.tanh(keys + where)), shape), [0, 2, 1])


class Pooling(keras.layers.Layer):
    """States [senses, length, width] and roles [senses, length] to unit vectors for each sense.

    Returns the mean of all tokens (the backbone's own sentence vector), the mean of the term's,
    one vector for each attention head, and the heads' mean weights [senses, length]. The heads
    see each token's position, since the kind that a definition names tends to come early.
    """

    def __init__(self, heads: int, **layer: Any) -> None:
        super().__init__(**layer)
        self.heads = heads
        self.key = keras.layers.Dense(64, name="key")
        self.position = keras.layers.Embedding(_POSITIONS + 1, 64, name="place")  # as stored
        self.query = keras.layers.Dense(heads, use_bias=False, name="query")

    def build(self, states_shape: Shape) -> None:
        self.key.build((None, states_shape[-1]))
        self.position.build((None,))
        self.query.build((None, 64))

    def call(self, states: Any, roles: Any) -> tuple[Any, Any, list[Any], Any]:
        in_definition = tf.cast(roles == DEFINITION, tf.int32)
        position = tf.minimum(tf.cumsum(in_definition, axis=1) * in_definition, _POSITIONS)
        is_there, in_term = (tf.cast(v, tf.float32)[:, None] for v in (roles > 0, roles == TERM))
        scores = _token_scores(self, states, position)  # [senses, heads, length]
        weights = tf.nn.softmax(scores + (is_there - 1) * 1e9)
        pooled = _unit(tf.concat([is_there, in_term, weights], axis=1) @ states)
        meaning, term, *attended = tf.unstack(pooled, 2 + self.heads, axis=1)
        return meaning, term, attended, tf.reduce_mean(weights, axis=1)

    def compute_output_shape(self, states_shape: Shape) -> tuple[Any, ...]:
        vector = (None, states_shape[-1])
        return vector, vector, [vector] * self.heads, (None, None)


class TokenBags(keras.layers.Layer):
    """States, roles and token ids to two unit vectors [senses, 256]: as a child, and as a parent.

    Each is a weighted sum of fixed random codes, one for each token, so the product of two senses'
    bags says which of the tokens that matter they share. A sentence vector blurs that, most of all
    for words that the backbone hardly knows. The weights are learned from each token's state and
    position, and start out favouring the term.
    """

    def __init__(self, spellings: np.ndarray, **layer: Any) -> None:
        super().__init__(**layer)
        self._hashes = spellings % _HASHES
        self.key = keras.layers.Dense(64, name="key")
        self.position = keras.layers.Embedding(
            _POSITIONS + MAX_TERM_TOKENS + 1, 64, name="position"
        )
        self.query = keras.layers.Dense(2, kernel_initializer="zeros", name="query")
        self.codes = self.add_weight(
            (_HASHES, _CODE_WIDTH), "random_normal", trainable=False, name="codes"
        )

    def build(self, states_shape: Shape) -> None:
        self.key.build((None, states_shape[-1]))
        self.position.build((None,))
        self.query.build((None, 64))

    def call(self, states: Any, roles: Any, ids: Any) -> list[Any]:
        in_term, in_definition = (tf.cast(roles == role, tf.int32) for role in (TERM, DEFINITION))
        # A term's tokens count from its end, where English has the head of a compound.
        position = tf.minimum(tf.cumsum(in_definition, 1), _POSITIONS) * in_definition
        position += (_POSITIONS + tf.cumsum(in_term, 1, reverse=True)) * in_term
        scores = _token_scores(self, states, position, position_weight=3.0)
        usual = tf.cast(in_term, tf.float32)[:, None] * [[2.0], [4.0]] - [[1.0], [3.0]]
        is_word = tf.cast(in_term + in_definition, tf.float32)[:, None]
        weights = tf.nn.softplus(scores + usual) * is_word  # [senses, 2, length]
        codes = tf.gather(self.codes, tf.gather(self._hashes, ids))
        return tf.unstack(_unit(weights @ codes), 2, axis=1)

    def compute_output_spec(self, states: Any, roles: Any, ids: Any) -> list[Any]:
        return [keras.KerasTensor((None, _CODE_WIDTH)) for _ in range(2)]


class TermVector(keras.layers.Layer):
    """Word ids [senses, words] to the unit mean of the frozen vectors of those that are known."""

    def __init__(self, vocabulary_size: int, width: int, **layer: Any) -> None:
        super().__init__(**layer)
        shape = (max(vocabulary_size, 1), width)
        self.vectors = self.add_weight(
            name="vectors", shape=shape, initializer="zeros", trainable=False
        )

    def call(self, ids: Any) -> Any:
        vectors = _unit(tf.gather(self.vectors, tf.maximum(ids - UNKNOWN_WORD - 1, 0)))
        is_known = tf.cast(ids > UNKNOWN_WORD, tf.float32)[..., None]
        return _unit(tf.reduce_sum(vectors * is_known, axis=1))

    def compute_output_shape(self, ids_shape: Shape) -> Shape:
        return (None, self.vectors.shape[1])


class Spelling(keras.layers.Layer):
    """Token ids and roles to fixed-width ids for `Evidence`, with plurals made singular.

    Returns the term's last tokens, the very last first, and the definition's first tokens.
    """

    def __init__(self, singulars: np.ndarray, **layer: Any) -> None:
        super().__init__(**layer)
        self._singulars = singulars

    def call(self, ids: Any, roles: Any) -> tuple[Any, Any]:
        singular = tf.gather(self._singulars, ids)
        in_term, in_definition = (tf.cast(roles == role, tf.int32) for role in (TERM, DEFINITION))
        return (
            _lined_up(singular, tf.cumsum(in_term, 1, reverse=True) * in_term, _TERM_TOKENS),
            _lined_up(singular, tf.cumsum(in_definition, 1) * in_definition, _DEFINITION_TOKENS),
        )

    def compute_output_spec(self, ids: Any, roles: Any) -> tuple[Any, ...]:
        widths = (_TERM_TOKENS, _DEFINITION_TOKENS)
        return tuple(keras.KerasTensor((None, width), "int32") for width in widths)


class Evidence(keras.layers.Layer):
    """Where one sense's text mentions another's term: [pairings, 7], each from 0 to 1.

    "Oak: a tree that bears acorns" mentions "tree", and early; "oak tree" ends in it.
    """

    def call(self, term: Any, definition: Any, other_term: Any) -> Any:
        wanted = tf.cast(other_term > 0, tf.float32)  # [pairings, term tokens]
        count = tf.maximum(tf.reduce_sum(wanted, axis=1), 1)
        columns = []
        for text in (definition, term):
            is_there = tf.reduce_any(other_term[:, :, None] == text[:, None], axis=2)
            share = tf.reduce_sum(tf.cast(is_there, tf.float32) * wanted, axis=1) / count
            columns += [share, tf.floor(share)]
        last = other_term[:, :1]
        at = tf.cast((definition == last) & (last > 0), tf.float32)
        earliness = 4 / (4 + tf.range(_DEFINITION_TOKENS, dtype=tf.float32))
        ends_alike = tf.cast(term[:, 0] == last[:, 0], tf.float32)
        columns += [tf.reduce_max(at, axis=1), tf.reduce_max(at * earliness, axis=1), ends_alike]
        return tf.stack(columns, axis=1)

    def compute_output_spec(self, term: Any, definition: Any, other_term: Any) -> Any:
        return keras.KerasTensor((None, 7))


class Relabel(keras.layers.Layer):
    """The pretrained relations' logits [pairings, relations] to those of a user's labels.

    `transitions` holds log P(label | relation). Set from the training pairs, it lets fine-tuning
    start from the best renaming of what the model already knows, whatever the labels are called.
    """

    def __init__(self, classes: int, **layer: Any) -> None:
        super().__init__(**layer)
        self.classes = classes

    def build(self, shape: Shape) -> None:
        self.transitions = self.add_weight(
            name="transitions", shape=(shape[-1], self.classes), initializer="zeros"
        )

    def call(self, logits: Any) -> Any:
        return tf.reduce_logsumexp(logits[:, :, None] + self.transitions, axis=1)
