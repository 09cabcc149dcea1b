"""Other parents to offer for an edge. An audit itself proposes none for an edge that it trusts."""

from collections import defaultdict

import numpy as np

from taxorel_tf.curation.candidates.shortlists import Sources, likely_parents, neighbours_of
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.matrices import blocks

# Few, since every candidate is paid for in tokens. The first of them are often ancestors already.
_SOURCES = Sources(
    parents_by_meaning=3,
    parents_by_wording=1,
    grandparents=0,
    alike_in_meaning=0,
    alike_in_wording=0,
    mentioned=1,
    inner_by_model=6,
)
_CHILDREN_PER_BLOCK = 2000


def other_parents(encoded: EncodedTaxonomy, children: list[int]) -> dict[int, list[int]]:
    """Each child's likeliest parents that are neither above nor below it now."""
    found = defaultdict(list)
    readable = np.intersect1d(children, np.flatnonzero(encoded.readable)).astype(int)
    for block in blocks(len(readable), _CHILDREN_PER_BLOCK):
        neighbours = neighbours_of(encoded, readable[block])
        pairs = likely_parents(encoded, neighbours, _SOURCES).to_numpy()
        for child, parent in sorted(pairs[~encoded.graph.is_under(*pairs.T)].tolist()):
            found[child].append(parent)
    return found
