"""Where each triple stands in JSON-LD with a context of its own, and edits in the file's terms."""

from collections import defaultdict
from typing import Any, NamedTuple

from taxorel_tf.formats.patching.json_layout import Json, JsonDocument
from taxorel_tf.formats.patching.json_ld_context import Context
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
)


class _Spot(NamedTuple):
    """The JSON of a statement's value, the member that holds it, and the context there."""

    item: Json
    member: Json
    context: Context
    is_reverse: bool = False


class JsonLdDocument:
    def __init__(self, text: str, base: str) -> None:
        self._json = JsonDocument(text)
        self.statements: list[Statement] = []
        self._spots: dict[Statement, _Spot] = {}
        self._nodes: dict[str, list[tuple[Json, Context]]] = defaultdict(list)
        self._graph: Json | None = None
        self._context = Context(base)
        # Expanded JSON-LD puts every value in an array, and every literal in an object.
        self._is_expanded = '"@context"' not in text
        root = self._json.root
        if root.is_array:
            self._graph = root
        for node in _values(root):
            self._read_node(node, self._context)
        members = {spot.member for spot in self._spots.values()}
        self._always_arrays = {one.key for one in members} - {
            one.key for one in members if not one.is_array
        }

    def _read_node(self, node: Json, context: Context) -> str:
        if own := node.get("@context"):
            context = context.extended(own.value)
        key = context.member(node, "@id")
        subject = context.iri(key.value) if key else new_blank()
        self._nodes[subject].append((node, context))
        if node is self._json.root:
            self._context = context
        for member in node.items:
            predicate = context.term_iri(member.key)
            if predicate in ("@graph", "@included"):
                self._graph = self._graph or member
                for inner in _values(member):
                    self._read_node(inner, context)
            elif predicate == "@reverse":
                for inner in member.items:
                    self._read_member(subject, inner, context, is_reverse=True)
            elif predicate == "@type" or ":" in predicate:
                is_reverse = "@reverse" in context.definition(member.key)
                self._read_member(subject, member, context, is_reverse=is_reverse)
        return subject

    def _read_member(self, subject: str, member: Json, context: Context, is_reverse: bool) -> None:
        predicate, container = context.predicate(member.key), context.container(member.key)
        holder = context.member(member, "@set") or member
        found: list[tuple[Json, Value]]
        if "@language" in container and member.is_object:
            found = [(one, Text(one.value, of.key)) for of in member.items for one in _values(of)]
        elif "@list" in container:
            found = [(member, self._read_list(member, member.key, context))]
        else:
            found = [(one, self._read_value(one, member.key, context)) for one in _values(holder)]
        for item, value in found:
            ends = (str(value), subject) if is_reverse else (subject, value)
            self._record(ends[0], predicate, ends[1], _Spot(item, member, context, is_reverse))

    def _read_value(self, item: Json, key: str, context: Context) -> Value:
        if not item.is_object:
            return context.value(key, item.value)
        if literal := context.member(item, "@value"):
            language = context.member(item, "@language")
            return Text(str(literal.value), language.value if language else "")
        if members := context.member(item, "@list"):
            return self._read_list(members, key, context)
        return self._read_node(item, context)

    def _read_list(self, members: Json, key: str, context: Context) -> str:
        rest = NIL
        for item in reversed(_values(members)):
            value, cell = self._read_value(item, key, context), new_blank()
            self._record(cell, FIRST, value, _Spot(item, members, context))
            self.statements.append(Statement(cell, REST, rest))
            rest = cell
        return rest

    def _record(self, subject: str, predicate: str, value: Value, spot: _Spot) -> None:
        self.statements.append(Statement(subject, predicate, value))
        self._spots[self.statements[-1]] = spot

    def patched(self, edits: StatementEdits) -> str:
        for subject, pairs in edits.added.items():
            self._add(subject, pairs, edits.neighbours.get(subject, subject))
        for statement in self.statements:
            if statement in self._spots and statement in edits.removed:
                self._remove(statement)
            elif statement in edits.replaced:
                self._replace(statement, edits.replaced[statement])
        return self._json.text()

    def _replace(self, statement: Statement, value: str) -> None:
        item, _, context, is_reverse = self._spots[statement]
        if is_reverse or len(item.items) > 1 or isinstance(statement.value, Text):
            self._add(statement.subject, [(statement.predicate, value)], statement.subject)
            self._remove(statement)
        else:
            key = context.member(item, "@id") or item
            key.raw = self._json.new(context.compacted(value)).raw

    def _remove(self, statement: Statement) -> None:
        item, _, context, _ = self._spots[statement]
        holder = item.parent
        item.remove()
        # An array goes with its last value, and a blank node or a bare id with its last member.
        while holder and holder.parent and holder is not self._graph:
            is_bare = is_blank(statement.subject) and len(holder.items) == 1
            if holder.items and not (is_bare and context.member(holder, "@id")):
                break
            emptied, holder = holder, holder.parent
            emptied.remove()
        if len(item.items) > 1 and context.member(item, "@id"):
            self._json.add(self._top_level(), item)

    def _add(self, subject: str, pairs: list[Pair], neighbour: str) -> None:
        described = [one for one in self._nodes[subject] if len(one[0].items) > 1]
        if not described:
            graph, context = self._top_level(), self._context
            model = next((one for one, _ in self._nodes[neighbour] if one.parent is graph), None)
            fields = {context.alias("@id"): context.compacted(subject)}
            node = self._json.new(fields, beside=model or (graph.items or [self._json.root])[-1])
            self._json.add(graph, node, at=graph.items.index(model) + 1 if model else None)
            self._nodes[subject].append((node, context))
            described = [(node, context)]
        node, context = max(described, key=lambda one: len(one[0].items))
        for predicate, value in pairs:
            key = context.key_for(predicate, value, [member.key for member in node.items])
            self._add_value(node, key, self._written(key, value, context), context)

    def _add_value(self, node: Json, key: str, value: Any, context: Context) -> None:
        container = context.container(key)
        if "@language" in container:
            if not node.get(key):
                self._json.add(node, self._json.new({}), key)
            node, key, value = node.get(key) or node, value["@language"], value["@value"]
        if member := node.get(key):
            array = self._json.as_array(context.member(member, "@set") or member)
            model = array.items[-1] if array.items else node
            self._json.add(array, self._json.new(value, beside=model))
        else:
            is_array = self._is_expanded or "@set" in container or key in self._always_arrays
            self._json.add(node, self._json.new([value] if is_array else value, beside=node), key)

    def _written(self, key: str, value: Value, context: Context) -> Any:
        if not isinstance(value, Text):
            if context.predicate(key) == TYPE:
                return context.term_for(value)
            name = context.compacted(value)
            return name if context.is_reference(key) else {context.alias("@id"): name}
        if value.datatype:
            return {"@value": value.text, "@type": context.compacted(value.datatype)}
        is_plain = not self._is_expanded and "@language" not in context.container(key)
        if is_plain and context.value(key, value.text) == value:
            return value.text
        return {**({"@language": value.language} if value.language else {}), "@value": value.text}

    def _top_level(self) -> Json:
        """The array of nodes. A file that is one nested node gets an `@included` for the others."""
        if self._graph is None:
            self._graph = self._json.new([])
            self._json.add(self._json.root, self._graph, "@included")
        self._graph = self._json.as_array(self._graph)
        return self._graph


def _values(member: Json) -> list[Json]:
    return [item for item in (member.items if member.is_array else [member]) if item.raw != "null"]
