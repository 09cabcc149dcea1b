"""The way out to a curator's file: picks a writer by the form, and keeps the file's encoding."""

import codecs
import re
from pathlib import Path

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.namespaces import OBO
from taxorel_tf.formats.taxonomy import (
    lmf_writer,
    nested_writer,
    obo_writer,
    rdf_writer,
    sheet_writer,
)
from taxorel_tf.storage import PathLike
from taxorel_tf.taxonomy.concepts import Taxonomy
from taxorel_tf.taxonomy.edits import Edits
from taxorel_tf.taxonomy.origin import Origin

# Each has `write(text, edits)`. The other forms are kept in rows.
_WRITERS = {
    "skos": rdf_writer,
    "owl": rdf_writer,
    "obo": obo_writer,
    "lmf": lmf_writer,
    "nested": nested_writer,
}
_SUFFIXES = {
    "\t": (".tsv", ".tab", ".txt"),
    ",": (".csv", ".txt"),
    ";": (".csv", ".txt"),
    "turtle": (".ttl",),
    "xml": (".rdf", ".owl", ".xml"),
    "ofn": (".ofn", ".owl"),
    "owx": (".owx", ".owl"),
}
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["']([\w.-]+)""")
_BOM = "\ufeff"
_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def suffixes_for(origin: Origin, path: PathLike) -> list[str]:
    """The extensions that suit an edited copy of a file. A bare list has no place for edges."""
    if origin.form == "list" and not any(origin.headings):
        return []
    kind = origin.syntax if origin.syntax != "text" else origin.separator or "\t"
    return [Path(path).suffix.casefold(), *_SUFFIXES.get(kind, ())]


class SourceFile:
    """The unpacked file that `taxonomy` was read from, in `encoding` if the user named one."""

    def __init__(self, path: PathLike, taxonomy: Taxonomy, encoding: str | None) -> None:
        self._path, self._origin = path, taxonomy.origin
        with reading(path):
            self._data = Path(path).read_bytes()
        if self._origin.syntax == "xlsx":
            self._text = ""
            return
        declared = _DECLARED_ENCODING.match(self._data)
        # The byte order mark stays in the text, so that it is written again just as it was.
        name = (
            _UTF_16.get(self._data[:2])
            or encoding
            or (declared[1].decode() if declared else "utf-8")
        )
        self._encoding = codecs.lookup(name).name.removesuffix("-sig")
        with reading(path):
            text = self._data.decode(self._encoding)
        self._bom, self._text = _BOM * text.startswith(_BOM), text.removeprefix(_BOM)
        self._line_end = "\r" if "\r" in text and "\n" not in text else "\n"
        self._text = self._text.replace(self._line_end, "\n")

    @property
    def reserved_ids(self) -> list[str]:
        """Those that are not free for a new concept, though the taxonomy has none of them."""
        if self._origin.form == "obo":
            return obo_writer.alternative_ids(self._text)
        if self._origin.form == "owl":
            numbers = re.findall(r"hasAlternativeId\b.{0,200}?[>\"](\w+):(\d+)[<\"]", self._text)
            return [f"{OBO}{prefix}_{number}" for prefix, number in numbers]
        return []

    def patched(self, edits: Edits) -> bytes:
        if edits.is_empty:
            return self._data
        try:
            if writer := _WRITERS.get(self._origin.form):
                return self._encoded(writer.write(self._text, edits))
            return self._encoded(sheet_writer.write(self._path, self._text, edits))
        except RecursionError as error:
            raise TaxorelError(f"{self._path}: nested too deeply to edit") from error
        except SyntaxError as error:
            raise TaxorelError(f"{self._path}: cannot be edited: {error}") from error

    @property
    def can_be_rewritten(self) -> bool:
        is_rdf = self._origin.form in ("skos", "owl") and self._origin.syntax not in ("ofn", "owx")
        return is_rdf and self._encoding == "utf-8"

    def rewritten(self, edits: Edits) -> bytes:
        return rdf_writer.write_anew(self._path, self._text, edits).encode()

    def _encoded(self, written: str | bytes) -> bytes:
        if isinstance(written, bytes):
            return written
        is_xml = self._origin.syntax in ("xml", "owx")
        try:
            text = self._bom + written.replace("\n", self._line_end)
            return text.encode(self._encoding, "xmlcharrefreplace" if is_xml else "strict")
        except UnicodeEncodeError as error:
            raise TaxorelError(
                f"{self._path}: {self._encoding} has no {error.object[error.start]!r}; "
                "save the file as UTF-8"
            ) from error
