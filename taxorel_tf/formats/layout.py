"""What the headings of a table mean."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

HEADER_SEARCH_ROWS = 20


def first_wide_row(rows: Sequence[Sequence[str]]) -> int:
    """Where a table starts: rows of one cell on top are a title, if most of the rest are wider."""
    wide = [at for at, cells in enumerate(rows) if sum(bool(cell.strip()) for cell in cells) > 1]
    return wide[0] if wide and 2 * len(wide) > len(rows) - wide[0] else 0


@dataclass(frozen=True)
class Layout:
    """The columns of one kind of table. A cell of a required column may not be empty."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)
    # Names the columns from the first row of a file with no header; None if it cannot.
    without_header: Callable[[list[str]], Sequence[str] | None] = lambda cells: None
    # Headings that stand for a column, best first, only where the column itself is absent.
    # Their words may be run together, as in CategoryName.
    stand_ins: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # The file may be a bare list, in which a comma is text.
    may_be_list: bool = False

    def column(self, heading: object) -> str:
        """The column that a heading means: ' X Definition' is `x_definition`."""
        name = re.sub(r"[\s-]+", "_", str(heading).strip().casefold())
        return self.aliases.get(name, name)

    def columns(self, headings: Iterable[object]) -> list[str]:
        """The columns that a whole header means."""
        names = [self.column(heading) for heading in headings]
        indices = {name.replace("_", ""): at for at, name in reversed(list(enumerate(names)))}
        for column, stand_ins in self.stand_ins.items():
            found = [key for name in stand_ins if (key := name.replace("_", "")) in indices]
            if found and column not in names:
                names[indices[found[0]]] = column
        return names

    def known_among(self, headings: Iterable[object]) -> set[str]:
        return set(self.known).intersection(self.columns(headings))

    def is_header(self, cells: Sequence[str], *, is_first_row: bool = True) -> bool:
        """A stand-in such as "name" is a mere word, unless it is on top beside another heading."""
        may_stand_in = is_first_row and len(self.known_among(cells)) > 1
        names = self.columns(cells) if may_stand_in else map(self.column, cells)
        return set(self.required) <= set(names)

    def evidence(self, rows: Sequence[Sequence[str]]) -> int:
        """How well the first rows of a sheet, or of a text split one way, fit: 0 for no header."""
        start = first_wide_row(rows)
        return any(self.is_header(cells, is_first_row=at == start) for at, cells in enumerate(rows))

    @property
    def known(self) -> tuple[str, ...]:
        return self.required + self.optional
