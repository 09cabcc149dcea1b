"""`text.py` inside a graph: its character functions as tables, and its patterns in RE2."""

import sys
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any

from taxorel_tf.backend import tf
from taxorel_tf.language.text import ACCENTS, KEY_SEPARATORS, fold_character
from taxorel_tf.models.tokenizing import MAX_TEXT_CHARACTERS
from taxorel_tf.models.words import lookup_table

_WHITE_SPACE = r"[\s\pZ\x0b\x1c-\x1f\x85]"
# A Korean syllable that is spelled letter by letter, or a character with its marks.
_CLUSTER = r"[\x{1100}-\x{1112}][\x{1161}-\x{1175}][\x{11A8}-\x{11C2}]?|\PM\pM*"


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
        characters = self._split(texts)
        index = self.table.lookup(characters.values)
        replaced = tf.gather(self.replacements, tf.maximum(index, 0))
        folded = characters.with_values(tf.where(index >= 0, replaced, characters.values))
        return tf.strings.reduce_join(folded, axis=1)

    def _split(self, texts: Any) -> Any:
        return tf.strings.unicode_split(texts, "UTF-8")


class Composing(Folding):
    """Joins letters and their accents, as a table's cells are read (NFC)."""

    def __init__(self) -> None:
        decomposed = (unicodedata.normalize("NFD", one) for one in characters_in_use())
        super().__init__(partial(unicodedata.normalize, "NFC"), decomposed)

    def _split(self, texts: Any) -> Any:
        return tf.strings.split(tf.strings.regex_replace(texts, _CLUSTER, "\\0\x01"), "\x01")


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
