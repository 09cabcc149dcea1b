"""OWL's functional syntax and OWL/XML, which Horned-OWL turns into RDF. No import is followed."""

import re
from itertools import accumulate
from pathlib import Path

from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.limits import MAX_EXPANSION, expansion_limit
from taxorel_tf.formats.namespaces import STANDARD_PREFIXES
from taxorel_tf.formats.taxonomy.xml import plain_xml
from taxorel_tf.storage import PathLike
from taxorel_tf.taxonomy.origin import Syntax

# The library recurses, and would overflow its stack.
MAX_OWL_DEPTH = 200

_NAMES = {"ofn": "OWL functional syntax", "owx": "OWL/XML"}
_NOT_STRUCTURE = re.compile(r'"(?:[^"\\]++|\\.)*+"|<[^<>\s]*+>|#[^\r\n]*+|[^()"<#]++', re.DOTALL)
_PREFIX = re.compile(r'=\s*<[^<>]*+>|<Prefix [^<>]*+>|xml:base="[^"]*+"')


def as_rdf_xml(path: PathLike, syntax: Syntax, *, is_recoded: bool) -> bytes:
    import pyhornedowl

    if syntax == "owx":
        text = b"".join(plain_xml(path, is_recoded=is_recoded, max_depth=MAX_OWL_DEPTH)).decode()
    else:
        text = _functional_text(path)
    longest_prefix = max(map(len, _PREFIX.findall(text)), default=0)
    if longest_prefix * (text.count(":") + text.count("IRI")) > expansion_limit(len(text)):
        raise TaxorelError(f"{path}: prefixes expand the file more than {MAX_EXPANSION} times")
    try:
        ontology = pyhornedowl.open_ontology_from_string(text, "owx" if syntax == "owx" else "ofn")
        return ontology.save_to_string("owl").encode()
    except (KeyboardInterrupt, MemoryError):
        raise
    except BaseException as error:  # a panic in Rust is no Exception
        position = re.search(r"line_col: \w+\(\((\d+)", str(error))
        where = f", line {position[1]}" if position else ""
        why = "" if position else f" ({str(error).removeprefix('Failed to open ontology: ')[:100]})"
        raise TaxorelError(f"{path}{where}: not valid {_NAMES[syntax]}{why}") from error


def _functional_text(path: PathLike) -> str:
    text = Path(path).read_text(encoding="utf-8-sig")
    steps = ({"(": 1, ")": -1}.get(mark, 0) for mark in _NOT_STRUCTURE.sub("", text))
    if max(accumulate(steps), default=0) > MAX_OWL_DEPTH:
        raise TaxorelError(f"{path}: expressions are nested more than {MAX_OWL_DEPTH} deep")
    return "".join(f"Prefix({name}:=<{iri}>)" for name, iri in STANDARD_PREFIXES.items()) + text
