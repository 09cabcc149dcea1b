"""Many findings with one cause are one finding."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import replace

from taxorel_tf.models.labels import UNREADABLE
from taxorel_tf.review.findings import Finding

_TERMS_NAMED = 3
# Fewer than these are quicker to decide one by one, or may have several causes.
_SEVERAL, _MANY = 5, 25


def grouped(findings: list[Finding]) -> list[Finding]:
    """Each group stands where its first member did."""
    causes = list(map(_cause, findings))
    members = defaultdict(list)
    for finding, (key, *_) in zip(findings, causes, strict=True):
        members[finding.kind, finding.level, key].append(finding)
    kept = []
    for finding, (key, least, summary) in zip(findings, causes, strict=True):
        group = members[finding.kind, finding.level, key]
        if not summary or len(group) < least:
            kept.append(finding)
        elif finding is group[0]:
            message = f"{summary} This holds for {len(group)} concepts: {_named(group)}."
            kept.append(replace(finding, members=tuple(group), message=message))
    return kept


def _cause(finding: Finding) -> tuple[Hashable, int, str]:
    """What the findings of a group share, how many make one, and what is said of them all."""
    parent, suggested = finding.parent_term, finding.suggested_parent_term
    match finding.kind:
        case "unknown_parent":
            return (finding.parent, finding.suggested_parent), 2, finding.message
        case "doubtful_edge" if finding.relation == UNREADABLE:
            return UNREADABLE, 2, finding.message
        case "doubtful_edge" if suggested:
            key = finding.parent, finding.suggested_parent
            return key, _SEVERAL, f"Children of “{parent}” fit better under “{suggested}”."
        case "doubtful_edge":
            return finding.parent, _SEVERAL, f"Children of “{parent}” do not read as kinds of it."
        case "missing_edge" | "lost_edge":
            verb = "are not" if finding.kind == "missing_edge" else "are no longer"
            return (
                finding.parent,
                _SEVERAL,
                f"Concepts that read as kinds of “{parent}” {verb} under it.",
            )
        case "duplicate_term":
            return finding.parent, _SEVERAL, finding.message
        case "orphan" if not suggested:
            return "", _MANY, "Concepts have no parent and no children."
        case "redundant_edge":
            return finding.parent, _SEVERAL, f"Edges to “{parent}” are implied by other edges."
    return None, 0, ""


def _named(group: Iterable[Finding]) -> str:
    terms = [f"“{finding.term}”" for finding in group]
    rest = f" and {len(terms) - _TERMS_NAMED} more" if len(terms) > _TERMS_NAMED else ""
    return ", ".join(terms[:_TERMS_NAMED]) + rest
