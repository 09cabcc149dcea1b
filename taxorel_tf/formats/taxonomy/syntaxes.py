"""Which syntax a file is in: by its extension and, where several share one, by how it begins."""

import re
from pathlib import Path

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.conversions import CONVERSIONS
from taxorel_tf.formats.namespaces import OWL, RDF
from taxorel_tf.formats.taxonomy.xml import plain_xml
from taxorel_tf.storage import PathLike
from taxorel_tf.taxonomy.origin import Syntax

_BY_EXTENSION: dict[str, Syntax] = {
    **dict.fromkeys((".tsv", ".csv", ".txt", ".tab", ".md", ".markdown", ""), "text"),
    ".xlsx": "xlsx",
    **dict.fromkeys((".json", ".jsonl"), "json"),
    ".ttl": "turtle",
    ".nt": "ntriples",
    ".jsonld": "jsonld",
    **dict.fromkeys((".rdf", ".rdfs", ".owl", ".skos", ".xml", ".owx"), "xml"),
    ".ofn": "ofn",
    ".obo": "obo",
}
_OPENING_BYTES = 2**16
_TURTLE = re.compile(rb"(\xef\xbb\xbf)?\s*(#|@prefix|@base|prefix\s|base\s|<\w+://)", re.IGNORECASE)
_OWL_KEYWORD = rb"^(?:\xef\xbb\xbf)?(?:Prefix|Ontology)"


def syntax_of(path: PathLike, *, is_recoded: bool, may_be_list: bool) -> Syntax | None:
    """None stands for WN-LMF. A list of terms may have any extension but that of another format."""
    suffix = Path(path).suffix.casefold()
    if suffix not in _BY_EXTENSION:
        if may_be_list and suffix not in CONVERSIONS:
            return "text"
        known = " ".join(filter(None, _BY_EXTENSION))
        raise TaxorelError(f"{path}: {CONVERSIONS.get(suffix, f'the name must end in {known}')}")
    syntax = _BY_EXTENSION[suffix]
    if syntax not in ("json", "xml"):
        return syntax
    with reading(path), Path(path).open("rb") as stream:
        opening = stream.read(_OPENING_BYTES)
    if syntax == "json":
        return "jsonld" if re.search(rb'"@(context|graph|id)"\s*:', opening) else "json"
    # Ontology editors save every syntax as .owl.
    if not re.match(rb"(\xef\xbb\xbf)?\s*<", opening):
        if re.search(_OWL_KEYWORD + rb"\s*\(", opening, re.MULTILINE):
            return "ofn"
        if re.search(_OWL_KEYWORD + rb":", opening, re.MULTILINE):
            raise TaxorelError(f"{path}: {CONVERSIONS['.omn']}")
    return "turtle" if _TURTLE.match(opening) else _xml_syntax(path, is_recoded)


def _xml_syntax(path: PathLike, is_recoded: bool) -> Syntax | None:
    root = next(filter(None, plain_xml(path, is_recoded=is_recoded))).decode().partition(">")[0]
    prefix, _, name = root[1:].split()[0].rpartition(":")
    declared = re.search(rf' xmlns{":" * bool(prefix)}{re.escape(prefix)}="([^"]*)"', root)
    namespace = declared[1] if declared else ""
    if name == "LexicalResource":
        return None
    if (namespace, name) == (OWL, "Ontology"):
        return "owx"
    if namespace != RDF:
        raise TaxorelError(
            f"{path}: XML must be RDF/XML, OWL/XML or WN-LMF, but this starts with <{name}>"
        )
    return "xml"
