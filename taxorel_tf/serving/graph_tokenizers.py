"""The tokenizers on tensors of raw text, in TensorFlow's core operations, which any loader has.

A call gives the encoder's ids, and the "tokens" that its attention belongs to, each at most `width`
long. `tokens_a_run` is how many the encoder should take at once.
"""

import json
from typing import Any

from taxorel_tf.backend import tf
from taxorel_tf.errors import TaxorelError
from taxorel_tf.models import subword_tokenizer
from taxorel_tf.models.network import Tensors
from taxorel_tf.models.subword_tokenizer import SubwordTokenizer
from taxorel_tf.models.tokenizing import Tokenizer
from taxorel_tf.models.words import MAX_WORDS, WordTokenizer, lookup_table
from taxorel_tf.serving.graph_text import Folding, characters_in_use, word_folding


class GraphWords(tf.Module):
    width, tokens_a_run = MAX_WORDS, 4096

    def __init__(self, tokenizer: WordTokenizer) -> None:
        super().__init__()
        self._tokenizer, self.table, self.fold = tokenizer, tokenizer.table, word_folding()

    def __call__(self, terms: Any, definitions: Any) -> Tensors:
        terms, definitions = self.fold(terms), self.fold(definitions)
        tokens = self._tokenizer.split(definitions).to_tensor()
        return self._tokenizer.folded_ids(terms, definitions) | {"tokens": tokens}

    def reads(self, texts: Any) -> Any:
        return tf.ones_like(texts, tf.bool)


class GraphPieces(tf.Module):
    """WordPiece. The backbone's own normaliser is asked about each character, to make a table."""

    tokens_a_run = 512

    def __init__(self, tokenizer: SubwordTokenizer) -> None:
        super().__init__()
        own = tokenizer.tokenizer
        model = json.loads(own.to_str())["model"]
        if model["type"] != "WordPiece":
            raise TaxorelError(
                f"only WordPiece backbones can be exported, not {model['type']} ones"
            )
        self._tokenizer, self.width = tokenizer, tokenizer.max_tokens
        self._longest_word, self._prefix = (
            model["max_input_chars_per_word"],
            model["continuing_subword_prefix"],
        )
        self._unknown = model["vocab"][model["unk_token"]]
        by_id = sorted(model["vocab"], key=model["vocab"].get)
        self._longest_piece = max(map(len, by_id))
        self.piece_table, self.piece_names = (
            lookup_table(by_id),
            tf.Variable(["", *by_id], trainable=False),
        )
        self.word_table = lookup_table(
            tokenizer.vocabulary, first=subword_tokenizer.UNKNOWN_WORD + 1
        )
        self.fold_words = word_folding()

        def fold(character: str) -> str:
            # Between two letters, it shows whether the character splits a word.
            normal = own.normalizer.normalize_str(f"a{character}a")
            return " ".join(word for word, _ in own.pre_tokenizer.pre_tokenize_str(normal))[1:-1]

        private = (chr(code) for code in range(0xE000, 0xF900))  # the normaliser drops these
        self.fold = Folding(fold, [*characters_in_use(), *private])

    def __call__(self, terms: Any, definitions: Any) -> Tensors:
        both = self._pieces(tf.concat([terms, definitions], 0))
        term = both[: tf.size(terms), : subword_tokenizer.MAX_TERM_PIECES]
        definition = both[tf.size(terms) :]
        room = self._tokenizer.max_tokens - 3 - term.row_lengths()
        place = tf.ragged.range(definition.row_lengths())
        definition = tf.ragged.boolean_mask(definition, place < room[:, None])

        one = tf.ones([tf.size(terms), 1], tf.int32)
        start, colon, end = (
            one * getattr(self._tokenizer, name) for name in ("start", "colon", "end")
        )
        marker = one * subword_tokenizer.MARKER
        roles = [
            marker,
            term * 0 + subword_tokenizer.TERM,
            marker,
            definition * 0 + subword_tokenizer.DEFINITION,
            marker,
        ]
        words = tf.strings.split(self.fold_words(terms))[:, -subword_tokenizer.MAX_TERM_WORDS :]
        ids = (tf.concat([start, term, colon, definition, end], 1) + 1).to_tensor()
        return {
            "piece_ids": ids,
            "tokens": tf.gather(self.piece_names, ids),
            "roles": tf.concat(roles, 1).to_tensor(),
            "word_ids": tf.maximum(
                self.word_table.lookup(words), subword_tokenizer.UNKNOWN_WORD
            ).to_tensor(),
        }

    def reads(self, texts: Any) -> Any:
        left_without_known, left_without_foreign = (
            tf.strings.length(tf.strings.regex_replace(texts, pattern, ""), "UTF8_CHAR")
            for pattern in self._tokenizer.scripts
        )
        return left_without_known < left_without_foreign

    def _pieces(self, texts: Any) -> Any:
        """Ragged ids. Every word takes its longest known piece, round after round, all at once."""
        by_text = tf.strings.split(self.fold(texts))[:, : self._tokenizer.max_tokens]
        words = by_text.values
        lengths = tf.strings.length(words, "UTF8_CHAR")
        sizes = tf.range(self._longest_piece, 0, -1)

        def take_a_piece(word: Any, start: Any, owners: Any, ids: Any) -> tuple[Any, ...]:
            left = tf.gather(lengths, word) - start
            rest = tf.strings.substr(tf.gather(words, word), start, left, "UTF8_CHAR")
            tried = tf.strings.substr(
                rest[:, None], sizes * 0, sizes, "UTF8_CHAR"
            )  # [words, sizes]
            found = self.piece_table.lookup(tf.where(start > 0, self._prefix, "")[:, None] + tried)
            best = tf.argmax(found >= 0, axis=1, output_type=tf.int32)
            piece, size = tf.gather(found, best, batch_dims=1), tf.gather(sizes, best)
            goes_on = (piece >= 0) & (size < left)
            return (
                *(tf.boolean_mask(values, goes_on) for values in (word, start + size)),
                *(tf.concat(parts, 0) for parts in ([owners, word], [ids, piece])),
            )

        every = tf.range(tf.size(words))
        lengths, too_long = tf.minimum(lengths, self._longest_word), lengths > self._longest_word
        *_, owners, ids = tf.while_loop(
            lambda word, *_: tf.size(word) > 0,
            take_a_piece,
            (every, every * 0, every[:0], every[:0]),
            shape_invariants=(tf.TensorShape([None]),) * 4,
        )
        # A word with any part unknown is one unknown piece. The first round took every word.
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


def graph_tokenizer(tokenizer: Tokenizer) -> GraphWords | GraphPieces:
    if isinstance(tokenizer, SubwordTokenizer):
        return GraphPieces(tokenizer)
    assert isinstance(tokenizer, WordTokenizer)
    return GraphWords(tokenizer)
