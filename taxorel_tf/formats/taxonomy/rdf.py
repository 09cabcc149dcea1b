"""A SKOS thesaurus, or the named classes of an RDFS or OWL ontology."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from urllib.parse import unquote

from taxorel_tf.defaults import SUBCLASS_OF
from taxorel_tf.formats.namespaces import OBO, OWL, SKOS
from taxorel_tf.formats.taxonomy import rdf_edges
from taxorel_tf.formats.taxonomy import rdf_terms as terms
from taxorel_tf.formats.taxonomy.collector import Collector, namespace, relation_name
from taxorel_tf.formats.taxonomy.options import ReadOptions
from taxorel_tf.formats.taxonomy.rdf_edges import Statement
from taxorel_tf.formats.taxonomy.rdf_graph import Graph, Text, is_named
from taxorel_tf.formats.taxonomy.rdf_triples import read_triples
from taxorel_tf.language.tags import is_other_language, language_rank
from taxorel_tf.storage import PathLike
from taxorel_tf.taxonomy.concepts import Concept, Obsolete, Taxonomy
from taxorel_tf.taxonomy.origin import Origin, Syntax

_NO_RELATIONS = {terms.TYPE, terms.SUBCLASS_OF, f"{SKOS}broaderTransitive"}
_NO_RELATIONS |= {f"{SKOS}narrowerTransitive"}


def read(path: PathLike, syntax: Syntax, options: ReadOptions) -> Taxonomy:
    triples = read_triples(path, syntax, is_recoded=bool(options.get("encoding")))
    # The graph is freed before the taxonomy is made.
    collector, is_skos = _collect(Graph(triples, path), path, options.get("language"))
    origin = Origin("skos" if is_skos else "owl", syntax)
    predicate = "skos:broader" if is_skos else SUBCLASS_OF
    return collector.taxonomy(origin, predicate=predicate, is_strict=not is_skos)


def _collect(graph: Graph, path: PathLike, language: str | None) -> tuple[Collector, bool]:
    """The concepts and edges, and whether they are a thesaurus's."""
    resources = _Resources(graph)
    broader = rdf_edges.stated(graph, terms.UPWARD, terms.DOWNWARD)
    mistyped = rdf_edges.by_literals(graph, resources.labels, terms.UPWARD, terms.DOWNWARD)
    transitive, inferred = rdf_edges.nearest_transitive(graph, broader + mistyped)
    subclasses = rdf_edges.stated(graph, [terms.SUBCLASS_OF])
    genera, restrictions = rdf_edges.class_expressions(graph)
    concepts = resources.of_type(graph.with_kinds([terms.CONCEPT], by=terms.SUBCLASS_OF))
    # A thesaurus may declare a few classes, and an ontology may tag a few broader terms.
    thesaurus, ontology = broader + mistyped + transitive, subclasses + genera
    is_skos = len(dict(thesaurus)) > len(dict(ontology)) or (bool(concepts) and not ontology)
    if is_skos:
        edges, genera, others, typed = thesaurus, [], ontology, concepts
    else:
        mistyped = rdf_edges.by_literals(graph, resources.labels, [terms.SUBCLASS_OF])
        edges, others, typed = subclasses + mistyped, thesaurus, resources.of_type(terms.CLASSES)
    members, outside = resources.members(edges + genera, typed)

    tags = Counter(
        tag for node in members for tag in {t for _, t in resources.labels.get(node, ())}
    )
    collector = Collector(path, tags, language)
    collector.outside = outside
    resources.add_concepts(members, collector)
    for link, mention in edges:
        collector.links[link].append(mention)
    collector.link_to_genera(genera)
    rdf_edges.add_kinds(graph, collector)
    resources.add_relations(restrictions, collector)
    for _, mention in mistyped:
        collector.note("edges written as text, and not as a link", mention.text)
    for (child, _), mention in others:
        collector.note(f"edges by {_local_name(mention.via)} left out", child)
    for predicate in terms.UPWARD if is_skos else ():
        for _, child, parent in graph.links.get(predicate, ()):
            if not (is_named(child) and is_named(parent)):
                collector.note("edges left out, as one end has no IRI", max(child, parent))
    for (child, _), _ in inferred:
        collector.note("edges by broaderTransitive left out as inferred", child)
    return collector, is_skos


def _local_name(iri: str) -> str:
    return unquote(re.split("[#/:]", iri.rstrip("#/"))[-1]) or iri


def _best(texts: Iterable[Text], language: str) -> Text | None:
    return min(texts, key=lambda text: language_rank(text[1], language), default=None)


class _Resources:
    """What the file says of each subject."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.labels = graph.texts(terms.LABELS)
        self.synonyms = graph.texts(terms.SYNONYMS)
        self.definitions = graph.texts(terms.DEFINITIONS)
        # OBO ontologies keep their comments for remarks among editors.
        is_obo = terms.OBO_DEFINITION in graph.literals or terms.OBO_DEFINITION in graph.links
        self.notes = {} if is_obo else graph.texts(terms.NOTES)

    def of_type(self, types: Iterable[str]) -> set[str]:
        types = set(types)
        typed = self.graph.links.get(terms.TYPE, ())
        return {node for _, node, kind in typed if kind in types and is_named(node)}

    def members(self, edges: list[Statement], typed: set[str]) -> tuple[list[str], set[str]]:
        """The concepts, and the parents that are in an import.

        A parent of which nothing is said is no concept.
        """
        linked = dict.fromkeys(node for link, _ in edges for node in link)
        labelled = (typed | linked.keys()) & self.labels.keys()
        if not typed and not labelled:
            return list(linked), set()
        # Among labelled classes, a bare declaration only mentions another vocabulary.
        is_labelled = 2 * len(labelled) > len(typed)
        alone = typed & labelled if is_labelled else typed
        children = {child for (child, _), _ in edges}
        described = labelled | children if is_labelled else self.graph.subjects.keys()
        outside = set()
        if imports := [iri for _, _, iri in self.graph.links.get(f"{OWL}imports", ())]:
            # In the child's own namespace it is a slip, unless an import shares that too.
            is_shared = cache(lambda own: any(iri.startswith(own.rstrip("#")) for iri in imports))
            outside = {
                parent
                for (child, parent), _ in edges
                if parent not in described
                and (
                    (own := namespace(child)) != namespace(parent)
                    or (parent not in self.graph.subjects and is_shared(own))
                )
            }
        members = (alone | linked.keys()) - outside
        nodes = [node for node in self.graph.subjects if node in members]
        return nodes, outside

    def add_concepts(self, members: list[str], collector: Collector) -> None:
        obsolete = self.of_type([f"{OWL}DeprecatedClass"]) | {
            node
            for node, flag, _ in self.graph.literals.get(terms.DEPRECATED, ())
            if flag.strip().casefold() in ("true", "1")
        }
        replacements = self.graph.objects(terms.REPLACED_BY)
        for node, texts in self.graph.texts(terms.REPLACED_BY).items():
            # OBO ontologies often give a CURIE as text.
            iris = [re.sub(r"^(\w+):(\w+)$", rf"{OBO}\1_\2", text) for text, _ in texts]
            replacements[node] = replacements.get(node, []) + iris
        for node in members:
            concept = self._concept(node, collector)
            if node in obsolete:
                collector.obsolete[node] = Obsolete(concept.term, tuple(replacements.get(node, ())))
            else:
                collector.concepts[node] = concept

    def add_relations(self, restrictions: list[tuple[str, str, str]], collector: Collector) -> None:
        """From `some` restrictions, and from any other property that joins two concepts."""

        @cache
        def name(predicate: str) -> str:
            local = relation_name(_local_name(predicate))
            label = _best(self.labels.get(predicate, ()), "en")
            return relation_name(label[0]) if label and local != "part_of" else local

        for node, predicate, value in restrictions:
            collector.relations[name(predicate)].append((node, value))
        edges = {*_NO_RELATIONS, *self.graph.with_kinds(terms.UPWARD + terms.DOWNWARD)}
        concepts = collector.concepts
        for predicate, links in self.graph.links.items():
            if predicate not in edges:
                pairs = [(x, y) for _, x, y in links if y in concepts and x in concepts]
                collector.relations[name(predicate)] += pairs

    def _concept(self, node: str, collector: Collector) -> Concept:
        synonyms = self.synonyms.get(node, ())
        # SKOS lets a concept have alternative labels and no preferred one.
        label = _best(self.labels.get(node) or synonyms, collector.language)
        term, tag = label or (_local_name(node), "")
        language = tag or collector.language
        # A note stands in only for a definition that is absent, or in another language.
        texts = [
            text
            for kind in (self.definitions, self.notes)
            if node in kind and (text := _best(kind[node], language))
        ]
        texts.sort(key=lambda text: is_other_language(text[1], language))
        others = dict.fromkeys(
            text for text, own in synonyms if text != term and not is_other_language(own, language)
        )
        definition = collector.definition(text for text, _ in texts)
        return Concept(node, term, definition, tuple(others), tag)
