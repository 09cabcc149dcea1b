"""Local files that may be compressed, as their names say."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import smart_open

from taxorel_tf.errors import reading
from taxorel_tf.storage import PathLike


def open_packed(path: PathLike, mode: str, **options: Any) -> IO[Any]:
    # An absolute path is never a URL, which smart_open would fetch.
    return smart_open.open(Path(path).absolute(), mode, **options)


def numbered_lines(path: PathLike, **options: Any) -> Iterator[tuple[int, str]]:
    """The lines of UTF-8 text, from 1."""
    with reading(path), open_packed(path, "r", encoding="utf-8-sig", **options) as lines:
        yield from enumerate(lines, 1)
