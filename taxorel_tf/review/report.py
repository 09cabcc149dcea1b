"""The audit's page under its earlier name."""

from collections.abc import Sequence

from taxorel_tf.review.decisions_file import read_review
from taxorel_tf.review.findings import Finding
from taxorel_tf.review.page import write_page
from taxorel_tf.storage import PathLike
from taxorel_tf.taxonomy.concepts import Taxonomy


def write_report(
    findings: Sequence[Finding], taxonomy: Taxonomy, path: PathLike, decisions: PathLike | None
) -> None:
    write_page(path, findings, taxonomy, earlier=read_review(decisions))
