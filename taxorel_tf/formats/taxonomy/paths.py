"""Turns a table of `A > B > C` paths into a table of edges."""

import pandas as pd

from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.limits import MAX_EXPANSION, expansion_limit
from taxorel_tf.formats.tables import require_cells, row_error

MAX_PATH_STEPS = 2500

_STEP = " > "
_ID_AND_PATH = r"^(?P<id>\S+)\s+[-–—:]\s+(?P<path>.+)$"


def path_edges(table: pd.DataFrame) -> pd.DataFrame:
    """Give each row an id, term and parent, and add rows for the ancestors that have none.

    A concept with no id gets its path as one, so that namesakes in two branches stay apart.
    """
    column = "path" if "path" in table else "term"
    if column not in table or not table[column].str.contains(">").any():
        raise TaxorelError(
            f"{table.attrs['source']}: the taxonomy has no edges; it needs the columns 'term' "
            "and 'parent', or paths such as A > B > C"
        )
    table = _with_ids_split_off(table.rename(columns={column: "path"}))
    if "term" not in table:
        require_cells(table, "path")
    # Where steps have spaces round them, the bare sign in "weight >5 kg" is text.
    separator = r"(?<!\S)>(?!\S)" if table["path"].str.contains(_STEP).any() else ">"
    rows = table.to_dict("records")
    paths = [
        _steps(table, number, steps, row.get("term", ""))
        for (number, steps), row in zip(
            table["path"].str.split(separator, regex=True).items(), rows, strict=True
        )
    ]
    ids: dict[str, str] = {}
    for steps, row in zip(paths, rows, strict=True):
        if not ids.get(_key(steps)):
            ids[_key(steps)] = row.get("id", "")

    def edge(steps: list[str], own_id: str = "") -> dict[str, str]:
        own, parent = (ids.get(key) or key for key in (_key(steps), _key(steps[:-1])))
        return {"id": own_id or own, "term": steps[-1], "parent": parent}

    numbers, edges = [], []
    characters_left = expansion_limit(sum(map(len, table["path"])))
    for number, steps, row in zip(table.index, paths, rows, strict=True):
        implied: list[dict[str, str]] = []
        while (above := steps[: -len(implied) - 1]) and _key(above) not in ids:
            ids[_key(above)] = ""
            implied.append(edge(above))
            characters_left -= len(implied[-1]["id"])
            if characters_left < 0:
                problem = f"the ancestors' paths expand the file more than {MAX_EXPANSION} times"
                raise row_error(table, number, problem)
        edges += [*reversed(implied), row | edge(steps, row.get("id", ""))]
        numbers += [number] * (len(implied) + 1)
    result = pd.DataFrame(edges, numbers).fillna("")
    result.attrs = table.attrs
    return result


def _key(steps: list[str]) -> str:
    return _STEP.join(steps)


def _with_ids_split_off(table: pd.DataFrame) -> pd.DataFrame:
    """Read `12 - A > B` as an id and a path, if that is how the file is written."""
    if "id" in table:
        return table
    parts = table["path"].str.extract(_ID_AND_PATH)
    ids = parts["id"].dropna()
    # In "Home - Garden > Tools" the first word is no id: it comes back in the next row.
    are_ids = ids.str.isdigit().all() or (ids.is_unique and len(ids) > 1)
    if not are_ids or 2 * len(ids) <= len(table):
        return table
    is_title = (table.index < ids.index[0]) & ~table["path"].str.contains(">")
    table = table.assign(id=parts["id"].fillna(""), path=parts["path"].fillna(table["path"]))
    return table[~is_title]


def _steps(table: pd.DataFrame, number: object, steps: list[str], term: str) -> list[str]:
    """A path that does not end in the row's own term is the path of its parent."""
    steps = [step.strip() for step in steps]
    steps = steps if steps[-1] else steps[:-1]
    if term and steps[-1:] != [term]:
        steps = [*steps, term]
    if not steps or not all(steps):
        raise row_error(table, number, "the path has an empty step")
    if len(steps) > MAX_PATH_STEPS:
        raise row_error(table, number, f"the path has more than {MAX_PATH_STEPS} steps")
    return steps
