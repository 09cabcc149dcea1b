"""Streaming readers of (x, y, count) from the Microsoft Concept Graph and WebIsA."""

import csv
import json
from collections.abc import Iterator

from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.packed import numbered_lines
from taxorel_tf.storage import PathLike

CountedPair = tuple[str, str, int]

_WEBISA_HEADER = [
    "_id",
    "instance",
    "class",
    "frequency",
    "pidspread",
    "pldspread",
    "modifications",
]
_WEBISALOD_COLUMNS = 15
_LONGEST_CELL = 2**31 - 1


def read_concept_graph(path: PathLike, *, hyponym_first: bool = False) -> Iterator[CountedPair]:
    """Rows of `concept TAB instance TAB count`, or with the first two the other way round."""
    for number, line in numbered_lines(path):
        try:
            first, second, count = line.split("\t")
            x, y = (first, second) if hyponym_first else (second, first)
            yield _checked(x, y, count)
        except ValueError:
            if not line.isspace():
                raise TaxorelError(
                    f"{path}, row {number}: expected two terms and a count, separated by "
                    f"tabs, not {line[:80]!r}"
                ) from None


def read_webisa(path: PathLike) -> Iterator[CountedPair]:
    """Rows of WebIsA's own tuple files, or of the flat files that WebIsALOD makes of them."""
    # The dump has stray NUL bytes.
    rows = csv.reader((line.replace("\0", "") for _, line in numbered_lines(path)), strict=True)
    # A common pair lists every page that it was found on, in one cell.
    usual_limit = csv.field_size_limit(_LONGEST_CELL)
    number = 1
    try:
        for cells in rows:
            if any(map(str.strip, cells)) and cells != _WEBISA_HEADER:
                yield from _webisa_pairs(cells)
            number = rows.line_num + 1
    except (csv.Error, ValueError, KeyError, TypeError, OverflowError) as error:
        raise TaxorelError(
            f"{path}, row {number}: not a row of WebIsA, or cut short ({error})"
        ) from None
    finally:
        csv.field_size_limit(usual_limit)


def _webisa_pairs(cells: list[str]) -> list[CountedPair]:
    if len(cells) >= _WEBISALOD_COLUMNS:
        return [_checked(*cells[1:4])]
    if len(cells) != len(_WEBISA_HEADER):
        raise ValueError(f"{len(cells)} comma-separated cells, not 7 or {_WEBISALOD_COLUMNS}")
    # The row names two head nouns; each modification is one pair of phrases built on them.
    return [
        _checked(
            " ".join([phrase["ipremod"], cells[1], phrase["ipostmod"]]),
            " ".join([phrase["cpremod"], cells[2], phrase["cpostmod"]]),
            float(phrase["frequency"]),
        )
        for phrase in json.loads(cells[-1])
    ]


def _checked(x: str, y: str, count: str | float) -> CountedPair:
    times = int(count)
    if not x.strip() or not y.strip() or times < 0:
        raise ValueError("an empty term or a negative count")
    return x.replace("_", " ").strip(), y.replace("_", " ").strip(), times
