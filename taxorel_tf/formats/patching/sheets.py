"""Rows of cells that can be changed, added, dropped and reordered, whatever file holds them."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(eq=False, slots=True)
class Row:
    """`number` is the row's in the file or, for a new one, that of the row it looks like."""

    number: int
    cells: list[str]
    is_new: bool = False
    is_moved: bool = False

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def __setitem__(self, column: int, text: str) -> None:
        if text != self[column]:
            self.cells += [""] * (column + 1 - len(self.cells))
            self.cells[column] = text


class Sheet(Protocol):
    rows: list[Row]  # with the header, comments and empty rows

    def written(self, rows: list[Row]) -> str | bytes:
        """The file with these rows in place of its own."""
