"""Writes RDF anew with its edits, for syntax that cannot be patched, such as RDF 1.2's."""

import re
from collections.abc import Iterable
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat, serialize

from taxorel_tf.formats.patching.statements import Statement, StatementEdits, Text, Value, is_blank

_FORMATS = {"xml": RdfFormat.RDF_XML, "jsonld": RdfFormat.JSON_LD, "ntriples": RdfFormat.N_TRIPLES}
_PREFIX = re.compile(r"""(?i:prefix\s+|xmlns:)(\w*)(?::\s*<|=["'])(https?://[\w./#-]+)[>"']""")


class RewrittenDocument:
    """Every triple stays, but the comments and the layout do not."""

    def __init__(self, quads: Iterable[Quad], text: str, syntax: str) -> None:
        self._format, self._prefixes = (
            _FORMATS.get(syntax, RdfFormat.TURTLE),
            dict(_PREFIX.findall(text)),
        )
        self._quads = {
            Statement(str(_value(one.subject)), one.predicate.value, _value(one.object)): one
            for one in quads
        }
        self.statements = [*self._quads]

    def patched(self, edits: StatementEdits) -> str:
        quads = [
            Quad(quad.subject, quad.predicate, _term(edits.replaced[one]), quad.graph_name)
            if one in edits.replaced
            else quad
            for one, quad in self._quads.items()
            if one not in edits.removed
        ]
        graphs = {one.subject: quad.graph_name for one, quad in self._quads.items()}
        for subject, pairs in edits.added.items():
            graph = graphs.get(edits.neighbours.get(subject, subject))
            quads += [
                Quad(_term(subject), NamedNode(verb), _term(value), graph) for verb, value in pairs
            ]
        return (serialize(quads, format=self._format, prefixes=self._prefixes) or b"").decode()


def _value(term: Any) -> Value:
    if isinstance(term, Literal):
        return Text(term.value, term.language or "")
    return term.value if isinstance(term, NamedNode) else "_:" + str(term).removeprefix("_:")


def _term(value: Value) -> Any:
    if not isinstance(value, Text):
        return BlankNode(value[2:]) if is_blank(value) else NamedNode(value)
    if value.datatype:
        return Literal(value.text, datatype=NamedNode(value.datatype))
    return Literal(value.text, language=value.language or None)
