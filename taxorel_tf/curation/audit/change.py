"""The check of a change: only what differs from an earlier release can be a finding."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import expit

from taxorel_tf.curation.audit.change_scores import judged_changes, judged_pairs
from taxorel_tf.curation.audit.denials import with_denials
from taxorel_tf.curation.audit.dictionary_check import DictionaryCheck
from taxorel_tf.curation.audit.edge_findings import doubtful_edges, unjudged_edges
from taxorel_tf.curation.audit.frames import without_frames
from taxorel_tf.curation.audit.judges import Judges
from taxorel_tf.curation.audit.offers import Offers, Proposals
from taxorel_tf.curation.audit.parentless import parentless, roots_of
from taxorel_tf.curation.audit.result import Result
from taxorel_tf.curation.audit.structure import structural_findings
from taxorel_tf.curation.features.candidate_table import PAIR
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.review.findings import Finding
from taxorel_tf.taxonomy.releases import Releases


def check_change(
    releases: Releases, encoded: EncodedTaxonomy, judges: Judges, *, all_edges: bool
) -> Result:
    """`encoded` is the later release."""
    taxonomy, changed = releases.later, releases.changed_edges
    findings = list(unjudged_edges(taxonomy, encoded, changed[PAIR].to_numpy(), with_loops=False))
    readable = changed[encoded.readable[changed[PAIR].to_numpy()].all(axis=1)]
    if len(readable):
        findings += _changed_edges(releases, encoded, judges, readable, all_edges)

    findings += _lost_edges(releases, encoded, judges, roots_of(taxonomy))
    findings += parentless(taxonomy, encoded, judges, _new_roots(releases))
    shares = judges.real_shares
    trust = (
        f"In trials, {shares['wrong changes']:.0%} of the changes that were made at random got a "
        f"warning, and {shares['right changes']:.0%} of those that curators made."
    )
    structure = check_structure(releases)
    return Result([*structure.findings, *findings], structure.summary, {"warning": trust})


def needs_model(releases: Releases) -> bool:
    return bool(
        len(releases.changed_edges) or len(releases.lost_edges) or len(_new_roots(releases))
    )


def check_structure(releases: Releases) -> Result:
    return Result(list(_new_faults(releases)), _summary(releases))


def _new_roots(releases: Releases) -> np.ndarray:
    """A concept that lost its last parent has that finding instead, which names the parent."""
    roots = roots_of(releases.later)
    was_root = np.isin(releases.earlier_index[roots], roots_of(releases.earlier))
    return np.setdiff1d(roots[~was_root], releases.lost_edges[:, 0])


def _changed_edges(
    releases: Releases,
    encoded: EncodedTaxonomy,
    judges: Judges,
    changed: pd.DataFrame,
    all_edges: bool,
) -> Iterator[Finding]:
    taxonomy, thresholds = releases.later, judges.thresholds
    edges, features, offered = judged_changes(encoded, judges, changed)
    edges["score"] = expit(judges.changed(features))
    edges = with_denials(taxonomy, encoded, DictionaryCheck(encoded), edges, thresholds)
    is_warning = edges["score"] >= thresholds.change
    is_listed = (edges["score"] >= thresholds.change_note) | (edges["reason"] != "")
    # An edge that was as odd before its words changed, or that was true before, is no new fault.
    is_old = edges["was_implied"].to_numpy().copy()
    reworded = np.flatnonzero(is_listed & (edges["change"] == "reworded"))
    is_old[reworded] = ~_is_worse(releases, encoded, judges, edges.iloc[reworded])
    levels = np.select([is_old, is_warning, is_listed], ["", "warning", "note"], "")
    edges = edges.assign(level=levels, preface=[_preface(releases, e) for e in edges.itertuples()])
    listed = edges if all_edges else edges[edges["level"] != ""]
    offers = Offers(taxonomy, Proposals(taxonomy, encoded), offered, listed["child"], thresholds)
    return doubtful_edges(taxonomy, encoded, listed, offers)


def _is_worse(
    releases: Releases, encoded: EncodedTaxonomy, judges: Judges, edges: pd.DataFrame
) -> np.ndarray:
    """Whether each reworded edge fits much worse than it did in its earlier words."""
    is_worse = np.ones(len(edges), bool)
    if len(edges):
        encoder = encoded.encoder
        earlier = EncodedTaxonomy(without_frames(releases.earlier, encoder), encoder)
        pairs = pd.DataFrame(releases.earlier_index[edges[PAIR].to_numpy()], columns=PAIR)
        before = pairs.merge(judged_pairs(earlier, judges, pairs), how="left")["misplaced"]
        is_worse = ~(edges["misplaced"].to_numpy() < before.to_numpy() + judges.thresholds.worse)
    return is_worse


def _preface(releases: Releases, edge: pd.Series) -> str:
    if edge.change == "added":
        return "New edge. "
    if edge.change == "moved":
        return f"Moved from “{releases.later.concepts[edge.former].term}”. "
    index = edge.child if releases.is_reworded[edge.child] else edge.parent
    was = releases.earlier.concepts[releases.earlier_index[index]]
    now = releases.later.concepts[index]
    if was.term == now.term:
        return f"“{now.term}” was redefined. "
    return f"“{was.term}” was renamed “{now.term}”. "


def _lost_edges(
    releases: Releases, encoded: EncodedTaxonomy, judges: Judges, roots: np.ndarray
) -> Iterator[Finding]:
    """Taking away an edge that looks wrong is no fault, unless it was the concept's last."""
    taxonomy, lost = releases.later, pd.DataFrame(releases.lost_edges, columns=PAIR)
    # A parent that is misspelt has its own finding.
    lost = lost[~lost["child"].isin([child for child, _ in taxonomy.unknown_parents])]
    lost = lost[~encoded.graph.is_under(lost["parent"], lost["child"])]
    # It fitted if it does so beside the parent that remains, or in its stead.
    remaining = [next(iter(encoded.graph.parents[child]), -1) for child in lost["child"]]
    ways = pd.concat([lost.assign(stands_for=-1), lost.assign(stands_for=np.array(remaining, int))])
    best = judged_pairs(encoded, judges, ways).groupby(PAIR, as_index=False)["misplaced"].min()
    lost = lost.merge(best, how="left")
    lost = lost.assign(score=expit(-lost["misplaced"].fillna(0)), is_last=lost["child"].isin(roots))
    for edge in lost[lost["is_last"] | (lost["score"] >= 0.5)].itertuples():
        child, parent = taxonomy.concepts[edge.child].term, taxonomy.concepts[edge.parent].term
        rest = "and now has no parent" if edge.is_last else "though it fits there"
        # A branch may have been made a root on purpose.
        is_fault = edge.is_last and (edge.score >= 0.5 or not encoded.graph.children[edge.child])
        yield Finding.about(
            taxonomy,
            "warning" if is_fault else "note",
            "lost_edge",
            child=edge.child,
            parent=edge.parent,
            suggested_parent=edge.parent,
            score=edge.score,
            message=f"“{child}” is no longer under “{parent}”, {rest}.",
        )


def _new_faults(releases: Releases) -> Iterator[Finding]:
    """The structural findings that the earlier release did not have."""
    earlier, later = releases.earlier, releases.later
    later_ids = {
        concept.id: later.concepts[index].id if index >= 0 else None
        for concept, index in zip(earlier.concepts, releases.later_index.tolist(), strict=True)
    }
    known = {
        (one.kind, one.level, frozenset(later_ids.get(end, end) for end in (one.id, one.parent)))
        for one in structural_findings(
            earlier, releases.earlier_graph, np.zeros(len(earlier.edges))
        )
    }
    new_edges = set(map(tuple, later.edges[releases.is_new_edge].tolist()))
    is_touched = releases.is_reworded | (releases.earlier_index < 0)
    is_touched[later.edges[releases.is_new_edge, 0]] = True
    for finding in structural_findings(later, releases.later_graph, releases.is_new_edge):
        ends = tuple(later.indices.get(end, -1) for end in (finding.id, finding.parent))
        if finding.kind == "cycle":
            is_new = ends in new_edges
        else:
            key = finding.kind, finding.level, frozenset((finding.id, finding.parent))
            is_new = key not in known
            # When one of three namesakes is deleted, the other two are paired anew.
            is_new &= finding.kind != "duplicate_term" or is_touched[list(ends)].any()
        if is_new:
            yield finding


def _summary(releases: Releases) -> str:
    counts = releases.changed_edges["change"].value_counts().to_dict()
    counts["lost"] = len(releases.lost_edges)
    kinds = [f"{counts[k]:,} {k}" for k in ("added", "moved", "reworded", "lost") if counts.get(k)]
    summary = f"Changed edges: {', '.join(kinds)}." if kinds else "No edge needs judging."
    removed = np.count_nonzero(releases.later_index < 0)
    return summary + f" Concepts removed: {removed:,}." * bool(removed)
