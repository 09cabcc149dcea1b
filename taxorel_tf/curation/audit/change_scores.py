"""The scores of a few edges, for which the rest of the taxonomy need not be judged."""

import numpy as np
import pandas as pd

from taxorel_tf.curation.audit.edge_scores import in_blocks, judged_edges, offers
from taxorel_tf.curation.audit.judges import Judges
from taxorel_tf.curation.audit.pair_rows import rows_of
from taxorel_tf.curation.features.candidate_table import PAIR, CandidateTable
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.text import as_table

_MAX_LEAD = 8


def judged_changes(
    encoded: EncodedTaxonomy, judges: Judges, changed: pd.DataFrame
) -> list[pd.DataFrame]:
    """Some of `Releases.changed_edges` as judged, the features of `judges.changed`, and offers."""
    has_former = (changed["former"] >= 0) & encoded.readable[changed["former"]]
    formers = changed.assign(parent=changed["former"])[has_former]

    def judge(table: CandidateTable, scores: np.ndarray) -> list[pd.DataFrame]:
        edges = changed[changed["child"].isin(table.pairs["child"])]
        edges = judged_edges(encoded, judges, table, scores, edges)
        child, parent, former = edges[[*PAIR, "former"]].to_numpy().T
        rows = rows_of(table.pairs, child, former)
        lead = (edges["fit"].to_numpy() - scores[rows]).clip(-_MAX_LEAD, _MAX_LEAD)
        is_move = rows >= 0
        columns = {
            "misplaced": edges["misplaced"].to_numpy(),
            "is a move": is_move,
            "lead over the former parent": lead * is_move,
            "below the former parent": encoded.graph.is_under(parent, former) & is_move,
        }
        return [edges, as_table(columns), offers(encoded, table, scores)]

    also = pd.concat([changed, formers])
    return in_blocks(encoded, judges, changed["child"].to_numpy(), judge, also=also)


def judged_pairs(encoded: EncodedTaxonomy, judges: Judges, pairs: pd.DataFrame) -> pd.DataFrame:
    """Those of `pairs` that the model can read, edges or not, with the log-odds `misplaced`."""
    pairs = pairs[encoded.readable[pairs[PAIR].to_numpy()].all(axis=1)]

    def judge(table: CandidateTable, scores: np.ndarray) -> list[pd.DataFrame]:
        own = pairs[pairs["child"].isin(table.pairs["child"])]
        return [judged_edges(encoded, judges, table, scores, own)[[*PAIR, "misplaced"]]]

    judged = in_blocks(encoded, judges, pairs["child"].to_numpy(), judge, also=pairs)
    return judged[0] if judged else pairs.assign(misplaced=np.zeros(0))
