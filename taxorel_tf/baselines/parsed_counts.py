"""Counts of what a dependency parser finds in a corpus, cached by the corpus's content."""

import gzip
import hashlib
import json
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from taxorel_tf.baselines.corpus import even_sample, sentences
from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.spacy_pipeline import load_pipeline, pipeline_identity
from taxorel_tf.language.text import phrase
from taxorel_tf.models.settings import Settings
from taxorel_tf.storage import cache_folder, replacing

# Longer lines are tables or unsplit text, and the parser's memory grows with them.
MAX_SENTENCE_CHARACTERS = 2_000
NOUNS = ("NOUN", "PROPN")

Counts = Counter[tuple[str, str]]


@dataclass(frozen=True)
class Extractor:
    """What to count in each spaCy Doc, and which sentences are worth parsing for it.

    `name` is part of the cache's key: raise its number when the findings change.
    """

    name: str
    findings: Callable[[Any], Iterable[tuple[str, str]]]
    wanted: Callable[[str], object] = bool


def parsed_counts(extractor: Extractor, settings: Settings) -> Counts:
    """How often the corpus gave each finding. A missing or damaged cache is built again."""
    file = cache_folder() / "parsed" / f"{extractor.name}-{_fingerprint(settings)}.json.gz"
    try:
        rows = json.loads(gzip.decompress(file.read_bytes()))
        return Counter({(term, other): count for term, other, count in rows})
    except (OSError, EOFError, zlib.error, ValueError, TypeError):
        counts = _parse(extractor, settings)
    rows = [(*finding, count) for finding, count in counts.items()]
    with replacing(file) as draft:
        draft.write_bytes(gzip.compress(json.dumps(rows).encode(), compresslevel=3))
    return counts


def names(token: Any) -> Iterator[str]:
    """A token's lemma, then each longer compound that it heads: "tree", "oak tree"."""
    name = phrase(token.lemma_)
    if not any(map(str.isalnum, name)):
        return
    yield name
    for distance, left in enumerate(reversed(list(token.lefts)), 1):
        if left.dep_ != "compound" or left.i != token.i - distance:
            return
        name = phrase(f"{left.text} {name}")
        yield name


def _fingerprint(settings: Settings) -> str:
    parts: list[object] = [pipeline_identity(settings.spacy_pipeline), settings.parsed_words]
    for path in settings.corpus:
        with reading(path), Path(path).open("rb") as stream:
            parts.append(hashlib.file_digest(stream, "sha256").hexdigest())
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def _parse(extractor: Extractor, settings: Settings) -> Counts:
    pipeline = load_pipeline(settings.spacy_pipeline, exclude=("ner", "senter"))
    wanted = (
        sentence
        for sentence in sentences(settings)
        if len(sentence) <= MAX_SENTENCE_CHARACTERS and extractor.wanted(sentence)
    )
    # The seed is fixed so that runs with any seed share the cache.
    sample = even_sample(wanted, settings.parsed_words, seed=0, size=lambda text: len(text.split()))
    counts: Counts = Counter()
    for doc in pipeline.pipe(tqdm(sample, "parsing", unit=" sentences", disable=None)):
        if not all(map(doc.has_annotation, ("POS", "LEMMA", "DEP"))):
            raise TaxorelError(
                f"the spaCy pipeline '{settings.spacy_pipeline}' must tag, lemmatise and parse"
            )
        counts.update(extractor.findings(doc))
    return counts
