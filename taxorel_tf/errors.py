"""The one exception that taxorel raises for something the user can put right."""

import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager


class TaxorelError(Exception):
    """Bad input or usage. The message is one line that names the place and the rule."""


@contextmanager
def reading(path: object, *malformed: type[Exception]) -> Iterator[None]:
    """Report a file that is missing, cut short or not UTF-8 as a TaxorelError that names it.

    `malformed` are the exceptions with which the caller's parser rejects a file.
    """
    caught: tuple[type[Exception], ...] = (EOFError, zlib.error, lzma.LZMAError, *malformed)
    try:
        yield
    except UnicodeError as error:
        raise TaxorelError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise TaxorelError(f"{path}: {error.strerror or error}") from error
    except caught as error:
        raise TaxorelError(f"{path}: damaged or cut short ({error})") from error


@contextmanager
def writing(path: object) -> Iterator[None]:
    """Report a full disk, or a place that is closed to writing, as a TaxorelError that names it."""
    try:
        yield
    except OSError as error:
        raise TaxorelError(f"{path}: cannot write: {error.strerror or error}") from error
