"""The features by which two names are judged to mean the same. They need no definitions."""

from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np
import pandas as pd

from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.text import Columns, as_table
from taxorel_tf.curation.features.tokens import MAX_CHARACTERS
from taxorel_tf.curation.matrices import cosines
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.language.rules import Language

_RELATIONS = ("synonym", "sibling", "antonym", "unrelated")
_FLOOR, _LETTERS_COMPARED = 1e-3, 60
_SPELLING = (
    *("shared words", "fewer words apart", "more words apart", "same words", "one within other"),
    *("same head", "shared letters", "shared letters apart", "digits apart", "initial apart"),
)


def synonymy_features(
    names: Sequence[str], others: Sequence[str], encoder: Encoder, may_look_up: np.ndarray
) -> pd.DataFrame:
    """A row for each pair, the same whichever name comes first.

    The words in which the two differ are also compared on their own, as "milk" and "drinks" are
    for "oat milk" and "oat drinks". WordNet is asked about the pairs that `may_look_up` marks.
    """
    compared = [_compared(*pair, encoder.language) for pair in zip(names, others, strict=True)]
    apart, others_apart, spelling = zip(*compared, strict=True) if compared else ((), (), ())
    columns = dict(zip(_SPELLING, np.reshape(spelling, (-1, len(_SPELLING))).T, strict=True))
    for pattern, left, right in (("{}", names, others), ("{} of words apart", apart, others_apart)):
        found = _by_model(left, right, encoder) | _by_wordnet(left, right, encoder, may_look_up)
        columns |= {pattern.format(name): values for name, values in found.items()}
    return as_table(columns)


def _compared(name: str, other: str, language: Language) -> tuple[str, str, list[float]]:
    """The words that each name has alone (or else the name), and the values of `_SPELLING`."""
    # Sorted, because SequenceMatcher is not symmetric.
    name, other = sorted([name[:MAX_CHARACTERS], other[:MAX_CHARACTERS]])
    left, right = (
        {language.stem(word): word for word in language.words(text) if word[0].isalnum()}
        for text in (name, other)
    )
    apart = [
        [w for stem, w in own.items() if stem not in rest and w not in language.stop_words]
        for own, rest in ((left, right), (right, left))
    ]
    texts, (fewer, more) = [" ".join(words) for words in apart], sorted(map(len, apart))
    values = [
        len(left.keys() & right.keys()) / max(1, len(left | right)),
        *np.log1p([fewer, more]),
        more == 0,
        fewer == 0,
        language.head(name) == language.head(other),
        _shared_letters(name.casefold(), other.casefold()),
        _shared_letters(*texts),
        any(map(str.isdigit, "".join(texts))),
        any(len(word) == 1 for words in apart for word in words),
    ]
    return texts[0] or name, texts[1] or other, values


def _shared_letters(text: str, other: str) -> float:
    return SequenceMatcher(None, text[:_LETTERS_COMPARED], other[:_LETTERS_COMPARED]).ratio()


def _by_wordnet(
    names: Sequence[str], others: Sequence[str], encoder: Encoder, may_look_up: np.ndarray
) -> Columns:
    """Names that have a definition in common are synonyms in that sense, which may be rare."""
    asked, wordnet = np.flatnonzero(may_look_up).tolist(), encoder.dictionary.wordnet
    texts = {side[row] for side in (names, others) for row in asked}
    senses = wordnet.definitions(texts) if wordnet and texts else {}
    commonness, are_listed = np.zeros((2, len(names)))
    for row in asked:
        left, right = senses.get(names[row], []), senses.get(others[row], [])
        ranks = [left.index(sense) + right.index(sense) for sense in set(left).intersection(right)]
        commonness[row] = 2 / (2 + min(ranks, default=np.inf))
        are_listed[row] = bool(left and right)
    return {
        "shared sense": commonness > 0,
        "commonness of shared sense": commonness,
        "no shared sense": are_listed * (commonness == 0),
    }


def _by_model(names: Sequence[str], others: Sequence[str], encoder: Encoder) -> Columns:
    encodings = encoder.encode([Sense(name, name, "term") for name in (*names, *others)])
    left, right = np.arange(len(encodings)).reshape(2, -1)
    ways = (left, right), (right, left)
    both = np.array([encoder.relate(encodings, x=x, y=y) for x, y in ways])  # [2, pairs, labels]
    fits = np.array([cosines(encodings["child"], x, y, encodings["parent"]) for x, y in ways])
    is_a, labels = np.log(both @ encoder.labels.is_a + _FLOOR), np.array(encoder.labels.names)
    return {
        "cosine": cosines(encodings["meaning"], left, right),
        "cosine as children": cosines(encodings["child"], left, right),
        "cosine as parents": cosines(encodings["parent"], left, right),
        "lower fit": fits.min(axis=0),
        "higher fit": fits.max(axis=0),
        "lower is_a": is_a.min(axis=0),
        "higher is_a": is_a.max(axis=0),
        # A model that was fine-tuned without one of these labels never gives it.
        **{name: np.log(both.mean(axis=0) @ (labels == name) + _FLOOR) for name in _RELATIONS},
    }
