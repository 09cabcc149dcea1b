"""New files of RDF, in the syntax that their extension names."""

from collections.abc import Iterable
from pathlib import Path

from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.patching.statements import Text, Triple

RDF_SUFFIXES = (".ttl", ".nt", ".rdf", ".jsonld")


def write_triples(triples: Iterable[Triple], path: Path, prefixes: dict[str, str]) -> None:
    import pyoxigraph

    def node(iri: str) -> pyoxigraph.NamedNode:
        try:
            return pyoxigraph.NamedNode(iri)
        except ValueError as error:
            raise TaxorelError(f"{iri} is not an IRI: {error}") from error

    def term(value: str | Text) -> pyoxigraph.NamedNode | pyoxigraph.Literal:
        if isinstance(value, Text):
            return pyoxigraph.Literal(value.text, language=value.language or None)
        return node(value)

    parsed = [pyoxigraph.Triple(node(s), node(p), term(value)) for s, p, value in triples]
    syntax = pyoxigraph.RdfFormat.from_extension(path.suffix[1:].casefold())
    path.write_bytes(pyoxigraph.serialize(parsed, format=syntax, prefixes=prefixes) or b"")
