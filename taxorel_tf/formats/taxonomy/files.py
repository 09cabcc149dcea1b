"""Opens a file, and hands it to the reader of its syntax."""

from pathlib import Path

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.limits import MAX_FILE_BYTES
from taxorel_tf.formats.pipes import rereadable
from taxorel_tf.formats.rows import separator_of
from taxorel_tf.formats.taxonomy import lmf, nested, obo, outline, table
from taxorel_tf.formats.taxonomy.grid import read_grid
from taxorel_tf.formats.taxonomy.headings import TaxonomyLayout
from taxorel_tf.formats.taxonomy.options import ReadOptions
from taxorel_tf.formats.taxonomy.roles import parse_columns
from taxorel_tf.formats.taxonomy.syntaxes import syntax_of
from taxorel_tf.storage import PathLike
from taxorel_tf.taxonomy.concepts import Taxonomy
from taxorel_tf.taxonomy.origin import Origin


def read_file(path: PathLike, options: ReadOptions, *, as_terms: bool) -> Taxonomy:
    try:
        with rereadable(path, options.get("encoding")) as file:
            return _read_plain(file, options, as_terms)
    except TaxorelError as error:
        if "not UTF-8" in str(error):
            raise TaxorelError(f"{error}, or name its encoding with --encoding") from error
        raise


def _read_plain(path: PathLike, options: ReadOptions, as_terms: bool) -> Taxonomy:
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
        names_no_column = given.keys() <= {"definition"} and not any(given.values())
        if syntax == "text" and names_no_column and separator_of(path, layout) == "\t":
            tree = outline.read(path, language, as_terms=as_terms, has_definitions=not given)
            if tree:
                return tree
        grid = read_grid(path, layout, sheet)
        try:
            return table.read(grid, given, language, as_terms=as_terms)
        except TaxorelError as error:
            if grid.origin.other_sheets:
                raise TaxorelError(f"{error}{sheet_advice(grid.origin)}") from error
            raise
    if given:
        raise TaxorelError(f"{path}: only a table or JSON has columns; leave out --columns")
    if syntax is None:
        return lmf.read(path, options)
    if syntax == "obo":
        return obo.read(path, options)
    from taxorel_tf.formats.taxonomy import rdf

    return rdf.read(path, syntax, options)


def sheet_advice(origin: Origin) -> str:
    if not origin.other_sheets:
        return ""
    return f" (in the sheet {origin.sheet!r}; --sheet may be {list(origin.other_sheets[:20])})"
