"""WordPiece, the tokenizer of BERT and the English model, in TensorFlow's core operations."""

from typing import Any

from taxorel_tf.backend import tf
from taxorel_tf.models.words import lookup_table
from taxorel_tf.serving.graph_text import Folding, characters_in_use


class WordPiece(tf.Module):
    """The backbone's `own` normaliser is asked about each character, to make a table."""

    def __init__(self, own: Any, model: dict[str, Any], max_tokens: int) -> None:
        super().__init__()
        self._max_tokens, self._longest_word = max_tokens, model["max_input_chars_per_word"]
        self._prefix = model["continuing_subword_prefix"]
        self._unknown = model["vocab"][model["unk_token"]]
        by_id = sorted(model["vocab"], key=model["vocab"].get)
        self._longest_token, self.table = max(map(len, by_id)), lookup_table(by_id)

        def fold(character: str) -> str:
            # Between two letters, it shows whether the character splits a word.
            normal = own.normalizer.normalize_str(f"a{character}a")
            return " ".join(word for word, _ in own.pre_tokenizer.pre_tokenize_str(normal))[1:-1]

        private = (chr(code) for code in range(0xE000, 0xF900))  # the normaliser drops these
        self.fold = Folding(fold, [*characters_in_use(), *private])

    def __call__(self, texts: Any) -> Any:
        """Ragged ids. Every word takes its longest known token, round after round, all at once."""
        by_text = tf.strings.split(self.fold(texts))[:, : self._max_tokens]
        words = by_text.values
        lengths = tf.strings.length(words, "UTF8_CHAR")
        sizes = tf.range(self._longest_token, 0, -1)

        def take_a_token(word: Any, start: Any, owners: Any, ids: Any) -> tuple[Any, ...]:
            left = tf.gather(lengths, word) - start
            rest = tf.strings.substr(tf.gather(words, word), start, left, "UTF8_CHAR")
            tried = tf.strings.substr(
                rest[:, None], sizes * 0, sizes, "UTF8_CHAR"
            )  # [words, sizes]
            found = self.table.lookup(tf.where(start > 0, self._prefix, "")[:, None] + tried)
            best = tf.argmax(found >= 0, axis=1, output_type=tf.int32)
            token, size = tf.gather(found, best, batch_dims=1), tf.gather(sizes, best)
            goes_on = (token >= 0) & (size < left)
            return (
                *(tf.boolean_mask(values, goes_on) for values in (word, start + size)),
                *(tf.concat(parts, 0) for parts in ([owners, word], [ids, token])),
            )

        every = tf.range(tf.size(words))
        lengths, too_long = tf.minimum(lengths, self._longest_word), lengths > self._longest_word
        *_, owners, ids = tf.while_loop(
            lambda word, *_: tf.size(word) > 0,
            take_a_token,
            (every, every * 0, every[:0], every[:0]),
            shape_invariants=(tf.TensorShape([None]),) * 4,
        )
        # A word with any part unknown is one unknown token. The first round took every word.
        failed = too_long | (tf.math.unsorted_segment_min(ids, owners, tf.size(words)) < 0)
        failed = tf.gather(failed, owners)
        kept = ~failed | (tf.range(tf.size(ids)) < tf.size(words))
        owners, ids = (
            tf.boolean_mask(v, kept) for v in (owners, tf.where(failed, self._unknown, ids))
        )
        order = tf.argsort(tf.cast(owners, tf.int64) * 2**32 + tf.range(tf.size(owners, tf.int64)))
        rows = tf.gather(by_text.value_rowids(), tf.gather(owners, order))
        return tf.RaggedTensor.from_value_rowids(
            tf.gather(ids, order), rows, by_text.nrows(), validate=False
        )
