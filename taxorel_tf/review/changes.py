"""The edits to a taxonomy that a curator's decisions ask for.

The page's scripts/changes.js follows the same rules, and a test holds the two together.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from taxorel_tf.review.decisions import Decision
from taxorel_tf.review.findings import BROAD_MATCH, Candidate, Finding, Named

Action = Literal["add", "remove", "move", "merge", "create", "map", "place"]

SENTENCES: dict[str, str] = {
    "add": "Put {term} under {new}",
    "remove": "Take {term} from under {old}",
    "move": "Move {term} from {old} to {new}",
    "merge": "Merge {term} into {old}",
    "synonym": "Keep {term} as a name of {old}",
    "create": "Add {term} under {new}",
    "map": "Map {term} to {new}",
    "place": "Find a parent for {term}",
}
_NOT_JUDGED = "unreadable"
_NOBODY = Named("")


@dataclass(frozen=True)
class Change:
    """`parent` is the one that the concept leaves or is merged into; `new_parent` it gains.

    With `is_new`, `id` is that of a new term in its own list: `create` makes it a concept, with a
    `definition`, `synonyms` and `language`, and `merge` makes it a synonym of `parent`. With
    `parent_is_new`, `new_parent` is such an id. `map` relates a source concept to the target
    `new_parent` by `predicate`. `place` is work left to the curator.
    `children` are those that a merged concept had when it was reviewed, or None if unknown.
    """

    action: Action
    id: str
    term: str = ""
    parent: str = ""
    parent_term: str = ""
    new_parent: str = ""
    new_parent_term: str = ""
    parent_is_new: bool = False
    is_new: bool = False
    definition: str = ""
    synonyms: tuple[str, ...] = ()
    language: str = ""
    predicate: str = ""
    children: tuple[Named, ...] | None = field(default=None, compare=False)

    @property
    def sentence(self) -> str:
        """The change in words; namesakes are told apart by their ids."""
        ids = self.id, self.parent, self.new_parent
        terms = self.term, self.parent_term, self.new_parent_term
        concept, old, new = (
            f"“{term}” ({key})" if term and terms.count(term) > 1 else f"“{term or key}”"
            for key, term in zip(ids, terms, strict=True)
        )
        wording = "synonym" if self.action == "merge" and self.is_new else self.action
        sentence = SENTENCES[wording].format(term=concept, old=old, new=new)
        return f"{sentence} ({self.predicate})" if self.predicate else sentence


def accepted_changes(decisions: Iterable[Decision]) -> list[Change]:
    """The distinct changes, in the order of the decisions.

    A cycle and a doubtful edge may ask for the same change, under names of different ages. A new
    term is known by its name too, since its id may be a row number, which each list reuses.
    """
    distinct: dict[tuple[object, ...], Change] = {}
    for decision in decisions:
        for change in changes_of(decision):
            ids = change.id, change.parent, change.new_parent
            names = change.is_new and change.term, change.parent_is_new and change.new_parent_term
            distinct.setdefault((change.action, *ids, *names), change)
    return list(distinct.values())


def changes_of(decision: Decision) -> list[Change]:
    """What one decision asks for. That may be nothing, as for an edge that was not judged."""
    finding, choice = decision.finding, decision.choice
    concept, other = Named(finding.id, finding.term), Named(finding.parent, finding.parent_term)
    # A built taxonomy stands as proposed wherever the curator has not said otherwise.
    stands = finding.kind == "built_edge" and decision.verdict == "skip"
    if decision.verdict != "accept" and not stands:
        return []
    action = decision.remedy or _proposed_action(finding, has_choice=choice is not None)
    suggestion = None if finding.kind == "built_edge" else finding.suggestion
    choice = choice or suggestion or Candidate(other.id, other.term)
    match action:
        case "merge" | "absorb":
            ends = (concept, other) if action == "merge" else (other, concept)
            is_new = finding.kind == "known_term"
            return [replace(_change("merge", *ends), is_new=is_new, children=decision.children)]
        case "remove":
            return [_change("remove", concept, other)]
        case "move":
            old = finding.replaces or other
            return [] if old.id == choice.id else [_change("move", concept, old, choice)]
        case "add":
            return [_change("add", concept, new=choice)]
        case "map":
            predicate = choice.predicate or BROAD_MATCH
            return [replace(_change("map", concept, new=choice), predicate=predicate)]
        case "create":
            return _creation(finding, choice)
        case "place":
            return [_change("place", concept)]
    return []


def _proposed_action(finding: Finding, *, has_choice: bool) -> Action | None:
    """What accepting a finding does: as it stands, or with a parent that the curator chose."""
    has_parent = has_choice or finding.suggested_parent not in ("", finding.parent)
    match finding.kind:
        case "upside_down":
            return None
        case "missing_edge" | "lost_edge":
            return "move" if finding.replaces else "add"
        case "orphan" | "parentless_branch":
            return "add" if has_parent or finding.parent else "place"
        case "new_term":
            return "create" if has_parent else "place"
        case "known_term":
            return "create" if has_choice else "merge"
        case "mapping":
            return "map" if has_parent else None
        case "built_edge":
            if has_choice or not finding.parent:
                return "add" if has_choice else None
            return "merge" if finding.relation == "synonym" else "add"
        case "duplicate_term":
            return "merge"
    if has_parent:
        return "move"
    if finding.relation == _NOT_JUDGED:
        return None
    return "merge" if finding.relation == "synonym" else "remove"


def _creation(finding: Finding, parent: Candidate) -> list[Change]:
    """A new concept, and the moves of the parent's children that go under it."""
    created = _change("create", Named(finding.id, finding.term), new=parent)
    above, between = Named(parent.id, parent.term), Candidate(finding.id, finding.term, is_new=True)
    return [
        replace(
            created,
            is_new=True,
            definition=finding.definition,
            synonyms=finding.synonyms,
            language=finding.language,
        ),
        *(_change("move", child, above, between) for child in parent.children),
    ]


def _change(
    action: Action, concept: Named, old: Named = _NOBODY, new: Candidate | None = None
) -> Change:
    gained = (new.id, new.term, new.is_new) if new else ("", "", False)
    return Change(action, concept.id, concept.term, old.id, old.term, *gained)
