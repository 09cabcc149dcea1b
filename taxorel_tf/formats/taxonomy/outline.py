"""An indented or Markdown outline, and the tree that rows make once each knows its parent's row."""

import re
from collections.abc import Sequence
from itertools import dropwhile
from pathlib import Path

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.tables import clean_cells
from taxorel_tf.formats.taxonomy import markdown
from taxorel_tf.formats.taxonomy.concept_rows import ConceptRows
from taxorel_tf.formats.taxonomy.grid import Grid, is_code_fence
from taxorel_tf.formats.taxonomy.markdown import Entry
from taxorel_tf.formats.taxonomy.outline_definitions import split_definitions
from taxorel_tf.formats.taxonomy.paths import are_paths, path_id
from taxorel_tf.storage import PathLike
from taxorel_tf.taxonomy.concepts import Taxonomy
from taxorel_tf.taxonomy.origin import Origin

_INDENTED = re.compile(r"^[^\S\n]++\S", re.MULTILINE)
_DRAWN = re.compile(r"^[│| \xa0]*?(?:[├└]─+|[|`+]--) ?\w", re.MULTILINE)
BULLET = re.compile(r"^[-*+•]\s+")
NUMBER = re.compile(r"^(?P<number>\d{1,4}(?:\.\d{1,4})*)(?P<end>[.)]?\s+)(?=\S)")


def read(
    path: PathLike, language: str | None, *, as_terms: bool, has_definitions: bool = True
) -> Taxonomy | None:
    """None if the file is no outline, but a table, paths, or a list with a few stray spaces."""
    with reading(path):
        text = Path(path).read_text(encoding="utf-8-sig")
    _refuse(_DRAWN, text, path, "the tree is drawn with lines; indent it instead")
    if "\0" in text:
        return None
    is_markdown = bool(entries := _markdown_entries(path, text))
    if not (entries := entries or _indented_entries(text, as_terms)):
        return None
    parents = _parents(entries, path, is_strict=not is_markdown)
    terms, inline, separator = split_definitions(
        clean_cells([entry.name for entry in entries]), parents, may_split=has_definitions
    )
    if not is_markdown and are_paths(terms):
        return None
    prose = clean_cells([entry.prose for entry in entries])
    definitions = [" ".join(f"{a} {b}".split()) for a, b in zip(inline, prose, strict=True)]
    origin = Origin("markdown" if is_markdown else "outline", "text", headings=[""])
    grid = Grid(str(path), origin, [entry.number for entry in entries], [terms, definitions])
    grid.roles |= {"term": [0], "definition": [1]}
    rows = ConceptRows(grid, language)
    if is_markdown:
        _note_unread_lines(text, entries, rows)
    add_nested(rows, parents)
    steps = (
        entry.indentation.removeprefix(entries[parent].indentation)
        for entry, parent in zip(entries, parents, strict=True)
        if parent is not None and not entries[parent].is_heading
    )
    return rows.taxonomy(step=next(steps, ""), before_definition=separator or "\n" * any(prose))


def _refuse(pattern: re.Pattern[str], text: str, path: PathLike, problem: str) -> None:
    if found := pattern.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise TaxorelError(f"{path}, line {line}: {problem}")


def _markdown_entries(path: PathLike, text: str) -> list[Entry]:
    """Under another name, a file is Markdown only if headings divide it. "# " may be a comment."""
    if Path(path).suffix.casefold() in markdown.SUFFIXES:
        problem = "start this heading with # instead of underlining it"
        _refuse(markdown.UNDERLINED, markdown.without_front_matter(text), path, problem)
        return markdown.entries(text)
    if "\n#" not in text:
        return []
    entries, lines = markdown.entries(text), _filled_lines(text)
    is_divided = any(entry.is_heading and entry.number in lines for entry in entries)
    return entries if is_divided and 2 * len(entries) > len(lines) else []


def _filled_lines(text: str) -> dict[int, str]:
    """By number, without the comments on top."""
    filled = (
        (number, line)
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip() and not is_code_fence(line)
    )
    return dict(dropwhile(lambda line: line[1].startswith("# "), filled))


def _indented_entries(text: str, as_terms: bool) -> list[Entry]:
    if not _INDENTED.search(text):
        return []
    lines = _filled_lines(text)
    names = [line.strip() for line in lines.values()]
    indents = [line.removesuffix(line.lstrip()) for line in lines.values()]
    widths = [len(indent.expandtabs()) for indent in indents]
    if len(set(widths)) < 2 or any("\t" in name for name in names):
        return []
    if as_terms and 4 * sum(width > widths[0] + 1 for width in widths) < len(widths):
        return []
    if 2 * sum(map(bool, map(BULLET.match, names))) > len(names):
        names = [BULLET.sub("", name) for name in names]
    elif all(map(NUMBER.match, names)) and names[0].startswith(("1.", "1)", "1 ")):
        names = [NUMBER.sub("", name) for name in names]
    return [Entry(*parts) for parts in zip(lines, indents, names, strict=True)]


def _parents(entries: Sequence[Entry], path: PathLike, *, is_strict: bool) -> list[int | None]:
    depths = [len(entry.mark.expandtabs()) if is_strict else entry.depth for entry in entries]
    parents: list[int | None] = []
    above: list[int] = []
    for index, depth in enumerate(depths):
        last = None
        while above and depths[above[-1]] >= depth:
            last = above.pop()
        if is_strict and last is not None and depths[last] != depth:
            raise TaxorelError(
                f"{path}, line {entries[index].number}: the indentation matches no line above it"
            )
        parents.append(above[-1] if above else None)
        above.append(index)
    return parents


def _note_unread_lines(text: str, entries: Sequence[Entry], rows: ConceptRows) -> None:
    read = {one.number + more for one in entries for more in range(one.prose.count("\n") + 1)}
    for number, line in enumerate(text.split("\n"), 1):
        if number not in read and re.search(r"\w", line) and not is_code_fence(line):
            rows.collector.note("lines left out as a title or other text", line.strip()[:60])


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
