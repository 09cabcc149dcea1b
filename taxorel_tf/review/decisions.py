"""A curator's verdicts, and which findings they settle."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal
from unicodedata import normalize

from taxorel_tf.defaults import SUBCLASS_OF
from taxorel_tf.review.findings import Candidate, Finding, Job, Kind, Named

Verdict = Literal["accept", "reject", "skip"]
Remedy = Literal["", "remove", "add", "merge", "absorb"]
Key = tuple[str, ...]

# Kinds that ask one question share their verdicts: an orphan may gain a child and stay judged.
SAME_QUESTION: dict[Kind, Kind] = {
    "lost_edge": "missing_edge",
    "parentless_branch": "orphan",
    "known_term": "new_term",
}
ABOUT_ONE_CONCEPT = ("orphan", "mapping", "built_edge")


@dataclass(frozen=True)
class Decision:
    """`accept` means that the finding is right and a change should be made; `skip` leaves it open.

    The change is the suggested one, unless the curator made another `choice` of parent, or chose
    a `remedy`: only `remove` the edge, only `add` the new one, `merge` the concept into the
    finding's other one, or `absorb` that one. `children` are those of a concept that is merged
    away, or None if unknown.
    """

    finding: Finding
    verdict: Verdict
    choice: Candidate | None = None
    remedy: Remedy = ""
    note: str = ""
    children: tuple[Named, ...] | None = None


@dataclass(frozen=True)
class Review:
    """What the decisions file `source` holds.

    `taxonomy` names the file that `job` looked at, for `map` the target, and `predicate` is what
    it calls an edge. `subjects` names the file whose concepts were mapped. `reading` holds the
    options with which the user's own file was read. `records` are the decisions as the file has
    them, with any fields that their writer added.
    """

    decisions: Sequence[Decision] = ()
    predicate: str = SUBCLASS_OF
    source: str = ""
    job: Job = "audit"
    taxonomy: str = ""
    subjects: str = ""
    reading: Mapping[str, Any] = field(default_factory=dict)
    records: Sequence[Mapping[str, Any]] = ()


def key_of(finding: Finding) -> Key:
    """What makes two findings one: the question and the ids, but no score or suggestion."""
    other = finding.parent
    if finding.kind in ("missing_edge", "lost_edge"):
        other = finding.suggested_parent or other
    elif finding.kind in ("new_term", "known_term"):
        other = finding.term  # the ids of new terms are often row numbers, which each list reuses
    return _key(finding.kind, finding.id, other)


def keys_of(finding: Finding) -> list[Key]:
    """Every key whose verdict settles a finding, its own first."""
    return [key_of(finding), *(_key(*former) for former in finding.formerly)]


def _key(kind: Kind, concept: str, other: str) -> Key:
    kind = SAME_QUESTION.get(kind, kind)
    if kind == "upside_down":
        return kind, "", ""
    ends = [normalize("NFC", end) for end in (concept, "" if kind in ABOUT_ONE_CONCEPT else other)]
    return kind, *(sorted(ends) if kind == "duplicate_term" else ends)


def undecided(findings: Iterable[Finding], decisions: Iterable[Decision]) -> list[Finding]:
    """The findings that are neither accepted nor rejected. A group keeps its open members."""
    decided = {key_of(decision.finding) for decision in decisions if decision.verdict != "skip"}

    def is_open(finding: Finding) -> bool:
        return decided.isdisjoint(keys_of(finding))

    kept = []
    for finding in findings:
        if not finding.members:
            kept += [finding] if is_open(finding) else []
        elif members := tuple(filter(is_open, finding.members)):
            kept.append(members[0] if len(members) == 1 else replace(finding, members=members))
    return kept
