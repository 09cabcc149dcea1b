"""A sheet of an XLSX workbook, patched in its XML.

Saving through openpyxl would drop charts and pictures, and the saved value of every formula.
"""

import io
import posixpath
import re
import zipfile
from functools import cached_property
from pathlib import Path

from openpyxl.utils import get_column_letter

from taxorel_tf.formats.layout import Layout
from taxorel_tf.formats.patching.sheets import Row
from taxorel_tf.formats.patching.workbook_cells import (
    attribute,
    cell_xml,
    cells_of,
    elements,
    with_formulas_unshared,
    without,
)
from taxorel_tf.formats.patching.workbook_merges import MergedCells
from taxorel_tf.formats.patching.workbook_references import Renumbering
from taxorel_tf.formats.tables import clean_cells
from taxorel_tf.formats.workbooks import MAX_SHEET_ROWS, UNSAVED, open_sheet
from taxorel_tf.storage import PathLike

_KIND_SAMPLE = 200
_CALCULATION = re.compile(r"<(?:\w+:)?calcPr\b(?![^<>]*fullCalcOnLoad)")


class WorkbookSheet:
    def __init__(self, path: PathLike, name: str) -> None:
        with open_sheet(path, Layout(()), name) as (self._name, _, rows):
            self._values = {number: clean_cells(cells) for number, cells in rows}
        self.rows = [Row(at, [*self._values.get(at, ())]) for at in range(1, max(self._values) + 1)]
        with zipfile.ZipFile(Path(path)) as archive:
            self._members = archive.infolist()
            self._parts = {member.filename: archive.read(member) for member in self._members}
        self._book = next(one for one in self._related("").values() if "workbook" in one)
        sheets = (one["attributes"] for one in elements("sheet", self._text(self._book)))
        own = next(one for one in sheets if attribute(one, "name") == self._name)
        self._part = self._related(self._book)[attribute(own, "id")]
        xml = with_formulas_unshared(self._text(self._part))
        data = next(elements("sheetData", xml))
        self._head, self._tail = xml[: data.start("content")], xml[data.end("content") :]
        self._prefix = data["name"].removesuffix("sheetData")
        self._xml_rows: dict[int, re.Match[str]] = {}
        number = 0
        for row in elements("row", data["content"]):
            number = int(attribute(row["attributes"], "r") or number + 1)
            self._xml_rows[number] = row

    def _text(self, part: str) -> str:
        return self._parts.get(part, b"").decode(errors="surrogateescape")

    def _related(self, part: str) -> dict[str, str]:
        folder, name = posixpath.split(part)
        links = elements("Relationship", self._text(posixpath.join(folder, f"_rels/{name}.rels")))
        targets = ([attribute(one["attributes"], key) for key in ("Id", "Target")] for one in links)
        return {
            key: posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
            for key, target in targets
        }

    def written(self, rows: list[Row]) -> bytes:
        renumbering = Renumbering(self._name, len(self.rows), rows)
        merged = MergedCells(self._tail, self._values, rows, renumbering)
        below = [Row(number, []) for number in self._xml_rows if number > len(self.rows)]
        numbered = [
            *enumerate(rows, 1),
            *((renumbering.row(row.number) or 0, row) for row in below),
        ]
        body = "".join(
            self._row_xml(number, row, merged.stored.get(number, {}))
            for number, row in numbered
            if number < MAX_SHEET_ROWS
        )
        texts = {self._part: self._head + body + self._tail}
        if renumbering.is_needed:
            texts = self._renumbered(texts[self._part], renumbering)
        extent = f"A1:{get_column_letter(max(len(row.cells) for row in rows))}{len(rows)}"
        xml = merged.written_into(texts[self._part], self._prefix)
        texts[self._part] = re.sub(r'(?<=dimension ref=")[^"]*', extent, xml, count=1)
        if any(f"</{self._prefix}f>" in row[0] for row in self._xml_rows.values()):
            texts |= self._without_calculation_chain()
        # Saved values of formulas may be stale now, so ask the spreadsheet to work them out again.
        book = texts.get(self._book) or self._text(self._book)
        texts[self._book] = _CALCULATION.sub(r'\g<0> fullCalcOnLoad="1"', book)
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w") as archive:
            for member in self._members:
                text = texts.get(member.filename)
                if text is None:
                    archive.writestr(member, self._parts[member.filename])
                elif text:
                    archive.writestr(member, text.encode(errors="surrogateescape"))
        return output.getvalue()

    def _row_xml(self, number: int, row: Row, stored: dict[int, str]) -> str:
        """`stored` has what to keep in merged cells: the value in the first, and nothing below."""
        old, before = self._xml_rows.get(row.number), Row(0, self._values.get(row.number, []))
        is_same = not row.is_new and not stored and row.cells == before.cells
        if is_same and (number == row.number or not old):
            return old[0] if old else ""
        cells, parts = cells_of(old), []
        for column in sorted({*cells, *range(len(row.cells))}):
            cell = cells.get(column)
            if cell and not row.is_new and row[column] == before[column] and column not in stored:
                address = f' r="{get_column_letter(column + 1)}{number}"'
                opening = f"<{cell['name']}{address}{without(cell['attributes'], 'r')}"
                rest = f">{cell['content']}</{cell['name']}>" if cell["content"] else "/>"
                parts.append(opening + rest)
            elif cell or row.is_new or row[column] != before[column] or column in stored:
                model = cell or cells.get(column - 1)
                style = attribute(model["attributes"], "s") if model else ""
                text = stored.get(column, row[column]).replace(UNSAVED, "")
                kind = self._kinds.get(column, "")
                parts.append(cell_xml(self._prefix, column, number, style, text, kind))
        dropped = ("r", "spans", "hidden", "collapsed") if row.is_new else ("r", "spans")
        attributes = without(old["attributes"], *dropped) if old else ""
        return f'<{self._prefix}row r="{number}"{attributes}>{"".join(parts)}</{self._prefix}row>'

    @cached_property
    def _kinds(self) -> dict[int, str]:
        """The type of the last value in each column."""
        return {
            column: attribute(cell["attributes"], "t") or "n"
            for number in [*self._values][-_KIND_SAMPLE:]
            for column, cell in cells_of(self._xml_rows.get(number)).items()
            if cell["content"]
        }

    def _renumbered(self, xml: str, renumbering: Renumbering) -> dict[str, str]:
        texts = {
            part: renumbering.in_formulas(self._text(part), is_own_sheet=False)
            for part in self._parts
            if part == self._book or re.search(r"/(worksheets|charts)/[^/]*\.xml$", part)
        }
        for part in self._related(self._part).values():
            if part.endswith(".vml"):
                texts[part] = renumbering.in_note_shapes(self._text(part))
            elif re.search("table|comment", part, re.IGNORECASE):
                texts[part] = renumbering.in_attributes(self._text(part))
        own = renumbering.in_formulas(renumbering.in_attributes(xml), is_own_sheet=True)
        return texts | {self._part: own}

    def _without_calculation_chain(self) -> dict[str, str]:
        """It lists the cells that have formulas. Excel makes a new one, and refuses a wrong one."""
        return {
            part: ""
            if "calcChain" in part
            else re.sub(r"<[^<>]*calcChain[^<>]*>", "", self._text(part))
            for part in self._parts
            if re.search(r"calcChain|Content_Types|workbook\.xml\.rels", part)
        }
