"""Pipes, compressed files and other encodings, for readers that go over a plain file many times."""

import codecs
import io
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, AnyStr

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.limits import MAX_FILE_BYTES, expansion_limit
from taxorel_tf.formats.packed import compression_of, open_packed, unpacked_name
from taxorel_tf.storage import PathLike


class _Copy:
    """Opens as the copy, and prints as the original, which is what a message should name."""

    def __init__(self, file: Path, original: PathLike) -> None:
        self.file, self.original = file, original

    def __fspath__(self) -> str:
        return str(self.file)

    def __str__(self) -> str:
        return str(self.original)


def copy_capped(
    read: Callable[[int], AnyStr], target: IO[AnyStr], limit: int, problem: str
) -> None:
    """Copy a stream in blocks, and raise `problem` once it has given more than `limit` bytes."""
    while block := read(2**20):
        limit -= len(block)
        if limit < 0:
            raise TaxorelError(problem)
        target.write(block)


@contextmanager
def rereadable(path: PathLike, encoding: str | None = None) -> Iterator[PathLike]:
    """`path` itself, or a temporary copy if it is a pipe, is compressed or has an `encoding`.

    The copy is unpacked, named as such, and recoded from `encoding` to UTF-8.
    """
    with reading(path):
        is_pipe = Path(path).is_fifo()
    if not (is_pipe or encoding or compression_of(path)):
        yield path
        return
    with TemporaryDirectory() as folder:
        # zipfile reports a password or an unknown method as a RuntimeError.
        with reading(path, zipfile.BadZipFile, RuntimeError), ExitStack() as stack:
            limit = MAX_FILE_BYTES
            problem = f"{path}: a pipe may give {limit >> 20} MB; save this as a file"
            if not is_pipe:
                limit = min(limit, expansion_limit(Path(path).stat().st_size))
                problem = f"{path}: unpacks to more than the limit of {limit >> 20} MB"
            name, source = _unpacked(path, stack)
            file = Path(folder, name)
            if encoding:
                _recode(source, encoding, file, limit, problem, path)
            else:
                copy_capped(source.read, stack.enter_context(file.open("wb")), limit, problem)
        yield _Copy(file, path)


def _unpacked(path: PathLike, stack: ExitStack) -> tuple[str, IO[bytes]]:
    """The name and the content of the file inside."""
    if compression_of(path) != ".zip":
        return unpacked_name(path), stack.enter_context(open_packed(path, "rb"))
    archive = stack.enter_context(zipfile.ZipFile(Path(path)))
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not Path(member.filename).name.startswith(".")
    ]
    if len(members) != 1:
        raise TaxorelError(f"{path}: holds {len(members)} files; unpack the one to read")
    return Path(members[0].filename).name, stack.enter_context(archive.open(members[0]))


def _recode(
    source: IO[bytes], encoding: str, file: Path, limit: int, problem: str, path: PathLike
) -> None:
    if file.suffix.casefold() == ".xlsx":
        raise TaxorelError(f"{path}: a workbook has no encoding to choose; leave out --encoding")
    try:
        text = io.TextIOWrapper(source, codecs.lookup(encoding).name, newline="")
        with text, file.open("w", encoding="utf-8", newline="") as copy:
            copy_capped(text.read, copy, limit, problem)
    except LookupError:
        raise TaxorelError(f"{encoding!r} is no encoding; try cp1252 or utf-16") from None
    except UnicodeError as error:
        raise TaxorelError(f"{path}: not {encoding} text ({error})") from None
