"""Changes as commands of the Knowledge Graph Change Language (KGCL).

The page's scripts/kgcl.js writes the same commands, and a test holds the two together.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import quote

from taxorel_tf.review.changes import Change
from taxorel_tf.review.findings import Named
from taxorel_tf.taxonomy.concepts import Taxonomy
from taxorel_tf.taxonomy.graph import Graph

_CURIE = re.compile(r"\w+:(?!/)[\w.-]+", re.ASCII)
_IRI = re.compile(r"https?://")
# KGCL has no escapes, so such text could close its quotes or its line.
_UNQUOTABLE = re.compile(r"['\\\x00-\x1f\x7f-\x9f\u2028\u2029]")
_UNSAFE_IN_ID = re.compile(r'[\s<>"\\\x00-\x1f\x7f-\x9f\ufeff]')


@dataclass
class Script:
    """Distinct commands in order, and a sentence for each thing that they leave out."""

    predicate: str
    commands: dict[str, None] = field(default_factory=dict)
    omissions: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(f"{command}\n" for command in self.commands)

    def add(self, command: str) -> None:
        self.commands[command] = None

    def edge(self, verb: str, child: Named, parent: Named) -> str:
        return f"{verb} edge {_node(child)} {_node(Named(self.predicate))} {_node(parent)}"

    def add_text(self, change: Change, command: str, text: str, concept: Named) -> None:
        if _UNQUOTABLE.search(text):
            self.omit(change, f"KGCL cannot quote “{text}”")
        else:
            self.add(command.format(f"'{text}'", _node(concept)))

    def omit(self, change: Change, reason: str) -> None:
        self.omissions.append(f"{change.sentence}: {reason}")


class _Relatives:
    """The parents and children of a taxonomy's concepts, by id."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy, self._graph = taxonomy, Graph.of(taxonomy)

    def __contains__(self, concept: str) -> bool:
        return concept in self._taxonomy.indices

    def children(self, concept: str) -> Sequence[Named]:
        return self._named(self._graph.children, concept)

    def parents(self, concept: str) -> Sequence[Named]:
        return self._named(self._graph.parents, concept)

    def _named(self, neighbours: Sequence[Sequence[int]], concept: str) -> list[Named]:
        indices = neighbours[self._taxonomy.indices[concept]] if concept in self else []
        return [
            Named(one.id, one.term) for one in map(self._taxonomy.concepts.__getitem__, indices)
        ]


def kgcl(changes: Sequence[Change], predicate: str, taxonomy: Taxonomy | None = None) -> Script:
    """The commands for `changes`: new concepts, then edges, then merges.

    A merged concept's children are taken from `taxonomy`, or else from the change.

    >>> print(kgcl([Change("add", "FOOD:7", new_parent="FOOD:2")], "skos:broader").text, end="")
    create edge FOOD:7 skos:broader FOOD:2
    """
    script = Script(predicate)
    merges = _merges(changes, script)
    created: dict[str, str] = {}
    for change in changes:
        if _create(change, created, script):
            created[change.id] = change.term
    for change in changes:
        if change.action in ("add", "remove", "move") or (
            change.action == "create" and created.get(change.id) == change.term
        ):
            parent = Named(change.new_parent, change.new_parent_term)
            if change.parent_is_new and not _is_created(parent, created):
                script.omit(change, "its new parent is not created")
            elif change.id in merges and not change.is_new:
                script.omit(change, "the concept is merged away")
            else:
                _edit_edges(change, merges, script)
        elif change.action == "merge" and change.is_new:
            known = _survivor(Named(change.parent, change.parent_term), merges)
            if change.term != known.term:
                script.add_text(change, "create exact synonym {} for {}", change.term, known)
        elif change.action in ("map", "place"):
            script.omit(change, "KGCL has no such command")
    relatives = _Relatives(taxonomy or Taxonomy.of([], []))
    for merge in merges.values():
        _move_children(merge, merges, relatives, script)
    for merged in (Named(merge.id, merge.term) for merge in merges.values()):
        script.add(f"obsolete {_node(merged)} with replacement {_node(_survivor(merged, merges))}")
    return script


def _merges(changes: Sequence[Change], script: Script) -> dict[str, Change]:
    """The merges that can all be made, by the id that each does away with."""
    merges: dict[str, Change] = {}
    for change in changes:
        if change.action == "merge" and not change.is_new:
            if change.id in merges or _survivor(Named(change.parent), merges).id == change.id:
                script.omit(change, "an earlier merge rules it out")
            else:
                merges[change.id] = change
    return merges


def _survivor(concept: Named, merges: dict[str, Change]) -> Named:
    while merge := merges.get(concept.id):
        concept = Named(merge.parent, merge.parent_term)
    return concept


def _is_created(concept: Named, created: dict[str, str]) -> bool:
    return concept.id in created and concept.term in ("", created[concept.id])


def _create(change: Change, created: dict[str, str], script: Script) -> bool:
    if change.action != "create":
        return False
    if not (_CURIE.fullmatch(change.id) or _IRI.match(change.id)):
        script.omit(change, "KGCL needs a CURIE or IRI as the new term's id")
        return False
    if created.get(change.id, change.term) != change.term:
        script.omit(change, "another new term has its id")
        return False
    concept = Named(change.id, change.term)
    script.add_text(change, "create node {1} {0}", change.term, concept)
    if _UNQUOTABLE.search(change.term):
        return False
    if change.definition:
        script.add_text(change, "add definition {} to {}", change.definition, concept)
    for synonym in change.synonyms:
        script.add_text(change, "create exact synonym {} for {}", synonym, concept)
    return True


def _edit_edges(change: Change, merges: dict[str, Change], script: Script) -> None:
    """A move is two commands, as KGCL's consumers do not agree on `move`."""
    concept = Named(change.id, change.term)
    if change.parent:
        script.add(script.edge("delete", concept, Named(change.parent, change.parent_term)))
    parent = _survivor(Named(change.new_parent, change.new_parent_term), merges)
    if parent.id == change.id:
        script.omit(change, "its new parent is merged into it")
    elif parent.id:
        script.add(script.edge("create", concept, parent))


def _move_children(
    merge: Change, merges: dict[str, Change], relatives: _Relatives, script: Script
) -> None:
    """OAK's `obsolete` hands the children to the old parents, so they are moved first."""
    merged = Named(merge.id, merge.term)
    survivor = _survivor(merged, merges)
    children = relatives.children(merge.id) if merge.id in relatives else merge.children
    if children is None:
        script.omit(merge, "any children are not moved; give --taxonomy to move them")
    placed = {child.id for child in relatives.children(survivor.id)}
    for child in children or ():
        if (deletion := script.edge("delete", child, merged)) in script.commands:
            continue
        script.add(deletion)
        if child.id != survivor.id:
            if child.id not in placed and child.id not in merges:
                script.add(script.edge("create", child, survivor))
        elif merge.id not in relatives:
            script.omit(merge, "its parents are not passed on; give --taxonomy to pass them on")
        else:  # merged into its own child, which takes its place
            for parent in relatives.parents(merge.id):
                if (heir := _survivor(parent, merges)).id != survivor.id:
                    script.add(script.edge("create", survivor, heir))


def _node(concept: Named) -> str:
    if _CURIE.fullmatch(concept.id):
        return concept.id
    if concept.id == concept.term and not _UNQUOTABLE.search(concept.id):
        return f"'{concept.id}'"
    return "<" + _UNSAFE_IN_ID.sub(lambda unsafe: quote(unsafe[0]), concept.id) + ">"
