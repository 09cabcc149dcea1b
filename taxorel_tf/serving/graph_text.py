"""`text.py` inside a graph: its character functions as tables, and its patterns in RE2."""

import sys
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from taxorel_tf.backend import tf
from taxorel_tf.language.text import ACCENTS, KEY_SEPARATORS, fold_character
from taxorel_tf.models.tokenizing import MAX_TEXT_CHARACTERS
from taxorel_tf.models.words import lookup_table

_WHITE_SPACE = r"[\s\pZ\x0b\x1c-\x1f\x85]"


@cache
def characters_in_use() -> list[str]:
    """Unicode without its unassigned, private and surrogate code points, which are most of it."""
    characters = map(chr, range(sys.maxunicode + 1))
    return [c for c in characters if unicodedata.category(c) not in ("Cn", "Co", "Cs")]


class Folding(tf.Module):
    """Applies a character function, tabulated for `characters`, to a vector of strings."""

    def __init__(self, fold: Callable[[str], str], characters: Iterable[str]) -> None:
        super().__init__()
        changes = {c: folded for c in characters if (folded := fold(c)) != c}
        self.table = lookup_table(list(changes))
        self.replacements = tf.Variable(list(changes.values()), trainable=False)

    def __call__(self, texts: Any) -> Any:
        characters = tf.strings.unicode_split(texts, "UTF-8")
        place = self.table.lookup(characters.values)
        replaced = tf.gather(self.replacements, tf.maximum(place, 0))
        folded = characters.with_values(tf.where(place >= 0, replaced, characters.values))
        return tf.strings.reduce_join(folded, axis=1)


@cache
def word_folding() -> Folding:
    return Folding(fold_character, characters_in_use())


def cleaned(texts: Any) -> Any:
    """Valid UTF-8, stripped and cut as a table's cells are. No input makes this fail."""
    valid = tf.strings.unicode_transcode(texts, "UTF-8", "UTF-8")
    stripped = tf.strings.regex_replace(valid, f"^{_WHITE_SPACE}+|{_WHITE_SPACE}+$", "")
    return cut(stripped)


def cut(texts: Any) -> Any:
    return tf.strings.substr(texts, 0, MAX_TEXT_CHARACTERS, unit="UTF8_CHAR")


def lookup_keys(folded: Any) -> Any:
    """`text.lookup_key`, for terms that have been through `text.fold_character`."""
    plain = tf.strings.regex_replace(folded, ACCENTS, "")
    return tf.strings.strip(tf.strings.regex_replace(plain, KEY_SEPARATORS, " "))
