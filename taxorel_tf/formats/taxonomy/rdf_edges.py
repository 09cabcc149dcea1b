"""The edges that an RDF graph states: SKOS's `broader`, or the superclasses of named classes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from taxorel_tf.formats.namespaces import OWL, RDF, SKOS
from taxorel_tf.formats.taxonomy import rdf_terms as terms
from taxorel_tf.formats.taxonomy.collector import Collector
from taxorel_tf.formats.taxonomy.rdf_graph import Graph, Text, is_named
from taxorel_tf.taxonomy.edits import Link
from taxorel_tf.taxonomy.origin import Mention

Statement = tuple[Link, Mention]

_EQUIVALENT, _INTERSECTION = f"{OWL}equivalentClass", f"{OWL}intersectionOf"
_MAX_CONJUNCTS = 1000


def stated(graph: Graph, upward: Sequence[str], downward: Sequence[str] = ()) -> list[Statement]:
    """The edges between named resources by these predicates, in the file's order."""
    found = []
    for predicates, direction in ((upward, ""), (downward, "inverse")):
        for predicate in graph.with_kinds(predicates):
            mention = Mention(text=direction, via=predicate)
            found += [
                (position, (value, subject) if direction else (subject, value), mention)
                for position, subject, value in graph.links.get(predicate, ())
                if is_named(subject) and is_named(value)
            ]
    return [(link, mention) for _, link, mention in sorted(found)]


def nearest_transitive(
    graph: Graph, direct: list[Statement]
) -> tuple[list[Statement], list[Statement]]:
    """The nearest `broaderTransitive` of concepts with no `broader`, and the rest."""
    transitive = stated(graph, [f"{SKOS}broaderTransitive"], [f"{SKOS}narrowerTransitive"])
    if not transitive:
        return [], []
    above = defaultdict(set)
    for (child, parent), _ in direct + transitive:
        if child != parent:
            above[child].add(parent)
    lacking = above.keys() - {child for (child, _), _ in direct}
    nearest = {
        child: above[child].difference(*(above.get(parent, ()) for parent in above[child]))
        for child in lacking
    }
    kept: list[Statement] = []
    inferred: list[Statement] = []
    for (child, parent), mention in transitive:
        (kept if parent in nearest.get(child, ()) else inferred).append(((child, parent), mention))
    return kept, inferred


def by_literals(
    graph: Graph,
    labels: Mapping[str, list[Text]],
    upward: Sequence[str],
    downward: Sequence[str] = (),
) -> list[Statement]:
    """The edges whose object is mistyped as a text: a resource's IRI, or its label."""
    mistyped = [
        (subject, text.strip(), predicate, predicates is downward)
        for predicates in (upward, downward)
        for predicate in graph.with_kinds(predicates)
        for subject, text, _ in graph.literals.get(predicate, ())
        if text.strip() and is_named(subject)
    ]
    bearers = defaultdict(set)
    for node, texts in labels.items() if mistyped else ():
        for label, _ in texts:
            bearers[label].add(node)
    statements = []
    for subject, text, predicate, is_inverse in mistyped:
        [other] = bearers[text] if len(bearers[text]) == 1 else [text]
        link = (other, subject) if is_inverse else (subject, other)
        statements.append((link, Mention(text=text, via=predicate)))
    return statements


def add_kinds(graph: Graph, collector: Collector) -> None:
    """ISO 25964's kind of each edge that is stated with one."""
    kinds = {own: kind for iri, kind in terms.ISO_KINDS.items() for own in graph.with_kinds([iri])}
    for link, mentions in collector.links.items():
        for mention in mentions:
            if mention.via in kinds:
                collector.kinds[link] = kinds[mention.via]


def class_expressions(graph: Graph) -> tuple[list[Statement], list[tuple[str, str, str]]]:
    """The named classes of intersections, and (class, property, class) for each `some`."""
    lists = graph.objects([_INTERSECTION])
    first, rest, on_property, filler = (
        {subject: value for _, subject, value in graph.links.get(predicate, ())}
        for predicate in (f"{RDF}first", f"{RDF}rest", f"{OWL}onProperty", f"{OWL}someValuesFrom")
    )

    def conjuncts(expression: str) -> Iterator[str]:
        """An expression's parts, or itself. Bounded, as lists may be shared or circular."""
        cells = lists.get(expression, [])[:_MAX_CONJUNCTS]
        if not cells:
            yield expression
        for count, cell in enumerate(cells):
            if count < _MAX_CONJUNCTS and cell in first:
                member = first[cell]
                if member in lists and not is_named(member):
                    cells.append(lists[member][0])
                else:
                    yield member
                cells.append(rest.get(cell, ""))

    # OWL 1 lets a class have the intersection itself.
    expressions = [(node, node, _INTERSECTION) for node in lists]
    for predicate in (terms.SUBCLASS_OF, _EQUIVALENT):
        for _, node, value in graph.links.get(predicate, ()):
            if predicate == _EQUIVALENT and not is_named(node):
                node, value = value, node
            if not is_named(value):
                expressions.append((node, value, predicate))
    genera, restrictions = [], []
    for node, expression, predicate in expressions:
        for part in conjuncts(expression) if is_named(node) else ():
            if is_named(part):
                genera.append(((node, part), Mention(text="intersection", via=predicate)))
            elif part in on_property and part in filler and is_named(on_property[part]):
                restrictions.append((node, on_property[part], filler[part]))
    return genera, restrictions
