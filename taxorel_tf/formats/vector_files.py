"""Telling the formats of word vectors apart, and loading each.

Only a fastText model needs gensim, which has no build for the newest Python.
"""

import re
import struct
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

import numpy as np

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.extras import needs_extra
from taxorel_tf.formats.packed import compression_of, numbered_lines, open_packed
from taxorel_tf.formats.pipes import rereadable
from taxorel_tf.storage import PathLike

_NOT_TEXT = re.compile("[\0-\x08\ufffd]")
_NUMBER = re.compile(rb"[-+.\deE]+")
_MAX_ENTRY_BYTES = 2**20
_PICKLE = b"\x80"
_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
# Of a fastText model's header: the width, and how many n-gram rows, words and labels it has.
_FASTTEXT_SIZES = struct.Struct("<8xi28xi24xii")
# All of these are how gensim meets a damaged file.
_MALFORMED = (ValueError, IndexError, AssertionError, MemoryError, struct.error)


class VectorFile(NamedTuple):
    """Row i of `matrix` is the vector of `keys[i]`. `compose` makes one from character n-grams."""

    keys: list[str]
    matrix: np.ndarray
    compose: Callable[[str], np.ndarray] | None = None


def load_vector_file(path: PathLike) -> VectorFile:
    # A compressed file is streamed: published vectors unpack to more than a copy may hold.
    source = nullcontext(path) if compression_of(path) else rereadable(path)
    with source as file, reading(path, *_MALFORMED):
        with open_packed(file, "rb") as stream:
            start = stream.read(2**20)
        if start.startswith(_FASTTEXT_MAGIC):
            return _load_fasttext(file)
        if start.startswith(_PICKLE):
            raise TaxorelError(f"{path}: a pickle is not read; use gensim's save_word2vec_format")
        first, _, rest = start.removeprefix(b"\xef\xbb\xbf").partition(b"\n")
        header = first.split()
        if len(header) != 2 or not all(map(bytes.isdigit, header)):
            return _load_text(file, len(header) - 1, declared=None)
        count, width = map(int, header)
        if _is_text(rest, width):
            return _load_text(file, width, declared=count)
        return _load_binary(file, count, width)


def _is_text(rows: bytes, width: int) -> bool:
    """A first row of numbers decides: text could be read as binary, with no error."""
    numbers = rows.lstrip().partition(b"\n")[0].split()[1:]
    if len(numbers) >= width and all(map(_NUMBER.fullmatch, numbers[-width:])):
        return True
    return not _NOT_TEXT.search(rows[:4096].decode(errors="replace")[:-1])


def _load_binary(path: PathLike, count: int, width: int) -> VectorFile:
    """After the header, each entry is a word, a space and its floats, and maybe a line break."""
    keys: list[str] = []
    matrix = np.empty((count, width), np.float32)
    unread, start = b"", 0
    with open_packed(path, "rb") as stream:
        stream.readline()
        while len(keys) < count:
            space = unread.find(b" ", start)
            if space >= 0 and (end := space + 1 + 4 * width) <= len(unread):
                matrix[len(keys)] = np.frombuffer(unread, "<f4", width, space + 1)
                keys.append(unread[start:space].lstrip(b"\n").decode(errors="replace"))
                start = end
            elif len(unread) - start < _MAX_ENTRY_BYTES and (block := stream.read(2**20)):
                unread, start = unread[start:] + block, 0
            else:
                raise EOFError(f"it holds {len(keys)} vectors, not {count}")
    return VectorFile(keys, matrix)


def _load_fasttext(path: PathLike) -> VectorFile:
    with needs_extra():
        from gensim.models import fasttext

    with Path(path).open("rb") as stream:
        header = stream.read(_FASTTEXT_SIZES.size)
    # Of a packed model, gensim reads the matrix a float at a time (.gz), or without unpacking it.
    if not header.startswith(_FASTTEXT_MAGIC):
        raise TaxorelError(f"{path}: unpack this fastText model first")
    width, buckets, words, labels = _FASTTEXT_SIZES.unpack(header)
    if labels:
        raise TaxorelError(f"{path}: a fastText classifier is not read; give its .vec file")
    # gensim never returns from a file that ends inside the list of words.
    if Path(path).stat().st_size < 4 * width * (words + buckets):
        raise EOFError("smaller than its header says")
    # An absolute path is never a URL, which gensim would fetch.
    keyed = fasttext.load_facebook_vectors(str(Path(path).absolute()))
    return VectorFile(keyed.index_to_key, keyed.vectors, keyed.get_vector if keyed.bucket else None)


def _load_text(path: PathLike, width: int, declared: int | None) -> VectorFile:
    """A row is split from its end, since a token may hold spaces."""
    entries: dict[str, np.ndarray] = {}
    count = 0
    for number, line in numbered_lines(path, newline="\n"):
        if line.isspace() or (number == 1 and declared is not None):
            continue
        key, *numbers = line.rstrip().replace("\t", " ").rsplit(" ", width)
        try:
            entries.setdefault(key, np.array(numbers, dtype=np.float32).reshape(width or -1))
        except ValueError:
            problem = f"expected a word and {width or 'some'} numbers"
            raise TaxorelError(f"{path}, row {number}: {problem}") from None
        # GloVe ends with a row for unknown words, which its header does not count.
        count += not (count == declared and key == "<unk>")
    if declared not in (None, count) or not entries:
        raise TaxorelError(f"{path}: holds {count} vectors, not {declared or 'one or more'}")
    if sum(bool(re.search(r" -?\d*\.\d+$", key)) for key in entries) > len(entries) / 2:
        raise TaxorelError(f"{path}, row 1: sets a width of {width}, but most rows are wider")
    return VectorFile(list(entries), np.array(list(entries.values())))
