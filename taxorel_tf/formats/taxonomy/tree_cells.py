"""How paths and levels spell a row's place in the tree."""

import re
from collections import Counter
from collections.abc import Callable

from taxorel_tf.formats.patching.sheets import Row
from taxorel_tf.formats.placeholders import is_missing
from taxorel_tf.formats.taxonomy.constraints import next_heading
from taxorel_tf.formats.taxonomy.paths import step_key
from taxorel_tf.taxonomy.concepts import Concept
from taxorel_tf.taxonomy.edits import Edits, has_own_id

# For each row, the ids from a root down to its concept.
Lines = dict[Row, tuple[str, ...]]

_ID_AND_DASH = re.compile(r"(\S+)(\s+[-–—:]\s+)")
_SPELLINGS: list[Callable[[Concept], str]] = [
    lambda concept: concept.term,
    lambda concept: concept.term.lower(),
    lambda concept: concept.id,
    lambda concept: "-".join(re.findall(r"\w+", concept.term.lower())),
    lambda concept: "_".join(re.findall(r"\w+", concept.term.lower())),
]


class _Steps:
    """How the file spells each concept as a step: by its term, in lower case, as a slug or id."""

    def __init__(self, edits: Edits, spelled: list[tuple[str, str]]) -> None:
        self._edits = edits
        # Where a concept is spelt in several ways, the most frequent comes last and so wins.
        self._spelled = dict(pair for pair, _ in reversed(Counter(spelled).most_common()))
        sample = [(edits.concept(key), text) for key, text in [*self._spelled.items()][:200]]
        self._rule = max(
            _SPELLINGS, key=lambda rule: sum(rule(one) == text for one, text in sample)
        )

    def __getitem__(self, key: str) -> str:
        return self._spelled.get(key) or self._rule(self._edits.concept(key))


class PathCells:
    needs_order = False

    def __init__(self, edits: Edits, rows: list[Row], old: Lines) -> None:
        self._edits, self._old, origin = edits, old, edits.taxonomy.origin
        self._column, self._step = origin.columns["path"], origin.step
        # What stands before and after the path, and whether the path stops at the parent.
        self._frames: dict[Row, tuple[str, str, bool]] = {}
        self._dash = ""
        spelled: list[tuple[str, str]] = []
        for row, line in old.items():
            cell, prefix = row[self._column], ""
            found = _ID_AND_DASH.match(cell)
            if found and found[1] == line[-1] and "id" not in origin.columns:
                prefix, self._dash = found[0], found[2]
            prefix += "/" * cell.startswith("/" if self._step == "/" else "\0")
            path = cell.removeprefix(prefix).removesuffix(self._step.rstrip())
            steps = [step.strip() for step in path.split(self._step) if path]
            self._frames[row] = prefix, cell.removeprefix(prefix + path), len(steps) < len(line)
            if len(line) - len(steps) in (0, "term" in origin.columns):
                spelled += zip(line, steps, strict=False)
        self._steps = _Steps(edits, spelled)
        frames = Counter(
            (start[-1:] == "/", end, stops) for start, end, stops in self._frames.values()
        )
        [(self._usual, _)] = frames.most_common(1)

    def rewrite(self, rows: list[Row], new: Lines) -> None:
        is_rooted, usual_end, usually_stops = self._usual
        for row, line in new.items():
            if line == self._old.get(row):
                continue
            has_id = self._dash and has_own_id(self._edits.concept(line[-1]))
            start = (line[-1] + self._dash if has_id else "") + "/" * is_rooted
            start, end, stops_above = self._frames.get(row, (start, usual_end, usually_stops))
            stops_above = stops_above and "term" in self._edits.taxonomy.origin.columns
            steps = line[:-1] if stops_above else line
            row[self._column] = start + self._step.join(self._steps[key] for key in steps) + end


class LevelCells:
    def __init__(self, edits: Edits, rows: list[Row], old: Lines) -> None:
        self._old, self._origin = old, edits.taxonomy.origin
        self.needs_order = self._origin.is_sparse
        self._names = list(self._origin.level_columns)
        self._codes = list(self._origin.level_id_columns or self._names)
        self._header = next((row for row in rows if row.number == self._origin.header_row), None)
        self._stops_above: dict[Row, bool] = {}
        names: list[tuple[str, str]] = []
        codes: list[tuple[str, str]] = []
        steps: list[tuple[str, str]] = []
        for row, line in old.items():
            steps = self._read(row, steps)
            self._stops_above[row] = len(steps) < len(line)
            for key, (code, name) in zip(line, steps, strict=False):
                codes.append((key, code))
                names.append((key, name))
        self._steps = _Steps(edits, codes), _Steps(edits, names)

    def _read(self, row: Row, previous: list[tuple[str, str]]) -> list[tuple[str, str]]:
        """A row's codes and names. In a sparse table, those on the left are the previous row's."""
        steps = [
            ("" if is_missing(row[code]) else row[code], "" if is_missing(row[name]) else row[name])
            for code, name in zip(self._codes, self._names, strict=True)
        ]
        first = next(
            (at for at, step in enumerate(steps) if any(step)), len(steps) * self.needs_order
        )
        return previous[:first] + [step for step in steps if any(step)]

    def rewrite(self, rows: list[Row], new: Lines) -> None:
        usual = 2 * sum(self._stops_above.values()) > len(self._stops_above)
        lines = {
            row: line[:-1] if self._stops_above.get(row, usual) and line[1:] else line
            for row, line in new.items()
        }
        while max(map(len, lines.values())) > len(self._names) and self._header:
            self._add_level(rows, self._header)
        previous: list[tuple[str, str]] = []
        for row in (row for row in rows if row in lines):
            steps = [(self._steps[0][key], self._steps[1][key]) for key in lines[row]]
            is_kept = new[row] == self._old.get(row)
            if not is_kept or _folded(self._read(row, previous)) != _folded(steps):
                shared = 0
                while (
                    self.needs_order
                    and shared < len(steps) - 1
                    and steps[shared : shared + 1] == previous[shared : shared + 1]
                ):
                    shared += 1
                for depth, columns in enumerate(zip(self._codes, self._names, strict=True)):
                    step = steps[depth] if shared <= depth < len(steps) else ("", "")
                    for column, text in zip(columns, step, strict=True):
                        row[column] = text
            previous = steps

    def _add_level(self, rows: list[Row], header: Row) -> None:
        """In a workbook it goes on the far right, so that no formula or rule has to shift."""
        last = sorted({self._codes[-1], self._names[-1]})
        is_text = self._origin.syntax == "text"
        start = last[-1] + 1 if is_text else max(len(row.cells) for row in rows)
        for at, column in enumerate(last, start):
            for row in rows:
                if row.number >= header.number and len(row.cells) > at:
                    row.cells.insert(at, "")
            header[at] = next_heading(header[column])
            for columns in (self._codes, self._names):
                if columns[-1] == column:
                    columns.append(at)


def _folded(steps: list[tuple[str, str]]) -> list[str]:
    return [step_key(text) for step in steps for text in step]
