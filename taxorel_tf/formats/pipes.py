"""Pipes, for readers that go over a file more than once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.limits import MAX_FILE_BYTES
from taxorel_tf.storage import PathLike


class _Copy:
    """Opens as the copy, and prints as the pipe, which is what a message should name."""

    def __init__(self, file: Path, pipe: PathLike) -> None:
        self.file, self.pipe = file, pipe

    def __fspath__(self) -> str:
        return str(self.file)

    def __str__(self) -> str:
        return str(self.pipe)


def copy_capped(read: Callable[[int], bytes], target: IO[bytes], limit: int, problem: str) -> None:
    """Copy a stream in blocks, and raise `problem` once it has given more than `limit` bytes."""
    while block := read(2**20):
        limit -= len(block)
        if limit < 0:
            raise TaxorelError(problem)
        target.write(block)


@contextmanager
def rereadable(path: PathLike) -> Iterator[PathLike]:
    """`path` itself or, if it is a pipe, a temporary file with all that it gives."""
    with reading(path):
        is_pipe = Path(path).is_fifo()
    if not is_pipe:
        yield path
        return
    with TemporaryDirectory() as folder:
        file = Path(folder, Path(path).name)
        too_long = f"{path}: a pipe may give {MAX_FILE_BYTES >> 20} MB; save this as a file"
        with (
            reading(f"{path}, copying it to {folder}"),
            Path(path).open("rb") as pipe,
            file.open("wb") as copy,
        ):
            copy_capped(pipe.read, copy, MAX_FILE_BYTES, too_long)
        yield _Copy(file, path)
