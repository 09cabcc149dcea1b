"""Makes accepted changes on a draft of the taxonomy, and says what became of each."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Literal, NamedTuple
from unicodedata import normalize

from taxorel_tf.formats.patching.xml_spans import without_controls
from taxorel_tf.formats.taxonomy.constraints import Constraints
from taxorel_tf.review.changes import Change
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy
from taxorel_tf.taxonomy.draft import Draft
from taxorel_tf.taxonomy.id_patterns import IdPattern

Status = Literal["made", "already_there", "does_not_fit", "cycle", "to_do"]

# A move goes before a removal, since a cycle and a doubtful edge may ask both of one edge.
_ORDER = ("create", "move", "remove", "add", "merge", "place")


class Outcome(NamedTuple):
    """`concept` is the id in the taxonomy of what was created, or took the change's term."""

    status: Status
    note: str = ""
    concept: str = ""


class _NotMade(Exception):
    def __init__(self, note: str, status: Status = "does_not_fit") -> None:
        self.outcome = Outcome(status, note)


class Plan:
    """`outcomes` are in the order of `changes`. `reserved` are ids that no new concept may get."""

    def __init__(
        self,
        taxonomy: Taxonomy,
        changes: Sequence[Change],
        constraints: Constraints,
        reserved: Iterable[str] = (),
    ) -> None:
        self._draft, self._constraints = Draft(taxonomy), constraints
        self._ids = {normalize("NFC", key): key for key in taxonomy.indices}
        # By id and term, since each list of new terms may number its rows from 1.
        self._new_ids: dict[tuple[str, str], str] = {}
        if new_terms := [one for one in changes if one.action == "create"]:
            self._pattern = IdPattern(taxonomy, reserved)
            self._chosen_ids = self._usable_ids(new_terms)
        outcomes: dict[int, Outcome] = {}
        waiting = sorted(range(len(changes)), key=lambda at: _ORDER.index(changes[at].action))
        # One change may clear the way for another, so those not made are tried again.
        for _, stage in groupby(waiting, lambda at: changes[at].action == "merge"):
            ready, tried = [*stage], -1
            while len(ready := [at for at in ready if _is_open(outcomes.get(at))]) != tried:
                outcomes |= {at: self._outcome(changes[at]) for at in ready}
                tried = len(ready)
        self.outcomes = [outcomes[at] for at in range(len(changes))]
        self.edits = self._draft.edits()

    def _outcome(self, change: Change) -> Outcome:
        try:
            if change.action == "place":
                return Outcome("to_do", "no parent was chosen")
            if change.action == "create":
                return self._create(change)
            return self._merge(change) if change.action == "merge" else self._relink(change)
        except _NotMade as refusal:
            return refusal.outcome

    def _find(self, key: str, term: str, *, is_new: bool = False) -> str:
        taxonomy = self._draft.taxonomy
        found = self._new_ids.get((key, term)) if is_new else self._ids.get(normalize("NFC", key))
        if found:
            return self._draft.current(found)
        if is_new:
            raise _NotMade(f"the new term “{term or key}” was not added")
        state = "is obsolete" if key in taxonomy.obsolete else "is not in the file"
        raise _NotMade(f"“{term or key}” {state}")

    def _new_parent(self, change: Change) -> str:
        if not change.new_parent:
            return ""
        return self._find(change.new_parent, change.new_parent_term, is_new=change.parent_is_new)

    def _term(self, key: str) -> str:
        return self._draft.concepts[key].term if key in self._draft.concepts else key

    def _relink(self, change: Change) -> Outcome:
        draft, new = self._draft, self._new_parent(change)
        # Where ids are paths, a concept that has moved has another.
        is_gone = normalize("NFC", change.id) not in self._ids
        if is_gone and self._constraints.is_single_parent and draft.child_named(change.term, new):
            return Outcome("already_there")
        child = self._find(change.id, change.term)
        old = self._ids.get(normalize("NFC", change.parent), change.parent)
        self._check_names(
            (child, change.term), (new or old, change.new_parent_term or change.parent_term)
        )
        parents = draft.parents[child]
        if old not in parents and (new in parents or not new):
            return Outcome("already_there")
        if old and old not in parents:
            raise _NotMade(f"it is no longer under “{change.parent_term or old}”")
        note = self._link(child, old, new)
        return Outcome("made", note if parents else "it now has no parent")

    def _check_names(self, *ends: tuple[str, str]) -> None:
        """Ids such as 7 and 12 are in many a file. One concept may be renamed, but hardly both."""
        concepts = self._draft.concepts
        if len(self._draft.taxonomy.languages) < 2 and all(
            term
            and key in concepts
            and term != key
            and term.casefold() != concepts[key].term.casefold()
            and term not in concepts[key].synonyms
            for key, term in ends
        ):
            raise _NotMade(f"in this file {ends[0][0]} is “{self._term(ends[0][0])}”")

    def _link(self, child: str, old: str, new: str) -> str:
        draft, note = self._draft, ""
        parents, above = draft.parents[child], draft.ancestors(new)
        if new not in parents and child in above:
            place = "the concept itself" if new == child else f"under “{self._term(child)}”"
            raise _NotMade(f"“{self._term(new)}” is {place}", "cycle")
        if self._constraints.is_single_parent and parents and not old:
            if (old := next(iter(parents))) not in above:
                raise _NotMade("this form of file gives a concept only one parent")
            note = f"moved, and still under “{self._term(old)}” through its new parent"
        if (child, parents.get(old, "")) in self._constraints.defining:
            if not new or new in parents:
                raise _NotMade("the edge is part of a logical definition; edit that instead")
            note = "its logical definition now names the new parent; check that it still holds"
        if new not in parents and (new or len(parents) == 1):
            self._check_siblings(child, new)
            self._check_depth(new, child)
        draft.relink(child, old, new)
        return note

    def _check_siblings(self, child: str, parent: str, but: str = "") -> None:
        twin = self._draft.child_named(self._term(child), parent)
        if self._constraints.has_unique_siblings and twin not in ("", child, but):
            place = f"“{self._term(parent)}”" if parent else "the top level"
            raise _NotMade(f"{place} already has a “{self._term(child)}”; merge the two instead")

    def _check_depth(self, parent: str, child: str = "") -> None:
        if (limit := self._constraints.max_depth) and parent:
            height = self._draft.height(child) if child else 1
            if len(self._draft.ancestors(parent)) + height > limit:
                raise _NotMade("the file has no column for a further level")

    def _usable_ids(self, changes: list[Change]) -> set[str]:
        """The ids that came with the new terms, unless they only number the rows of their list."""
        given = [change for change in changes if change.id != change.term]
        taken = [one for one in given if self._pattern.is_taken(one.id)]
        is_shared = len({one.id for one in given}) < len({(one.id, one.term) for one in given})
        if is_shared or any(one.id not in self._draft.named(one.term) for one in taken):
            return set()
        usable = {one.id for one in given if self._pattern.fits(one.id, one.term, one.new_parent)}
        for key in usable:
            self._pattern.reserve(key)
        return usable

    def _create(self, change: Change) -> Outcome:
        draft, parent = self._draft, self._new_parent(change)
        term, definition = map(one_line, (change.term, change.definition))
        if not term or (self._constraints.step and self._constraints.step in term):
            raise _NotMade("the term cannot stand in this file")
        namesakes = draft.named(term)
        known = self._new_ids.get((change.id, change.term)) or draft.child_named(term, parent)
        if not known and change.id != change.term and change.id in namesakes:
            known = change.id
        if known:
            self._remember(change, known)
            if not parent or parent in draft.parents[known]:
                return Outcome("already_there", concept=known)
            return Outcome("made", self._link(known, "", parent), known)
        if self._constraints.has_unique_terms and term in map(self._term, namesakes):
            raise _NotMade(f"the file tells concepts apart by name, and has a “{term}”")
        self._check_depth(parent)
        key = change.id if change.id in self._chosen_ids else self._pattern.new_id(term, parent)
        draft.create(
            Concept(key, term, definition, (*map(one_line, change.synonyms),), change.language)
        )
        draft.relink(key, new=parent)
        self._remember(change, key)
        return Outcome("made", "another concept has this term" if namesakes else "", key)

    def _remember(self, new_term: Change, key: str) -> None:
        # A decision that was written by a program may name its new parent by id alone.
        self._new_ids[new_term.id, new_term.term] = self._new_ids[new_term.id, ""] = key

    def _merge(self, change: Change) -> Outcome:
        draft, kept = self._draft, self._find(change.parent, change.parent_term)
        if change.is_new:
            is_added = draft.add_synonyms(kept, [one_line(change.term)])
            return Outcome("made" if is_added else "already_there", concept=kept)
        obsolete = draft.taxonomy.obsolete.get(change.id)
        is_deleted = not obsolete and normalize("NFC", change.id) not in self._ids
        if is_deleted or (obsolete and kept in (obsolete.replaced_by or [kept])):
            return Outcome("already_there", "it is no longer in use")
        if (gone := self._find(change.id, change.term)) == kept:
            return Outcome("already_there")
        self._check_names((change.id, change.term), (change.parent, change.parent_term))
        if (kept, draft.parents[kept].get(gone, "")) in self._constraints.defining:
            raise _NotMade("one is part of the other's logical definition; edit that first")
        above = draft.ancestors(kept)
        for child in draft.children[gone].keys() - {kept, gone}:
            if child in above:
                raise _NotMade(f"“{self._term(child)}” stands between the two", "cycle")
            self._check_siblings(child, kept, but=gone)
            if gone not in above:
                self._check_depth(kept, child)
        others = [
            up for up in draft.parents[gone] if up != gone and kept not in draft.ancestors(up)
        ]
        # The concept that stays keeps its own place, unless it has none but under the other.
        if gone in draft.parents[kept] or not (draft.parents[kept] or draft.children[kept]):
            for parent in others or [""]:
                self._check_siblings(kept, parent, but=gone)
            for parent in others:
                draft.relink(kept, gone, parent)
        moves = len(draft.children[gone].keys() - {kept, gone})
        notes = [f"{moves} {'child' if moves == 1 else 'children'} moved"] if moves else []
        if left := [f"“{self._term(up)}”" for up in others if up not in draft.ancestors(kept)]:
            notes.append(f"it was under {' and '.join(left)}, which “{self._term(kept)}” is not")
        if draft.concepts[gone].definition and not draft.concepts[kept].definition:
            notes.append(f"“{self._term(kept)}” has no definition, and does not take this one's")
        draft.merge(gone, kept)
        return Outcome("made", "; ".join(notes))


def one_line(text: str) -> str:
    """A new text as every format can hold it."""
    return normalize("NFC", " ".join(without_controls(text).split()))


def _is_open(outcome: Outcome | None) -> bool:
    return outcome is None or outcome.status in ("does_not_fit", "cycle")
