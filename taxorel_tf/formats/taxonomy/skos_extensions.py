"""A thesaurus's own kinds of SKOS's terms, such as a `broaderGeneric` (SKOS Primer, 4.7)."""

from collections import defaultdict

from rdflib import RDF, RDFS, SKOS
from rdflib.term import Node

from taxorel_tf.formats.taxonomy.rdf_triples import Triple

_EXTENDED = (
    *(SKOS.Concept, SKOS.broader, SKOS.narrower),
    *(SKOS.prefLabel, SKOS.altLabel, SKOS.definition, SKOS.scopeNote),
)


def in_plain_skos(triples: list[Triple]) -> list[Triple]:
    """Follow each triple that uses such a term with the one that says the same in plain SKOS."""
    plain = _plain_terms(triples)
    if not plain:
        return triples
    result = []
    for subject, predicate, value in triples:
        result.append((subject, predicate, value))
        if predicate in plain:
            result.append((subject, plain[predicate], value))
        elif value in plain and predicate == RDF.type:
            result.append((subject, predicate, plain[value]))
    return result


def _plain_terms(triples: list[Triple]) -> dict[Node, Node]:
    declarations = {RDFS.subPropertyOf, RDFS.subClassOf}
    kinds = defaultdict(list)
    for subject, predicate, value in triples:
        # A file may hold SKOS's own schema, in which `broadMatch` is a kind of `broader`.
        if predicate in declarations and not str(subject).startswith(str(SKOS)):
            kinds[value].append(subject)
    plain: dict[Node, Node] = {}
    for term in _EXTENDED:
        waiting: list[Node] = [term]
        while waiting:
            new = [kind for kind in kinds[waiting.pop()] if kind not in plain]
            plain |= dict.fromkeys(new, term)
            waiting += new
    return plain
