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
from taxorel_tf.serving.graph_text import word_folding
from taxorel_tf.serving.graph_unigram import Unigram
from taxorel_tf.serving.graph_wordpiece import WordPiece

_SPLITTERS: dict[str, Any] = {"WordPiece": WordPiece, "Unigram": Unigram}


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


class GraphSubwords(tf.Module):
    tokens_a_run = 512

    def __init__(self, tokenizer: SubwordTokenizer) -> None:
        super().__init__()
        own = tokenizer.tokenizer
        model = json.loads(own.to_str())["model"]
        if model["type"] not in _SPLITTERS:
            raise TaxorelError(
                f"a backbone can be exported if its tokenizer is {' or '.join(_SPLITTERS)}, "
                f"but this one's is {model['type']}"
            )
        self._tokenizer, self.width = tokenizer, tokenizer.max_tokens
        self.split = _SPLITTERS[model["type"]](own, model, tokenizer.max_tokens)
        names = map(own.id_to_token, range(own.get_vocab_size()))
        self.token_names = tf.Variable(["", *names], trainable=False)
        self.word_table = lookup_table(
            tokenizer.vocabulary, first=subword_tokenizer.UNKNOWN_WORD + 1
        )
        self.fold_words = word_folding()

    def __call__(self, terms: Any, definitions: Any) -> Tensors:
        both = self.split(tf.concat([terms, definitions], 0))
        term = both[: tf.size(terms), : subword_tokenizer.MAX_TERM_TOKENS]
        definition = both[tf.size(terms) :]
        room = self._tokenizer.max_tokens - 3 - term.row_lengths()
        position = tf.ragged.range(definition.row_lengths())
        definition = tf.ragged.boolean_mask(definition, position < room[:, None])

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
            "tokens": tf.gather(self.token_names, ids),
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


def graph_tokenizer(tokenizer: Tokenizer) -> GraphWords | GraphSubwords:
    if isinstance(tokenizer, SubwordTokenizer):
        return GraphSubwords(tokenizer)
    assert isinstance(tokenizer, WordTokenizer)
    return GraphWords(tokenizer)
