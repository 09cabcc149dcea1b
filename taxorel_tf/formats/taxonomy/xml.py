"""An XML file, held to the limits and written again in the plainest way for other parsers.

What comes out is UTF-8 with no DOCTYPE, entities, CDATA or comments, so that no later parser
has anything to expand or fetch.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn
from xml.parsers import expat

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.limits import MAX_CELL_CHARACTERS
from taxorel_tf.storage import PathLike

MAX_DEPTH = 5000
MAX_ENTITY_CHARACTERS = 500
MAX_ENTITY_EXPANSION = 10

_BLOCK_BYTES = 2**17
# Markup is gathered as characters that XML forbids, so that a whole block is escaped at once.
_SPELLINGS = (
    *(("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ('"', "&quot;")),
    *(("\1", "<"), ("\2", ">"), ("\3", '"')),
)


def plain_xml(
    path: PathLike, *, is_recoded: bool = False, max_depth: int = MAX_DEPTH
) -> Iterator[bytes]:
    """The document in blocks. `is_recoded` says that it is UTF-8, whatever it declares."""
    with reading(path), Path(path).open("rb") as stream:
        rewriter = _Rewriter(path, "utf-8" if is_recoded else None, max_depth)
        while block := stream.read(_BLOCK_BYTES):
            yield rewriter.rewrite(block)
        yield rewriter.rewrite(b"")


class _Rewriter:
    """Short entities pass, as OWL files name namespaces by them."""

    def __init__(self, path: PathLike, encoding: str | None, max_depth: int) -> None:
        self.path, self.max_depth = path, max_depth
        self.depth = 0
        self.parts: list[str] = []
        self.characters_left = MAX_ENTITY_EXPANSION * Path(path).stat().st_size
        self.characters_left += MAX_CELL_CHARACTERS
        self.entity_lengths = dict.fromkeys(("amp", "lt", "gt", "quot", "apos"), 1)
        self.parser = expat.ParserCreate(encoding)
        self.parser.buffer_text = True
        self.parser.EntityDeclHandler = self._entity
        self.parser.SkippedEntityHandler = self._outside
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self.parts.append

    def rewrite(self, block: bytes) -> bytes:
        try:
            self.parser.Parse(block, not block)
        except expat.ExpatError as error:
            self._refuse(f"not well-formed XML: {expat.ErrorString(error.code)}")
        except (LookupError, ValueError):
            self._refuse("its encoding cannot be read; name it with --encoding")
        text = "".join(self.parts)
        self.parts.clear()
        self._spend(len(text))
        for character, spelling in _SPELLINGS:
            text = text.replace(character, spelling)
        return text.encode()

    def _refuse(self, problem: str) -> NoReturn:
        raise TaxorelError(f"{self.path}, line {self.parser.CurrentLineNumber}: {problem}")

    def _outside(self, name: str, *_: object) -> NoReturn:
        self._refuse(f"the entity '{name}' is outside the file, and nothing is fetched")

    def _entity(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None:
            self._outside(name)
        inner = re.findall(r"&([^#&;][^&;]*);", value)
        if is_parameter or "<" in value or not self.entity_lengths.keys() >= set(inner):
            self._refuse(f"the entity '{name}' may hold only text and earlier entities")
        length = len(value) + sum(self.entity_lengths[entity] for entity in inner)
        if length > MAX_ENTITY_CHARACTERS:
            self._refuse(f"the entity '{name}' expands past {MAX_ENTITY_CHARACTERS} characters")
        self.entity_lengths.setdefault(name, length)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self.depth += 1
        if self.depth > self.max_depth:
            self._refuse(f"elements are nested more than {self.max_depth} deep")
        tag = "\1" + name
        for key, value in attributes.items():
            tag += f" {key}=\3{value}\3"
        # A DOCTYPE's default attributes can make every tag of a block long.
        if len(tag) > MAX_ENTITY_CHARACTERS:
            self._spend(len(tag))
        self.parts.append(tag + "\2")

    def _end(self, name: str) -> None:
        self.depth -= 1
        self.parts.append(f"\1/{name}\2")

    def _spend(self, characters: int) -> None:
        self.characters_left -= characters
        if self.characters_left < 0:
            self._refuse(f"entities expand the file more than {MAX_ENTITY_EXPANSION} times")
