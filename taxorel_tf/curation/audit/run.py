"""An audit: the model's doubts and the structural faults, as one queue for review."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import fields, replace

import numpy as np
import pandas as pd

from taxorel_tf.curation.audit.edge_findings import edge_findings
from taxorel_tf.curation.audit.structure import structural_findings
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.models.labels import UNREADABLE
from taxorel_tf.review.decisions import Decision, undecided
from taxorel_tf.review.findings import Finding, worst_first
from taxorel_tf.taxonomy.concepts import Taxonomy

log = logging.getLogger(__name__)


def audit_taxonomy(
    taxonomy: Taxonomy,
    encoder: Encoder,
    *,
    all_edges: bool,
    limit: int,
    decisions: Iterable[Decision],
) -> list[Finding]:
    """The undecided findings, worst first: all errors, and at most `limit` of each other kind."""
    taxonomy = _in_order_of_id(taxonomy)
    findings, weakness = edge_findings(
        taxonomy, EncodedTaxonomy(taxonomy, encoder), all_edges=all_edges
    )
    findings = worst_first(undecided(structural_findings(taxonomy, weakness) + findings, decisions))
    return findings if all_edges else _shortened(findings, limit)


def findings_table(findings: Iterable[Finding]) -> pd.DataFrame:
    """A row for each finding, with no score for an edge that the model cannot read."""
    columns = [field.name for field in fields(Finding)]
    table = pd.DataFrame(map(vars, findings), columns=columns).astype({"score": float})
    return table.assign(score=table["score"].mask(table["relation"] == UNREADABLE))


def _in_order_of_id(taxonomy: Taxonomy) -> Taxonomy:
    """So that sorting a file's rows changes no finding."""
    order = sorted(range(len(taxonomy.concepts)), key=lambda place: taxonomy.concepts[place].id)
    moved_to = np.argsort(order)
    return replace(
        taxonomy,
        concepts=[taxonomy.concepts[place] for place in order],
        edges=np.unique(moved_to[taxonomy.edges], axis=0),
        unknown_parents=sorted((int(moved_to[low]), up) for low, up in taxonomy.unknown_parents),
    )


def _shortened(findings: list[Finding], limit: int) -> list[Finding]:
    kept, counts = [], Counter[str]()
    for finding in findings:
        counts[finding.kind] += 1
        if finding.level == "error" or counts[finding.kind] <= limit:
            kept.append(finding)
    if left_out := len(findings) - len(kept):
        log.info("%d lesser findings are left out; raise --limit to see them", left_out)
    return kept
