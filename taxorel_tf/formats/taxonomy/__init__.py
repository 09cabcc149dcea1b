"""The way in to a curator's files: picks a reader, checks what it gives, and says how it read."""

import logging
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from os import PathLike
from typing import TypeAlias, Unpack

import pandas as pd

from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.limits import MAX_CELL_CHARACTERS
from taxorel_tf.formats.taxonomy import table
from taxorel_tf.formats.taxonomy.files import read_file, sheet_advice
from taxorel_tf.formats.taxonomy.grid import frame_grid
from taxorel_tf.formats.taxonomy.options import ReadOptions
from taxorel_tf.formats.taxonomy.roles import parse_columns
from taxorel_tf.formats.taxonomy.summary import summary
from taxorel_tf.language.tags import is_other_language, language_rank, standard_tag
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy

TaxonomyLike: TypeAlias = str | PathLike[str] | pd.DataFrame | Taxonomy
TermsLike: TypeAlias = TaxonomyLike | Iterable[str] | Iterable[Concept]

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def read_taxonomy(
    source: TaxonomyLike,
    *,
    needs_edges: bool = True,
    is_quiet: bool = False,
    **options: Unpack[ReadOptions],
) -> Taxonomy:
    """Read a taxonomy, and log how it was read.

    Args:
        source: A file in any form that docs/taxonomies.md lists, or a DataFrame. A `Taxonomy`
            is returned as it is.
        needs_edges: Refuse a file that has no edges.
        is_quiet: Log nothing.
        **options: `language` is the tag of the labels to read, by default English or else the
            file's main language. `columns` says which column is what, as "term=Name,parent=Up"
            or as a dict. `sheet` names a workbook's sheet, and `encoding` that of a text file.

    Returns:
        The concepts, their edges, and what else the file says of them.

    >>> rows = pd.DataFrame({"Wort": ["tree", "oak"], "Oben": ["", "tree"]})
    >>> read_taxonomy(rows, columns="term=Wort,parent=Oben").edges.tolist()
    [[1, 0]]
    """
    taxonomy = _read(source, options, as_terms=False)
    if needs_edges and not len(taxonomy.edges):
        raise TaxorelError(f"{taxonomy.source}: the taxonomy has no edges; {_why_flat(taxonomy)}")
    if taxonomy is not source and not is_quiet:
        logging.getLogger(__name__).info("%s", summary(taxonomy))
    return taxonomy


def read_terms(source: TermsLike, **options: Unpack[ReadOptions]) -> list[Concept]:
    """Read terms, in order and with any repeats, and log how they were read.

    Args:
        source: A table or list of terms, as a file or DataFrame, or a list of strings or of
            concepts. A taxonomy gives its concepts, and needs no edges.
        **options: `language`, `columns`, `sheet` and `encoding`, as for `read_taxonomy`.

    Returns:
        A concept for each term. One with no id has the term for its id.

    >>> [concept.id for concept in read_terms(["oolong", "rye bread"])]
    ['oolong', 'rye bread']
    """
    if isinstance(source, str | PathLike | pd.DataFrame | Taxonomy):
        vocabulary = _read(source, options, as_terms=True)
        if vocabulary is not source and vocabulary.concepts:
            logging.getLogger(__name__).info("%s", summary(vocabulary))
    else:
        terms = list(source)
        if concepts := [term for term in terms if isinstance(term, Concept)]:
            if len(concepts) < len(terms):
                raise TaxorelError("terms: give strings or concepts, and not some of each")
            return concepts
        vocabulary = table.read_list(frame_grid(pd.DataFrame({"term": terms}), "terms"))
    if not vocabulary.concepts:
        raise TaxorelError(f"{vocabulary.source}: there are no terms")
    return vocabulary.concepts


def _read(source: TaxonomyLike, options: ReadOptions, *, as_terms: bool) -> Taxonomy:
    if isinstance(source, Taxonomy):
        return source
    if unknown := sorted(options.keys() - ReadOptions.__annotations__.keys()):
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
    language = options.get("language")
    if isinstance(source, pd.DataFrame):
        grid = frame_grid(source, "terms" if as_terms else "taxonomy")
        taxonomy = table.read(
            grid, parse_columns(options.get("columns")), language, as_terms=as_terms
        )
    else:
        taxonomy = read_file(source, options, as_terms=as_terms)
    _check_texts(taxonomy)
    return _with_language(taxonomy, language)


def _why_flat(taxonomy: Taxonomy) -> str:
    cause = "no concept has a parent"
    if absent := taxonomy.unknown_parents + taxonomy.outside_parents:
        cause = f"no parent, such as {absent[0][1]!r}, is a concept's id"
    elif taxonomy.origin.form == "list":
        cause = (
            "it needs a column of parents, paths such as A > B > C, a column for each level, or "
            "indentation; --columns=parent=HEADING names a column"
        )
    return cause + sheet_advice(taxonomy.origin)


def _with_language(taxonomy: Taxonomy, asked: str | None) -> Taxonomy:
    """With the language that most terms were read in or, if the file has it, the one asked for."""
    tags = Counter(concept.language for concept in taxonomy.concepts)
    language = max(tags, key=tags.__getitem__, default="")
    if asked:
        best = min(tags, key=lambda tag: language_rank(tag, asked), default="")
        language = "" if is_other_language(best, asked) else best
    language = language if standard_tag(language) else ""  # a column may say "English"
    notes = taxonomy.origin.notes
    if others := sum(n for tag, n in tags.items() if language and is_other_language(tag, language)):
        notes = (*notes, f"terms in another language than {language}: {others:,}")
    return replace(
        taxonomy,
        language=language or standard_tag(asked or ""),
        is_tagged=bool(language),
        origin=replace(taxonomy.origin, notes=notes),
    )


def _check_texts(taxonomy: Taxonomy) -> None:
    parents = ([parent] for _, parent in taxonomy.unknown_parents + taxonomy.outside_parents)
    concepts = ([one.id, one.term, one.definition, *one.synonyms] for one in taxonomy.concepts)
    for texts in chain(concepts, parents):
        whole = "".join(texts)
        if len(whole) > MAX_CELL_CHARACTERS and max(map(len, texts)) > MAX_CELL_CHARACTERS:
            problem = f"is longer than {MAX_CELL_CHARACTERS} characters"
        elif not whole.isascii() and _HALF_CHARACTER.search(whole):
            problem = "has a \\u escape that is half of a character"
        else:
            continue
        raise TaxorelError(f"{taxonomy.source}: a text of {texts[0][:100]!r} {problem}")
