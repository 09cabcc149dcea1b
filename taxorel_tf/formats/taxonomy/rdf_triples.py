"""The triples of a file in any of RDF's and OWL's syntaxes, in its order, with nothing fetched."""

import codecs
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, cast

from pyoxigraph import Quad, RdfFormat, parse

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.taxonomy.json_text import parse_json
from taxorel_tf.formats.taxonomy.owl_syntaxes import as_rdf_xml
from taxorel_tf.formats.taxonomy.xml import plain_xml
from taxorel_tf.storage import PathLike
from taxorel_tf.taxonomy.origin import Syntax

# Relative ids resolve against this, so that they do not change when the file moves.
BASE = "file:///"
_FORMATS = {"turtle": RdfFormat.TURTLE, "ntriples": RdfFormat.TURTLE, "jsonld": RdfFormat.JSON_LD}


def read_triples(path: PathLike, syntax: Syntax, *, is_recoded: bool = False) -> Iterator[Quad]:
    """`is_recoded` says that the file is in UTF-8 now, whatever its XML declaration has."""
    form = _FORMATS.get(syntax, RdfFormat.RDF_XML)
    with reading(path), _opened(path, syntax, is_recoded) as stream:
        try:
            # Real files have spaces in their IRIs, and odd language tags.
            yield from parse(stream, form, base_iri=BASE, lenient=True)
        except SyntaxError as error:
            if "UTF-8" in error.msg:
                raise UnicodeError(error.msg) from error
            line = f", line {error.lineno}" if error.lineno else ""
            problem = " ".join(re.sub(r"^Parser error [^:]*: ", "", error.msg).split())
            raise TaxorelError(f"{path}{line}: not valid {form.name} ({problem[:100]})") from error


def _opened(path: PathLike, syntax: Syntax, is_recoded: bool) -> IO[bytes]:
    if syntax == "xml":
        return cast(IO[bytes], _Blocks(plain_xml(path, is_recoded=is_recoded)))
    if syntax in ("ofn", "owx"):
        return io.BytesIO(as_rdf_xml(path, syntax, is_recoded=is_recoded))
    if syntax == "jsonld":
        _check_json_ld(path)
    stream = Path(path).open("rb")  # noqa: SIM115
    if stream.read(3) != codecs.BOM_UTF8:
        stream.seek(0)
    return stream


class _Blocks(io.RawIOBase):
    """Reads as the file that `blocks` make up."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._block = filter(None, blocks), io.BytesIO()

    def read(self, size: int = -1) -> bytes:
        if not (data := self._block.read(size)):
            self._block = io.BytesIO(next(self._blocks, b""))
            data = self._block.read(size)
        return data


def _check_json_ld(path: PathLike) -> None:
    def refuse_remote_contexts(members: list[tuple[str, Any]]) -> None:
        pending = [value for key, value in members if key in ("@context", "@import")]
        for context in pending:
            if isinstance(context, list):
                pending += context
            elif isinstance(context, str):
                raise TaxorelError(
                    f"{path}: the context {context[:100]!r} is outside the file, and nothing is "
                    "fetched; put it in the file"
                )

    parse_json(Path(path).read_text(encoding="utf-8-sig"), path, refuse_remote_contexts)
