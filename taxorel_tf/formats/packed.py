"""Files that may be compressed, as their names say."""

import bz2
import gzip
import lzma
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from taxorel_tf.errors import reading
from taxorel_tf.storage import PathLike

UNPACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def compression_of(path: PathLike) -> str:
    """The extension that says how a file is compressed, or ""."""
    suffix = Path(path).suffix.casefold()
    return suffix if suffix in UNPACKERS or suffix == ".zip" else ""


def unpacked_name(path: PathLike) -> str:
    return Path(path).stem if compression_of(path) else Path(path).name


def open_packed(path: PathLike, mode: str, **options: Any) -> IO[Any]:
    """As `open`, through any compression but a zip archive's. `mode` must have "t" or "b"."""
    return UNPACKERS.get(compression_of(path), open)(Path(path), mode, **options)


def numbered_lines(path: PathLike, **options: Any) -> Iterator[tuple[int, str]]:
    """The lines of UTF-8 text, from 1."""
    with reading(path), open_packed(path, "rt", encoding="utf-8-sig", **options) as lines:
        yield from enumerate(lines, 1)


@contextmanager
def packing(path: Path, name: str) -> Iterator[IO[bytes]]:
    """A stream into `path`, compressed as its extension says. `name` is the inner file's."""
    if compression_of(path) == ".zip":
        with (
            zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive,
            archive.open(name, "w") as member,
        ):
            yield member
    elif compression_of(path) == ".gz":
        # With no time in its header, the same edits give the same bytes.
        with path.open("wb") as stream, gzip.GzipFile(name, "wb", 6, stream, mtime=0) as packed:
            yield packed  # type: ignore[misc]
    else:
        with open_packed(path, "wb") as other:
            yield other
