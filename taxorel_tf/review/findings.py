"""What an audit reports."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, get_args

if TYPE_CHECKING:  # `--help` imports this module
    from taxorel_tf.taxonomy.concepts import Taxonomy

Level = Literal["error", "warning", "note"]
Kind = Literal[
    "doubtful_edge",
    "missing_edge",
    "cycle",
    "redundant_edge",
    "duplicate_term",
    "unknown_parent",
    "orphan",
]
LEVELS: tuple[Level, ...] = get_args(Level)  # worst first
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True)
class Finding:
    """One thing to review about the concept `id`.

    `parent` is the other end of the edge in question: for a `missing_edge` that of the absent
    edge, which is also the `suggested_parent`, and for a `duplicate_term` the other concept.
    `score` runs from 0 to 1, higher for worse. `message` says why, in a curator's words.
    """

    level: Level
    kind: Kind
    id: str
    term: str
    parent: str = ""
    parent_term: str = ""
    score: float = 0.0
    relation: str = ""
    suggested_parent: str = ""
    suggested_parent_term: str = ""
    message: str = ""

    @classmethod
    def about(
        cls,
        taxonomy: "Taxonomy",
        level: Level,
        kind: Kind,
        *,
        child: int,
        parent: int | None = None,
        suggested_parent: int | None = None,
        score: float,
        relation: str = "",
        message: str,
    ) -> "Finding":
        """A finding whose concepts are given by their places in `taxonomy.concepts`."""

        def named(place: int | None) -> tuple[str, str]:
            if place is None:
                return "", ""
            return taxonomy.concepts[place].id, taxonomy.concepts[place].term

        return cls(
            level,
            kind,
            *named(child),
            *named(parent),
            float(score),
            relation,
            *named(suggested_parent),
            message,
        )


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    """Sort by level, then by falling score; ties keep their order."""
    return sorted(findings, key=lambda finding: (LEVELS.index(finding.level), -finding.score))
