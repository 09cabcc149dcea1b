"""A Markdown outline as a sheet, and the heading or bullet that a row gets where it arrives."""

import re

from taxorel_tf.formats.patching.sheets import Row
from taxorel_tf.formats.patching.splices import line_end_of
from taxorel_tf.formats.patching.text_sheet import LineSheet
from taxorel_tf.formats.taxonomy.markdown import Entry, entries
from taxorel_tf.formats.taxonomy.outline_cells import new_text
from taxorel_tf.formats.taxonomy.tree_cells import Lines
from taxorel_tf.taxonomy.edits import Edits

_DEEPEST_HEADING = "######"


class MarkdownSheet(LineSheet):
    """An entry is one row with its paragraph, so that the two move together."""

    def _records(self, text: str) -> list[tuple[str, str]]:
        more_lines = {entry.number: entry.prose.count("\n") for entry in entries(text)}
        lines, records, at = super()._records(text), [], 0
        while at < len(lines):
            *inner, (last, end) = lines[at : at + 1 + more_lines.get(at + 1, 0)]
            records.append(("".join(map("".join, inner)) + last, end))
            at += len(inner) + 1
        return records


class MarkdownCells:
    needs_order = True

    def __init__(self, edits: Edits, rows: list[Row], old: Lines) -> None:
        self._edits, self._old = edits, old
        text = "\n".join(row[0] for row in rows if not row.is_new)
        self._line_end = line_end_of(text)
        self._entries = {entry.number: entry for entry in entries(text)}
        self._first_children = {
            ("", *line)[-2]: self._entries[row.number] for row, line in reversed(old.items())
        }
        items = (entry for entry in self._entries.values() if not entry.is_heading)
        self._bullet = next((one for item in items if (one := item.mark.split()[0]) in "-*+•"), "-")

    def rewrite(self, rows: list[Row], new: Lines) -> None:
        written: dict[str, Entry] = {}
        last_children: dict[str, Entry] = {}
        moved = {line[-1] for row, line in new.items() if line != self._old.get(row)}
        for row in (row for row in rows if row in new):
            parent, key = ("", *new[row])[-2:]
            entry = self._new_entry(key) if row.is_new else self._entries[row.number]
            if key in moved:
                sibling = last_children.get(parent)
                if sibling is None and parent not in moved and parent in self._first_children:
                    mark = self._first_children[parent].mark
                elif sibling and (sibling.is_heading or parent not in moved):
                    mark = re.sub(r"\d+(?=\D*$)", lambda last: str(int(last[0]) + 1), sibling.mark)
                else:
                    mark = self._mark_under(written[parent], entry)
                entry = entry._replace(mark=re.sub(r"\[.\]", "[ ]", mark))
                indentation = "" if entry.is_heading else re.sub(r"\S", " ", mark)
                prose = re.sub(r"(?m)^[^\S\n]*(?=\S)", indentation, entry.prose)
                row[0] = entry.mark + entry.name + prose
            written[key] = last_children[parent] = entry

    def _new_entry(self, key: str) -> Entry:
        name, _, prose = new_text(self._edits, key).partition("\n")
        return Entry(0, "", name, prose and self._line_end + prose)

    def _mark_under(self, parent: Entry, entry: Entry) -> str:
        if not parent.is_heading:
            # Under a number, a list is nested only if it starts past that number.
            step = max(
                self._edits.taxonomy.origin.step,
                " " * len(parent.mark.split()[0] + " "),
                key=_width,
            )
            return f"{parent.indentation}{step}{self._bullet} "
        if entry.is_heading and not parent.mark.startswith(_DEEPEST_HEADING):
            return f"#{parent.mark.split()[0]} "
        return f"{self._bullet} "


def _width(indentation: str) -> int:
    return len(indentation.expandtabs(4))
