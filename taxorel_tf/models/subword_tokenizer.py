"""A sense as the subword tokens of "term: definition", with the ids of the term's whole words."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import regex
import tokenizers

from taxorel_tf.language.english import singular_token
from taxorel_tf.language.text import words
from taxorel_tf.models.tokenizing import MAX_TEXT_CHARACTERS, Arrays

MAX_TERM_TOKENS, MAX_TERM_WORDS = 16, 4
# The values of "roles": what each token belongs to.
TERM, DEFINITION, MARKER = 1, 2, 3
UNKNOWN_WORD = 1
_SAMPLED_TOKENS = 5000
# How SentencePiece and byte-level tokenizers mark the start of a word.
_WORD_STARTS = "▁Ġ"

# Characters that a backbone can read, and letters that it cannot, for `regex` and for RE2.
_LATIN = (r"[\p{Latin}\p{N}]", r"[^\P{L}\p{Latin}]")
_ANY_SCRIPT = (r"[\p{L}\p{N}]", r"[^\s\S]")


class SubwordTokenizer:
    """Wraps a backbone's own tokenizer. Ids are shifted up by one, so that 0 can be padding."""

    def __init__(self, tokenizer_json: str, vocabulary: Sequence[str], max_tokens: int) -> None:
        self.tokenizer = tokenizers.Tokenizer.from_str(tokenizer_json)
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True  # a user's "[SEP]" is text
        self.vocabulary, self.max_tokens = vocabulary, max_tokens
        self.start, self.end = self.tokenizer.encode("").ids
        self.colon = self.tokenizer.encode("a:", add_special_tokens=False).ids[-1]

    @cached_property
    def _word_ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.vocabulary, UNKNOWN_WORD + 1)}

    @cached_property
    def scripts(self) -> tuple[str, str]:
        """An English vocabulary has the letters of other scripts too, but none of their words."""
        size = self.tokenizer.get_vocab_size()
        sample = map(self.tokenizer.id_to_token, range(0, size, max(1, size // _SAMPLED_TOKENS)))
        long = [token for token in sample if token and len(token) > 4]
        is_foreign = regex.compile(_LATIN[1]).search
        foreign = sum(not token.isascii() and bool(is_foreign(token)) for token in long)
        return _ANY_SCRIPT if foreign > 0.05 * len(long) else _LATIN

    def singulars(self) -> np.ndarray:
        """For each shifted id, that of the token's singular if it has one, or else its own."""
        ids = self.tokenizer.get_vocab()
        table = np.arange(max(ids.values()) + 2, dtype=np.int32)
        for token, number in ids.items():
            table[number + 1] = ids[singular_token(token, ids)] + 1
        return table

    def spellings(self) -> np.ndarray:
        """As `singulars`, but a token also stands for those that differ from it only in case or in
        starting a word, as the last part of "Stadtrad" does from "Rad"."""
        singulars, first = self.singulars(), dict[str, int]()
        table = np.arange(len(singulars), dtype=np.int32)
        for token, number in sorted(self.tokenizer.get_vocab().items(), key=lambda item: item[1]):
            table[number + 1] = first.setdefault(token.lstrip(_WORD_STARTS).lower(), number + 1)
        return table[singulars]

    def __call__(self, terms: Sequence[str], definitions: Sequence[str]) -> Arrays:
        ids = np.zeros((len(terms), self.max_tokens), np.int32) - 1
        roles = np.zeros_like(ids)
        word_ids = np.zeros((len(terms), MAX_TERM_WORDS), np.int32)
        split = zip(terms, self._ids(terms), self._ids(definitions), strict=True)
        for row, (text, term, definition) in enumerate(split):
            term = term[:MAX_TERM_TOKENS]
            definition = definition[: self.max_tokens - len(term) - 3]
            length = len(term) + len(definition) + 3
            ids[row, :length] = [self.start, *term, self.colon, *definition, self.end]
            roles[row, :length] = [
                MARKER,
                *[TERM] * len(term),
                MARKER,
                *[DEFINITION] * len(definition),
                MARKER,
            ]
            last = words(text[:MAX_TEXT_CHARACTERS])[-MAX_TERM_WORDS:]
            word_ids[row, : len(last)] = [self._word_ids.get(word, UNKNOWN_WORD) for word in last]
        # The graphs that checkpoints store call the token ids "piece_ids".
        return {"piece_ids": ids + 1, "roles": roles, "word_ids": word_ids}

    def tokens(self, terms: Sequence[str], definitions: Sequence[str]) -> list[list[str]]:
        rows = self(terms, definitions)["piece_ids"].tolist()
        return [[self.tokenizer.id_to_token(one - 1) or "" for one in row if one] for row in rows]

    def knows(self, terms: Sequence[str]) -> np.ndarray:
        return self.reads(terms)

    def reads(self, texts: Sequence[str]) -> np.ndarray:
        known, foreign = map(regex.compile, self.scripts)
        cut = (text[:MAX_TEXT_CHARACTERS] for text in texts)
        return np.array(
            [len(known.findall(text)) > len(foreign.findall(text)) for text in cut], bool
        )

    def _ids(self, texts: Sequence[str]) -> list[list[int]]:
        # The space makes a byte-level tokenizer see the start of a word.
        spaced = [" " + text[:MAX_TEXT_CHARACTERS] for text in texts]
        encoded = self.tokenizer.encode_batch_fast(spaced, add_special_tokens=False)
        return [encoding.ids for encoding in encoded]
