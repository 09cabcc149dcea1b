"""Auditing a taxonomy."""

import pandas as pd

from taxorel_tf.api.arguments import check_count
from taxorel_tf.api.loading import ModelLike, load
from taxorel_tf.checkpoint import SHIPPED
from taxorel_tf.defaults import FINDINGS_A_KIND
from taxorel_tf.formats.taxonomy import TaxonomyLike, read_taxonomy
from taxorel_tf.storage import PathLike, refuse_to_overwrite


def audit(
    taxonomy: TaxonomyLike,
    *,
    all_edges: bool = False,
    limit: int = FINDINGS_A_KIND,
    decisions: PathLike | None = None,
    report: PathLike | None = None,
    language: str = "en",
    checkpoint: ModelLike = SHIPPED,
) -> pd.DataFrame:
    """What is probably wrong in a taxonomy, worst first, less what `decisions` has judged.

    With `report`, the findings are also written there as an HTML page for review.
    """
    from taxorel_tf.curation.audit.run import audit_taxonomy, findings_table
    from taxorel_tf.curation.encodings import Encoder
    from taxorel_tf.review.decisions import read_decisions

    check_count("limit", limit)
    tree, earlier = read_taxonomy(taxonomy, language=language), read_decisions(decisions)
    if report is not None:
        refuse_to_overwrite(report, [tree.source, decisions])
    encoder = Encoder(load(checkpoint))
    findings = audit_taxonomy(tree, encoder, all_edges=all_edges, limit=limit, decisions=earlier)
    if report is not None:
        from taxorel_tf.review.report import write_report

        write_report(findings, tree, report, decisions)
    return findings_table(findings)
