"""An audit, of a whole taxonomy or of a change to it, as one queue for review."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from taxorel_tf.curation.audit.change import check_change, check_structure, needs_model
from taxorel_tf.curation.audit.direction import upside_down
from taxorel_tf.curation.audit.edge_findings import UNREMARKABLE
from taxorel_tf.curation.audit.frames import without_frames
from taxorel_tf.curation.audit.grouping import grouped
from taxorel_tf.curation.audit.judges import JOB, Judges
from taxorel_tf.curation.audit.result import Result
from taxorel_tf.curation.audit.whole import check_whole
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.second_opinion.endpoint import LanguageModel
from taxorel_tf.models.labels import UNREADABLE
from taxorel_tf.review.changes import Change, accepted_changes
from taxorel_tf.review.decisions import Decision, undecided
from taxorel_tf.review.findings import COLUMNS, Finding, worst_first
from taxorel_tf.scoring import Model
from taxorel_tf.taxonomy.concepts import Taxonomy
from taxorel_tf.taxonomy.ordering import in_order_of_id
from taxorel_tf.taxonomy.releases import Releases

log = logging.getLogger(__name__)


def audit_taxonomy(
    taxonomy: Taxonomy,
    model: Model,
    *,
    base: Taxonomy | None,
    all_edges: bool,
    limit: int,
    decisions: Sequence[Decision],
    llm: LanguageModel | None,
) -> Result:
    """The open findings, worst first: all errors, and at most `limit` of each other kind."""
    taxonomy, accepted = in_order_of_id(taxonomy), accepted_changes(decisions)
    releases = None if base is None else Releases(in_order_of_id(base), taxonomy)
    if releases is not None:
        # A finding that was accepted is a known fault, which no change may bring back.
        decisions = [one for one in decisions if one.verdict == "reject"]
        if not needs_model(releases) and llm is None:
            result = check_structure(releases)
            return _as_queue(result, undecided(result.findings, decisions), all_edges, limit)

    encoder = Encoder(model)
    judges = Judges.from_json(encoder.fitted[JOB])
    withheld = None if releases is None else releases.is_added_together
    encoded = EncodedTaxonomy(without_frames(taxonomy, encoder), encoder, withheld=withheld)
    may_be_turned = releases is None or releases.is_mostly_new
    turned = undecided(upside_down(taxonomy, encoded), decisions) if may_be_turned else []
    if turned and not all_edges:
        return Result(turned)

    # The second opinion may doubt an edge in which the first sees nothing.
    every_edge = all_edges or llm is not None
    if releases is None:
        result = check_whole(taxonomy, encoded, judges, all_edges=every_edge)
    else:
        result = check_change(releases, encoded, judges, all_edges=every_edge)
        result = replace(result, findings=_not_asked_for(result.findings, accepted))
    findings = turned + undecided(result.findings, decisions)
    if llm is not None:
        findings = _reconsidered(findings, taxonomy, encoded, llm, all_edges=all_edges)
    return _as_queue(result, findings, all_edges, limit)


def _not_asked_for(findings: list[Finding], accepted: Sequence[Change]) -> list[Finding]:
    """Less the edges that were added or taken away because a curator accepted that change.

    Names count as ids do, since `apply` gives new ids to new terms, and to a path that moves.
    """
    asked = {
        key
        for one in accepted
        for key in (
            ("doubtful_edge", one.id, one.new_parent),
            ("doubtful_edge", one.term, one.new_parent_term),
            ("lost_edge", one.id, one.parent),
            ("lost_edge", one.term, one.parent_term),
        )
    }
    return [
        one
        for one in findings
        if asked.isdisjoint([(one.kind, one.id, one.parent), (one.kind, one.term, one.parent_term)])
    ]


def _as_queue(result: Result, findings: list[Finding], all_edges: bool, limit: int) -> Result:
    if result.summary:
        log.info(result.summary)
    if all_edges:
        return replace(result, findings=worst_first(findings))
    findings = grouped(worst_first(findings))
    kept = _shortened(findings, limit)
    if left_out := len(findings) - len(kept):
        log.info("%d lesser findings are left out; raise --limit to see them", left_out)
    return replace(result, findings=kept, left_out=left_out)


def _reconsidered(
    findings: list[Finding],
    taxonomy: Taxonomy,
    encoded: EncodedTaxonomy,
    llm: LanguageModel,
    *,
    all_edges: bool,
) -> list[Finding]:
    from taxorel_tf.curation.second_opinion.findings import reconsider_findings

    return [
        revised
        for finding, revised in zip(
            findings, reconsider_findings(findings, taxonomy, llm, encoded), strict=True
        )
        if all_edges or revised.level != "note" or not finding.message.endswith(UNREMARKABLE)
    ]


def findings_table(findings: Sequence[Finding]) -> pd.DataFrame:
    """A row for each finding, with no score for an edge that the model cannot read."""
    rows = [
        [
            *finding.row.values(),
            finding.replaces.id if finding.replaces else "",
            "|".join(member.id for member in finding.members),
        ]
        for finding in findings
    ]
    table = pd.DataFrame(rows, columns=[*COLUMNS, "replaces", "members"]).astype({"score": float})
    return table.assign(score=table["score"].mask(table["relation"] == UNREADABLE))


def _shortened(findings: list[Finding], limit: int) -> list[Finding]:
    kept, counts = [], Counter[str]()
    for finding in findings:
        counts[finding.kind] += 1
        if finding.level == "error" or counts[finding.kind] <= limit:
            kept.append(finding)
    return kept
