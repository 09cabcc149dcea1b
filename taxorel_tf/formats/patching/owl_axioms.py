"""OWL's axioms as triples, for the two syntaxes that write an axiom at a time."""

from abc import ABC, abstractmethod
from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass, field

from taxorel_tf.formats.namespaces import OWL, RDFS
from taxorel_tf.formats.patching.splices import Splices
from taxorel_tf.formats.patching.statements import (
    FIRST,
    TYPE,
    Pair,
    Statement,
    StatementEdits,
    Value,
    new_blank,
)

SUBCLASS_OF = RDFS + "subClassOf"


@dataclass(eq=False, slots=True)
class Expression:
    """An axiom or a part of one: a `kind` with `parts`, or a name or literal with a `value`."""

    kind: str
    start: int
    end: int = 0
    parts: list["Expression"] = field(default_factory=list)
    value: Value = ""

    @property
    def arguments(self) -> list["Expression"]:
        return [part for part in self.parts if part.kind != "Annotation"]


def axiom_kind(predicate: str, value: Value) -> str:
    """The axiom that states a triple or, for a declaration, the kind of entity."""
    if predicate == TYPE:
        return str(value).removeprefix(OWL)
    return "SubClassOf" if predicate == SUBCLASS_OF else "AnnotationAssertion"


class AxiomDocument(ABC):
    def __init__(self, splices: Splices, axioms: list[Expression]) -> None:
        self._splices = splices
        self.statements: list[Statement] = []
        self._axioms: dict[Statement, Expression] = {}
        self._about: dict[Value, list[Expression]] = defaultdict(list)
        self._of_kind: dict[str, list[tuple[str, Expression]]] = defaultdict(list)
        self._last = axioms[-1]
        for axiom in axioms:
            if axiom.arguments:
                self._read(axiom, *axiom.arguments)
        for found in self._of_kind.values():
            found.sort(key=lambda one: one[0])

    @abstractmethod
    def _class(self, iri: str) -> str:
        """A named class, as an argument."""

    @abstractmethod
    def _add(self, subject: str, pairs: list[Pair], neighbour: str) -> None: ...

    def _read(self, axiom: Expression, first: Expression, *others: Expression) -> None:
        subject = first.value
        if axiom.kind == "Declaration":
            subject = subject or first.parts[0].value
            self.statements.append(Statement(str(subject), TYPE, OWL + first.kind))
            self._of_kind[first.kind].append((str(subject), axiom))
            return
        if axiom.kind == "AnnotationAssertion":
            subject = others[0].value
            self._record(axiom, str(subject), str(first.value), others[1])
        elif axiom.kind == "SubClassOf" and subject:
            self._record(axiom, str(subject), SUBCLASS_OF, others[0])
        elif axiom.kind == "EquivalentClasses":
            subject = next((part.value for part in (first, *others) if part.value), "")
            for part in (first, *others):
                if not part.value:
                    self._record(axiom, str(subject), OWL + "equivalentClass", part)
        else:
            return
        self._about[subject].append(axiom)
        self._of_kind[axiom.kind].append((str(subject), axiom))

    def _record(self, axiom: Expression, subject: str, predicate: str, part: Expression) -> None:
        value = part.value or new_blank()
        self.statements.append(Statement(subject, predicate, value, part.start, part.end))
        self._axioms[self.statements[-1]] = axiom
        if part.kind == "ObjectIntersectionOf":
            self.statements.append(
                Statement(str(value), OWL + "intersectionOf", cell := new_blank())
            )
            for member in part.parts:
                self._record(axiom, cell, FIRST, member)

    def patched(self, edits: StatementEdits) -> str:
        for statement, value in edits.replaced.items():
            self._splices.replace(statement.start, statement.end, self._class(value))
            # What was noted of the old edge, such as its source, is not true of the new one.
            axiom = self._axioms[statement]
            if statement not in edits.keeps_annotations:
                self._splices.replace(axiom.parts[0].start, axiom.arguments[0].start, "")
        for axiom in {self._axioms[statement] for statement in edits.removed}:
            self._splices.delete(axiom.start, axiom.end)
        for subject in sorted(edits.added):
            self._add(subject, edits.added[subject], edits.neighbours.get(subject, subject))
        return self._splices.result()

    def _last_of_kind(self, kind: str, subject: str) -> Expression:
        """Editors sort axioms by kind and then by subject: the one that a new one would follow."""
        found = self._of_kind[kind]
        at = bisect(found, subject, key=lambda one: one[0])
        return found[max(at - 1, 0)][1] if found else self._last

    def _insert_after(self, axiom: Expression, text: str) -> None:
        self._splices.insert(axiom.end, (self._splices.break_before(axiom.start) or " ") + text)
