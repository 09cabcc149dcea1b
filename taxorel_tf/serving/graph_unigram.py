"""SentencePiece's Unigram, the multilingual model's tokenizer, in TensorFlow's core operations.

TensorFlow Text has an operation for it, but a loader has that only if it was linked in.
"""

from typing import Any

import regex

from taxorel_tf.backend import tf
from taxorel_tf.models.words import lookup_table
from taxorel_tf.serving.graph_text import Composing, Folding, characters_in_use

_SPACE = regex.compile(r"[\p{White_Space}▁]")
# No token holds the first character, so none reaches back into the word before.
_WORD_START = "\x01▁"
_UNKNOWN_PENALTY, _IMPOSSIBLE = 10, -1e30


class Unigram(tf.Module):
    """The backbone's `own` normaliser is asked about each character, to make a table."""

    def __init__(self, own: Any, model: dict[str, Any], max_tokens: int) -> None:
        super().__init__()
        tokens, scores = zip(*model["vocab"], strict=True)
        self._max_tokens, self._unknown = max_tokens, model["unk_id"]
        self._longest_token, self.table = max(map(len, tokens)), lookup_table(tokens)
        self._unknown_score = min(scores) - _UNKNOWN_PENALTY
        # By id + 1. In 64 bits, as the library has them, or near ties would fall the other way.
        self.scores = tf.Variable([_IMPOSSIBLE, *scores], dtype=tf.float64, trainable=False)

        def fold(character: str) -> str:
            return _SPACE.sub(" ", own.normalizer.normalize_str(f"|{character}|")[1:-1])

        self.compose, self.fold = Composing(), Folding(fold, characters_in_use())

    def __call__(self, texts: Any) -> Any:
        """Ragged ids: for each word, the split into tokens whose scores sum highest."""
        by_text = tf.strings.split(self.fold(self.compose(texts)))[:, : self._max_tokens]
        words, word_of = tf.unique(by_text.values)
        characters = tf.strings.unicode_split(_WORD_START + words, "UTF-8")
        ids, scores = self._candidates(characters.values)
        first, last = (
            tf.cast(v, tf.int32) for v in (characters.row_starts(), characters.row_limits() - 1)
        )
        choices = self._viterbi(scores, first, last)
        ends = self._token_ends(choices, first, last)

        chosen = tf.gather_nd(ids, tf.stack([ends, tf.gather(choices, ends)], axis=1))
        is_unknown = chosen < 0
        kept = ~(is_unknown & tf.roll(is_unknown, 1, 0))  # unknown characters in a row are one
        by_word = tf.RaggedTensor.from_value_rowids(
            tf.boolean_mask(tf.where(is_unknown, self._unknown, chosen), kept),
            tf.gather(characters.value_rowids(), tf.boolean_mask(ends, kept)),
            characters.nrows(),
            validate=False,
        )
        return by_text.with_values(tf.gather(by_word, word_of)).merge_dims(1, 2)

    def _candidates(self, characters: Any) -> tuple[Any, Any]:
        """The id and score [characters, sizes] of each token that ends there, the longest first."""
        spans, before = [characters], characters
        for _ in range(1, self._longest_token):
            before = tf.concat([[""], before], 0)[:-1]
            spans.insert(0, before + spans[0])
        ids = self.table.lookup(tf.stack(spans, axis=1))
        scores = tf.gather(self.scores, ids + 1)
        single = tf.maximum(scores[:, -1:], self._unknown_score)
        return ids, tf.concat([scores[:, :-1], single], axis=1)

    def _viterbi(self, scores: Any, first: Any, last: Any) -> Any:
        """For each character, which candidate ends the best split of its word up to there."""
        sizes = tf.range(self._longest_token, 0, -1)

        def advance(at: Any, last: Any, best: Any, choices: Any) -> tuple[Any, ...]:
            totals = tf.gather(best, tf.maximum(at[:, None] - sizes, 0)) + tf.gather(scores, at)
            best = tf.tensor_scatter_nd_update(best, at[:, None], tf.reduce_max(totals, axis=1))
            choice = tf.argmax(totals, axis=1, output_type=tf.int32)
            choices = tf.tensor_scatter_nd_update(choices, at[:, None], choice)
            return *(tf.boolean_mask(v, at < last) for v in (at + 1, last)), best, choices

        nothing = tf.zeros(tf.shape(scores)[:1], tf.int32)
        return _while_any(advance, first + 1, last, tf.cast(nothing, tf.float64), nothing)[-1]

    def _token_ends(self, choices: Any, first: Any, last: Any) -> Any:
        """The last character of each token, in order, found from each word's end backwards."""

        def retreat(at: Any, first: Any, ends: Any) -> tuple[Any, ...]:
            before = at - (self._longest_token - tf.gather(choices, at))
            going_on = (tf.boolean_mask(v, before > first) for v in (before, first))
            return *going_on, tf.concat([ends, at], 0)

        return tf.sort(_while_any(retreat, last, first, last[:0])[-1])


def _while_any(step: Any, *vectors: Any) -> Any:
    """Apply `step` to the `vectors` until the first is empty."""
    shapes = (tf.TensorShape([None]),) * len(vectors)
    return tf.while_loop(lambda at, *_: tf.size(at) > 0, step, vectors, shape_invariants=shapes)
