"""Edits to OWL/XML, laid out as Protégé saves it."""

from taxorel_tf.formats.namespaces import OWL, RDFS
from taxorel_tf.formats.patching.owl_axioms import AxiomDocument, Expression, axiom_kind
from taxorel_tf.formats.patching.splices import respelled
from taxorel_tf.formats.patching.statements import TYPE, Pair, Text, Value, prefixed
from taxorel_tf.formats.patching.xml_spans import (
    Element,
    XmlSplices,
    escaped,
    in_quotes,
    parse_spans,
    tag,
)


class OwlXmlDocument(AxiomDocument):
    def __init__(self, text: str, base: str) -> None:
        root, splices = parse_spans(text), XmlSplices(text)
        self._base = root.attributes.get("xml:base", root.attributes.get("ontologyIRI", base))
        self._namespace = root.name.removesuffix(root.local_name)
        self._prefixes = {
            prefix.attributes["name"]: prefix.attributes["IRI"] for prefix in root.named("Prefix")
        }
        self._spellings: dict[str, tuple[str, str]] = {}
        self._indentation = splices.indentation(root)
        self._line_break = splices.break_before(root.children[-1].start)
        super().__init__(splices, [*map(self._expression, root.children)])

    def _expression(self, element: Element) -> Expression:
        kind, attributes = element.local_name, element.attributes
        parts = [*map(self._expression, element.children)]
        expression = Expression(kind, element.start, element.end, parts)
        spelled = {kind.replace("Abbr", "abbr"): element.text.strip()} | attributes
        if kind == "Literal":
            expression.value = Text(element.text, attributes.get("xml:lang", ""))
        for how in spelled.keys() & {"IRI", "abbreviatedIRI"}:
            expression.value = iri = self._iri(how, spelled[how])
            self._spellings.setdefault(iri, (how, spelled[how]))
        return expression

    def _iri(self, how: str, name: str) -> str:
        prefix, colon, local = name.partition(":")
        if how == "IRI":
            # OWL's own library appends a relative IRI to the base.
            return name if colon else self._base + name
        return self._prefixes.get(prefix, {"owl": OWL, "rdfs": RDFS}.get(prefix, "")) + local

    def _spelled(self, iri: str, neighbour: str = "") -> tuple[str, str]:
        if iri not in self._spellings:
            how, example = self._spellings.get(neighbour, ("", ""))
            if how == "IRI":
                self._spellings[iri] = how, respelled(iri, neighbour, example)
            else:
                name = prefixed(iri, self._prefixes)
                self._spellings[iri] = ("abbreviatedIRI", name) if name else ("IRI", iri)
        return self._spellings[iri]

    def _entity(self, kind: str, iri: str) -> str:
        how, name = self._spelled(iri)
        return tag(self._namespace + kind, {how: in_quotes(name)})

    def _class(self, iri: str) -> str:
        return self._entity("Class", iri)

    def _annotation_value(self, value: Value) -> str:
        if not isinstance(value, Text):
            how, name = self._spelled(value)
            return tag(self._namespace + how.replace("abbr", "Abbr"), {}, escaped(name))
        attributes = {"xml:lang": value.language, "datatypeIRI": value.datatype}
        stated = {name: text for name, text in attributes.items() if text}
        return tag(self._namespace + "Literal", stated, escaped(value.text))

    def _add(self, subject: str, pairs: list[Pair], neighbour: str) -> None:
        self._spelled(subject, neighbour)
        for predicate, value in pairs:
            kind, parts = axiom_kind(predicate, value), [self._class(subject)]
            if predicate == TYPE:
                parts = [self._entity(kind, subject)]
            elif kind == "SubClassOf":
                parts.append(self._class(str(value)))
            else:
                verb = self._entity("AnnotationProperty", predicate)
                parts = [verb, self._annotation_value(subject), self._annotation_value(value)]
            content = XmlSplices.nested(parts, self._line_break, self._indentation)
            markup = tag(
                self._namespace + ("Declaration" if predicate == TYPE else kind), {}, content
            )
            self._insert_after(self._last_of_kind(kind, subject), markup)
