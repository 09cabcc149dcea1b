"""Sentences in which a known hyponym and its hypernym both stand."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from taxorel_tf.baselines.known_pairs import Pair
from taxorel_tf.baselines.plurals import with_plurals
from taxorel_tf.language.text import words

# Terms further apart than this are in a list or in unsplit text.
MAX_GAP = 50


class Triple(NamedTuple):
    hyponym: str
    hypernym: str
    between: list[str]


def find_triples(sentences: Iterable[str], pairs: Sequence[Pair]) -> Iterator[Triple]:
    """Each meeting of the terms of one of `pairs`, in either order, singular or plural.

    >>> list(find_triples(["Trees, such as the oak"], [("oak", "tree")]))
    [Triple(hyponym='oak', hypernym='tree', between=['such', 'as', 'the'])]
    """
    wanted = set(pairs)
    terms = sorted({term for pair in pairs for term in pair})
    forms = {tuple(form.split()): terms[n] for form, n in with_plurals(terms).items()}
    lengths: dict[str, set[int]] = {}
    for form in forms:
        lengths.setdefault(form[0], set()).add(len(form))
    for sentence in sentences:
        tokens = tuple(words(sentence))
        mentions = [
            (forms[tokens[start:end]], start, end)
            for start, token in enumerate(tokens)
            if token in lengths
            for end in sorted(start + length for length in lengths[token])
            if end <= len(tokens) and tokens[start:end] in forms
        ]
        for index, (first, _, end) in enumerate(mentions):
            for second, start, _ in (mentions[n] for n in range(index + 1, len(mentions))):
                if start > end + MAX_GAP:
                    break
                for pair in ((first, second), (second, first)):
                    if start >= end and pair in wanted:
                        yield Triple(*pair, [word for word in tokens[end:start] if word.isalnum()])
