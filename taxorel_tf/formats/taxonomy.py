"""The way in to a curator's files: picks a taxonomy's reader, and checks what it gives."""

import re
from importlib import import_module
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from taxorel_tf.defaults import SUBCLASS_OF
from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats import taxonomy_table
from taxorel_tf.formats.concepts import Concept, Taxonomy
from taxorel_tf.formats.conversions import CONVERSIONS
from taxorel_tf.formats.limits import MAX_CELL_CHARACTERS, MAX_FILE_BYTES
from taxorel_tf.formats.term_list import TermsLike, read_terms

__all__ = [
    "SUBCLASS_OF",
    "Concept",
    "Taxonomy",
    "TaxonomyLike",
    "TermsLike",
    "read_taxonomy",
    "read_terms",
]

TaxonomyLike: TypeAlias = str | PathLike[str] | pd.DataFrame

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")

# Each module has `read(path, language)`, and is imported when a file needs it.
_READERS = {
    **dict.fromkeys((".tsv", ".csv", ".txt", ".tab", ".xlsx", ""), "taxonomy_table"),
    **dict.fromkeys((".ttl", ".nt", ".jsonld"), "taxonomy_rdf"),
    **dict.fromkeys((".rdf", ".rdfs", ".owl", ".skos", ".xml"), "taxonomy_xml"),
    ".obo": "taxonomy_obo",
}


def read_taxonomy(source: TaxonomyLike, *, language: str = "en") -> Taxonomy:
    """Read a taxonomy from a file or DataFrame; `language` chooses among a concept's labels."""
    if isinstance(source, pd.DataFrame):
        taxonomy = taxonomy_table.read(source, language)
    else:
        reader = import_module(f"taxorel_tf.formats.{_reader_name(Path(source))}")
        taxonomy = reader.read(Path(source), language)
    _check_texts(taxonomy)
    if not len(taxonomy.edges):
        cause = "no concept has a parent"
        if taxonomy.unknown_parents:
            cause = f"no parent, such as {taxonomy.unknown_parents[0][1]!r}, is a concept's id"
        raise TaxorelError(f"{taxonomy.source}: the taxonomy has no edges; {cause}")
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
