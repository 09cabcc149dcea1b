"""How an outline indents, bullets and numbers a row."""

from collections import Counter

from taxorel_tf.formats.patching.sheets import Row
from taxorel_tf.formats.taxonomy.outline import BULLET, NUMBER
from taxorel_tf.formats.taxonomy.tree_cells import Lines
from taxorel_tf.taxonomy.edits import Edits


class OutlineCells:
    needs_order = True

    def __init__(self, edits: Edits, rows: list[Row], old: Lines) -> None:
        self._edits, self._old = edits, old
        # Of the children of each concept.
        self._indentations = {("", *line)[-2]: _indentation(row) for row, line in old.items()}
        last = [*old][-1]
        bullet = BULLET.match(last[0].lstrip())
        is_text = edits.concept(old[last][-1]).term.startswith(last[0].lstrip()[:2])
        self._bullet = bullet[0] if bullet and not is_text else ""
        self._is_numbered = all(
            NUMBER.match(text := row[0].lstrip())
            and not text.startswith(edits.concept(line[-1]).term)
            for row, line in old.items()
        )

    def rewrite(self, rows: list[Row], new: Lines) -> None:
        own = {"": ""}
        moved = {line[-1] for row, line in new.items() if line != self._old.get(row)}
        for row in (row for row in rows if row in new):
            parent, key = ("", *new[row])[-2:]
            if key in moved:
                inner = own[parent] + self._edits.taxonomy.origin.step
                text = self._bullet + new_text(self._edits, key) if row.is_new else row[0].lstrip()
                row[0] = (
                    inner if parent in moved else self._indentations.get(parent, inner)
                ) + text
            own[key] = _indentation(row)
        if self._is_numbered:
            self._number({row: new[row] for row in rows if row in new}, moved)

    def _number(self, lines: Lines, moved: set[str]) -> None:
        """A line that arrives gets the next free number there, so that the others keep theirs."""
        marks = {row: found for row in self._old if (found := NUMBER.match(row[0].lstrip()))}
        model = max(marks.values(), key=lambda mark: mark["number"].count("."))
        numbers = {self._old[row][-1]: mark["number"] for row, mark in marks.items()}
        highest: Counter[str] = Counter()
        for line in self._old.values():
            parent, key = ("", *line)[-2:]
            highest[parent] = max(highest[parent], int(numbers[key].rpartition(".")[2]))
        for row, line in lines.items():
            parent, key = ("", *line)[-2:]
            if key in moved:
                highest[parent] += 1
                above = f"{numbers[parent]}." if parent and "." in model["number"] else ""
                numbers[key] = f"{above}{highest[parent]}"
                text = row[0].lstrip().removeprefix(marks[row][0] if row in marks else "")
                row[0] = _indentation(row) + numbers[key] + model["end"] + text


def new_text(edits: Edits, key: str) -> str:
    """A new concept's term, with its definition if the outline has any."""
    concept, separator = edits.concept(key), edits.taxonomy.origin.before_definition
    definition = " ".join(concept.definition.split())
    return concept.term + separator + definition if separator and definition else concept.term


def _indentation(row: Row) -> str:
    return row[0].removesuffix(row[0].lstrip())
