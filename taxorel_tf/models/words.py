"""Whole words and phrases as tokens, with frozen vectors."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from taxorel_tf.backend import keras, tf
from taxorel_tf.formats.vectors import MAX_PHRASE_WORDS
from taxorel_tf.language.text import phrase
from taxorel_tf.models.network import Tensors
from taxorel_tf.models.tokenizing import MAX_TEXT_CHARACTERS, Arrays

MAX_WORDS = 64
UNKNOWN_RANGE = 0.05
_HASH_BUCKETS = 2**30
_PRIME = 2**31 - 1
_NO_WORD = "∅"


def lookup_table(keys: Sequence[str], first: int = 0) -> Any:
    """A table from each key to its index, counted from `first`; other strings give -1."""
    # A table may not be empty. No UTF-8 text is this byte.
    entries = tf.constant(keys if keys else [b"\xff"], tf.string)
    indices = tf.range(first, first + tf.size(entries))
    return tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(entries, indices), -1)


class WordTokenizer:
    """Splits at spaces and joins known phrases, the longest first.

    Known tokens count from 1. An unknown one gets an id past them, from a hash of its spelling.
    """

    def __init__(self, vocabulary: Sequence[str], texts: Sequence[str]) -> None:
        self.table = lookup_table(vocabulary, first=1)
        self._size, self._texts = len(vocabulary), texts
        strings = tf.TensorSpec([None], tf.string)
        self._traced_ids = tf.function(self.folded_ids, [strings, strings], autograph=False)

    def __call__(self, terms: Sequence[str], definitions: Sequence[str]) -> Arrays:
        inputs = self._traced_ids(_folded(terms), _folded(definitions))
        return {name: ids.numpy() for name, ids in inputs.items()}

    def tokens(self, terms: Sequence[str], definitions: Sequence[str]) -> list[list[str]]:
        rows = self.split(_folded(definitions)).to_list()
        return [[token.decode() for token in row] for row in rows]

    def knows(self, terms: Sequence[str]) -> np.ndarray:
        return (self._ids(self.split(_folded(terms))).numpy() <= self._size).all(axis=1)

    def reads(self, texts: Sequence[str]) -> np.ndarray:
        return np.ones(len(texts), bool)  # any word has a vector, if only a made-up one

    def folded_ids(self, terms: Any, definitions: Any) -> Tensors:
        """What a call gives, for tensors of text that has been through `text.fold_character`."""
        texts = {"term": terms, "definition": definitions}
        return {f"{name}_ids": self._ids(self.split(texts[name])) for name in self._texts}

    def _ids(self, tokens: Any) -> Any:
        known = self.table.lookup(tokens.values)
        hashed = tf.cast(tf.strings.to_hash_bucket_fast(tokens.values, _HASH_BUCKETS), tf.int32)
        return tokens.with_values(tf.where(known > 0, known, self._size + 1 + hashed)).to_tensor()

    def split(self, texts: Any) -> Any:
        """The ragged tokens of folded texts."""
        filled = tf.where(tf.strings.strip(texts) == "", _NO_WORD, texts)
        words = tf.strings.split(filled).with_row_splits_dtype(tf.int32)[:, :MAX_WORDS]
        index = tf.range(tf.size(words.values))
        words_left = tf.gather(words.row_limits(), words.value_rowids()) - index

        # The longest known phrase that starts at each word.
        token = gram = words.values
        span = tf.ones_like(index)
        for length in range(2, MAX_PHRASE_WORDS + 1):
            gram = gram + " " + tf.roll(words.values, 1 - length, axis=0)
            is_phrase = (words_left >= length) & (self.table.lookup(gram) > 0)
            token, span = tf.where(is_phrase, gram, token), tf.where(is_phrase, length, span)

        # Walk all texts from left to right at once, stepping over the words that a phrase takes.
        _, taken = tf.while_loop(
            lambda cursors, _: tf.size(cursors) > 0,
            lambda cursors, taken: (
                tf.boolean_mask(
                    cursors + tf.gather(span, cursors), tf.gather(words_left - span, cursors) > 0
                ),
                tf.concat([taken, cursors], 0),
            ),
            (words.row_starts(), index[:0]),
            shape_invariants=(tf.TensorShape([None]),) * 2,
        )
        taken = tf.sort(taken)
        rows = tf.gather(words.value_rowids(), taken)
        return tf.RaggedTensor.from_value_rowids(
            tf.gather(token, taken), rows, words.nrows(), validate=False
        )


def _folded(texts: Sequence[str]) -> Any:
    return tf.constant([phrase(text[:MAX_TEXT_CHARACTERS]) for text in texts], tf.string)


class WordEmbedding(keras.layers.Layer):
    """Ids [...] to frozen vectors [..., width], all multiplied by one constant, `scale`.

    An unknown word's vector is uniform in ±0.05 and computed from its id, so it needs no table
    and is the same in every run. `scale` only rescales the next layer's weights; it lets one
    learning rate suit vector files of any magnitude.
    """

    def __init__(self, vocabulary_size: int, width: int, scale: float, **layer: Any) -> None:
        super().__init__(**layer)
        self.vocabulary_size, self.width, self.scale = vocabulary_size, width, scale
        self.vectors = self.add_weight(
            name="vectors",
            shape=(max(vocabulary_size, 1), width),
            initializer="zeros",
            trainable=False,
        )
        # NumPy promises that RandomState's stream never changes, and checkpoints rely on it.
        self._hashes = np.random.RandomState(0).randint(1, _PRIME, (2, width), dtype=np.int64)

    def call(self, ids: Any) -> Any:
        ids = tf.cast(ids, tf.int64)
        known = tf.gather(self.vectors, tf.clip_by_value(ids - 1, 0, self.vectors.shape[0] - 1))
        unknown = tf.where(ids > self.vocabulary_size)
        word_hash = tf.gather_nd(ids, unknown)[:, None] - self.vocabulary_size
        uniform = tf.cast((word_hash * self._hashes[0] + self._hashes[1]) % _PRIME, tf.float32)
        made_up = (uniform / _PRIME * 2 - 1) * UNKNOWN_RANGE
        return tf.tensor_scatter_nd_update(known, unknown, made_up) * self.scale

    def compute_output_shape(self, shape: tuple[int | None, ...]) -> tuple[int | None, ...]:
        return (*shape, self.width)


def word_embedding(vocabulary: Sequence[str], options: dict[str, Any]) -> WordEmbedding:
    return WordEmbedding(len(vocabulary), options["width"], options["scale"], name="embedding")
