"""Classes such as "Other fruit" or "Poultry, except turkeys", which take what siblings leave."""

import re

from taxorel_tf.language.rules import Language

# Matched against lower-case words and marks, joined by spaces, with accents split off.
_RESIDUAL = {
    "en": r"^(all )?others?\b|\bothers?( \))?$|\b(and|&) other\b|\bother than\b|\bexcept\b"
    r"|\bexcluding\b|\bmisc(ellaneous)?\b|\bnot (elsewhere|otherwise)\b|\bn \. e \. [cs]\b|\bnec$",
    "de": r"\bsonstige[nrs]?\b|^andere[nrs]?\b|\bausgenommen\b|\bausser\b|\ba \. n \. g\b",
    "fr": r"^autres?\b|\bsauf\b|\bhors\b|\bdivers(es)?\b|\bn \. c \. a\b",
    "es": r"^otr[oa]s?\b|\bexcepto\b|\bn \. c \. o \. p\b",
    "it": r"^altr[aeio]\b|\besclus[aeio]\b|\bn \. c \. a\b",
    "nl": r"^overige?\b|^andere\b|\bbehalve\b|\bn \. e \. g\b",
    "pt": r"^outr[oa]s?\b|\bexce[p]?to\b",
    "fi": r"^muut?\b|\bpaitsi\b|\bpl \.",
}


def is_residual_class(term: str, language: Language) -> bool:
    """Always false in a language that has no rule.

    >>> [is_residual_class(term, Language.of("en")) for term in ("Fruit n.e.c.", "Mother")]
    [True, False]
    """
    pattern = _RESIDUAL.get(language.code)
    return bool(pattern and re.search(pattern, " ".join(language.words(term))))
