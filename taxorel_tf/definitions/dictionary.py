"""Choosing each term's definitions: the row's own, then each source in turn, then the term."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from operator import attrgetter

import numpy as np
import pandas as pd

from taxorel_tf.definitions.glossary import Glossary, GlossaryLike
from taxorel_tf.definitions.senses import Sense, Source
from taxorel_tf.definitions.wordnet import WordNet

# `define` remembers the senses of this many terms, and then forgets them all at once.
_REMEMBERED_TERMS = 200_000


@dataclass(frozen=True)
class DefinedPairs:
    """Pairs as indices into `entries`, which lists the candidate senses of each distinct side."""

    entries: list[list[Sense]]
    x: np.ndarray
    y: np.ndarray

    @property
    def terms(self) -> list[str]:
        """Each entry's term: pair i is (terms[x[i]], terms[y[i]])."""
        return [senses[0].term for senses in self.entries]

    @property
    def senses(self) -> list[Sense]:
        """All senses, entry after entry."""
        return [sense for senses in self.entries for sense in senses]

    def __len__(self) -> int:
        return len(self.x)

    def sense_columns(
        self, x_sense: np.ndarray | int = 0, y_sense: np.ndarray | int = 0
    ) -> dict[str, np.ndarray]:
        """The columns that show which sense of each side a pair used."""
        senses, first = self.senses, np.cumsum([0, *map(len, self.entries)])
        columns = {}
        for name in ("definition", "source"):
            texts = np.array(list(map(attrgetter(name), senses)), dtype=object)
            columns[f"x_{name}"] = texts[first[self.x] + x_sense]
            columns[f"y_{name}"] = texts[first[self.y] + y_sense]
        return columns


class Dictionary:
    """The sources of definitions, in the order in which they are asked.

    A source is opened only when a term reaches it, so pairs that bring their own definitions
    need no WordNet.

    Args:
        glossary: Your own definitions: a file or DataFrame of `term` and `definition`, or a dict.
        wordnet: Whether to ask WordNet for the terms that the glossary lacks.
        wikipedia: Further sources, such as a `WikipediaIndex`, for the terms that are still left.

    >>> dictionary = Dictionary(glossary={"oak": "a tree with acorns"}, wordnet=False)
    >>> dictionary.senses(["oak"])["oak"][0].definition
    'a tree with acorns'
    """

    def __init__(
        self,
        *,
        glossary: GlossaryLike | None = None,
        wordnet: bool = True,
        wikipedia: Sequence[Source] = (),
    ) -> None:
        self.glossary = None if glossary is None else Glossary(glossary)
        self.wordnet = WordNet() if wordnet else None
        self.sources = [source for source in (self.glossary, self.wordnet, *wikipedia) if source]
        self._remembered: dict[int, dict[str, list[Sense]]] = {}

    def without_wordnet(self) -> "Dictionary":
        """The other sources: WordNet would define German "Gift" as a present."""
        rest = copy(self)
        rest.wordnet, rest._remembered = None, {}
        rest.sources = [source for source in self.sources if source is not self.wordnet]
        return rest

    def senses(self, terms: Iterable[str], max_senses: int = 1) -> dict[str, list[Sense]]:
        """The first senses of each term, all from the first source that has it.

        Args:
            terms: The terms to look up.
            max_senses: The most senses to give for one term.

        Returns:
            Each term's senses, commonest first. A term that no source has stands for itself.

        >>> dictionary = Dictionary(glossary={"oak": "a tree with acorns"}, wordnet=False)
        >>> [senses[0].source for senses in dictionary.senses(["oaks", "elm"]).values()]
        ['glossary', 'term']
        """
        unknown = dict.fromkeys(terms)
        found = {}
        for source in self.sources:
            if not unknown:
                break
            for term, definitions in source.definitions(list(unknown)).items():
                found[term] = [Sense(term, text, source.name) for text in definitions[:max_senses]]
                del unknown[term]
        return found | {term: [Sense(term, term, "term")] for term in unknown}

    def define(self, pairs: pd.DataFrame, max_senses: int = 1) -> DefinedPairs:
        """Find senses for both sides of `pairs`; `max_senses=0` is for models that read none."""
        indices: dict[tuple[str, str], int] = {}
        x, y = (
            np.array([indices.setdefault(key, len(indices)) for key in _side(pairs, name)], int)
            for name in "xy"
        )
        if not max_senses:
            return DefinedPairs([[Sense(term, "", "unused")] for term, _ in indices], x, y)
        found = self._remembered.setdefault(max_senses, {})
        if len(found) > _REMEMBERED_TERMS:
            found = self._remembered[max_senses] = {}
        new = (term for term, own in indices if not own and term not in found)
        found.update(self.senses(new, max_senses))
        entries = [[Sense(term, own, "given")] if own else found[term] for term, own in indices]
        return DefinedPairs(entries, x, y)

    def with_definitions(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """`pairs` with the first sense of each side, and its source, written out."""
        return pairs.assign(**self.define(pairs).sense_columns())


def _side(pairs: pd.DataFrame, name: str) -> Iterable[tuple[str, str]]:
    column = f"{name}_definition"
    own = pairs[column].tolist() if column in pairs else [""] * len(pairs)
    return zip(pairs[name].tolist(), own, strict=True)
