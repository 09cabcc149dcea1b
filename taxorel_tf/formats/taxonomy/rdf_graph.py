"""An RDF file's triples as plain strings, grouped by predicate."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from sys import intern

from pyoxigraph import Literal, NamedNode, Quad

from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.limits import MAX_EXPANSION, expansion_limit
from taxorel_tf.formats.namespaces import OWL, RDF, SKOS
from taxorel_tf.formats.taxonomy import rdf_terms as terms
from taxorel_tf.storage import PathLike

Text = tuple[str, str]  # and its language tag

_BLANK = "_:"
# These repeat an axiom in order to annotate it, and are a third of a large ontology.
_UNREAD = {f"{OWL}annotated{part}" for part in ("Source", "Property", "Target")}
_TEXT_HOLDERS = (f"{terms.SKOS_XL}literalForm", f"{RDF}value")


def is_named(node: str) -> bool:
    return not node.startswith(_BLANK) and node not in terms.BUILT_IN


class Graph:
    def __init__(self, triples: Iterable[Quad], path: PathLike) -> None:
        self.subjects: dict[str, None] = {}  # in the file's order
        # By predicate: (position in the file, subject, object) and (subject, text, tag).
        self.links: dict[str, list[tuple[int, str, str]]] = defaultdict(list)
        self.literals: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
        self._kinds: dict[str, dict[str, list[str]]] = {}
        characters_left = expansion_limit(Path(path).stat().st_size)
        last_node, subject = None, ""
        for position, triple in enumerate(triples):
            predicate, node, value = triple.predicate.value, triple.subject, triple.object
            if node != last_node:
                last_node = node
                subject = intern(node.value if type(node) is NamedNode else f"{_BLANK}{node}")
                self.subjects[subject] = None
            text = value.value if isinstance(value, (NamedNode, Literal)) else f"{_BLANK}{value}"
            characters_left -= len(subject) + len(predicate) + len(text)
            if characters_left < 0:
                problem = f"prefixes expand the file more than {MAX_EXPANSION} times"
                raise TaxorelError(f"{path}: {problem}")
            if predicate in _UNREAD:
                continue
            if type(value) is Literal:
                self.literals[predicate].append((subject, text, _recased(value.language)))
            else:
                self.links[predicate].append((position, subject, intern(text)))

    def objects(self, predicates: Iterable[str]) -> dict[str, list[str]]:
        """The resources that each subject has for any of `predicates`."""
        objects = defaultdict(list)
        for predicate in predicates:
            for _, subject, value in self.links.get(predicate, ()):
                objects[subject].append(value)
        return dict(objects)

    def with_kinds(self, iris: Sequence[str], by: str = terms.SUBPROPERTY_OF) -> list[str]:
        """`iris`, each of SKOS's followed by the file's own kinds of it (SKOS Primer, 4.7)."""
        if by not in self._kinds:
            self._kinds[by] = defaultdict(list)
            for _, kind, general in self.links.get(by, ()):
                # A file may hold SKOS's own schema, in which `broadMatch` is a kind of `broader`.
                if not kind.startswith(SKOS):
                    self._kinds[by][general].append(kind)
        found: dict[str, None] = {}
        for iri in iris:
            waiting = [iri]
            for term in waiting:
                if term not in found and iri.startswith((SKOS, terms.ISO_THES)):
                    waiting += self._kinds[by].get(term, ())
                found[term] = None
        return list(found)

    def texts(self, predicates: Sequence[str]) -> dict[str, list[Text]]:
        """Each subject's texts. SKOS lets a label or a note be a resource that holds its text."""
        held: dict[str, list[Text]] = defaultdict(list)
        for holder, text in self._texts(_TEXT_HOLDERS):
            held[holder].append(text)
        texts: dict[str, list[Text]] = defaultdict(list)
        for predicate in self.with_kinds(predicates):
            for subject, text in self._texts([predicate]):
                texts[subject].append(text)
            for _, subject, holder in self.links.get(predicate, ()):
                if holder in held:
                    texts[subject] += held[holder]
        return dict(texts)

    def _texts(self, predicates: Sequence[str]) -> Iterator[tuple[str, Text]]:
        for predicate in predicates:
            for subject, text, tag in self.literals.get(predicate, ()):
                if text := text.strip():
                    yield subject, (text, tag)


@lru_cache(maxsize=4096)
def _recased(tag: str | None) -> str:
    """A tag in its usual case, such as zh-Hant-TW: the parser lowers it."""
    tag = re.sub(r"-[a-z]{4}\b", lambda script: script[0].title(), tag or "")
    return re.sub(r"-[a-z]{2}\b", lambda region: region[0].upper(), tag)
