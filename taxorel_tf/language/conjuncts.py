"""The things that one name lists, as a shop's "Carts & Islands" does."""

import re
from functools import cache

from taxorel_tf.language.rules import Language

_MARKS = r",\s|[&、，・]"
# "And" and "or". In any other language, only the marks part a name.
_WORDS = {
    **{"en": "and|or", "de": "und|oder", "nl": "en|of", "sv": "och|eller", "fi": "ja|tai"},
    **dict.fromkeys(("da", "nb", "nn", "no"), "og|eller"),
    **{"fr": "et|ou", "es": "y|e|o|u", "it": "e|ed|o", "pt": "e|ou", "ca": "i|o", "tr": "ve|veya"},
    **{"pl": "i|oraz|lub", "cs": "a|nebo", "ru": "и|или", "el": "και|ή", "fa": "و|یا"},
    **{"id": "dan|atau", "vi": "và|hoặc", "ko": "및|또는"},
}
_UNSPACED = {"zh": "以及|[和与與及或]", "ja": "および|及び|または", "th": "และ|หรือ"}
_MAX_CONJUNCTS = 8


def conjuncts(name: str, language: Language) -> list[str]:
    """The parts of a name that is a list, or else the name alone.

    >>> conjuncts("Armchairs, Recliners and Sleeper Chairs", Language.of("en"))
    ['Armchairs', 'Recliners', 'Sleeper Chairs']
    >>> conjuncts("1,2-dichloroethane", Language.of("en"))
    ['1,2-dichloroethane']
    """
    parts = map(str.strip, _separator(language.code).split(name, _MAX_CONJUNCTS - 1))
    return list(filter(None, parts)) or [name]


@cache
def _separator(code: str) -> re.Pattern[str]:
    words = rf"(?<=\s)(?:{_WORDS[code]})\s" if code in _WORDS else _UNSPACED.get(code, _MARKS)
    return re.compile(f"{_MARKS}|{words}")
