"""The audit of a whole taxonomy."""

import numpy as np
import pandas as pd

from taxorel_tf.curation.audit.denials import with_denials
from taxorel_tf.curation.audit.dictionary_check import DictionaryCheck
from taxorel_tf.curation.audit.edge_findings import (
    doubtful_edges,
    unjudged_edges,
    with_levels,
)
from taxorel_tf.curation.audit.edge_scores import score_taxonomy
from taxorel_tf.curation.audit.judges import Judges
from taxorel_tf.curation.audit.missing_edges import (
    missing_edges,
    proposable,
    with_moves,
    worth_proposing,
)
from taxorel_tf.curation.audit.offers import Offers, Proposals
from taxorel_tf.curation.audit.parentless import parentless, roots_of
from taxorel_tf.curation.audit.result import Result
from taxorel_tf.curation.audit.structure import structural_findings
from taxorel_tf.curation.features.candidate_table import PAIR
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.review.findings import Level
from taxorel_tf.taxonomy.concepts import Taxonomy


def check_whole(
    taxonomy: Taxonomy, encoded: EncodedTaxonomy, judges: Judges, *, all_edges: bool
) -> Result:
    thresholds, summary = judges.thresholds, ""
    findings = [
        *unjudged_edges(taxonomy, encoded, taxonomy.edges, with_loops=all_edges),
        *parentless(taxonomy, encoded, judges, roots_of(taxonomy)),
    ]
    weakness = np.zeros(len(taxonomy.edges))
    if encoded.up.nnz:
        scores, dictionary = score_taxonomy(encoded, judges), DictionaryCheck(encoded)
        edges = with_denials(taxonomy, encoded, dictionary, scores.edges, thresholds)
        edges = with_levels(edges, thresholds)
        listed = edges if all_edges else edges[edges["level"] != ""]
        proposals = Proposals(taxonomy, encoded)
        offers = Offers(taxonomy, proposals, scores.offers, listed["child"], thresholds)
        findings += doubtful_edges(taxonomy, encoded, listed, offers)
        proposed = {(finding.id, finding.suggested_parent) for finding in findings}
        absent = with_moves(scores.absent, dictionary)
        absent = proposable(taxonomy, encoded, absent, thresholds.likely)
        missing = missing_edges(taxonomy, encoded, worth_proposing(absent, len(edges), thresholds))
        findings += [one for one in missing if (one.id, one.suggested_parent) not in proposed]
        # The edge that closes a cycle is often a true one turned round, which only is_a can tell.
        in_order = pd.DataFrame(taxonomy.edges, columns=PAIR).merge(edges, how="left")
        weakness = in_order["score"] + 1 - in_order["is_a"]
        summary = (
            f"Edges judged: {len(edges):,}. By their scores, about {scores.rate:.1%} are grossly "
            "misplaced."
        )
    findings = structural_findings(taxonomy, encoded.graph, weakness) + findings
    return Result(findings, summary, _real_shares(judges))


def _real_shares(judges: Judges) -> dict[Level, str]:
    """The share depends on how much a taxonomy is revised, so a pooled one would not carry over."""
    shares = judges.real_shares

    def spread(name: str) -> str:
        typical, least, most = (shares[f"{name} {end}"] for end in ("median", "least", "most"))
        return f"about {typical:.0%} in the median taxonomy (from {least:.0%} to {most:.0%})"

    return {
        "warning": "In a kept taxonomy, expect most warnings to be false. In trials on real "
        f"histories, curators later changed such edges at a rate of {spread('warning')}. Where "
        f"one edge in twenty had been moved at random, {shares['planted']:.0%} were right.",
        "note": f"In the same trials, curators later changed doubtful edges with a note at a rate "
        f"of {spread('note')}, and added missing edges at a rate of {spread('missing')}.",
    }
