"""The way in to a curator's files: picks a reader by the extension, and checks what it gives."""

import re
from collections.abc import Iterable
from importlib import import_module
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TypeAlias, Unpack

import pandas as pd

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.conversions import CONVERSIONS
from taxorel_tf.formats.limits import MAX_CELL_CHARACTERS, MAX_FILE_BYTES
from taxorel_tf.formats.taxonomy import table, term_list
from taxorel_tf.formats.taxonomy.options import ReadOptions
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy

TaxonomyLike: TypeAlias = str | PathLike[str] | pd.DataFrame | Taxonomy
TermsLike: TypeAlias = TaxonomyLike | Iterable[str | Concept]

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")

_TABLES = (".tsv", ".csv", ".txt", ".tab", ".xlsx", "")
# Each module has `read(path, language)`, and is imported when a file needs it.
_READERS = {
    **dict.fromkeys(_TABLES, "table"),
    **dict.fromkeys((".ttl", ".nt", ".jsonld"), "rdf"),
    **dict.fromkeys((".rdf", ".rdfs", ".owl", ".skos", ".xml"), "xml"),
    ".obo": "obo",
}


def read_taxonomy(source: TaxonomyLike, **options: Unpack[ReadOptions]) -> Taxonomy:
    """Read a taxonomy from a file or DataFrame; `language` chooses among a concept's labels."""
    taxonomy = _read(source, options.get("language") or "en")
    if not len(taxonomy.edges):
        cause = "no concept has a parent"
        if taxonomy.unknown_parents:
            cause = f"no parent, such as {taxonomy.unknown_parents[0][1]!r}, is a concept's id"
        raise TaxorelError(f"{taxonomy.source}: the taxonomy has no edges; {cause}")
    return taxonomy


def read_terms(source: TermsLike, **options: Unpack[ReadOptions]) -> list[Concept]:
    """Read terms, in order and with any repeats, from a file, a DataFrame or a list of strings.

    A taxonomy's file gives its concepts, and needs no edges.

    >>> [concept.id for concept in read_terms(["oolong", "rye bread"])]
    ['oolong', 'rye bread']
    """
    if not isinstance(source, str | PathLike | pd.DataFrame | Taxonomy):
        source = list(source)
        if source and all(isinstance(term, Concept) for term in source):
            return source
    if isinstance(source, Taxonomy) or (
        isinstance(source, str | PathLike) and not _may_be_list(Path(source))
    ):
        vocabulary = _read(source, options.get("language") or "en")
    else:
        vocabulary = term_list.read(source)
    if not vocabulary.concepts:
        raise TaxorelError(f"{vocabulary.source}: there are no terms")
    return vocabulary.concepts


def _may_be_list(path: Path) -> bool:
    """A list may have any extension but that of another format."""
    suffix = path.suffix.casefold()
    return suffix in _TABLES or suffix not in _READERS | CONVERSIONS


def _read(source: TaxonomyLike, language: str) -> Taxonomy:
    if isinstance(source, Taxonomy):
        return source
    if isinstance(source, pd.DataFrame):
        taxonomy = table.read(source, language)
    else:
        reader = import_module(f"{__name__}.{_reader_name(Path(source))}")
        taxonomy = reader.read(Path(source), language)
    _check_texts(taxonomy)
    return taxonomy


def _check_texts(taxonomy: Taxonomy) -> None:
    parents = ([parent] for _, parent in taxonomy.unknown_parents)
    concepts = ([one.id, one.term, one.definition, *one.synonyms] for one in taxonomy.concepts)
    for texts in chain(concepts, parents):
        if max(map(len, texts)) > MAX_CELL_CHARACTERS:
            problem = f"is longer than {MAX_CELL_CHARACTERS} characters"
        elif _HALF_CHARACTER.search("".join(texts)):
            problem = "has a \\u escape that is half of a character"
        else:
            continue
        raise TaxorelError(f"{taxonomy.source}: a text of {texts[0][:100]!r} {problem}")


def _reader_name(path: Path) -> str:
    suffix = path.suffix.casefold()
    with reading(path):
        size = path.stat().st_size
    if suffix not in _READERS:
        advice = CONVERSIONS.get(suffix, f"the name must end in {' '.join(filter(None, _READERS))}")
        raise TaxorelError(f"{path}: {advice}")
    if size > MAX_FILE_BYTES:
        raise TaxorelError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    return _READERS[suffix]
