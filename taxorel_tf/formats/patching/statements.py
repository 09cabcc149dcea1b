"""A file of RDF or OWL, in any syntax, as triples that know where they are written."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple, Protocol
from urllib.parse import urljoin

from taxorel_tf.formats.namespaces import RDF, XSD

TYPE, FIRST, REST, NIL = (RDF + name for name in ("type", "first", "rest", "nil"))

_ABSOLUTE = re.compile(r"[A-Za-z][\w+.-]*:|_:")
_BLANK_NUMBERS = count()


class Text(NamedTuple):
    """A literal."""

    text: str
    language: str = ""
    datatype: str = ""


TRUE = Text("true", datatype=f"{XSD}boolean")

# An IRI, a blank node's label after "_:", or a literal.
Value = str | Text
Pair = tuple[str, Value]
Triple = tuple[str, str, Value]


@dataclass(eq=False, slots=True)
class Statement:
    """One occurrence of a triple. `start` and `end` bound the text that gives its value."""

    subject: str
    predicate: str
    value: Value
    start: int = 0
    end: int = 0


@dataclass
class StatementEdits:
    """`added` has predicates and values by subject. A new subject follows its `neighbour`."""

    removed: set[Statement] = field(default_factory=set)
    replaced: dict[Statement, str] = field(default_factory=dict)
    added: dict[str, list[Pair]] = field(default_factory=lambda: defaultdict(list))
    neighbours: dict[str, str] = field(default_factory=dict)
    # The replaced statements that still say the same, as their value was merged into the new one.
    keeps_annotations: set[Statement] = field(default_factory=set)


class Document(Protocol):
    statements: list[Statement]

    def patched(self, edits: StatementEdits) -> str: ...


def new_blank() -> str:
    return f"_: {next(_BLANK_NUMBERS)}"  # no file's label has a space


def is_blank(value: Value) -> bool:
    return isinstance(value, str) and value.startswith("_:")


def resolved(reference: str, base: str) -> str:
    if _ABSOLUTE.match(reference):
        return reference
    # urljoin drops an empty fragment, which ends many a namespace.
    return urljoin(base, reference).removesuffix("#") + "#" * reference.endswith("#")


def split_iri(iri: str) -> tuple[str, str]:
    """An IRI's namespace and local name."""
    at = max(map(iri.rfind, "#/:")) + 1
    return iri[:at], iri[at:]


def prefixed(iri: str, prefixes: dict[str, str]) -> str | None:
    """The shortest prefixed name for `iri` that needs no escapes.

    >>> prefixed("http://example.org/oak", {"ex": "http://example.org/"})
    'ex:oak'
    """
    names = (
        f"{prefix}:{iri.removeprefix(namespace)}"
        for prefix, namespace in prefixes.items()
        if iri.startswith(namespace) and re.fullmatch(r"\w([\w.-]*[\w-])?", iri[len(namespace) :])
    )
    return min(names, key=len, default=None)


def by_predicate(pairs: list[Pair]) -> dict[str, list[Value]]:
    values = defaultdict(list)
    for predicate, value in pairs:
        values[predicate].append(value)
    return values
