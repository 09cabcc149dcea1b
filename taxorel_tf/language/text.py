"""What counts as the same word.

All of it follows from `fold_character`, so that an exported graph, which holds that function as a
table, reads text exactly as Python does.
"""

import re
import unicodedata
from collections.abc import Callable

ZERO_WIDTH_NON_JOINER = "\u200c"

# Arabic letters that Persian writes with another code point, and both scripts' digits.
_PERSIAN_FORMS = str.maketrans("يىكةە٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹", "ییکهه" + "0123456789" * 2)
# Vowel signs, hamza, madda and the stretching stroke are optional in writing.
_OPTIONAL_IN_ARABIC_SCRIPT = re.compile("[\u064b-\u065f\u0670\u0640]")

# These two are in the syntax that Python and TensorFlow's RE2 share.
ACCENTS = "[\u0300-\u036f]"
KEY_SEPARATORS = " [ -]*"
_ACCENTS = re.compile(ACCENTS)
_KEY_SEPARATORS = re.compile(KEY_SEPARATORS)


def fold_character(character: str) -> str:
    """Lower-case and decompose a character; punctuation and symbols get spaces round them."""
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    parts = _OPTIONAL_IN_ARABIC_SCRIPT.sub("", decomposed).translate(_PERSIAN_FORMS)
    return "".join(map(_set_apart, parts))


def _set_apart(character: str) -> str:
    category = unicodedata.category(character)
    if character in "_\u200b" or category[0] == "Z" or category == "Cc":
        return " "
    if category in ("Cf", "Cs"):
        return ""
    if category == "Pd":
        return " - "
    if character in "‘’":
        return " ' "
    return f" {character} " if category[0] in "PS" else character


class _CharacterTable(dict[int, str]):
    """A `str.translate` table that applies `fold` to each character the first time it is met."""

    def __init__(self, fold: Callable[[str], str]) -> None:
        self.fold = fold

    def __missing__(self, code_point: int) -> str:
        return self.setdefault(code_point, self.fold(chr(code_point)))


_FOLDED = _CharacterTable(fold_character)


def words(text: str) -> list[str]:
    """Split text into folded words and punctuation marks.

    >>> words("X-ray_tubes (old)")
    ['x', '-', 'ray', 'tubes', '(', 'old', ')']
    """
    return text.translate(_FOLDED).split()


def phrase(text: str) -> str:
    """The spelling under which a word or phrase stands in a vocabulary.

    >>> phrase("New_York")
    'new york'
    """
    return " ".join(words(text))


def single_spaced(text: str) -> str:
    """With one plain space for each run of white space, such as a pasted no-break space."""
    return " ".join(text.split())


def lookup_key(term: str) -> str:
    """The spelling under which a term stands in a dictionary: no case, hyphens or accents.

    >>> lookup_key("Café-au-lait")
    'cafe au lait'
    """
    return _KEY_SEPARATORS.sub(" ", _ACCENTS.sub("", term.translate(_FOLDED))).strip(" ")
