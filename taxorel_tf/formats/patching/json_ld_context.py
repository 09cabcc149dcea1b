"""The part of a JSON-LD context that an edit needs: terms, prefixes, the base and the language."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from taxorel_tf.formats.patching.json_layout import Json
from taxorel_tf.formats.patching.statements import TYPE, Text, Value, prefixed, resolved


@dataclass(frozen=True)
class Context:
    base: str
    terms: dict[str, Any] = field(default_factory=dict)

    def extended(self, contexts: Any) -> "Context":
        terms = dict(self.terms)
        for context in contexts if isinstance(contexts, list) else [contexts]:
            terms = terms | context if context else {}
        return Context(resolved(terms.get("@base") or self.base, self.base), terms)

    def definition(self, key: str) -> dict[str, Any]:
        found = self.terms.get(key, {})
        return found if isinstance(found, dict) else {"@id": found}

    def container(self, key: str) -> str:
        return str(self.definition(key).get("@container", ""))

    def is_reference(self, key: str) -> bool:
        """Whether a string under `key` is an IRI."""
        return self.definition(key).get("@type") in ("@id", "@vocab")

    def iri(self, name: str) -> str:
        prefix, colon, rest = name.partition(":")
        if colon and prefix in self.terms and not rest.startswith("//"):
            return self.term_iri(prefix) + rest
        return resolved(name, self.base)

    def term_iri(self, key: str) -> str:
        """What a key stands for: an IRI, a keyword, or nothing."""
        if key.startswith("@"):
            return key
        definition = self.definition(key)
        name = definition.get("@reverse") or definition.get("@id", key) or "@none"
        if name.startswith("@"):
            return name
        return self.iri(name) if ":" in name else (self.terms.get("@vocab") or "") + name

    def predicate(self, key: str) -> str:
        return TYPE if (iri := self.term_iri(key)) == "@type" else iri

    def value(self, key: str, scalar: Any) -> Value:
        definition = self.definition(key)
        if self.predicate(key) == TYPE or definition.get("@type") == "@vocab":
            return self.term_iri(str(scalar))
        if self.is_reference(key):
            return self.iri(str(scalar))
        return Text(str(scalar), definition.get("@language", self.terms.get("@language")) or "")

    def alias(self, keyword: str) -> str:
        return self._keys.get(keyword, [keyword])[0]

    def member(self, node: Json, keyword: str) -> Json | None:
        return (node.get(keyword) or node.get(self.alias(keyword))) if node.is_object else None

    def compacted(self, iri: str) -> str:
        return prefixed(iri, self._prefixes) or iri

    def key_for(self, predicate: str, value: Value, present: list[str]) -> str:
        """A key under which `value` can stand, if possible one that the node has."""
        if predicate == TYPE:
            return self.alias("@type")
        is_tagged = isinstance(value, Text) and value.language
        for key in [*present, *self._keys.get(predicate, ())]:
            is_fit = is_tagged or "@language" not in self.container(key)
            if (
                is_fit
                and self.term_iri(key) == predicate
                and "@reverse" not in self.definition(key)
            ):
                return key
        return self.term_for(predicate)

    def term_for(self, iri: str) -> str:
        """A name for a property or a type."""
        name = iri.removeprefix(self.terms.get("@vocab") or "")
        return name if name.isalnum() and name not in self.terms else self.compacted(iri)

    @cached_property
    def _keys(self) -> dict[str, list[str]]:
        keys: dict[str, list[str]] = {}
        for key in self.terms:
            keys.setdefault(self.term_iri(key), []).append(key)
        return keys

    @cached_property
    def _prefixes(self) -> dict[str, str]:
        return {
            key: iri
            for key, iri in self.terms.items()
            if isinstance(iri, str) and not key.startswith("@") and iri.endswith(tuple("#/:"))
        }
