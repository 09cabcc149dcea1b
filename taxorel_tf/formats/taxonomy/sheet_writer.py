"""Opens a taxonomy that is kept in rows as a sheet, and hands it to its form's writer."""

from pathlib import Path

from taxorel_tf.formats.patching.json_sheet import JsonSheet
from taxorel_tf.formats.patching.sheets import Row, Sheet
from taxorel_tf.formats.patching.text_sheet import LineSheet, TextSheet
from taxorel_tf.formats.taxonomy.concept_cells import ConceptCells
from taxorel_tf.formats.taxonomy.markdown_cells import MarkdownSheet
from taxorel_tf.formats.taxonomy.parents_writer import ParentsWriter
from taxorel_tf.formats.taxonomy.tree_writer import TreeWriter
from taxorel_tf.storage import PathLike
from taxorel_tf.taxonomy.edits import Edits
from taxorel_tf.taxonomy.origin import Mention, Origin


def write(path: PathLike, text: str, edits: Edits) -> str | bytes:
    origin = edits.taxonomy.origin
    columns, headings = dict(origin.columns), list(origin.headings)
    sheet = _open(path, text, origin, headings)
    by_number = {row.number: row for row in sheet.rows}
    header = by_number.get(origin.header_row, Row(0, []))
    width = len(header.cells)
    if origin.form == "list":
        # A glossary gains the columns that make it a taxonomy.
        for role in ["parent", *["synonyms"] * bool(edits.synonyms and "synonyms" not in columns)]:
            columns[role] = len(headings)
            headings.append(role)
            header[columns[role]] = role

    def row_of(mention: Mention) -> Row:
        return by_number[mention.row or int(mention.text.rpartition("/")[2]) + 1]

    rows = {key: [*map(row_of, mentions)] for key, mentions in origin.concepts.items()}
    cells = ConceptCells(edits, rows, columns)
    writer = TreeWriter if edits.taxonomy.is_single_parent else ParentsWriter
    edited = writer(edits, sheet.rows, cells, row_of).edited()
    if origin.syntax == "text" and len(header.cells) > width:
        for row in (row for own in rows.values() for row in own):
            row.cells += [""] * (len(header.cells) - len(row.cells))
    return sheet.written(edited)


def _open(path: PathLike, text: str, origin: Origin, headings: list[str]) -> Sheet:
    suffix = Path(path).suffix.casefold()
    if origin.syntax == "xlsx":
        from taxorel_tf.formats.patching.workbook import WorkbookSheet

        return WorkbookSheet(path, origin.sheet)
    if origin.syntax == "json":
        pointer = next(iter(origin.concepts.values()))[0].text.rpartition("/")[0]
        return JsonSheet(text, pointer, headings, is_lines=suffix == ".jsonl")
    if origin.form == "outline":
        return LineSheet(text)
    if origin.form == "markdown":
        return MarkdownSheet(text)
    is_csv = origin.separator != "\t"
    return TextSheet(text, origin.separator, is_quoted=origin.is_quoted, is_csv=is_csv)
