"""Parents that a concept lacks: a nearer one, a further one, or any at all."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from taxorel_tf.curation.audit.edge_scores import judged_edges, offers, ranked
from taxorel_tf.curation.audit.judges import Judges, Thresholds
from taxorel_tf.curation.audit.offers import ACCEPTED, Offers, Proposals
from taxorel_tf.curation.audit.pair_rows import pair_keys
from taxorel_tf.curation.features.candidate_table import PAIR, joined
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.language.phrases import is_negation
from taxorel_tf.review.findings import Finding, Named
from taxorel_tf.taxonomy.concepts import Taxonomy

# An absent edge that is not likely to belong is proposed only if it is among so many of the best.
MISSING_AN_EDGE = 0.004
# A small file may have this many that are likely, or that follow from an edge between short names.
_FEW = 8


def proposable(
    taxonomy: Taxonomy, encoded: EncodedTaxonomy, absent: pd.DataFrame, likely: float
) -> pd.DataFrame:
    """Each child's best absent edge that neither the model nor the file speaks against."""
    absent = absent[(absent["is_a"] >= ACCEPTED) & ~absent["is_by_modifier"]]
    child, parent = absent[PAIR].to_numpy().T
    is_open = Proposals(taxonomy, encoded).are_open(child, parent)
    # If a namesake of the child is under that parent, or of the parent above that child, then a
    # name has misled the model.
    names, (lower, upper) = encoded.wording.names, encoded.graph.edges.T
    is_open &= ~np.isin(pair_keys(names[child], parent), pair_keys(names[lower], upper))
    is_open &= ~np.isin(pair_keys(child, names[parent]), pair_keys(lower, names[upper]))
    terms = [sense.term for sense in encoded.senses]
    is_open &= ~np.array(
        [is_negation(terms[low], terms[up]) for low, up in zip(child, parent, strict=True)], bool
    )
    if taxonomy.is_single_parent:
        present = np.array([encoded.graph.parents[low][0] for low in child.tolist()], int)
        # A move to another branch also says that the present parent is wrong.
        is_better = (absent["lead"] > 0) & (absent["gross"] >= likely)
        is_open &= is_better.to_numpy() | encoded.graph.is_under(parent, present)
    absent = absent[is_open].sort_values("score", ascending=False, kind="stable")
    return absent.drop_duplicates("child")


def worth_proposing(
    absent: pd.DataFrame, encoded: EncodedTaxonomy, thresholds: Thresholds
) -> pd.DataFrame:
    """Those that are sure, and of the others the best."""
    gross, count = absent["gross"], MISSING_AN_EDGE * encoded.up.nnz
    # What curators add to a kept taxonomy is foretold better without the chance of a gross fault.
    by_history, by_score = (
        absent[["subtle", "score"]].rank(ascending=False, method="first").T.values
    )
    is_likely = (gross >= thresholds.likely) | absent["is_entailed"]
    is_kept = (by_history <= count) & (absent["score"] >= thresholds.missing)
    is_kept |= (by_score <= _FEW - count) & is_likely
    return absent[is_kept | (gross >= thresholds.sure_missing)]


def missing_edges(
    taxonomy: Taxonomy, encoded: EncodedTaxonomy, absent: pd.DataFrame, thresholds: Thresholds
) -> Iterator[Finding]:
    graph, concepts = encoded.graph, taxonomy.concepts
    absent = worth_proposing(
        proposable(taxonomy, encoded, absent, thresholds.likely), encoded, thresholds
    )
    gaining = set(absent[PAIR].itertuples(index=False, name=None))
    for edge in absent.itertuples():
        child, parent = concepts[edge.child], concepts[edge.parent]
        present = graph.parents[edge.child]
        if any((above, edge.parent) in gaining for above in present):
            continue  # its parent's finding gives it that ancestor too
        message = f"“{child.term}” reads as a kind of “{parent.term}”"
        is_implied = graph.is_under(edge.parent, present)
        replaces = None
        if is_implied.any() or taxonomy.is_single_parent:
            left = concepts[present[is_implied.argmax()]]
            replaces = Named(left.id, left.term)
            how = "is more specific" if is_implied.any() else "fits it better"
            message += f", which {how} than “{left.term}”."
        else:
            message += ", but is not under it."
        is_sideways = replaces is not None and not is_implied.any()
        yield Finding.about(
            taxonomy,
            "note",
            "missing_edge",
            child=edge.child,
            parent=edge.parent,
            suggested_parent=edge.parent,
            score=edge.score,
            relation="is_a",
            message=message,
            replaces=replaces,
            formerly=(("doubtful_edge", child.id, left.id),) if is_sideways else (),
        )


def roots_of(taxonomy: Taxonomy) -> np.ndarray:
    """The concepts for which the file names no parent, not even an unknown or imported one."""
    named = [child for child, _ in (*taxonomy.unknown_parents, *taxonomy.outside_parents)]
    return np.setdiff1d(np.arange(len(taxonomy.concepts)), [*taxonomy.edges[:, 0], *named])


def parentless(
    taxonomy: Taxonomy, encoded: EncodedTaxonomy, judges: Judges, roots: np.ndarray
) -> Iterator[Finding]:
    """Every orphan among `roots`, and each branch for which there is a good parent."""
    graph, concepts = encoded.graph, taxonomy.concepts
    parts = []
    for table, scores in ranked(encoded, judges, roots[encoded.readable[roots]]):
        offered = offers(encoded, table, scores)
        if len(offered):
            judged = judged_edges(encoded, judges, table, scores, offered[PAIR])
            parts.append([offered[judged["misplaced"].to_numpy() < 0]])
    (table,) = joined(parts) if parts else [Offers.NONE]
    found = Offers(taxonomy, Proposals(taxonomy, encoded), table, roots, judges.thresholds)
    # A part that is tied to its whole has its place, though no parent.
    tied = {int(part) for part, _ in taxonomy.relations.get("part_of", ())}
    for root in roots.tolist():
        best = next(iter(found.accepted(root)), None)
        message = f"“{concepts[root].term}” has no parent"
        if is_branch := bool(graph.children[root]):
            # Many taxonomies have several roots by design.
            if not best or best.is_a < judges.thresholds.accepted:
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
