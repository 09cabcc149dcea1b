"""An outline's lines as terms and definitions: "oak: a tree that bears acorns"."""

import re
from collections.abc import Sequence

from taxorel_tf.formats.taxonomy.grid import are_codes

_SEPARATORS = (": ", " - ", " – ", " — ")
_COLON_IN_BOLD = re.compile(r"^(\*\*|__)([^*_]+):\1")
_WRAPPED = re.compile(r"(?P<sign>\*\*|__|[*_`])(?P<inner>.+)(?P=sign)|\[(?P<text>[^\]]+)\]\(\S+\)")
_LEAST_SHARE = 0.1


def split_definitions(
    lines: Sequence[str], parents: Sequence[int | None], *, may_split: bool
) -> tuple[list[str], list[str], str]:
    """The terms, their definitions, and what parts the two; "" if the lines are only terms."""
    spaced = [_COLON_IN_BOLD.sub(r"\1\2\1:", line).replace("\xa0", " ") + " " for line in lines]
    separator = max(_SEPARATORS, key=lambda one: sum(one in line for line in spaced))
    parts = [line.partition(separator) for line in spaced]
    terms, definitions = [_plain(part[0]) for part in parts], [part[2].strip() for part in parts]
    split = [pair for pair in zip(terms, definitions, strict=True) if pair[1]]
    defined = sum(_reads_as_definition(*pair) for pair in split)
    # "Wine: red" beside "Wine: white" is two names. "A01: diseases of the ear" has a code.
    siblings, as_written = ({*zip(parents, names, strict=True)} for names in (terms, lines))
    if (
        may_split
        and 2 * defined > len(split)
        and len(split) >= _LEAST_SHARE * len(lines)
        and len(siblings) == len(as_written)
        and not are_codes([term for term, _ in split])
    ):
        return terms, definitions, separator
    return [*map(_plain, lines)], [""] * len(lines), ""


def _reads_as_definition(term: str, text: str) -> bool:
    """A subtitle is short, or has a capital on nearly every word."""
    words = text.split()
    uncapitalised = sum(word[0].isalpha() and not word[0].isupper() for word in words)
    return len(text) > len(term) and 3 * uncapitalised > len(words) > 2


def _plain(term: str) -> str:
    """Without the emphasis or link that Markdown puts round it."""
    term = term.strip()
    for _ in range(2):  # a link may be in bold
        if found := _WRAPPED.fullmatch(term):
            term = found["inner"] or found["text"]
    return term
