"""Checks an XML file against the limits, and hands it to the reader that its root names."""

import re
from pathlib import Path
from typing import NoReturn
from xml.parsers import expat

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.conversions import CONVERSIONS
from taxorel_tf.formats.limits import MAX_CELL_CHARACTERS
from taxorel_tf.formats.taxonomy import lmf, rdf
from taxorel_tf.taxonomy.concepts import Taxonomy

MAX_DEPTH = 5000
MAX_ENTITY_CHARACTERS = 500
MAX_ENTITY_EXPANSION = 10

# Ontology editors save every syntax as .owl.
_OTHER_OWL_SYNTAXES = {rb"^(Prefix|Ontology)\s*\(": ".ofn", rb"^(Prefix|Ontology):": ".omn"}
_TURTLE = re.compile(rb"(\xef\xbb\xbf)?\s*(#|@prefix|@base|prefix\s|base\s|<\w+://)", re.IGNORECASE)


def read(path: Path, language: str) -> Taxonomy:
    with reading(path), path.open("rb") as stream:
        opening = stream.read(4096)
    for pattern, suffix in _OTHER_OWL_SYNTAXES.items():
        if re.search(pattern, opening, re.MULTILINE):
            raise TaxorelError(f"{path}: {CONVERSIONS[suffix]}")
    if _TURTLE.match(opening):
        return rdf.read(path, language, "turtle")
    root = _Check(path).root
    if root == "LexicalResource":
        return lmf.read(path, language)
    if root == "http://www.w3.org/2002/07/owl# Ontology":
        raise TaxorelError(f"{path}: {CONVERSIONS['.owx']}")
    if not root.startswith("http://www.w3.org/1999/02/22-rdf-syntax-ns# "):
        name = root.rpartition(" ")[2]
        raise TaxorelError(f"{path}: XML must be RDF/XML or WN-LMF, but this starts with <{name}>")
    return rdf.read(path, language, "xml")


class _Check:
    """One pass that builds nothing. Short entities pass, as OWL files name namespaces by them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.root = ""
        self.depth = self.text_length = 0
        self.entity_lengths = dict.fromkeys(("amp", "lt", "gt", "quot", "apos"), 1)
        self.parser = expat.ParserCreate(namespace_separator=" ")
        self.parser.EntityDeclHandler = self._entity
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._text
        with reading(path), path.open("rb") as stream:
            self.characters_left = MAX_ENTITY_EXPANSION * path.stat().st_size + MAX_CELL_CHARACTERS
            try:
                self.parser.ParseFile(stream)
            except expat.ExpatError as error:
                self._refuse(f"not well-formed XML: {expat.ErrorString(error.code)}")
            except (LookupError, ValueError):
                self._refuse("its encoding cannot be read; save it as UTF-8")

    def _refuse(self, problem: str) -> NoReturn:
        raise TaxorelError(f"{self.path}, line {self.parser.CurrentLineNumber}: {problem}")

    def _entity(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None:
            self._refuse(f"the entity '{name}' is outside the file, and nothing is fetched")
        inner = re.findall(r"&([^#&;][^&;]*);", value)
        if is_parameter or "<" in value or not self.entity_lengths.keys() >= set(inner):
            self._refuse(f"the entity '{name}' may hold only text and earlier entities")
        length = len(value) + sum(self.entity_lengths[entity] for entity in inner)
        if length > MAX_ENTITY_CHARACTERS:
            self._refuse(f"the entity '{name}' expands past {MAX_ENTITY_CHARACTERS} characters")
        self.entity_lengths.setdefault(name, length)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self.root = self.root or name
        self.depth += 1
        if self.depth > MAX_DEPTH:
            self._refuse(f"elements are nested more than {MAX_DEPTH} deep")
        self._spend(sum(map(len, attributes.values())))
        self.text_length = 0

    def _end(self, name: str) -> None:
        self.depth -= 1
        self.text_length = 0

    def _text(self, text: str) -> None:
        self.text_length += len(text)
        if self.text_length > MAX_CELL_CHARACTERS:
            self._refuse(f"a text is longer than {MAX_CELL_CHARACTERS} characters")
        self._spend(len(text))

    def _spend(self, characters: int) -> None:
        self.characters_left -= characters
        if self.characters_left < 0:
            self._refuse(f"entities expand the file more than {MAX_ENTITY_EXPANSION} times")
