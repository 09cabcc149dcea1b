"""What a check gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from taxorel_tf.review.findings import Finding, Level


@dataclass(frozen=True)
class Result:
    """`summary` says what was judged, and `real_shares` how far each level can be trusted.

    `left_out` counts the findings that a limit has cut.
    """

    findings: list[Finding]
    summary: str = ""
    real_shares: Mapping[Level, str] = field(default_factory=dict)
    left_out: int = 0
