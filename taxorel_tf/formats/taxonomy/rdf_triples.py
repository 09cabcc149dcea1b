"""The triples of an RDF file, in the file's order, with nothing fetched."""

import json
import logging
import re
from pathlib import Path
from typing import Any

from rdflib import Graph
from rdflib.plugins.parsers.notation3 import BadSyntax
from rdflib.plugins.stores.memory import Memory
from rdflib.term import Node

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.limits import MAX_EXPANSION, expansion_limit

Triple = tuple[Node, Node, Node]

# Relative ids resolve against this, so that they do not change when the file moves.
_BASE = "file:///"


class _Recorder(Memory):
    """A store that only lists what it is given: rdflib's own loses the order, and is slower."""

    def __init__(self, file_size: int) -> None:
        super().__init__()
        self.recorded: list[Triple] = []
        self._characters_left = expansion_limit(file_size)

    def add(self, triple: Triple, context: Any, quoted: bool = False) -> None:
        self._characters_left -= sum(len(node) for node in triple if isinstance(node, str))
        if self._characters_left < 0:
            raise TaxorelError(f"prefixes expand the file more than {MAX_EXPANSION} times")
        self.recorded.append(triple)


def read_triples(path: Path, syntax: str) -> list[Triple]:
    """Parse `path` as "turtle", "json-ld" or, once it has been checked, "xml"."""
    with reading(path):
        data = path.read_bytes() if syntax == "xml" else path.read_text(encoding="utf-8-sig")
    store = _Recorder(len(data))
    # rdflib logs a traceback for every odd date or IRI, none of which is read here.
    logger = logging.getLogger("rdflib.term")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        if syntax == "json-ld":
            json.loads(data, object_pairs_hook=_refuse_remote_contexts)
        Graph(store).parse(data=data, format=syntax, publicID=_BASE)
    except RecursionError as error:
        raise TaxorelError(f"{path}: nested too deeply to read") from error
    # rdflib's parsers reject bad input with whatever exception they run into.
    except Exception as error:
        raise TaxorelError(f"{path}{_place_and_problem(error, data)}") from error
    finally:
        logger.disabled = was_disabled
    return store.recorded


def _refuse_remote_contexts(members: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, value in members:
        pending = [value] if key in ("@context", "@import") else []
        for context in pending:
            if isinstance(context, list):
                pending += context
            elif isinstance(context, str):
                raise TaxorelError(
                    f"the context {context[:100]!r} is outside the file, and nothing is fetched; "
                    "put it in the file"
                )
    return dict(members)


def _place_and_problem(error: Exception, data: str | bytes) -> str:
    message = " ".join(str(error).split())
    if isinstance(error, TaxorelError):
        return f": {message}"
    if isinstance(error, json.JSONDecodeError):
        return f", line {error.lineno}: not valid JSON ({error.msg})"
    if isinstance(error, BadSyntax):
        why = re.search(r"Bad syntax \((.*?)\) at \^", message)
        # The parser's own count of lines runs ahead whenever it backtracks.
        line = str(data).count("\n", 0, error._i if error._i >= 0 else None) + 1
        return f", line {line}: not valid Turtle ({why[1][:100] if why else 'bad syntax'})"
    if located := re.match(r"\S*:(\d+):\d+: (.*)", message):
        return f", line {located[1]}: not valid RDF/XML ({located[2][:100]})"
    return f": not valid RDF, or cut short ({message[:100]})"
