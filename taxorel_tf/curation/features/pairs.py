"""All the named features by which a parent is weighed for a child in a taxonomy."""

import pandas as pd

from taxorel_tf.curation.candidates.shortlists import Neighbours
from taxorel_tf.curation.features import graph, text
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.matrices import blocks


def pair_features(
    encoded: EncodedTaxonomy,
    pairs: pd.DataFrame,
    neighbours: Neighbours,
    more: graph.Tables | None = None,
) -> pd.DataFrame:
    """A row for each pair. It is quickest if pairs that stand together have parents in common."""
    if pairs.empty:
        return pd.DataFrame(index=pairs.index)
    child, parent = pairs["child"].to_numpy(), pairs["parent"].to_numpy()
    described = encoded.descriptions.rows(children=child, parents=parent)
    parts = [
        graph.similarities(encoded, child[block], parent[block], described[block], more)
        for block in blocks(len(pairs), text.PAIRS_PER_BLOCK)
    ]
    columns = {
        **text.mentions(encoded, child, described),
        **text.stacked(parts),
        **text.relations(encoded, child, described),
        **graph.votes(encoded, child, parent, neighbours),
        **graph.shape(encoded, child, parent),
    }
    return text.as_table(columns, pairs.index)
