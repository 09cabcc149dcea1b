"""A language's words, stems, stop words and heads, behind one interface.

ICU splits the scripts that are written without spaces, Snowball gives the stems, and stopwords-iso
the stop words. A language that one of them lacks keeps its words as they are written.
"""

import unicodedata
from collections.abc import Callable, Collection
from functools import cache, cached_property, lru_cache
from threading import Lock

import regex
import Stemmer
from icu4py.breakers import WordBreaker

from taxorel_tf.errors import TaxorelError
from taxorel_tf.language import english
from taxorel_tf.language.tags import standard_tag
from taxorel_tf.language.text import words

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
# The codes under which Snowball and stopwords-iso know some languages.
_FILED_UNDER = {"nb": "no", "nn": "no", "cmn": "zh", "yue": "zh", "pes": "fa", "arb": "ar"}
# Where a noun phrase starts with its head ("chaise pliante"), and where all else comes before it.
_HEAD_FIRST = {
    *("fr", "es", "it", "pt", "ca", "gl", "ro", "la", "sq", "ga", "cy", "br"),
    *("ar", "he", "fa", "id", "ms", "vi", "th", "sw"),
}
_HEAD_LAST = {"ja", "zh", "ko", "tr", "fi", "et", "hu", "eu", "hi", "ur", "mr", "gu", "bn", "ta"}
_WRITES_COMPOUNDS_SOLID = {"de", "nl", "af", "sv", "da", "no", "is", "fi", "et", "hu"}
_MIN_HEAD_LETTERS, _MIN_MODIFIER_LETTERS, _MAX_WORD_LETTERS = 3, 3, 60
# Longer entries of the published lists are often nouns and adjectives.
_MAX_STOP_WORD_LETTERS = 5
_MAX_CHARACTERS, _REMEMBERED_WORDS = 500, 2**17


class Language:
    """The rules of one language. Get it with `Language.of`, which shares what it has loaded.

    >>> Language.of("de-AT").head("Betten für Hunde") == Language.of("de").stem("bett")
    True
    >>> Language.of("ja").words("猫用のおもちゃ")
    ['猫', '用', 'の', 'おもちゃ']
    """

    def __init__(self, code: str) -> None:
        self.code = code
        self._filed_under = _FILED_UNDER.get(code, code)
        self._stem = lru_cache(_REMEMBERED_WORDS)(_snowball(self._filed_under))

    @staticmethod
    def of(tag: str) -> "Language":
        """The language of a tag such as "fr", "pt-BR", "en_US" or "deu"."""
        # The registry of tags takes a moment to load, which most runs can skip.
        code = "en" if tag == "en" else standard_tag(tag).partition("-")[0]
        if len(code) < 2:
            raise TaxorelError(f"the language must be a tag such as en, de or pt-BR, not {tag!r}")
        return _by_code(code)

    @property
    def is_english(self) -> bool:
        return self.code == "en"

    def words(self, text: str) -> list[str]:
        """Lower-case words and punctuation marks, also of a script that has no spaces."""
        if text.isascii():
            return words(text)
        composed = unicodedata.normalize("NFC", " ".join(words(text)))
        if not _UNSPACED.search(composed):
            return composed.split()
        return [word for word in WordBreaker(composed, self.code) if word != " "]

    def stem(self, word: str) -> str:
        """What one of `words` shares with its inflections and, often, its derivations."""
        return self._stem(word)

    def singular(self, word: str) -> str:
        """What one of `words` shares with its plural. It need not be a word.

        In English this keeps "printing" apart from "prints"; elsewhere it is the stem.
        """
        return _without_number(word) if self.is_english else self._stem(word)

    @cached_property
    def stop_words(self) -> frozenset[str]:
        """Articles, prepositions and the like, spelled as `words` gives them."""
        if self.is_english:
            return english.STOP_WORDS
        import stopwordsiso

        listed = map(self.words, stopwordsiso.stopwords(self._filed_under))
        return frozenset(
            one[0] for one in listed if len(one) == 1 and len(one[0]) <= _MAX_STOP_WORD_LETTERS
        )

    @property
    def phrase_openers(self) -> frozenset[str]:
        """The words at which a definition is cut into phrases."""
        return english.PHRASE_OPENERS if self.is_english else self.stop_words

    def head(self, term: str) -> str:
        """The `singular` of the word that names a term's kind.

        >>> ENGLISH.head("brain tumours of childhood"), Language.of("fr").head("Lits pour chiens")
        ('tumour', 'lit')
        """
        ends_phrase = english.PREPOSITIONS if self.is_english else self.stop_words
        phrase: list[str] = []
        for word in self.words(term[:_MAX_CHARACTERS]):
            if phrase and word in (",", "("):
                break
            if word in ends_phrase:
                if phrase and self._filed_under not in _HEAD_LAST:
                    break
            elif word[0].isalnum():
                phrase.append(word)
        if not phrase:
            return self.name_key(term)
        return self.singular(phrase[0 if self._filed_under in _HEAD_FIRST else -1])

    def name_key(self, term: str) -> str:
        """Equal for names that differ only in case, punctuation or number.

        >>> ENGLISH.name_key("Soft-Drinks") == ENGLISH.name_key("soft drink")
        True
        """
        return " ".join(self.singular(word) for word in self.words(term) if word not in "-.,'")

    def compound_heads(self, stems: Collection[str]) -> dict[str, str]:
        """For each of `stems` that is a compound written solid, the longest other that ends it.

        >>> Language.of("de").compound_heads({"hundebett", "bett", "katz"})
        {'hundebett': 'bett'}
        """
        if self._filed_under not in _WRITES_COMPOUNDS_SOLID:
            return {}
        known, heads = set(stems), {}
        for stem in stems:
            first = max(_MIN_MODIFIER_LETTERS, len(stem) - _MAX_WORD_LETTERS)
            endings = (stem[at:] for at in range(first, len(stem) - _MIN_HEAD_LETTERS + 1))
            if head := next(filter(known.__contains__, endings), None):
                heads[stem] = head
        return heads

    def __repr__(self) -> str:
        return f"Language.of({self.code!r})"

    def __reduce__(self) -> tuple[Callable[[str], "Language"], tuple[str]]:
        return _by_code, (self.code,)


def _snowball(code: str) -> Callable[[str], str]:
    try:
        stemmer, turn = Stemmer.Stemmer(code, 0), Lock()
    except KeyError:
        return str

    def stem(word: str) -> str:
        with turn:  # a stemmer keeps state while it works
            return stemmer.stemWord(word) or word

    return stem


@cache
def _by_code(code: str) -> Language:
    return Language(code)


_without_number = lru_cache(_REMEMBERED_WORDS)(english.without_number)
ENGLISH = Language.of("en")
