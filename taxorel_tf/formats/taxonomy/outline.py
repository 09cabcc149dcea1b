"""An indented outline, and the tree that any rows make once each knows its parent's row."""

import re
from collections.abc import Sequence
from itertools import dropwhile
from pathlib import Path

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.tables import clean_cells
from taxorel_tf.formats.taxonomy.concept_rows import ConceptRows
from taxorel_tf.formats.taxonomy.grid import Grid, is_code_fence
from taxorel_tf.formats.taxonomy.paths import are_paths, path_id
from taxorel_tf.storage import PathLike
from taxorel_tf.taxonomy.concepts import Taxonomy
from taxorel_tf.taxonomy.origin import Origin

_INDENTED = re.compile(r"^[^\S\n]++\S", re.MULTILINE)
_DRAWN = re.compile(r"^[│| \xa0]*?(?:[├└]─+|[|`+]--) ?\w", re.MULTILINE)
BULLET = re.compile(r"^[-*+•]\s+")
NUMBER = re.compile(r"^(?P<number>\d{1,4}(?:\.\d{1,4})*)(?P<end>[.)]?\s+)(?=\S)")


def read(path: PathLike, language: str | None, *, as_terms: bool) -> Taxonomy | None:
    """None if the file is no outline, but a table, paths, or a list with a few stray spaces."""
    with reading(path):
        text = Path(path).read_text(encoding="utf-8-sig")
    if drawn := _DRAWN.search(text):
        line = text.count("\n", 0, drawn.start()) + 1
        raise TaxorelError(f"{path}, line {line}: the tree is drawn with lines; indent it instead")
    if not _INDENTED.search(text) or "\0" in text:
        return None
    filled = (
        (number, line)
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip() and not is_code_fence(line)
    )
    lines = dict(dropwhile(lambda line: line[1].startswith("# "), filled))
    names = clean_cells(list(lines.values()))
    indents = [line[: len(line) - len(line.lstrip())] for line in lines.values()]
    widths = [len(indent.expandtabs()) for indent in indents]
    if len(set(widths)) < 2 or any("\t" in name for name in names) or are_paths(names):
        return None
    if as_terms and 4 * sum(width > widths[0] + 1 for width in widths) < len(widths):
        return None
    if 2 * sum(map(bool, map(BULLET.match, names))) > len(names):
        names = [BULLET.sub("", name) for name in names]
    elif all(map(NUMBER.match, names)) and names[0].startswith(("1.", "1)", "1 ")):
        names = [NUMBER.sub("", name) for name in names]
    grid = Grid(str(path), Origin("outline", "text", headings=[""]), list(lines), [names])
    grid.roles["term"] = [0]
    parents: list[int | None] = []
    above: list[int] = []
    for index, width in enumerate(widths):
        last = None
        while above and widths[above[-1]] >= width:
            last = above.pop()
        if last is not None and widths[last] != width:
            raise TaxorelError(
                f"{path}, line {grid.numbers[index]}: the indentation matches no line above it"
            )
        parents.append(above[-1] if above else None)
        above.append(index)
    rows = ConceptRows(grid, language)
    add_nested(rows, parents)
    child = next(index for index, parent in enumerate(parents) if parent is not None)
    return rows.taxonomy(step=indents[child].removeprefix(indents[child - 1]))


def add_nested(rows: ConceptRows, parents: Sequence[int | None]) -> None:
    """Add each row under an earlier one, or as a root. A row with no id has its path for one."""
    paths: list[str] = []
    for index, parent in enumerate(parents):
        term = rows.terms[index]
        paths.append(term if parent is None else path_id([paths[parent], term]))
        rows.spend(index, paths[index])
        key = rows.ids[index] or paths[index]
        rows.add(index, key, term)
        if parent is not None and not rows.is_obsolete[index]:
            mention = rows.collector.mentions[key][-1]
            rows.collector.links[key, rows.ids[parent] or paths[parent]].append(mention)
