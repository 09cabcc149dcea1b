"""Edits to OWL's functional syntax, laid out as Protégé and ROBOT save it."""

import re

from taxorel_tf.formats.namespaces import STANDARD_PREFIXES
from taxorel_tf.formats.patching.owl_axioms import AxiomDocument, Expression, axiom_kind
from taxorel_tf.formats.patching.splices import Splices
from taxorel_tf.formats.patching.statements import TYPE, Pair, Text, Value, prefixed

_NAME = r"""<[^>]*>|[^\s()<"#=]+"""
_TOKEN = re.compile(
    r"(?:[\s=]++|#[^\n]*+)*+(?P<token>(?P<kind>\w+)\s*\(|\)"
    rf'|"(?P<text>(?:[^"\\]++|\\.)*+)"(?:@(?P<language>[\w-]+)|\^\^(?:{_NAME}))?|{_NAME})',
    re.DOTALL,
)


class FunctionalDocument(AxiomDocument):
    def __init__(self, text: str, base: str) -> None:
        self._prefixes: dict[str, str] = {}
        self._spellings: dict[str, str] = {}
        self._has_headings = "\n# Class: " in text
        ontology = self._parse(text)
        super().__init__(Splices(text), [part for part in ontology.parts if part.kind])

    def _parse(self, text: str) -> Expression:
        stack = [Expression("", 0)]
        at = 0
        while found := _TOKEN.match(text, at):
            token, at = found["token"], found.end()
            if token == ")":
                done = stack.pop()
                done.end = at
                if done.kind == "Prefix":
                    prefix, namespace = (text[part.start : part.end] for part in done.parts)
                    self._prefixes[prefix.removesuffix(":")] = namespace[1:-1]
                continue
            part = Expression(found["kind"] or "", found.start("token"), at)
            stack[-1].parts.append(part)
            if part.kind:
                stack.append(part)
            elif found["text"] is not None:
                part.value = Text(re.sub(r"\\(.)", r"\1", found["text"]), found["language"] or "")
            else:
                part.value = self._iri(token)
        return stack[0].parts[-1]

    def _iri(self, token: str) -> str:
        prefix, _, name = token.partition(":")
        namespace = self._prefixes.get(prefix) or STANDARD_PREFIXES.get(prefix, f"{prefix}:")
        iri = token[1:-1] if token.startswith("<") else namespace + name
        self._spellings.setdefault(iri, token)
        return iri

    def _class(self, iri: str) -> str:
        return self._spellings.get(iri) or prefixed(iri, self._prefixes) or f"<{iri}>"

    def _written(self, value: Value) -> str:
        if not isinstance(value, Text):
            return self._class(value)
        text = '"' + re.sub(r'["\\]', r"\\\g<0>", value.text) + '"'
        if value.datatype:
            return f"{text}^^{self._class(value.datatype)}"
        return f"{text}@{value.language}" if value.language else text

    def _add(self, subject: str, pairs: list[Pair], neighbour: str) -> None:
        name, own = self._class(subject), self._about[subject]
        block = []
        for predicate, value in pairs:
            kind = axiom_kind(predicate, value)
            if predicate == TYPE:
                self._insert_after(
                    self._last_of_kind(kind, subject), f"Declaration({kind}({name}))"
                )
                continue
            verb = "" if kind == "SubClassOf" else f"{self._class(predicate)} "
            axiom = f"{kind}({verb}{name} {self._written(value)})"
            if own:
                same_kind = [one for one in own if one.kind == kind]
                self._insert_after((same_kind or own)[-1], axiom)
            else:
                block.append(axiom)
        after = (self._about[neighbour] or [self._last])[-1]
        if block and self._has_headings:
            label = next((value.text for _, value in pairs if isinstance(value, Text)), name)
            self._splices.insert(after.end, f"\n\n# Class: {name} ({label})\n")
        for axiom in block:
            self._insert_after(after, axiom)
