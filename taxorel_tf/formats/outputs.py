"""Result tables, in the format that a file's extension names."""

import json
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from taxorel_tf.errors import TaxorelError
from taxorel_tf.storage import PathLike, refuse_to_overwrite, replacing

if TYPE_CHECKING:  # `--help` imports this module
    import pandas as pd

Chunks = Iterable["pd.DataFrame"]

_DECIMALS = 6
_FORMULA = re.compile(r"[=+\-@\t\r]")


def _write_separated(
    chunks: Chunks, stream: TextIO, separator: str, escaped: Callable[[str], str] = str
) -> None:
    """As `to_csv`, but faster, as a definition that comes back is quoted only once.

    On some Python versions `to_csv` also leaves a carriage return unquoted, and splits its row.
    """
    needs_quotes = re.compile(f'[{separator}"\r\n]').search

    def cell(value: object) -> str:
        text = escaped(value) if isinstance(value, str) else str(value)
        return '"' + text.replace('"', '""') + '"' if needs_quotes(text) else text

    def cells(column: "pd.Series") -> Iterable[str]:
        values = column.to_numpy(object, na_value="").tolist()
        if column.dtype.kind == "f":
            return [value if value == "" else f"{value:.{_DECIMALS}f}" for value in values]
        if column.dtype != "str":
            return map(cell, values)
        return map({text: cell(text) for text in set(values)}.__getitem__, values)

    for number, chunk in enumerate(chunks):
        if not number:
            stream.write(separator.join(map(cell, chunk.columns)) + "\n")
        rows = zip(*(cells(column) for _, column in chunk.items()), strict=True)
        stream.write("".join([separator.join(row) + "\n" for row in rows]))


def _write_tsv(chunks: Chunks, stream: TextIO) -> None:
    _write_separated(chunks, stream, "\t")


def _write_csv(chunks: Chunks, stream: TextIO) -> None:
    # CSV is what spreadsheets open, and they run a cell that starts like a formula.
    _write_separated(chunks, stream, ",", lambda text: "'" + text if _FORMULA.match(text) else text)


def _records(chunks: Chunks, *, lines: bool) -> Iterable[str]:
    return (
        chunk.to_json(orient="records", lines=lines, force_ascii=False, double_precision=_DECIMALS)
        for chunk in chunks
        if len(chunk)
    )


def _write_json(chunks: Chunks, stream: TextIO) -> None:
    stream.write("[")
    for number, array in enumerate(_records(chunks, lines=False)):
        stream.write(("," if number else "") + array[1:-1])
    stream.write("]")


_WRITERS: dict[str, Callable[[Chunks, TextIO], None]] = {
    ".tsv": _write_tsv,
    ".csv": _write_csv,
    ".json": _write_json,
    ".jsonl": lambda chunks, stream: stream.writelines(_records(chunks, lines=True)),
}


def check_output(
    path: PathLike | None, inputs: Iterable[PathLike | None] = (), *, also: Iterable[str] = ()
) -> None:
    """Refuse, before any work is done, an output that is an input or cannot be written.

    `also` are the extensions that the caller writes itself.
    """
    if path is None:
        return
    suffixes = [*_WRITERS, *also]
    if Path(path).suffix.casefold() not in suffixes:
        raise TaxorelError(f"{path}: the name of an output must end in {', '.join(suffixes)}")
    refuse_to_overwrite(path, inputs)
    if Path(path).is_dir():
        raise TaxorelError(f"{path}: cannot write: it is a folder")


def write_table(table: "pd.DataFrame", path: PathLike | None) -> None:
    """Write a table to `path`, or as TSV to standard output."""
    write_chunks([table], path)


def write_chunks(chunks: Chunks, path: PathLike | None) -> None:
    """`write_table` for a table that comes in parts. A file appears only once it is whole."""
    if path is None:
        _write_tsv(chunks, sys.stdout)
        return
    check_output(path)
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
        _WRITERS[Path(path).suffix.casefold()](chunks, stream)


def write_measures(measures: dict[str, float], path: PathLike | None) -> None:
    """Write named measures: one JSON object, or a table with a row each."""
    import pandas as pd

    rounded = {name: round(value, _DECIMALS) for name, value in measures.items()}
    if path is not None and Path(path).suffix.casefold() == ".json":
        with replacing(path) as draft:
            draft.write_text(json.dumps(rounded, indent=2) + "\n", encoding="utf-8")
        return
    values = pd.Series(list(rounded.values()), dtype=object)
    write_table(pd.DataFrame({"measure": list(rounded), "value": values}), path)
