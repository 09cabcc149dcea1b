"""Parents that a concept lacks: a nearer one, or a further one."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from taxorel_tf.curation.audit.dictionary_check import DictionaryCheck
from taxorel_tf.curation.audit.judges import Thresholds
from taxorel_tf.curation.audit.offers import ACCEPTED, Proposals
from taxorel_tf.curation.audit.pair_rows import pair_keys
from taxorel_tf.curation.features.candidate_table import PAIR
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.language.phrases import is_negation
from taxorel_tf.review.findings import Finding, Named
from taxorel_tf.taxonomy.concepts import Taxonomy

# The most that are proposed for being like those that curators add, and the most for being sure.
MISSING_PER_EDGE = 0.01
# A file that lacks more has a common cause for it, such as being an extract, which these will show.
_MAX_SURE = 25
# A small file may have this many that are likely, or that follow from an edge between short names.
_FEW = 8


def with_moves(absent: pd.DataFrame, dictionary: DictionaryCheck) -> pd.DataFrame:
    """Adds the lower classes under which the dictionary has concepts, as `is_in_dictionary`."""
    moves = dictionary.moves[dictionary.moves["is_below"]]
    moves = moves.assign(parent=moves["better"], score=moves["is_a"] / 2, is_in_dictionary=True)
    moves = moves.assign(gross=0.0, subtle=0.0, lead=0.0, is_by_modifier=False, is_entailed=False)
    absent = absent.assign(is_in_dictionary=False)
    return pd.concat([absent, moves.filter(absent.columns)], ignore_index=True)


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


def worth_proposing(absent: pd.DataFrame, edge_count: int, thresholds: Thresholds) -> pd.DataFrame:
    """Of `proposable` edges, which stand best first."""
    gross, count = absent["gross"], MISSING_PER_EDGE * edge_count
    # What curators add to a kept taxonomy is foretold better without the chance of a gross fault.
    ranks = absent["subtle"].rank(ascending=False, method="first")
    is_kept = (absent["subtle"] >= thresholds.missing) & (ranks <= count)
    is_likely = (gross >= thresholds.likely) | absent["is_entailed"]
    is_kept |= is_likely & (np.arange(len(absent)) < _FEW - count)
    is_sure = (gross >= thresholds.sure_missing) | absent["is_in_dictionary"]
    return absent[is_kept | is_sure & (is_sure.cumsum() <= _MAX_SURE)]


def missing_edges(
    taxonomy: Taxonomy, encoded: EncodedTaxonomy, absent: pd.DataFrame
) -> Iterator[Finding]:
    graph, concepts = encoded.graph, taxonomy.concepts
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
