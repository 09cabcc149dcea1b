"""A taxonomy written as `A > B > C` paths, and the tree that any list of paths makes."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from taxorel_tf.formats.taxonomy.concept_rows import ConceptRows
from taxorel_tf.language.text import single_spaced
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy

MAX_PATH_STEPS = 2500

_SIGNS = ("->", "=>", ">>", ">", "→", "»", "›")
# These stand in names too, so they part steps only in a column that is headed as paths.
_WEAK_SIGNS = ("/", "::", "\\", "|")
_ID_AND_PATH = re.compile(r"(\S+)\s+[-–—:]\s+(.+)")


def path_id(steps: Sequence[str]) -> str:
    """The id of a concept that has none: its path, so that namesakes in two branches stay two."""
    return " > ".join(steps)


def step_key(step: str) -> str:
    """Equal for two spellings of one step, which differ only in case or spacing."""
    return single_spaced(step).casefold()


def step_of(cells: Sequence[str], *, is_headed: bool = False) -> str:
    """What stands between the steps of these paths, with its spaces; "" if nothing does."""
    text = "\n".join(cells)
    for signs in (_SIGNS, _WEAK_SIGNS) if is_headed else (_SIGNS,):
        # Where steps have spaces round them, the bare sign in "weight >5 kg" is text.
        for steps in ([f" {sign} " for sign in signs], signs):
            step = max(steps, key=lambda step: text.count(step) * len(step))
            if step in text:
                return step
    return ""


def _split(path: str, step: str) -> list[str]:
    sign = re.escape(step.strip())
    steps = re.split(rf"(?<!\S){sign}(?!\S)" if " " in step else sign, path)
    steps = steps[1:] if step == "/" and not steps[0] else steps
    return [text.strip() for text in (steps if not steps or steps[-1].strip() else steps[:-1])]


def are_paths(cells: Sequence[str], *, least: int = 2) -> bool:
    """Whether most cells have steps, or at `least` some continue another cell."""
    if not (step := step_of(cells)):
        return False
    paths = [
        tuple(_split(path, step))
        for path in _without_ids(cells)[1]
        if " " in step or not re.search(rf"\s{re.escape(step)}\S", path)
    ]
    stepped, whole = [steps for steps in paths if len(steps) > 1], set(paths)
    continued = sum(steps[:-1] in whole for steps in stepped)
    return 2 * len(stepped) + bool(continued) > max(len(cells), least) or continued >= least


def _without_ids(cells: Sequence[str]) -> tuple[list[str], list[str]]:
    """Read `12 - A > B` as an id and a path, if that is how the file is written."""
    matches = list(map(_ID_AND_PATH.fullmatch, cells))
    ids = [match[1] for match in matches if match]
    # In "Home - Garden > Tools" the first word is no id: it comes back in the next row.
    are_ids = all(map(str.isdigit, ids)) or len(set(ids)) == len(ids) > 1
    if not are_ids or 2 * len(ids) <= len(cells):
        return [""] * len(cells), list(cells)
    paths = [match[2] if match else cell for match, cell in zip(matches, cells, strict=True)]
    return [match[1] if match else "" for match in matches], paths


def read(rows: ConceptRows) -> Taxonomy:
    grid, [column] = rows.grid, rows.grid.roles["path"]
    cells = grid.columns[column]
    step = step_of(cells, is_headed=True) or " > "
    if "id" not in grid.roles:
        rows.ids, cells = _without_ids(cells)
    first_id = next((index for index, key in enumerate(rows.ids) if key), 0)
    paths = {}
    for index, cell in enumerate(cells):
        if index < first_id and "id" not in grid.roles and step.strip() not in cell:
            rows.collector.note("titles skipped", cell)
        elif not cell and "term" not in grid.roles:
            raise grid.error(index, "'path' is empty")
        else:
            paths[index] = _split(cell, step)
    add_paths(rows, in_one_spelling(rows, with_terms(rows, paths)), [column])
    return rows.taxonomy(form="paths", step=step)


def with_terms(rows: ConceptRows, paths: dict[int, list[str]]) -> dict[int, list[str]]:
    """A path that does not end in its row's own term, whatever the case, is that of its parent.

    But where each row has its own path and all ancestors have rows, steps may be slugs or ids.
    """
    whole = {tuple(steps) for steps in paths.values()}
    terms = set(map(step_key, rows.terms))
    ends = {i: step_key("".join(steps[-1:])) for i, steps in paths.items()}
    if () not in whole and len(whole) == len(paths) and any(len(steps) > 1 for steps in whole):
        is_complete = all(len(steps) == 1 or steps[:-1] in whole for steps in whole)
        if is_complete and all(
            end == step_key(rows.terms[i]) or end not in terms for i, end in ends.items()
        ):
            return paths
    return {
        i: steps if step_key(rows.terms[i]) in ("", ends[i]) else [*steps, rows.terms[i]]
        for i, steps in paths.items()
    }


def in_one_spelling(rows: ConceptRows, paths: dict[int, list[str]]) -> dict[int, list[str]]:
    """Spell an ancestor as its own row does, or else as most rows do: "food" is a slip for "Food".

    Siblings that each have a row, such as "Polish" and "polish", stay two.
    """
    names = {step for steps in paths.values() for step in steps}
    if len(set(map(step_key, names))) == len(names):
        return paths
    nodes: dict[tuple[int, str], int] = {}
    lineages: dict[int, list[int]] = defaultdict(list)
    spellings: dict[int, Counter[str]] = defaultdict(Counter)
    own: dict[int, set[str]] = defaultdict(set)
    for index, steps in paths.items():
        node = -1
        for step in steps:
            node = nodes.setdefault((node, step_key(step)), len(nodes))
            lineages[index].append(node)
            spellings[node][step] += 1
        own[node].update(steps[-1:])

    def spelt(node: int, step: str) -> str:
        if step in own[node]:
            return step
        usual = min(own[node] or spellings[node], key=lambda one: (-spellings[node][one], one))
        if usual != step:
            rows.collector.note("names taken as the same in another case or spacing", step)
        return usual

    return {index: list(map(spelt, lineages[index], steps)) for index, steps in paths.items()}


def add_paths(
    rows: ConceptRows,
    paths: Mapping[int, list[str]],
    columns: Sequence[int],
    known: Mapping[str, Concept] | None = None,
) -> None:
    """Add each row's concept, and those of its ancestors that have no row.

    `columns` hold the steps, and `known` has any ancestors' ids and names, by `path_id`.
    """
    grid, collector, known = rows.grid, rows.collector, known or {}
    ids: dict[str, str] = {}
    for index, steps in paths.items():
        if not steps or not all(steps):
            raise grid.error(index, "the path has an empty step")
        if len(steps) > MAX_PATH_STEPS:
            raise grid.error(index, f"the path has more than {MAX_PATH_STEPS} steps")
        if not rows.is_obsolete[index] and not ids.get(path_id(steps)):
            ids[path_id(steps)] = rows.ids[index]

    def named(steps: list[str]) -> Concept:
        key = path_id(steps)
        concept = known.get(key) or Concept(key, steps[-1])
        return Concept(ids[key], concept.term) if ids.get(key) else concept

    def link(index: int, child: str, above: list[str]) -> None:
        if above:
            mention = grid.mention(index, columns[min(len(above), len(columns)) - 1])
            collector.links[child, named(above).id].append(mention)

    for index, steps in paths.items():
        depth = len(steps) - 1
        while depth and not rows.is_obsolete[index] and (key := path_id(steps[:depth])) not in ids:
            rows.spend(index, key)
            ids[key] = ""
            depth -= 1
        for length in range(depth + 1, len(steps)):
            ancestor = named(steps[:length])
            collector.concepts.setdefault(ancestor.id, ancestor)
            link(index, ancestor.id, steps[: length - 1])
        own = named(steps)
        key, column = rows.ids[index] or own.id, columns[min(len(steps), len(columns)) - 1]
        rows.add(index, key, rows.terms[index] or own.term, column)
        if not rows.is_obsolete[index]:
            link(index, key, steps[:-1])
