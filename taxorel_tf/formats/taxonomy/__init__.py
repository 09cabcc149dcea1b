"""The way in to a curator's files: picks a reader, checks what it gives, and says how it read."""

import logging
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TypeAlias, Unpack

import pandas as pd

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.limits import MAX_CELL_CHARACTERS, MAX_FILE_BYTES
from taxorel_tf.formats.pipes import compression_of, rereadable
from taxorel_tf.formats.rows import separator_of
from taxorel_tf.formats.taxonomy import lmf, nested, obo, outline, table
from taxorel_tf.formats.taxonomy.grid import frame_grid, read_grid
from taxorel_tf.formats.taxonomy.headings import TaxonomyLayout
from taxorel_tf.formats.taxonomy.options import ReadOptions
from taxorel_tf.formats.taxonomy.roles import parse_columns
from taxorel_tf.formats.taxonomy.summary import summary
from taxorel_tf.formats.taxonomy.syntaxes import syntax_of
from taxorel_tf.language.tags import is_other_language, language_rank, standard_tag
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy
from taxorel_tf.taxonomy.origin import Origin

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
    language, encoding = options.get("language"), options.get("encoding")
    if isinstance(source, pd.DataFrame):
        grid = frame_grid(source, "terms" if as_terms else "taxonomy")
        taxonomy = table.read(
            grid, parse_columns(options.get("columns")), language, as_terms=as_terms
        )
    else:
        try:
            with rereadable(source, encoding) as file:
                taxonomy = _read_file(file, options, as_terms)
        except TaxorelError as error:
            if "not UTF-8" in str(error):
                raise TaxorelError(f"{error}; or name its encoding with --encoding") from error
            raise
        packing = {"compression": compression_of(source), "encoding": encoding or "utf-8"}
        taxonomy = replace(taxonomy, origin=replace(taxonomy.origin, **packing))
    _check_texts(taxonomy)
    return _with_language(taxonomy, language)


def _read_file(path: str | PathLike[str], options: ReadOptions, as_terms: bool) -> Taxonomy:
    with reading(path):
        size = Path(path).stat().st_size
    if size > MAX_FILE_BYTES:
        raise TaxorelError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    syntax = syntax_of(path, is_recoded=bool(options.get("encoding")), may_be_list=as_terms)
    given, sheet = parse_columns(options.get("columns")), options.get("sheet")
    language = options.get("language")
    if sheet is not None and syntax != "xlsx":
        raise TaxorelError(f"{path}: only an .xlsx workbook has sheets; leave out --sheet")
    if syntax == "json":
        return nested.read(path, given, language, as_terms=as_terms)
    if syntax in ("text", "xlsx"):
        named = tuple(name for names in given.values() for name in names if not name.isdecimal())
        layout = TaxonomyLayout(named, needs_edges=not as_terms)
        may_be_outline = syntax == "text" and not given and separator_of(path, layout) == "\t"
        if may_be_outline and (tree := outline.read(path, language, as_terms=as_terms)):
            return tree
        grid = read_grid(path, layout, sheet)
        try:
            return table.read(grid, given, language, as_terms=as_terms)
        except TaxorelError as error:
            if grid.origin.other_sheets:
                raise TaxorelError(f"{error}{_other_sheets(grid.origin)}") from error
            raise
    if given:
        raise TaxorelError(f"{path}: only a table or JSON has columns; leave out --columns")
    if syntax is None:
        return lmf.read(path, options)
    if syntax == "obo":
        return obo.read(path, options)
    from taxorel_tf.formats.taxonomy import rdf

    return rdf.read(path, syntax, options)


def _other_sheets(origin: Origin) -> str:
    if not origin.other_sheets:
        return ""
    return f" (in the sheet {origin.sheet!r}; --sheet may be {list(origin.other_sheets[:20])})"


def _why_flat(taxonomy: Taxonomy) -> str:
    cause = "no concept has a parent"
    if absent := taxonomy.unknown_parents + taxonomy.outside_parents:
        cause = f"no parent, such as {absent[0][1]!r}, is a concept's id"
    elif taxonomy.origin.form == "list":
        cause = (
            "it needs a column of parents, paths such as A > B > C, a column for each level, or "
            "indentation; --columns=parent=HEADING names a column"
        )
    return cause + _other_sheets(taxonomy.origin)


def _with_language(taxonomy: Taxonomy, asked: str | None) -> Taxonomy:
    """With the language that most terms were read in or, if the file has it, the one asked for."""
    tags = Counter(concept.language for concept in taxonomy.concepts)
    language = max(tags, key=tags.__getitem__, default="")
    if asked:
        best = min(tags, key=lambda tag: language_rank(tag, asked), default="")
        language = "" if is_other_language(best, asked) else best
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
