"""Telling the language of some terms and definitions, with a strong leaning to English.

English taxonomies are full of Latin, chemical and borrowed names, in which any identifier finds
some other language. So text in Latin script is another language only if few of its words are
English, there are enough of them, and py3langid is sure.
"""

from collections import Counter
from collections.abc import Container, Sequence
from functools import cache
from itertools import chain
from typing import Any

import regex

from taxorel_tf.language.rules import ENGLISH, Language

_MAX_CHARACTERS = 200
_WORD = regex.compile(r"[\p{L}\p{M}']+")
_LATIN_LETTER = regex.compile(r"\p{Latin}")
# One or two Greek letters are a symbol, as in "α particle".
_OTHER_LETTERS = regex.compile(r"[^\P{L}\p{Latin}\p{Greek}\p{Common}]|\p{Greek}{3,}")
_FORMULA = regex.compile(r"\S*(?:\d|-\S+-)\S*")
_ONLY_ENGLISH = {"the", "and", "that", "which", "with"}

# The languages in Latin script that the multilingual model was trained on, and a few close ones.
_IN_LATIN_SCRIPT = {
    *("af", "ca", "cs", "da", "de", "es", "et", "eu", "fi", "fr", "gl", "hr", "hu", "id", "it"),
    *("lt", "lv", "ms", "nl", "no", "pl", "pt", "ro", "sk", "sl", "sq", "sv", "tr", "vi"),
}
_NO_OTHER_LANGUAGE = {"en", "la", "zxx"}

_OTHER_SCRIPT_SHARE, _ENGLISH_SHARE, _ONLY_ENGLISH_SHARE, _SURE = 1 / 3, 0.4, 0.03, 0.95
_MIN_WORDS, _MANY_WORDS = 6, 50


def identify(texts: Sequence[str], english_words: Container[str]) -> Language | None:
    """The language of `texts`, or None if they do not show it. `english_words` are common ones.

    >>> identify(["Hund: ein Haustier, das bellt", "Katze: ein kleines Raubtier"], ())
    Language.of('de')
    >>> identify(["Canis lupus", "Gift"], ()) is None
    True
    """
    texts = [text[:_MAX_CHARACTERS].lower() for text in texts]
    in_other_script = list(filter(_is_in_other_script, texts))
    if len(in_other_script) >= max(1, _OTHER_SCRIPT_SHARE * len(texts)):
        likely = _probabilities(" ".join(in_other_script))
        # Longer codes are dialects, such as Wu beside Chinese.
        codes = {code for code in likely if len(code) == 2} - _IN_LATIN_SCRIPT - _NO_OTHER_LANGUAGE
        return Language.of(max(sorted(codes), key=likely.__getitem__))

    split = [_WORD.findall(_FORMULA.sub(" ", text)) for text in texts]
    counts = Counter(chain.from_iterable(split))
    if len(counts) < _MIN_WORDS:
        return None
    is_known = {word: word in english_words for word in counts if len(word) > 2}
    # As in pairs such as (crème brûlée, dessert) and (piñata, toy).
    wholly_known = [all(is_known.get(word) for word in words) for words in split if words]
    if (
        sum(is_known.values()) >= _ENGLISH_SHARE * len(is_known)
        or sum(wholly_known) >= _ENGLISH_SHARE * len(wholly_known)
        or sum(counts[word] for word in _ONLY_ENGLISH) >= _ONLY_ENGLISH_SHARE * counts.total()
    ):
        return ENGLISH  # without the half second that the identifier takes to load

    likely = _probabilities(" ".join(counts))
    others = {code: likely[code] for code in sorted(_IN_LATIN_SCRIPT)}
    best, total = max(others, key=others.__getitem__), sum(others.values())
    # A long text that is split between Spanish and Galician is still surely not English.
    support = total if len(counts) >= _MANY_WORDS else others[best]
    is_sure = support > _SURE * (total + sum(likely[code] for code in _NO_OTHER_LANGUAGE))
    return Language.of(best) if is_sure else None


def _is_in_other_script(text: str) -> bool:
    if text.isascii():
        return False
    return len("".join(_OTHER_LETTERS.findall(text))) > len(_LATIN_LETTER.findall(text)) / 2


def _probabilities(text: str) -> dict[str, float]:
    return dict(_identifier().rank(text))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
