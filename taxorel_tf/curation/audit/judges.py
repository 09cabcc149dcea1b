"""What the audit keeps in a checkpoint as `curation/audit.json`; see benchmarks/fit_audit.py."""

from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from taxorel_tf.curation.learning.fitting import Rule
from taxorel_tf.curation.learning.network import Network
from taxorel_tf.errors import TaxorelError

JOB = "audit"


class Thresholds(NamedTuple):
    """Each is a probability or a share, but for `worse` and `paraphrase`."""

    sure: float  # an edge that is so likely to be grossly wrong is a warning
    likely: float  # and a note
    doubtful: float  # one of a taxonomy's worst few edges is listed from this score on
    missing: float  # and an absent one, from this chance that curators would add it
    sure_missing: float  # an absent edge that is so likely to have been lost is listed
    damaged: float  # at this rate of gross faults, the subtle ones count half
    change: float  # a changed edge is a warning from here on
    change_note: float
    worse: float  # by how much, in log-odds, new words must hurt an edge
    denied: float  # below this `is_a`, the model firmly denies an edge
    accepted: float  # and from this one on, it firmly accepts it
    paraphrase: float  # the similarity from which two definitions say the same
    offered: float  # the share of its child's choice with which a parent is shown
    suggested: float  # and with which it is suggested beside one that stays


@dataclass(frozen=True)
class Judges:
    """`ranker` scores a child's candidate parents, and the others give log-odds.

    `misplaced` tells planted edges from present ones, and `dropped` tells edges that were taken out
    from other absent ones. Both are likelihood ratios, to which a taxonomy's own rate is added.
    `removed` and `gained` are the odds that curators make that change in a kept taxonomy, and
    `changed` that a new or moved edge is wrong. `real_shares` were measured in fitting.
    """

    ranker: Network
    misplaced: Network
    dropped: Network
    removed: Rule
    gained: Rule
    changed: Rule
    thresholds: Thresholds
    real_shares: dict[str, float]

    def to_json(self) -> dict[str, Any]:
        def plain(value: Any) -> Any:
            if isinstance(value, Network):
                return value.to_json()
            return value if isinstance(value, dict) else value._asdict()

        return {field.name: plain(getattr(self, field.name)) for field in fields(self)}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Judges":
        try:
            return cls(
                Network.from_json(stored["ranker"]),
                Network.from_json(stored["misplaced"]),
                Network.from_json(stored["dropped"]),
                Rule(**stored["removed"]),
                Rule(**stored["gained"]),
                Rule(**stored["changed"]),
                Thresholds(**stored["thresholds"]),
                dict(stored["real_shares"]),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise TaxorelError(
                f"the checkpoint's curation/{JOB}.json is damaged ({error!r}); "
                "restore it, or delete it to use general weights"
            ) from error
