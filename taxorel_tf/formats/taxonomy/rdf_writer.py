"""Edits a thesaurus or an ontology in any syntax. A merged concept is marked as deprecated."""

import logging
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from taxorel_tf.formats.namespaces import OWL, RDF, RDFS, SKOS
from taxorel_tf.formats.patching.json_ld import JsonLdDocument
from taxorel_tf.formats.patching.owl_functional import FunctionalDocument
from taxorel_tf.formats.patching.owl_xml import OwlXmlDocument
from taxorel_tf.formats.patching.rdf_xml import RdfXmlDocument
from taxorel_tf.formats.patching.statements import (
    FIRST,
    REST,
    Document,
    Pair,
    Statement,
    StatementEdits,
    Text,
    Triple,
    is_blank,
)
from taxorel_tf.formats.patching.turtle import TurtleDocument
from taxorel_tf.formats.taxonomy import rdf_terms as terms
from taxorel_tf.formats.taxonomy.constraints import is_defining
from taxorel_tf.formats.taxonomy.rdf_closure import infer_again
from taxorel_tf.formats.taxonomy.rdf_conventions import Conventions
from taxorel_tf.formats.taxonomy.rdf_rewriter import RewrittenDocument
from taxorel_tf.formats.taxonomy.rdf_triples import BASE, read_triples
from taxorel_tf.storage import PathLike
from taxorel_tf.taxonomy.edits import Edits, Link

_DOCUMENTS: dict[str, Callable[[str, str], Document]] = {
    "turtle": TurtleDocument,
    "ntriples": TurtleDocument,
    "xml": RdfXmlDocument,
    "jsonld": JsonLdDocument,
    "ofn": FunctionalDocument,
    "owx": OwlXmlDocument,
}
_SOURCE, _PROPERTY, _TARGET = (f"{OWL}annotated{end}" for end in ("Source", "Property", "Target"))
_INTO_INTERSECTIONS = (
    terms.SUBCLASS_OF,
    f"{OWL}equivalentClass",
    f"{OWL}intersectionOf",
    FIRST,
    REST,
)
_TOP_CONCEPT_OF, _HAS_TOP_CONCEPT = f"{SKOS}topConceptOf", f"{SKOS}hasTopConcept"

log = logging.getLogger(__name__)


def write(text: str, edits: Edits) -> str:
    try:
        document = _DOCUMENTS[edits.taxonomy.origin.syntax](text, BASE)
    except (LookupError, StopIteration, TypeError) as error:
        # The reader's parser knows more of each syntax than is needed to patch most files.
        raise SyntaxError("it uses a part of its syntax that taxorel can only read") from error
    return document.patched(_Editor(document.statements, edits).changes)


def write_anew(path: PathLike, text: str, edits: Edits) -> str:
    syntax = edits.taxonomy.origin.syntax
    document = RewrittenDocument(read_triples(path, syntax), text, syntax)
    return document.patched(_Editor(document.statements, edits).changes)


class _Editor:
    def __init__(self, statements: list[Statement], edits: Edits) -> None:
        self._statements, self._edits, self._origin = statements, edits, edits.taxonomy.origin
        self._conventions = Conventions(edits.taxonomy, statements)
        self._about = self._conventions.about
        self._indices: dict[str, dict[Pair, list[Statement]]] = {}
        self.changes = StatementEdits()
        self._add(one for key in sorted(edits.created) for one in self._description(key))
        for link in edits.lost:
            self._change_edge(link)
        usual = self._usual_predicates()
        for child, parent in edits.added:
            self._add((parent, via, child) if down else (child, via, parent) for via, down in usual)
        for key, names in edits.synonyms.items():
            if self._conventions.is_labelled(key):
                self._add(self._conventions.synonyms(key, names, edits.concept(key).language))
        for gone, kept in edits.merged.items():
            self._add(self._conventions.obsoletion(gone, kept))
            self.changes.removed.update(self._having(gone, terms.DEPRECATED))
        infer_again(statements, edits, self.changes)
        self._drop_root_marks()
        self._follow_annotations()
        self._keep_unlinked()
        self._declare_properties()
        self._warn_of_leftovers()
        ids = sorted(key for key in edits.taxonomy.indices if self._about[key])
        for key in self.changes.added:
            if ids and not self._about[key]:
                self.changes.neighbours.setdefault(key, ids[bisect(ids, key) - 1])

    def _add(self, triples: Iterable[Triple]) -> None:
        for subject, predicate, value in triples:
            self.changes.added[subject].append((predicate, value))

    def _having(self, subject: str, *predicates: str) -> list[Statement]:
        return [one for one in self._about[subject] if one.predicate in predicates]

    def _description(self, key: str) -> list[Triple]:
        return self._conventions.description(self._edits.created[key], self._edits.relative(key))

    def _usual_predicates(self) -> list[tuple[str, bool]]:
        """Those with which most edges are stated, and whether each leads downward."""
        ways = Counter(
            frozenset((one.via, one.text == "inverse") for one in mentions if not is_defining(one))
            for mentions in self._origin.edges.values()
        )
        del ways[frozenset()]
        standard = terms.BROADER if self._origin.form == "skos" else terms.SUBCLASS_OF
        return sorted(ways.most_common(1)[0][0]) if ways else [(standard, False)]

    def _stating(self, subject: str, predicate: str, value: str | Text) -> list[Statement]:
        """Indexed when first asked for, since a parent may list very many children."""
        if subject not in self._indices:
            index = self._indices.setdefault(subject, defaultdict(list))
            for one in self._about[subject]:
                plain = Text(one.value.text.strip()) if isinstance(one.value, Text) else one.value
                index[one.predicate, plain].append(one)
        return self._indices[subject][predicate, value]

    def _change_edge(self, link: Link) -> None:
        (child, parent), new, changes = link, self._edits.moved.get(link), self.changes
        upward: list[Statement] = []
        downward: list[Statement] = []
        for mention in self._origin.edges[link]:
            if is_defining(mention):
                if successor := self._edits.successor(link):
                    changes.replaced |= dict.fromkeys(self._genera(link), successor)
            elif mention.text == "inverse":
                downward += self._stating(parent, mention.via, child)
            elif mention.text:  # the other end is mistyped as a text
                upward += self._stating(child, mention.via, Text(mention.text))
                downward += self._stating(parent, mention.via, Text(mention.text))
            else:
                upward += self._stating(child, mention.via, parent)
        changes.removed.update(downward if new else upward + downward)
        if new:
            changes.replaced |= dict.fromkeys(upward, new)
            self._add({(new, one.predicate, child): None for one in downward})
        if self._edits.merged.get(parent) == self._edits.successor(link):
            changes.keeps_annotations.update([*upward, *self._genera(link)])

    def _genera(self, link: Link) -> list[Statement]:
        """Where the parent is a member of one of the child's intersections."""
        found, nodes = [], [link[0]]
        for node in nodes:
            for one in self._having(node, *_INTO_INTERSECTIONS):
                if one.predicate == FIRST and one.value == link[1]:
                    found.append(one)
                elif is_blank(one.value) and one.value not in nodes:
                    nodes.append(str(one.value))
        return found

    def _drop_root_marks(self) -> None:
        """A concept that gains a parent, or is merged away, is no top concept."""
        keys = {child for child, _ in self._edits.added} | self._edits.merged.keys()
        self.changes.removed.update(
            one
            for one in self._statements
            if (one.predicate == _HAS_TOP_CONCEPT and one.value in keys)
            or (one.subject in keys and one.predicate == _TOP_CONCEPT_OF)
            or (
                one.subject in keys
                and (one.predicate, one.value) == (terms.SUBCLASS_OF, f"{OWL}Thing")
            )
        )
        # `topConceptOf` implies `inScheme`, which must not be lost with it.
        for key in keys - self._edits.merged.keys():
            schemes = self._conventions.values(key, f"{SKOS}inScheme")
            tops = self._conventions.values(key, _TOP_CONCEPT_OF)
            self._add((key, f"{SKOS}inScheme", scheme) for scheme in tops if scheme not in schemes)

    def _follow_annotations(self) -> None:
        """An `owl:Axiom` repeats the edge that it annotates, and would bring it back."""
        changes = self.changes
        changed = {
            (one.subject, one.predicate, one.value): one
            for one in (*changes.removed, *changes.replaced)
        }
        for target in (one for one in self._statements if one.predicate == _TARGET):
            ends = (self._conventions.values(target.subject, end) for end in (_SOURCE, _PROPERTY))
            edge = changed.get((*(str(end[0]) for end in ends if end), target.value))  # type: ignore[arg-type]
            if edge in changes.keeps_annotations and edge in changes.replaced:
                changes.replaced[target] = changes.replaced[edge]
            elif edge:
                changes.removed.update(self._about[target.subject])

    def _keep_unlinked(self) -> None:
        """Only its edges made a concept of a resource that has a label and no type."""
        unlinked = {key for link in self._edits.lost for key in link}
        unlinked -= {key for link in self._edits.links for key in link}
        for key in sorted(unlinked & self._edits.taxonomy.indices.keys()):
            if self._conventions.is_labelled(key) and not self._having(key, terms.TYPE):
                self._add([(key, terms.TYPE, self._conventions.type)])

    def _declare_properties(self) -> None:
        """OWL 2 DL wants each property declared. Do so if the file does."""
        kind = f"{OWL}AnnotationProperty"
        declared = [one.subject for one in self._statements if one.value == kind]
        if self._origin.form == "owl" and declared:
            used = {predicate for pairs in self.changes.added.values() for predicate, _ in pairs}
            used -= {one.predicate for one in self._statements}
            for iri in sorted(used):
                if not iri.startswith((RDF, RDFS, OWL)) and not self._about[iri]:
                    self._add([(iri, terms.TYPE, kind)])
                    self.changes.neighbours[iri] = declared[-1]

    def _warn_of_leftovers(self) -> None:
        changes = self.changes
        left = [
            one
            for one in self._statements
            if one not in changes.removed and one not in changes.replaced
        ]
        mentions = Counter(one.value for one in left if one.predicate != _SOURCE)
        for gone in self._edits.merged:
            if mentions[gone]:
                term = self._edits.concept(gone).term
                log.warning("Statements that still point at “%s”: %d", term, mentions[gone])
