"""English inflections and function words.

A stemmer only says that two words belong together. Dictionaries list every spelling of an entry,
so that an exported graph can look it up, and for that the rules must run forwards too.
"""

import re
from collections.abc import Container, Iterator, Mapping, Sequence

# Pairs of (ending of the base form, ending of the inflected form).
Rules = tuple[tuple[str, str], ...]

PLURAL: Rules = (
    *(("", "s"), ("y", "ies"), ("man", "men"), ("f", "ves"), ("fe", "ves")),
    *((end, end + "es") for end in ("s", "x", "z", "ch", "sh", "o")),
)
# WordNet lists these word by word; a glossary has only the rules.
LEARNED_PLURAL: Rules = (
    ("sis", "ses"),
    ("ium", "ia"),
    ("lus", "li"),
    ("ex", "ices"),
    ("ix", "ices"),
)
IRREGULAR_PLURALS = {
    **{"child": ["children"], "person": ["people"], "foot": ["feet"], "tooth": ["teeth"]},
    **{"mouse": ["mice"], "louse": ["lice"], "goose": ["geese"], "ox": ["oxen"]},
    **{"fungus": ["fungi"], "larva": ["larvae"], "alga": ["algae"], "criterion": ["criteria"]},
}
CONJUGATION: Rules = (
    *(("", "s"), ("y", "ies"), ("", "es")),
    *(("", "ed"), ("e", "ed"), ("", "ing"), ("e", "ing")),
)
# The published lists for English also have words such as "computer", "home" and "test".
STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about above after against all also among an and another any are as at be because been
        before being below between both but by can do does during each either etc for from had has
        have having if in into is it its may more most neither no nor not of off on only onto or
        other over per such than that the their them then there these they this those through to
        under until up upon via was were when where which while who whom whose with within without
        """,
    )
)
# What follows one of these only describes the noun before it.
PREPOSITIONS = frozenset({"of", "in", "for", "with", "by", "to", "on"})
PHRASE_OPENERS = PREPOSITIONS | {
    *("that", "which", "who", "whose", "where", "without", "from", "as", "at", "and", "or"),
    *("having", "used"),
}

_SINGULARS = {plural: one for one, plurals in IRREGULAR_PLURALS.items() for plural in plurals}
_PLURAL_S = re.compile(r"(?<=\w\w[^su])(?<!si)s$")
# The endings in which a singular and what is left of its plural still differ.
_ENDINGS = {
    re.compile(r"(?<=\w\w)ie$"): "y",
    re.compile(r"(?<=\w)(ss|us|x|z|ch|sh|o)e$"): r"\1",
    re.compile(r"(?<=\w\w)(y|o|the)s(is|e)$"): r"\1s",
    re.compile(r"(l|lea|loa|hoo|scar|kni|wi)[fv]e$"): r"\1f",
    re.compile(r"men$"): "man",
}


def without_number(word: str) -> str:
    """A form that a noun and its plural share. It need not be a word.

    >>> [without_number(word) for word in ("berries", "mice", "caches", "cache", "glass")]
    ['berry', 'mous', 'cach', 'cach', 'glass']
    """
    word = _PLURAL_S.sub("", _SINGULARS.get(word, word))
    for ending, shared in _ENDINGS.items():
        word = ending.sub(shared, word)
    return word


def singulars(term: str) -> Iterator[str]:
    """The terms of which `term` may be the plural, by the regular rules.

    >>> list(singulars("bodies of water"))
    ['bodie of water', 'body of water']
    """
    head, of, tail = term.partition(" of ")
    for start, end in dict.fromkeys([(head, of + tail), (term, "")]):
        for singular, plural in PLURAL:
            if start.lower().endswith(plural) and not start.lower().endswith("ss"):
                yield start[: -len(plural)] + singular + end


def singular_token(token: str, vocabulary: Container[str]) -> str:
    """The singular of a token of a backbone's vocabulary, if that has it; else the token.

    Networks are trained with these very answers, so a change would alter every stored model.
    """
    if len(token) <= 3 or not token.endswith("s") or token.endswith("ss"):
        return token
    forms = (token[:-1], token.removesuffix("ies") + "y", token.removesuffix("es"))
    return next((form for form in forms if form in vocabulary), token)


def inflections(
    key: str, rules: Rules, irregular: Mapping[str, Sequence[str]] | None = None
) -> Iterator[str]:
    """Forms that `key` may take. Some are no words, which is harmless: nobody looks those up.

    >>> list(inflections("body of water", PLURAL))
    ['body of waters', 'bodys of water', 'bodies of water']
    """
    head, of, tail = key.partition(" of ")
    for start, end in dict.fromkeys([(key, ""), (head, of + tail)]):
        for base, inflected in rules:
            if start.endswith(base):
                yield start.removesuffix(base) + inflected + end
        if irregular:
            modifiers, space, last = start.rpartition(" ")
            yield from (modifiers + space + form + end for form in irregular.get(last, ()))
    if irregular:
        yield from irregular.get(key, ())
