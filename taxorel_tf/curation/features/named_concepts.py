"""The concepts that a term or its definition names in full, and where it names them."""

from collections.abc import Iterator
from itertools import dropwhile, islice, takewhile
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from taxorel_tf.curation.features.text import Columns
from taxorel_tf.curation.features.tokens import Tokens
from taxorel_tf.curation.matrices import cells
from taxorel_tf.language.rules import Language
from taxorel_tf.taxonomy.graph import Graph

_WORDS_SEARCHED, _MAX_NAMESAKES = 40, 8
_OPENING, _GENUS_WORDS = 160, 6
FEATURES = (
    *("share of term named", "starts term", "ends term", "longest name ending term"),
    *("longest name in term", "named early in definition", "longest name in definition"),
    *("genus", "genus at the start", "head of genus"),
)

Phrase = tuple[int, ...]
Span = tuple[int, int]
Words = TypeVar("Words", list[str], Phrase)


class NameFinder:
    """Texts are rows of `tokens`. Text `name_rows[i]` is a name of concept `owners[i]`."""

    def __init__(self, tokens: Tokens, name_rows: np.ndarray, owners: np.ndarray) -> None:
        self._tokens = tokens
        self._starts = np.searchsorted(tokens.rows, np.arange(tokens.shape[0] + 1))
        # Every start of a name is a key too, so that a search stops where no name goes on.
        self._named: dict[Phrase, list[int]] = {}
        for row, owner in zip(name_rows.tolist(), owners.tolist(), strict=True):
            name = self._phrase(row)
            for end in range(1, len(name)):
                self._named.setdefault(name[:end], [])
            if len(namesakes := self._named.setdefault(name, [])) < _MAX_NAMESAKES:
                namesakes.append(owner)

    def find(
        self, children: np.ndarray, *, terms: np.ndarray, definitions: np.ndarray
    ) -> pd.DataFrame:
        """A row for each `child` and `parent` that it names, given the rows of its two texts.

        The genus is the first concept that a definition names, other than the term itself.
        """
        found = []
        for child, *rows in np.column_stack([children, terms, definitions]).tolist():
            term, definition = map(self._phrase, rows)
            found += [(child, *mention) for mention in self._in_term(term)]
            found += [(child, *mention) for mention in self._in_definition(term, definition)]
        table = pd.DataFrame(found, columns=["child", "parent", "feature", "value"])
        table = table[table["child"] != table["parent"]].astype({"child": int, "parent": int})
        return table.groupby(["child", "parent", "feature"], as_index=False).max()

    def _in_term(self, term: Phrase) -> Iterator[tuple[int, str, float]]:
        spans = [(start, end) for start, end in self._spans(term) if end - start < len(term)]
        ending = min((start for start, end in spans if end == len(term)), default=None)
        for start, end in spans:
            values = {
                "share of term named": (end - start) / len(term),
                "starts term": start == 0,
                "ends term": end == len(term),
                "longest name ending term": end == len(term) and start == ending,
                "longest name in term": _is_longest((start, end), spans),
            }
            for parent in self._named[term[start:end]]:
                yield from ((parent, name, float(value)) for name, value in values.items())

    def _in_definition(self, term: Phrase, text: Phrase) -> Iterator[tuple[int, str, float]]:
        text = _after(term, text)
        spans = [span for span in self._spans(text) if text[slice(*span)] != term]
        longest = [span for span in spans if _is_longest(span, spans)]
        # In "a large motor vehicle", the last of the names that stand together is the head.
        head = 0
        while head + 1 < len(longest) and longest[head + 1][0] <= longest[head][1]:
            head += 1
        for start, end in spans:
            is_genus = (start, end) == longest[0]
            values = {
                "named early in definition": 3 / (3 + start),
                "longest name in definition": (start, end) in longest,
                "genus": is_genus,
                "genus at the start": is_genus and start <= 2,
                "head of genus": (start, end) == longest[head],
            }
            for parent in self._named[text[start:end]]:
                yield from ((parent, name, float(value)) for name, value in values.items())

    def _spans(self, text: Phrase) -> Iterator[Span]:
        for start in range(len(text)):
            for end in range(start + 1, len(text) + 1):
                if (owners := self._named.get(text[start:end])) is None:
                    break
                if owners and not (end - start == 1 and self._tokens.is_stop_word[text[start]]):
                    yield start, end

    def _phrase(self, row: int) -> Phrase:
        ids = self._tokens.ids[self._starts[row] : self._starts[row + 1]]
        return tuple(ids[:_WORDS_SEARCHED].tolist())


def mention_features(
    graph: Graph, named: pd.DataFrame, child: np.ndarray, parent: np.ndarray
) -> Columns:
    """The features of `NameFinder.find`, and where the parent stands to the concepts named."""
    shape, columns = (graph.size,) * 2, {}
    for name in FEATURES:
        rows = named[(named["feature"] == name) & (named["value"] > 0)]
        values, *where = (rows[key].to_numpy() for key in ("value", "child", "parent"))
        matrix = sparse.csr_array((values.astype(np.float32), where), shape)
        columns[name] = cells(matrix, child, parent)
        if name in ("head of genus", "longest name ending term"):
            concept = np.full(shape[0], -1)
            concept[where[0]] = where[1]
            # The child's descendants would lead to its own edges.
            is_usable = (concept[child] >= 0) & ~graph.is_under(concept[child], child)
            columns[f"under {name}"] = is_usable & graph.is_under(parent, concept[child])
            columns[f"above {name}"] = is_usable & graph.is_under(concept[child], parent)
    return columns


def genus_phrase(term: str, definition: str, language: Language) -> str:
    """The first words of a definition, after the term itself and up to a stop word.

    >>> from taxorel_tf.language.rules import ENGLISH
    >>> genus_phrase("kite", "A kite is a long-winged bird of prey.", ENGLISH)
    'long winged bird'
    """
    name = [word for word in language.words(term[:_OPENING]) if word != "-"]
    words = [word for word in language.words(definition[:_OPENING]) if word != "-"]

    def is_content(word: str) -> bool:
        return word[0].isalnum() and word not in language.stop_words

    phrase = takewhile(
        is_content, dropwhile(lambda word: not is_content(word), _after(name, words))
    )
    return " ".join(islice(phrase, _GENUS_WORDS))


def _after(term: Words, text: Words) -> Words:
    """In "A swing bridge is a bridge that ...", the definition proper starts after the term."""
    starts = (at for at in range(4) if text[at : at + len(term)] == term)
    return text[next((at + len(term) for at in starts), 0) :]


def _is_longest(span: Span, spans: list[Span]) -> bool:
    return not any(other != span and other[0] <= span[0] and span[1] <= other[1] for other in spans)
