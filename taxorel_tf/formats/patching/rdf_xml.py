"""Where each triple stands in RDF/XML, and edits in the layout that the file already has."""

import re
from collections import defaultdict
from dataclasses import dataclass

from taxorel_tf.formats.namespaces import RDF
from taxorel_tf.formats.patching.splices import reindented, respelled
from taxorel_tf.formats.patching.statements import (
    FIRST,
    NIL,
    REST,
    TYPE,
    Pair,
    Statement,
    StatementEdits,
    Text,
    Value,
    is_blank,
    new_blank,
    resolved,
    split_iri,
)
from taxorel_tf.formats.patching.xml_spans import (
    Element,
    XmlSplices,
    escaped,
    in_quotes,
    parse_spans,
    tag,
)

_SYNTAX = {RDF + name for name in ("about", "ID", "nodeID", "resource", "datatype", "parseType")}


@dataclass(frozen=True, slots=True)
class _Scope:
    """What an element inherits: "xmlns", "xmlns:skos", "xml:base" and "xml:lang"."""

    declared: dict[str, str]

    def within(self, element: Element) -> "_Scope":
        own = {key: value for key, value in element.attributes.items() if key.startswith("xml")}
        if "xml:base" in own:
            own["xml:base"] = self.iri(own["xml:base"])
        return _Scope(self.declared | own) if own else self

    def expanded(self, name: str) -> str:
        prefix, colon, local = name.rpartition(":")
        return self.declared.get(f"xmlns{colon}{prefix}", "") + local

    def iri(self, reference: str) -> str:
        return resolved(reference, self.declared["xml:base"])

    def literal(self, text: str) -> Text:
        return Text(text, self.declared.get("xml:lang", ""))


class RdfXmlDocument:
    def __init__(self, text: str, base: str) -> None:
        self._splices = XmlSplices(text)
        self._root = parse_spans(text)
        self._scope = _Scope({"xml:base": base}).within(self._root)
        self._indentation = self._splices.indentation(self._root)
        self.statements: list[Statement] = []
        self._properties: dict[Statement, Element] = {}
        self._nodes: dict[str, list[Element]] = defaultdict(list)
        # An element and the attribute of it that gives an IRI, by element and by IRI.
        self._references: dict[Element, str] = {}
        self._examples: dict[str, Element] = {}
        self._neighbours: dict[str, str] = {}
        for element in self._root.children:
            self._read_node(element, self._scope)

    def _named_by(self, element: Element, scope: _Scope) -> str | None:
        for key, value in element.attributes.items():
            name = scope.expanded(key).removeprefix(RDF)
            if name in ("about", "resource"):
                self._references[element] = key
                self._examples.setdefault(node := scope.iri(value), element)
                return node
            if name in ("ID", "nodeID"):
                return scope.iri(f"#{value}") if name == "ID" else f"_:{value}"
        return None

    def _read_node(self, element: Element, scope: _Scope) -> str:
        scope = scope.within(element)
        subject = self._named_by(element, scope) or new_blank()
        self._nodes[subject].append(element)
        if (kind := scope.expanded(element.name)) != RDF + "Description":
            self.statements.append(Statement(subject, TYPE, kind))
        for key, value in element.attributes.items():
            if ":" in key and not key.startswith("xml") and scope.expanded(key) not in _SYNTAX:
                predicate = scope.expanded(key)
                self.statements.append(Statement(subject, predicate, scope.literal(value)))
        for child in element.children:
            self._read_property(subject, child, scope.within(child))
        return subject

    def _read_property(self, subject: str, element: Element, scope: _Scope) -> None:
        kinds = [value for key, value in element.attributes.items() if key.endswith("parseType")]
        value: Value = new_blank()
        if kinds == ["Resource"]:
            for child in element.children:
                self._read_property(str(value), child, scope.within(child))
        elif kinds == ["Collection"]:
            value = NIL
            for child in reversed(element.children):
                self._record(cell := new_blank(), FIRST, self._read_node(child, scope), child)
                self.statements.append(Statement(cell, REST, value))
                value = cell
        elif element.children and not kinds:
            value = self._read_node(element.children[0], scope)
        else:
            value = self._named_by(element, scope) or scope.literal(element.text)
        self._record(subject, scope.expanded(element.name), value, element)

    def _record(self, subject: str, predicate: str, value: Value, element: Element) -> None:
        self.statements.append(Statement(subject, predicate, value))
        self._properties[self.statements[-1]] = element

    def patched(self, edits: StatementEdits) -> str:
        self._neighbours = edits.neighbours
        for subject, pairs in edits.added.items():
            if subject in self._nodes:
                self._add_properties(subject, pairs)
            else:
                self._add_node(subject, pairs, edits.neighbours.get(subject, subject))
        changed = [one for one in (*edits.removed, *edits.replaced) if one in self._properties]
        # Inner elements come first, so that their edits travel with a node that is moved out.
        for statement in sorted(changed, key=lambda one: self._properties[one].end):
            self._change(statement, edits.replaced.get(statement))
        gone = {self._properties.get(statement) for statement in edits.removed}
        for subject in {statement.subject for statement in edits.removed} - edits.added.keys():
            for node in self._nodes.get(subject, ()):
                says_nothing = is_blank(subject) or self._is_bare(node)
                is_emptied = node.children and gone.issuperset(node.children)
                if says_nothing and is_emptied and node.parent is self._root:
                    self._splices.delete(node.start, node.end)
        return self._splices.result()

    def _is_bare(self, node: Element) -> bool:
        return node.local_name == "Description" and len(node.attributes) == 1

    def _change(self, statement: Statement, value: str | None) -> None:
        splices, element = self._splices, self._properties[statement]
        if value is not None and element in self._references:
            span = splices.value_span(element, self._references[element])
            splices.replace(*span, self._reference(value, str(statement.value)))
            return
        for node in element.children if not is_blank(statement.value) else ():
            if node.children or not self._is_bare(node):
                top = self._top(element)
                old, new = (splices.break_before(one.start).lstrip("\r\n") for one in (node, top))
                splices.add_after(top, reindented(splices.cut(node.start, node.end), old, new))
        if value is None:
            splices.delete(element.start, element.end)
        else:
            splices.replace(element.start, element.end, self._property(statement.predicate, value))

    def _top(self, element: Element) -> Element:
        while element.parent and element.parent is not self._root:
            element = element.parent
        return element

    def _add_properties(self, subject: str, pairs: list[Pair]) -> None:
        nodes = self._nodes[subject]
        last = {self._scope.expanded(one.name): one for node in nodes for one in node.children}
        rest = []
        for predicate, value in pairs:
            if predicate in last:
                self._splices.add_after(last[predicate], self._property(predicate, value))
            else:
                rest.append(self._property(predicate, value))
        if rest:
            main = max(nodes, key=lambda node: (len(node.children), node.parent is self._root))
            self._splices.add_into(main, rest, self._indentation)

    def _add_node(self, subject: str, pairs: list[Pair], neighbour: str) -> None:
        splices = self._splices
        nodes = self._nodes.get(neighbour, self._root.children[-1:])
        model = max(nodes, key=lambda node: len(node.children))
        after = self._top(model)
        about = {self._rdf("about"): self._reference(subject, neighbour)}
        name, declarations = self._qualified(RDF + "Description")
        if model.local_name != "Description" and pairs[0][0] == TYPE:
            (name, declarations), pairs = self._qualified(str(pairs[0][1])), pairs[1:]
        properties = [self._property(predicate, value) for predicate, value in pairs]
        content = splices.nested(properties, splices.break_before(after.start), self._indentation)
        gap = splices.space_before(after.start)
        # Protégé heads each element with a comment that gives its IRI.
        comment = f"<!-- {neighbour} -->"
        if splices.text.endswith(comment, 0, at := after.start - len(gap)):
            gap = f"{splices.space_before(at - len(comment))}<!-- {subject} -->{gap}"
        axioms = re.compile(r"(?:\s*<owl:Axiom>.*?</owl:Axiom>)*", re.DOTALL)
        end = axioms.match(splices.text, after.end).end()  # type: ignore[union-attr]
        splices.insert(end, gap + tag(name, declarations | about, content if pairs else None))

    def _property(self, predicate: str, value: Value) -> str:
        name, attributes = self._qualified(predicate)
        if not isinstance(value, Text):
            reference = self._reference(value, self._neighbours.get(value, value))
            return tag(name, attributes | {self._rdf("resource"): reference})
        if value.datatype:
            attributes[self._rdf("datatype")] = value.datatype
        elif value.language:
            attributes["xml:lang"] = value.language
        return tag(name, attributes, escaped(value.text))

    def _reference(self, node: str, example: str) -> str:
        """An IRI as the file writes `example`: in full, relative, or with an entity."""
        if (element := self._examples.get(example)) is None:
            return in_quotes(node)
        span = self._splices.value_span(element, self._references[element])
        spelling = self._splices.text[slice(*span)]
        return respelled(in_quotes(node), in_quotes(example), spelling)

    def _qualified(self, iri: str) -> tuple[str, dict[str, str]]:
        """A name for an element, with the declaration that it needs."""
        namespace, local = split_iri(iri)
        for key, value in sorted(self._scope.declared.items(), reverse=True):
            if key.startswith("xmlns") and value == namespace:
                return f"{key[6:]}:{local}".lstrip(":"), {}
        return local, {"xmlns": in_quotes(namespace)}

    def _rdf(self, name: str) -> str:
        return self._qualified(RDF + name)[0]
