"""The review page: one HTML file with its data, style and script inside."""

from collections.abc import Mapping, Sequence
from typing import Any

from taxorel_tf.review.decisions import Review
from taxorel_tf.review.findings import Finding, Job, Level
from taxorel_tf.storage import PathLike
from taxorel_tf.taxonomy.concepts import Taxonomy


def write_page(
    path: PathLike,
    findings: Sequence[Finding],
    taxonomy: Taxonomy,
    *,
    job: Job = "audit",
    earlier: Review | None = None,
    source: Taxonomy | None = None,
    reading: Mapping[str, Any] | None = None,
    left_out: int = 0,
    real_shares: Mapping[Level, float | str] | None = None,
    remarks: Sequence[str] = (),
) -> None:
    """Write the page on which `findings` about `taxonomy` are reviewed."""
    from taxorel_tf.review.report import write_report

    write_report(findings, taxonomy, path, (earlier and earlier.source) or None)
