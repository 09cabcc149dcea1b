"""What `audit`, `place`, `map` and `build` put before a curator."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, get_args

if TYPE_CHECKING:  # `--help` imports this module
    from taxorel_tf.taxonomy.concepts import Taxonomy

Level = Literal["error", "warning", "note"]
Kind = Literal[
    "doubtful_edge",
    "missing_edge",
    "lost_edge",
    "cycle",
    "redundant_edge",
    "duplicate_term",
    "unknown_parent",
    "orphan",
    "parentless_branch",
    "upside_down",
    "new_term",
    "known_term",
    "mapping",
    "built_edge",
]
Job = Literal["audit", "place", "map", "build"]
LEVELS: tuple[Level, ...] = get_args(Level)  # worst first
KINDS: tuple[Kind, ...] = get_args(Kind)
# The fields of a finding that tables and decisions files hold.
COLUMNS = (
    "level",
    "kind",
    "id",
    "term",
    "parent",
    "parent_term",
    "score",
    "relation",
    "suggested_parent",
    "suggested_parent_term",
    "message",
)
EXACT_MATCH, BROAD_MATCH = "skos:exactMatch", "skos:broadMatch"


@dataclass(frozen=True)
class Named:
    """A concept, as far as a decisions file knows it."""

    id: str
    term: str = ""


@dataclass(frozen=True)
class Candidate:
    """A parent that a concept could be given, or a target that it could be mapped to.

    `is_new` marks a parent that is itself a new term. `children` are those of its children that
    would go under the new term. `predicate` is a mapping's: `EXACT_MATCH` or `BROAD_MATCH`.
    """

    id: str
    term: str = ""
    score: float | None = None
    is_new: bool = False
    children: tuple[Named, ...] = ()
    predicate: str = ""


@dataclass(frozen=True)
class SecondOpinion:
    """A large language model's answer about a finding, and the parent that it chose.

    `probability` is that the concept belongs under the finding's parent or, if it has none, under
    the suggested one.
    """

    model: str
    probability: float
    choice: str = ""
    choice_term: str = ""
    reason: str = ""


@dataclass(frozen=True)
class Finding:
    """One thing to review about the concept `id`.

    `parent` is the other end of the edge in question. For a `missing_edge` or `lost_edge` that is
    the absent edge, so it is also the `suggested_parent`, and `replaces` is a present parent that
    the concept would leave for it. For a `duplicate_term` or `known_term` it is the other concept.
    `score` runs from 0 to 1. `message` says why, in a curator's words.

    `alternatives` are the best few parents, best first, the suggested one among them. A finding
    with `members` stands for them all: a verdict on it is a verdict on each. `formerly` holds the
    (kind, id, parent) under which an earlier release reported the same thing. `definition`,
    `synonyms` and `language` are those of a new term, which no taxonomy holds yet.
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
    alternatives: tuple[Candidate, ...] = ()
    replaces: Named | None = None
    members: tuple["Finding", ...] = ()
    opinion: SecondOpinion | None = None
    formerly: tuple[tuple[Kind, str, str], ...] = ()
    definition: str = ""
    synonyms: tuple[str, ...] = ()
    language: str = ""

    @property
    def row(self) -> dict[str, Any]:
        """The finding's `COLUMNS`."""
        return {name: getattr(self, name) for name in COLUMNS}

    @property
    def suggestion(self) -> Candidate | None:
        """The suggested parent, with all that `alternatives` say of it."""
        if not self.suggested_parent:
            return None
        listed = (other for other in self.alternatives if other.id == self.suggested_parent)
        return next(listed, Candidate(self.suggested_parent, self.suggested_parent_term))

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
        **details: Any,
    ) -> "Finding":
        """A finding whose concepts are given by their indices in `taxonomy.concepts`."""

        def named(index: int | None) -> tuple[str, str]:
            if index is None:
                return "", ""
            return taxonomy.concepts[index].id, taxonomy.concepts[index].term

        return cls(
            level,
            kind,
            *named(child),
            *named(parent),
            float(score),
            relation,
            *named(suggested_parent),
            message,
            **details,
        )


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    """Sort by level, then by falling score; ties keep their order."""
    return sorted(findings, key=lambda finding: (LEVELS.index(finding.level), -finding.score))
