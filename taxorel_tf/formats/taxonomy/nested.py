"""JSON: nodes nested in `children`, names nested as keys, or flat records as in a table."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.conversions import CONVERSIONS
from taxorel_tf.formats.limits import MAX_EXPANSION, expansion_limit
from taxorel_tf.formats.tables import clean_cells
from taxorel_tf.formats.taxonomy import table
from taxorel_tf.formats.taxonomy.concept_rows import ConceptRows
from taxorel_tf.formats.taxonomy.grid import Grid, value_text
from taxorel_tf.formats.taxonomy.headings import OF_PARENT_TABLES, heading_key, known_roles, meaning
from taxorel_tf.formats.taxonomy.json_text import parse_json
from taxorel_tf.formats.taxonomy.outline import add_nested
from taxorel_tf.formats.taxonomy.roles import Given, assign_roles, guess_term, missing_term
from taxorel_tf.storage import PathLike
from taxorel_tf.taxonomy.concepts import Taxonomy
from taxorel_tf.taxonomy.origin import Origin

# A node's JSON Pointer, its parent's index, and its members or else its bare name.
Node = tuple[str, int | None, dict[str, Any] | str]

_CHILDREN = re.compile(r"child(ren|s|nodes)|narrower|sub(categories|classes|types|terms|topics)")
_MAX_CHILDREN_KEYS = 10
_NO_PARENT: tuple[object, ...] = (None, "", "0", "-1", [])


def read(path: PathLike, given: Given, language: str | None, *, as_terms: bool) -> Taxonomy:
    document = _parse(path)
    if isinstance(document, dict) and "graphs" in document:
        raise TaxorelError(f"{path}: {CONVERSIONS['.obographs']}")
    pointer, document = _unwrapped(document)
    children = given.get("children") or _children_keys(document)
    limit = expansion_limit(Path(path).stat().st_size)
    nodes = list(_walk(document, pointer, children, limit, path))
    if not nodes:
        raise TaxorelError(f"{path}: there are no terms")
    records = [_flattened(node, children) if isinstance(node, dict) else {} for *_, node in nodes]
    headings = list(dict.fromkeys(key for record in records for key in record)) or [""]
    if len(headings) * len(nodes) > limit:
        raise TaxorelError(f"{path}: the nodes have {len(headings):,} different keys")
    columns = [clean_cells([record.get(key, "") for record in records]) for key in headings]
    origin = Origin(syntax="json", headings=headings)
    grid = Grid(str(path), origin, [0] * len(nodes), columns, [at for at, *_ in nodes])
    parents = [parent for _, parent, _ in nodes]
    if any(records) and all(parent is None for parent in parents):
        return table.read(grid, given, language, as_terms=as_terms)
    assign_roles(grid, given, language)
    grid.roles = {
        role: at
        for role, at in grid.roles.items()
        if role not in ("parent", "path", *OF_PARENT_TABLES)
    }
    if nesting := [headings.index(key) for key in children if key in headings]:
        grid.roles["children"] = nesting
    guess_term(grid)
    if not any(records):
        grid.roles["term"] = [0]
    if "term" not in grid.roles:
        raise missing_term(grid)
    ids = set(grid.cells("id"))
    for index, (*_, node) in enumerate(nodes):
        if isinstance(node, str):
            if node and node in ids:
                raise grid.error(index, "children are listed by id; give each node its 'parent'")
            grid.cells("term")[index] = clean_cells([node])[0]
    rows = ConceptRows(grid, language)
    add_nested(rows, parents)
    is_flat = all(parent is None for parent in parents)
    return rows.taxonomy(form="list" if is_flat else "nested", headings=headings * any(records))


def _parse(path: PathLike) -> Any:
    def as_object(members: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(node := dict(members)) < len(members):
            [(key, _)] = Counter(key for key, _ in members).most_common(1)
            raise TaxorelError(f"{path}: an object has the key {key[:100]!r} twice")
        return node

    with reading(path):
        text = Path(path).read_text(encoding="utf-8-sig")
    if Path(path).suffix.casefold() == ".jsonl":
        text = "[" + re.sub(r"(?<=\S)(?=[^\S\n]*+\n\s*+\S)", ",", text) + "]"
    return parse_json(text, path, as_object)


def _is_record(value: Any) -> bool:
    """Whether this is a node with members, and not a mapping from names to their children."""
    return isinstance(value, dict) and any(
        (isinstance(member, str) and member) or _CHILDREN.fullmatch(heading_key(key))
        for key, member in value.items()
    )


def _records(value: Any) -> list[dict[str, Any]]:
    return list(filter(_is_record, value if isinstance(value, list) else [value]))


def _step(key: object) -> str:
    return "/" + str(key).replace("~", "~0").replace("/", "~1")


def _unwrapped(document: Any) -> tuple[str, Any]:
    """The nodes inside such as {"version": 2, "categories": [...]}."""
    pointer = ""
    while isinstance(document, dict) and "term" not in known_roles(list(document)):
        keys = [key for key, value in document.items() if _records(value)]
        keys = [key for key in keys if isinstance(document[key], list)] or keys
        if not keys and isinstance(document.get("data"), dict) and _is_record(document):
            keys = ["data"]  # a web service's envelope, beside such as "status": "ok"
        inner = _records(document[keys[0]])[:1] if keys else []
        if len(keys) != 1 or any(document.keys() & one.keys() - {*keys} for one in inner):
            break
        pointer, document = pointer + _step(keys[0]), document[keys[0]]
        if _is_record(document):
            break
    return pointer, document


def _children_keys(document: Any) -> list[str]:
    """Those that say so, or else hold nodes that have the same key. None, if nodes name parents."""
    members = [member for node in _records(document) for member in node.items()]
    parents = [value for key, value in members if meaning(key).role == "parent"]
    # The top nodes of a nested branch may all name one parent, which is outside the file.
    is_branch = all(value == parents[0] for value in parents)
    if not is_branch and any(value not in _NO_PARENT for value in parents):
        return []
    named = [key for key, _ in members if _CHILDREN.fullmatch(heading_key(key))]
    pairs = {
        (key, inner): None for key, value in members for one in _records(value) for inner in one
    }
    nesting = [key for key, inner in pairs if key == inner]
    # The top may call them "categories", and the levels below "children".
    above = [key for pair in pairs if _CHILDREN.fullmatch(heading_key(pair[1])) for key in pair]
    return list(dict.fromkeys((named or nesting) + above))[:_MAX_CHILDREN_KEYS]


def _walk(
    document: Any, pointer: str, children: list[str], limit: int, path: PathLike
) -> Iterator[Node]:
    """The nodes in the file's order, without recursion. Their pointers may fill `limit`."""
    waiting: list[tuple[str, int | None, Any, str | None]] = [(pointer, None, document, None)]
    count = 0
    while waiting:
        pointer, parent, value, name = waiting.pop()
        below: list[tuple[str, Any, str | None]] = []
        if name is not None and _is_record(value):
            raise TaxorelError(
                f"{path}, at {pointer[:100]!r}: a key may be a name or an id; put the nodes in "
                'arrays, as in [{"id": 1, "name": "tree", "children": []}]'
            )
        if name is not None:
            node, below = name, [("", value, None)]
        elif _is_record(value):
            node, below = value, [(_step(key), value.get(key), None) for key in children]
        elif isinstance(value, dict):
            node, below = None, [(_step(key), member, key) for key, member in value.items()]
        elif isinstance(value, list):
            node, below = None, [(_step(at), member, None) for at, member in enumerate(value)]
        else:
            node = value if isinstance(value, str) and value else None
        if node is not None:
            yield pointer, parent, node
            parent, count = count, count + 1
        limit -= len(pointer) * len(below)
        if limit < 0:
            raise TaxorelError(f"{path}: long keys expand the file more than {MAX_EXPANSION} times")
        waiting += [(pointer + step, parent, member, key) for step, member, key in reversed(below)]


def _flattened(node: dict[str, Any], children: list[str]) -> dict[str, str]:
    """A node as cells. {"name": {"en": ..., "de": ...}} has the headings name@en and name@de."""
    cells = {}
    for key, value in node.items():
        if key in children:
            cells[key] = ""
        elif isinstance(value, dict) and all(isinstance(text, str) for text in value.values()):
            cells |= {f"{key}@{tag}": text for tag, text in value.items()}
        else:
            cells[key] = value_text(value)
    return cells
