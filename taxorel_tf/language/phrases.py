"""What the wording of an English name or definition says of its concept."""

import re

from taxorel_tf.language import english
from taxorel_tf.language.rules import Language

_PARTS = frozenset(
    "part portion component section segment layer covering lining surface edge rim end tip top "  # noqa: SIM905
    "bottom side front back inside outside core centre center".split()
)
_NEGATION = re.compile(r"\b(?:non|not|no|without|anti|pre|post|pseudo|false)")
_OPENING_CHARACTERS = 80


def defines_a_part(definition: str, language: Language) -> bool:
    """Whether a definition opens by naming a part of something.

    >>> from taxorel_tf.language.rules import ENGLISH
    >>> defines_a_part("The blunt upper end of a nail.", ENGLISH)
    True
    >>> defines_a_part("A nail for the edge of a carpet.", ENGLISH)
    False
    """
    opening, found, _ = definition[:_OPENING_CHARACTERS].partition(" of ")
    words = language.words(opening) if found and language.is_english else []
    return bool(words) and words[-1] in _PARTS and english.PHRASE_OPENERS.isdisjoint(words)


def is_negation(term: str, other: str) -> bool:
    """Whether `term` has a word that takes it out of `other`, whose words it may well repeat.

    >>> is_negation("non-ferrous metal", "ferrous metal"), is_negation("noble metal", "metal")
    (True, False)
    """
    if not _NEGATION.search(term.casefold()):
        return False
    first = re.escape("".join(other.casefold().split()[:1]))
    return bool(re.search(rf"{_NEGATION.pattern}[- ]?{first}\b", term.casefold()))
