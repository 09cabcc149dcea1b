"""Which edges are worth a curator's time, and the wording of their findings."""

import logging
from collections.abc import Iterator

import numpy as np
import pandas as pd

from taxorel_tf.curation.audit.judges import Thresholds
from taxorel_tf.curation.audit.offers import ACCEPTED, Offers
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.models.labels import UNREADABLE
from taxorel_tf.review.findings import Finding
from taxorel_tf.taxonomy.concepts import Taxonomy

UNREMARKABLE = "Nothing stands out."
# An edge that is not likely to be wrong is listed only if it is among so many of the worst.
WARNINGS_PER_EDGE, NOTES_PER_EDGE = 0.0016, 0.01

_REASONS = {
    "part_of": "“{child}” reads as a part of “{parent}”, not a kind of it.",
    "has_part": "“{parent}” reads as a part of “{child}”.",
    "synonym": "“{child}” reads as another name for “{parent}”.",
    "has_kind": "The edge reads as reversed: “{parent}” as a kind of “{child}”.",
    "antonym": "“{child}” reads as the opposite of “{parent}”.",
    "sibling": "“{child}” reads as a sibling of “{parent}”, not a kind of it.",
    "unrelated": "“{child}” does not read as a kind of “{parent}”.",
    "modifier": "“{child}” is named as something to do with “{parent}”, not as a kind of it.",
    "dictionary": "WordNet has other children of “{parent}” as kinds of it, but not “{child}”.",
    "shared word": "“{child}” shares a word with “{parent}”, but is not defined as a kind of it.",
}
_OUT_OF_PLACE = "“{child}” is unlike what this taxonomy puts under “{parent}”."
# With this many other denied edges, a denial counts half: the taxonomy may be loose by design.
_DENIALS_TO_HALVE = 3
_EDGES_PER_WORDING = 6

log = logging.getLogger(__name__)


def with_levels(edges: pd.DataFrame, thresholds: Thresholds) -> pd.DataFrame:
    """Adds each edge's `level` in a whole audit, which is empty for one that is not listed."""
    reason, gross = edges["reason"], edges["gross"]
    # A wording that a file uses often is its own usage, so only the worst cases are listed.
    turn = edges.groupby("reason")["score"].rank(ascending=False, method="first")
    is_denied = (reason == "siblings") | (reason != "") & (turn <= _EDGES_PER_WORDING)
    is_sure = gross >= thresholds.sure
    is_a = edges["is_a"].mask(reason == "dictionary", 0)
    denial = (1 - is_a) / (1 + (is_denied.sum() - 1) / _DENIALS_TO_HALVE) / 2
    score = edges["score"].mask(is_denied, np.maximum(edges["score"], denial))
    score = score.mask(edges["is_excused"] & ~is_sure, score / 2)
    rank = score.rank(ascending=False, method="first") / len(edges)
    is_note = (rank <= NOTES_PER_EDGE) & (score >= thresholds.doubtful)
    is_warning = is_sure | is_note & (rank <= WARNINGS_PER_EDGE)
    is_note |= is_denied | (gross >= thresholds.likely) & ~edges["is_excused"]
    return edges.assign(
        score=score, level=np.select([is_warning, is_note], ["warning", "note"], "")
    )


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
            reason = _REASONS.get(edge.reason, reason or _OUT_OF_PLACE)
            message = reason.format(child=child.term, parent=parent.term)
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
    if edge.better >= 0:
        lower = (one.parent for one in offers.accepted(edge.child))
        return next((one for one in lower if graph.is_under(one, edge.better)), edge.better)
    # The file itself says that the concept is under that name; only the sense is in doubt.
    for offer in offers.namesakes(edge.child):
        if offer.share >= fair_share and offer.fit > edge.fit:
            return offer.parent
    must_move = edge.level == "warning" and edge.score >= offers.thresholds.change
    must_move &= edge.relation != "synonym"
    has_another = len(graph.parents[edge.child]) > 1
    # Further down the same branch, the concept would still be under the parent in question.
    better = [
        one for one in offers.accepted(edge.child) if not graph.is_under(one.parent, edge.parent)
    ]
    if has_another or not must_move:
        better = [
            one for one in better if one.share >= fair_share and (has_another or one.fit > edge.fit)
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
