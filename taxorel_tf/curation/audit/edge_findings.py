"""Which of the model's doubts are worth a curator's time, and how they are put."""

import logging
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from taxorel_tf.curation.audit.edge_scores import weigh_edges
from taxorel_tf.curation.features.candidate_table import PAIR
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.models.labels import UNREADABLE
from taxorel_tf.review.findings import Finding
from taxorel_tf.taxonomy.concepts import Taxonomy

_DOUBTFUL, _WORTH_A_LOOK, _MISSING = 0.5, 0.1, 0.5
# Planting makes no edge of these relations, so for them the model's own word is taken.
_OTHER_RELATIONS = {
    "part_of": "“{child}” reads as a part of “{parent}”, not a kind of it.",
    "has_part": "“{parent}” reads as a part of “{child}”.",
    "synonym": "“{child}” reads as another name for “{parent}”.",
    "has_kind": "The edge reads as reversed: “{parent}” as a kind of “{child}”.",
    "antonym": "“{child}” reads as the opposite of “{parent}”.",
}
_REASONS = _OTHER_RELATIONS | {
    "sibling": "“{child}” reads as a sibling of “{parent}”, not a kind of it.",
    "unrelated": "“{child}” does not read as a kind of “{parent}”.",
}
_OUT_OF_PLACE = "“{child}” is unlike what this taxonomy puts under “{parent}”."
# With this many other edges of its relation, an edge's oddness is halved.
_EDGES_TO_A_HABIT = 5
_NOTES_A_RELATION = 3
# With this many edges the judge has learned what shared names are worth, and `outbid` counts half.
_EDGES_TO_LEARN_FROM = 100

log = logging.getLogger(__name__)


def edge_findings(
    taxonomy: Taxonomy, encoded: EncodedTaxonomy, *, all_edges: bool
) -> tuple[list[Finding], np.ndarray]:
    """Doubtful and missing edges, and how weak each of `taxonomy.edges` is as a link of a cycle."""
    findings = list(_unjudged_edges(taxonomy, encoded, all_edges))
    if not encoded.up.nnz:
        return findings, np.zeros(len(taxonomy.edges))
    judged, absent = weigh_edges(encoded)
    judged = _with_scores(judged)
    findings += _doubtful_edges(taxonomy, judged if all_edges else judged[judged["is_queued"]])
    findings += _missing_edges(taxonomy, absent, judged)
    # The edge that closes a cycle is often a true one turned round, which only is_a can tell.
    edges = pd.DataFrame(taxonomy.edges, columns=PAIR).merge(judged, how="left")
    return findings, edges.eval("score + 1 - is_a").to_numpy()


def _with_scores(edges: pd.DataFrame) -> pd.DataFrame:
    """An edge of another relation is odd, unless its siblings or many other edges are like it."""
    trust = 1 / (1 + (len(edges) / _EDGES_TO_LEARN_FROM) ** 2)
    edges = edges.assign(doubt=expit(logit(edges["doubt"]) + trust * edges["outbid"]))

    alike, family = (
        edges.groupby(key)["child"].transform("size") for key in ("relation", "parent")
    )
    # If the model sees none of its children as a kind of a parent, it misreads the parent.
    is_denied = (edges["is_a"] < 0.5) | (edges["relation"] == "synonym")
    denied_siblings = is_denied.groupby(edges["parent"]).transform("sum") - is_denied
    certainty = edges["certainty"].where(edges["relation"].isin(list(_OTHER_RELATIONS)), 0)
    among_siblings = certainty * (1 - denied_siblings / family)
    oddness = among_siblings / (1 + (alike - 1) / _EDGES_TO_A_HABIT)
    rank = among_siblings.groupby(edges["relation"]).rank(ascending=False, method="first")
    is_noted = (among_siblings >= _DOUBTFUL) & (rank <= _NOTES_A_RELATION)
    is_suspect = (is_denied & edges["is_beaten"]) | (edges["outbid"] > 0)
    is_noted |= (edges["doubt"] >= _WORTH_A_LOOK) & is_suspect
    score = np.maximum(edges["doubt"], oddness)
    return edges.assign(score=score, is_queued=(score >= _DOUBTFUL) | is_noted)


def _doubtful_edges(taxonomy: Taxonomy, edges: pd.DataFrame) -> Iterator[Finding]:
    for edge in edges.itertuples():
        child, parent = taxonomy.concepts[edge.child].term, taxonomy.concepts[edge.parent].term
        # With no other parent suggested, accepting a synonym merges the two concepts.
        is_merge = edge.relation == "synonym" and edge.doubt < _DOUBTFUL
        is_better = edge.is_beaten or edge.doubt >= _DOUBTFUL
        alternative = (
            edge.alternative if edge.alternative >= 0 and is_better and not is_merge else None
        )
        message = "Nothing stands out."
        if edge.is_queued:
            message = _REASONS.get(edge.relation, _OUT_OF_PLACE).format(child=child, parent=parent)
            if alternative is not None:
                better = taxonomy.concepts[alternative]
                which = f", the one with the id “{better.id}”" if better.term == parent else ""
                message += f" The likeliest other parent is “{better.term}”{which}."
        yield Finding.about(
            taxonomy,
            "warning" if edge.score >= _DOUBTFUL else "note",
            "doubtful_edge",
            child=edge.child,
            parent=edge.parent,
            suggested_parent=alternative,
            score=edge.score,
            relation=edge.relation,
            message=message,
        )


def _missing_edges(
    taxonomy: Taxonomy, absent: pd.DataFrame, judged: pd.DataFrame
) -> Iterator[Finding]:
    """A child with a doubtful edge is in the queue already, with the parent that it needs."""
    is_doubted = absent["child"].isin(judged["child"][judged["is_queued"]])
    for edge in absent[(absent["score"] >= _MISSING) & ~is_doubted].itertuples():
        child, parent = taxonomy.concepts[edge.child].term, taxonomy.concepts[edge.parent].term
        yield Finding.about(
            taxonomy,
            "note",
            "missing_edge",
            child=edge.child,
            parent=edge.parent,
            suggested_parent=edge.parent,
            score=edge.score,
            relation="is_a",
            message=f"“{child}” reads as a kind of “{parent}”, but is not under it.",
        )


def _unjudged_edges(
    taxonomy: Taxonomy, encoded: EncodedTaxonomy, all_edges: bool
) -> Iterator[Finding]:
    """Edges that the model cannot read, and with `all_edges` self-loops, which need no model."""
    is_loop = taxonomy.edges[:, 0] == taxonomy.edges[:, 1]
    unreadable = taxonomy.edges[~encoded.readable[taxonomy.edges].all(axis=1) & ~is_loop]
    if len(unreadable):
        log.warning("The model cannot read %d of %d edges", len(unreadable), len(is_loop))
    # An audit that could not look at most edges must not pass as clean.
    is_most = 2 * len(unreadable) > len(is_loop)
    for child, parent in unreadable.tolist():
        yield Finding.about(
            taxonomy,
            "warning" if is_most else "note",
            "doubtful_edge",
            child=child,
            parent=parent,
            score=0,
            relation=UNREADABLE,
            message="Not judged: the model cannot read this text. An English definition would do.",
        )
    for node in taxonomy.edges[is_loop & all_edges, 0].tolist():
        yield Finding.about(
            taxonomy,
            "warning",
            "doubtful_edge",
            child=node,
            parent=node,
            score=1,
            message="Nothing is a kind of itself.",
        )
