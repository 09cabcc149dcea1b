"""Which edges are worth a curator's time, and how they are put."""

import logging
from collections.abc import Iterator

import numpy as np
import pandas as pd

from taxorel_tf.curation.audit.judges import Thresholds
from taxorel_tf.curation.audit.offers import ACCEPTED, Offers, Proposals
from taxorel_tf.curation.audit.structure import repeats_its_parent
from taxorel_tf.curation.features.candidate_table import PAIR
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.models.labels import UNREADABLE
from taxorel_tf.review.findings import Finding
from taxorel_tf.taxonomy.concepts import Taxonomy

UNREMARKABLE = "Nothing stands out."
# An edge that is not likely to be wrong is listed only if it is among so many of the worst.
WARNINGS_AN_EDGE, NOTES_AN_EDGE = 0.0018, 0.01

_REASONS = {
    "part_of": "“{child}” reads as a part of “{parent}”, not a kind of it.",
    "has_part": "“{parent}” reads as a part of “{child}”.",
    "synonym": "“{child}” reads as another name for “{parent}”.",
    "has_kind": "The edge reads as reversed: “{parent}” as a kind of “{child}”.",
    "antonym": "“{child}” reads as the opposite of “{parent}”.",
    "sibling": "“{child}” reads as a sibling of “{parent}”, not a kind of it.",
    "unrelated": "“{child}” does not read as a kind of “{parent}”.",
}
_OUT_OF_PLACE = "“{child}” is unlike what this taxonomy puts under “{parent}”."
# With this many other denied edges, a denial counts half: the taxonomy may be loose by design.
_DENIALS_TO_HALVE = 3

log = logging.getLogger(__name__)


def with_denials(
    taxonomy: Taxonomy, encoded: EncodedTaxonomy, edges: pd.DataFrame, thresholds: Thresholds
) -> pd.DataFrame:
    """Adds `is_denied` and `is_excused`, which is where the file explains what looks odd."""
    child, parent = edges[PAIR].to_numpy().T
    is_part = (edges["relation"] == "part_of").to_numpy()
    pairs = list(zip(child.tolist(), parent.tolist(), strict=True))
    is_stated = np.array([taxonomy.edge_kinds.get(pair) == "partitive" for pair in pairs], bool)
    is_repeat = np.array([repeats_its_parent(taxonomy, encoded.graph, *p) for p in pairs], bool)
    # The model denies many true edges, so its word counts only where it accepts the child's
    # siblings: firmly, unless the edge is also out of place.
    needed = np.where(edges["misplaced"] > 0, thresholds.denied, thresholds.accepted)
    is_denied = (edges["is_a"] < thresholds.denied) & (edges["siblings_is_a"] >= needed)
    # "Blender Blades" beside "Hand Blenders": the siblings are named as kinds, and it is not.
    heads, (lower, upper) = encoded.wording.heads, encoded.graph.edges.T
    is_outlier = np.isin(parent, upper[heads[lower] == heads[upper]]) & (
        heads[child] != heads[parent]
    )
    is_denied |= is_outlier & edges["names_parent"] & (edges["is_a"] < ACCEPTED)
    is_denied &= ~(is_part & (taxonomy.is_strict is False))
    is_residual = Proposals(taxonomy, encoded).is_residual(np.r_[child, parent])
    is_excused = is_stated | is_repeat | is_residual.reshape(2, -1).any(axis=0)
    return edges.assign(
        score=edges["score"].mask(is_repeat, 0),
        is_denied=is_denied & ~is_excused,
        is_excused=is_excused,
    )


def with_levels(edges: pd.DataFrame, thresholds: Thresholds) -> pd.DataFrame:
    """Adds each edge's `level` in a whole audit, which is empty for one that is not listed."""
    denial = (1 - edges["is_a"]) / (1 + (edges["is_denied"].sum() - 1) / _DENIALS_TO_HALVE)
    score = edges["score"].mask(edges["is_denied"], np.maximum(edges["score"], denial * ACCEPTED))
    score = score.mask(edges["is_excused"] & (score < thresholds.sure), score / 2)
    rank = score.rank(ascending=False, method="first") / len(edges)
    is_warning = (rank <= WARNINGS_AN_EDGE) & (score >= thresholds.warning)
    is_warning |= score >= thresholds.sure
    is_note = (rank <= NOTES_AN_EDGE) & (score >= thresholds.note)
    is_note |= score >= thresholds.sure / 2
    level = np.select([is_warning, is_note | edges["is_denied"]], ["warning", "note"], "")
    return edges.assign(score=score, level=level)


def doubtful_edges(
    taxonomy: Taxonomy, encoded: EncodedTaxonomy, edges: pd.DataFrame, offers: Offers
) -> Iterator[Finding]:
    """A finding for each of `edges`, whatever its `level`. A `preface` leads the message."""
    for edge in edges.itertuples():
        child, parent = taxonomy.concepts[edge.child], taxonomy.concepts[edge.parent]
        suggested = _suggested(encoded, edge, offers) if edge.level else None
        message = UNREMARKABLE
        if edge.level:
            reason = _REASONS.get(edge.relation) if edge.is_a < ACCEPTED else None
            message = (reason or _OUT_OF_PLACE).format(child=child.term, parent=parent.term)
        if suggested is not None:
            better = taxonomy.concepts[suggested]
            which = f", the one with the id “{better.id}”" if better.term == parent.term else ""
            message += f" The likeliest other parent is “{better.term}”{which}."
        # The same move may have been put to the curator as a missing edge.
        is_put_before = suggested is not None and edge.level == "note"
        yield Finding.about(
            taxonomy,
            edge.level or "note",
            "doubtful_edge",
            child=edge.child,
            parent=edge.parent,
            suggested_parent=suggested,
            score=edge.score,
            relation=edge.relation,
            message=getattr(edge, "preface", "") + message,
            alternatives=offers.candidates(edge.child),
            formerly=(("missing_edge", child.id, better.id),) if is_put_before else (),
        )


def _suggested(encoded: EncodedTaxonomy, edge: pd.Series, offers: Offers) -> int | None:
    """With no parent suggested, accepting a finding removes its edge or merges its synonyms."""
    graph, fair_share = encoded.graph, offers.thresholds.suggested
    must_move = edge.level == "warning" and edge.relation != "synonym"
    has_another = len(graph.parents[edge.child]) > 1
    better = [
        offer
        for offer in offers.accepted(edge.child)
        if (offer.share >= fair_share if has_another else must_move or offer.fit > edge.fit)
        # Further down the same branch, the concept would still be under the parent in question.
        and not graph.is_under(offer.parent, edge.parent)
    ]
    for offer in better[1:]:
        is_close = offer.share >= fair_share * better[0].share
        if is_close and graph.is_under(offer.parent, better[0].parent):
            return offer.parent
    return better[0].parent if better else None


def unjudged_edges(
    taxonomy: Taxonomy, encoded: EncodedTaxonomy, edges: np.ndarray, *, with_loops: bool
) -> Iterator[Finding]:
    """Those of `edges` that the model cannot read, and if asked for the self-loops."""
    is_loop = edges[:, 0] == edges[:, 1]
    unreadable = edges[~encoded.readable[edges].all(axis=1) & ~is_loop]
    if len(unreadable):
        log.warning("The model cannot read %d of %d edges", len(unreadable), len(edges))
    # An audit that could not look at most edges must not pass as clean.
    is_most = 2 * len(unreadable) > len(edges)
    for child, parent in unreadable.tolist():
        yield Finding.about(
            taxonomy,
            "warning" if is_most else "note",
            "doubtful_edge",
            child=child,
            parent=parent,
            score=0,
            relation=UNREADABLE,
            message="Not judged: the model cannot read this text. Is --language right?",
        )
    for node in edges[is_loop & with_loops, 0].tolist():
        yield Finding.about(
            taxonomy,
            "warning",
            "doubtful_edge",
            child=node,
            parent=node,
            score=1,
            message="Nothing is a kind of itself.",
        )
