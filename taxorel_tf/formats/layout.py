"""What the headings of a table mean."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

HEADER_SEARCH_ROWS = 20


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
    # For a column, the headings that are no stand-ins where the header has that column itself.
    rules_out: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # A header names at least one of these columns.
    any_of: tuple[str, ...] = ()
    # The file may be a bare list, under "# " comments, in which a comma is text.
    may_be_list: bool = False

    def column(self, heading: object) -> str:
        """The column that a heading means: ' X Definition' is `x_definition`."""
        name = re.sub(r"[\s-]+", "_", str(heading).strip().casefold())
        return self.aliases.get(name, name)

    def columns(self, headings: Iterable[object]) -> list[str]:
        """The columns that a whole header means."""
        names = [self.column(heading) for heading in headings]
        places = {name.replace("_", ""): at for at, name in reversed(list(enumerate(names)))}
        for column in self.rules_out.keys() & names:
            for name in self.rules_out[column]:
                places.pop(name.replace("_", ""), None)
        for column, stand_ins in self.stand_ins.items():
            found = [key for name in stand_ins if (key := name.replace("_", "")) in places]
            if found and column not in names:
                names[places[found[0]]] = column
        return names

    def known_among(self, headings: Iterable[object]) -> set[str]:
        return set(self.known).intersection(self.columns(headings))

    def is_header(self, cells: Sequence[str], *, is_first_row: bool = True) -> bool:
        names = self.known_among(cells)
        if self.may_be_list and not is_first_row and len(names) < 2:
            # Further down a list, "name" or "label" is an entry like any other.
            names = set(map(self.column, cells))
        has_one = not self.any_of or not names.isdisjoint(self.any_of)
        return has_one and set(self.required) <= names

    def has_header(self, rows: Iterable[Sequence[str]]) -> bool:
        return any(self.is_header(cells, is_first_row=not at) for at, cells in enumerate(rows))

    @property
    def known(self) -> tuple[str, ...]:
        return self.required + self.optional
