"""Concepts that have no parent, and the parents that they could have."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from taxorel_tf.curation.audit.edge_scores import in_blocks, judged_edges, offers
from taxorel_tf.curation.audit.judges import Judges
from taxorel_tf.curation.audit.offers import Offers, Proposals
from taxorel_tf.curation.features.candidate_table import PAIR, CandidateTable
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.review.findings import Finding
from taxorel_tf.taxonomy.concepts import Taxonomy


def roots_of(taxonomy: Taxonomy) -> np.ndarray:
    """The concepts for which the file names no parent, not even an unknown or imported one."""
    named = [child for child, _ in (*taxonomy.unknown_parents, *taxonomy.outside_parents)]
    return np.setdiff1d(np.arange(len(taxonomy.concepts)), [*taxonomy.edges[:, 0], *named])


def parentless(
    taxonomy: Taxonomy, encoded: EncodedTaxonomy, judges: Judges, roots: np.ndarray
) -> Iterator[Finding]:
    """Every orphan among `roots`, and each branch for which there is a good parent."""
    graph, concepts = encoded.graph, taxonomy.concepts

    def judge(table: CandidateTable, scores: np.ndarray) -> list[pd.DataFrame]:
        offered = offers(encoded, table, scores)
        if offered.empty:
            return []
        judged = judged_edges(encoded, judges, table, scores, offered[PAIR])
        return [offered[judged["misplaced"].to_numpy() < 0]]

    (table,) = in_blocks(encoded, judges, roots[encoded.readable[roots]], judge) or [Offers.NONE]
    found = Offers(taxonomy, Proposals(taxonomy, encoded), table, roots, judges.thresholds)
    # A part that is tied to its whole has its place, though no parent.
    tied = {int(part) for part, _ in taxonomy.relations.get("part_of", ())}
    firm = judges.thresholds.accepted
    for root in roots.tolist():
        # The top of a taxonomy is the ranker's choice for whatever fits nowhere.
        offered = [
            one for one in found.accepted(root) if graph.parents[one.parent] or one.is_a >= firm
        ]
        best = next(iter(offered), None)
        message = f"“{concepts[root].term}” has no parent"
        if is_branch := bool(graph.children[root]):
            # Many taxonomies have several roots by design.
            if not best or best.is_a < firm:
                continue
            message += ", so its branch stands apart."
        else:
            message += " and no children."
        if best:
            message += f" It reads as a kind of “{concepts[best.parent].term}”."
        yield Finding.about(
            taxonomy,
            "note" if is_branch or root in tied else "warning",
            "parentless_branch" if is_branch else "orphan",
            child=root,
            suggested_parent=best.parent if best else None,
            score=0.5 + best.share / 2 if best else 0.5,
            relation="is_a" if best else "",
            message=message,
            alternatives=found.candidates(root),
        )
