"""The language of a job's input, and the shipped model that reads it."""

import heapq
import json
import zlib
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeAlias

import pandas as pd

from taxorel_tf.checkpoint import SHIPPED
from taxorel_tf.definitions.glossary import Glossary
from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.tables import ROWS_PER_CHUNK
from taxorel_tf.language.identification import identify
from taxorel_tf.language.rules import Language
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy

MULTILINGUAL = SHIPPED.with_name("multilingual")
SHIPPED_NAMES = {SHIPPED: "English", MULTILINGUAL: "multilingual"}

# A taxonomy, some concepts, or a checked table of pairs.
Input: TypeAlias = Taxonomy | Sequence[Concept] | pd.DataFrame

_SAMPLED_CONCEPTS = 200
# Latin names stand in taxonomies of every language, and the other tags name none.
_UNTELLING_TAGS = {"la", "und", "mul", "mis", "zxx"}


class Found(NamedTuple):
    """A language, and how it came to be known, in words for the user."""

    language: Language
    how: str

    def __str__(self) -> str:
        return f"{self.language.code} ({self.how})"


def asked(tag: str) -> Found:
    return Found(Language.of(tag), "as asked")


def assumed(language: Language) -> Found:
    return Found(language, "assumed; if it is not, pass --language")


def shipped_for(languages: Sequence[Language]) -> Path:
    return SHIPPED if all(language.is_english for language in languages) else MULTILINGUAL


def find_language(source: Input, glossary: Glossary | None = None) -> Found | None:
    """By the tags of most concepts, or else by their text; None if neither tells."""
    if isinstance(source, pd.DataFrame):
        concepts = _sample_of_pairs(source)
    else:
        concepts = _sample(source.concepts if isinstance(source, Taxonomy) else source)
    tags = [concept.language for concept in concepts]
    if isinstance(source, Taxonomy) and source.is_tagged:
        tags = [tag or source.language for tag in tags]
    for tag, count in Counter(tags).most_common(1):
        with suppress(TaxorelError):  # no tag, or a private one such as "x-none"
            language = Language.of(tag)
            if 2 * count > len(tags) and language.code not in _UNTELLING_TAGS:
                return Found(language, "from the file's tags")

    listed = glossary.definitions([concept.term for concept in concepts]) if glossary else {}
    texts = [
        f"{concept.plain_term} {concept.plain_definition or listed.get(concept.term, [''])[0]}"
        for concept in concepts
    ]
    identified = identify(texts, _EnglishWords())
    return Found(identified, "identified from the text") if identified else None


def _order(term: str) -> int:
    """A fixed shuffle, so that the order of a file's rows changes no sample."""
    return zlib.crc32(term.encode(errors="replace"))


def _sample(concepts: Sequence[Concept]) -> list[Concept]:
    return heapq.nsmallest(_SAMPLED_CONCEPTS, concepts, lambda one: (_order(one.term), one.id))


def _sample_of_pairs(pairs: pd.DataFrame) -> list[Concept]:
    """Of the first chunk alone, so that a file gives one answer whether it is streamed or not."""
    first = pairs.iloc[:ROWS_PER_CHUNK]
    sides: dict[tuple[str, str], None] = {}
    for side in "xy":
        terms, column = first[side].tolist(), f"{side}_definition"
        definitions = first[column].tolist() if column in first else [""] * len(terms)
        sides |= dict.fromkeys(zip(terms, definitions, strict=True))
    sampled = heapq.nsmallest(_SAMPLED_CONCEPTS, sides, lambda side: (_order(side[0]), side))
    return [Concept("", term, definition) for term, definition in sampled]


class _EnglishWords:
    """The words that the English model reads whole. They are loaded when first asked for."""

    def __contains__(self, word: object) -> bool:
        return word in _english_tokens()


@cache
def _english_tokens() -> dict[str, int]:
    file = SHIPPED / "tokenizer.json"
    with reading(file, json.JSONDecodeError, KeyError):
        return json.loads(file.read_bytes())["model"]["vocab"]
