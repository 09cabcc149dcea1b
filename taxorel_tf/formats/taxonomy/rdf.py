"""A SKOS thesaurus, or the named classes of an RDFS or OWL ontology."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from rdflib import DC, DCTERMS, OWL, RDF, RDFS, SKOS, Literal, Namespace, URIRef
from rdflib.term import Node

from taxorel_tf.defaults import SUBCLASS_OF
from taxorel_tf.formats.taxonomy.rdf_triples import Triple, read_triples
from taxorel_tf.formats.taxonomy.skos_extensions import in_plain_skos
from taxorel_tf.language.tags import is_other_language, language_rank
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy

Link = tuple[Node, Node]

_XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
_OBO = Namespace("http://www.geneontology.org/formats/oboInOwl#")
_OBO_DEFINITION = URIRef("http://purl.obolibrary.org/obo/IAO_0000115")

# Each in order of preference.
_LABELS = (SKOS.prefLabel, _XL.prefLabel, RDFS.label, DCTERMS.title, DC.title)
_DEFINITIONS = (SKOS.definition, _OBO_DEFINITION, DCTERMS.description, DC.description)
_NOTES = (SKOS.scopeNote, RDFS.comment)
_SYNONYMS = (SKOS.altLabel, _XL.altLabel, _OBO.hasExactSynonym, _OBO.hasRelatedSynonym)

_BUILT_IN = {OWL.Thing, OWL.Nothing, RDFS.Resource, RDFS.Class, OWL.Class, SKOS.Concept}


def read(path: Path, language: str, syntax: str | None = None) -> Taxonomy:
    syntax = syntax or ("json-ld" if path.suffix.casefold() == ".jsonld" else "turtle")
    triples = in_plain_skos(read_triples(path, syntax))
    broader = _links(triples, SKOS.broader, SKOS.narrower)
    subclasses = _links(triples, RDFS.subClassOf)
    # A thesaurus may declare a few classes, and an ontology may tag a few broader terms.
    is_flat_skos = not subclasses and (RDF.type, SKOS.Concept) in (t[1:] for t in triples)
    if len(broader) > len(subclasses) or is_flat_skos:
        links, types, predicate = broader, {SKOS.Concept}, "skos:broader"
    else:
        links, types, predicate = subclasses, {RDFS.Class, OWL.Class}, SUBCLASS_OF
    resources = _Resources(triples, language)
    concepts = [resources.concept(node) for node in resources.members(links, types)]
    id_links = [(str(child), str(parent)) for child, parent in links]
    return Taxonomy.of(concepts, id_links, str(path), predicate)


def _links(triples: list[Triple], upward: URIRef, downward: URIRef | None = None) -> list[Link]:
    ends = (
        (subject, value) if predicate == upward else (value, subject)
        for subject, predicate, value in triples
        if predicate in (upward, downward)
    )
    return [link for link in dict.fromkeys(ends) if all(map(_is_named, link))]


def _is_named(node: Node) -> bool:
    return isinstance(node, URIRef) and node not in _BUILT_IN


class _Resources:
    """What the file says of each subject."""

    def __init__(self, triples: list[Triple], language: str) -> None:
        self.language = language
        self.values: dict[Node, dict[Node, list[Node]]] = defaultdict(dict)
        for subject, predicate, value in triples:
            self.values[subject].setdefault(predicate, []).append(value)
        # OBO ontologies keep their comments for remarks among editors.
        is_obo = any(_OBO_DEFINITION in values for values in self.values.values())
        self.notes = () if is_obo else _NOTES

    def members(self, links: list[Link], types: set[URIRef]) -> list[Node]:
        """The concepts that are in use. A parent of which nothing is said is not one."""
        linked = dict.fromkeys(node for link in links for node in link)
        typed = {
            node
            for node, values in self.values.items()
            if _is_named(node) and not types.isdisjoint(values.get(RDF.type, ()))
        }
        labelled = {node for node in typed | linked.keys() if self._texts(node, _LABELS)}
        if not typed and not labelled:
            return list(linked)
        # Among labelled classes, a bare declaration only mentions another vocabulary.
        alone = typed & labelled if 2 * len(labelled) > len(typed) else typed
        return [
            node
            for node in self.values
            if (node in alone or node in linked) and not self._is_obsolete(node)
        ]

    def concept(self, node: Node) -> Concept:
        local_name = unquote(re.split("[#/:]", str(node).rstrip("#/"))[-1]) or str(node)
        # SKOS lets a concept have alternative labels and no preferred one.
        term, tag = (
            self._best(node, _LABELS, self.language)
            or self._best(node, _SYNONYMS, self.language)
            or (local_name, "")
        )
        language = tag or self.language
        # A note stands in only for a definition that is absent, or in another language.
        definition, _ = min(
            filter(None, (self._best(node, kind, language) for kind in (_DEFINITIONS, self.notes))),
            key=lambda text: is_other_language(text[1], language),
            default=("", ""),
        )
        synonyms = dict.fromkeys(
            text
            for text, other_tag in self._texts(node, _SYNONYMS)
            if text != term and not is_other_language(other_tag, language)
        )
        return Concept(str(node), term, definition, tuple(synonyms), tag)

    def _is_obsolete(self, node: Node) -> bool:
        values = self.values[node]
        flags = {str(flag).casefold() for flag in values.get(OWL.deprecated, ())}
        return bool(flags & {"true", "1"}) or OWL.DeprecatedClass in values.get(RDF.type, ())

    def _best(self, node: Node, among: Sequence[URIRef], language: str) -> tuple[str, str] | None:
        texts = self._texts(node, among)
        return min(texts, key=lambda text: language_rank(text[1], language), default=None)

    def _texts(self, node: Node, among: Sequence[URIRef]) -> list[tuple[str, str]]:
        """Each text and its language tag. SKOS lets a label or note be a resource that holds it."""
        literals = []
        for predicate in among:
            for value in self.values.get(node, {}).get(predicate, ()):
                holder = self.values.get(value, {})
                literals += [value, *holder.get(_XL.literalForm, ()), *holder.get(RDF.value, ())]
        return [
            (text.strip(), text.language or "")
            for text in literals
            if isinstance(text, Literal) and text.strip()
        ]
