"""A worksheet's merged cells after its rows have been edited."""

from itertools import groupby

from openpyxl.utils import get_column_letter, range_boundaries

from taxorel_tf.formats.patching.sheets import Row
from taxorel_tf.formats.patching.workbook_cells import attribute, elements
from taxorel_tf.formats.patching.workbook_references import Renumbering


class MergedCells:
    """A range whose rows part, or get other values, becomes one for each run that is still alike.

    `stored` has what such cells now hold, by row and column: only the first has the value.
    """

    def __init__(
        self, xml: str, values: dict[int, list[str]], rows: list[Row], renumbering: Renumbering
    ) -> None:
        self.stored: dict[int, dict[int, str]] = {}
        self._rows = rows
        self._ranges: list[str] = []
        for merge in elements("mergeCell", xml):
            left, top, right, bottom = range_boundaries(attribute(merge["attributes"], "ref"))
            numbers = [at for at in map(renumbering.row, range(top, bottom + 1)) if at]
            column, value = left - 1, Row(top, values.get(top, []))[left - 1]
            is_whole = len(numbers) == bottom - top + 1 and len(_runs(numbers)) == 1
            runs = [numbers]
            if not (is_whole and all(self._holds(at, column, value) for at in numbers)):
                runs = self._regrouped(set(numbers), column, value)
            self._ranges += [
                f"{get_column_letter(left)}{run[0]}:{get_column_letter(right)}{run[-1]}"
                for run in runs
                if len(run) > 1 or right > left
            ]

    def _holds(self, number: int, column: int, value: str) -> bool:
        row = self._rows[number - 1] if number <= len(self._rows) else Row(number, [])
        return row[column] == value or not row.cells

    def _regrouped(self, members: set[int], column: int, value: str) -> list[list[int]]:
        span = range(min(members, default=1), min(max(members, default=0), len(self._rows)) + 1)
        alike = [
            at
            for at in span
            if (row := self._rows[at - 1])[column] == value
            and column not in self.stored.get(at, ())
            and (at in members or row.is_new or row.is_moved)
        ]
        runs = _runs(alike)
        for run in runs:
            for at in run:
                self.stored.setdefault(at, {})[column] = value if at == run[0] else ""
        return runs

    def written_into(self, xml: str, prefix: str) -> str:
        listed = "".join(f'<{prefix}mergeCell ref="{cells}"/>' for cells in self._ranges)
        block = f'<{prefix}mergeCells count="{len(self._ranges)}">{listed}</{prefix}mergeCells>'
        old = next(elements("mergeCells", xml), None)
        return xml[: old.start()] + block * bool(listed) + xml[old.end() :] if old else xml


def _runs(numbers: list[int]) -> list[list[int]]:
    runs = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    return [[number for _, number in run] for _, run in runs]
