"""Whether a file has its children and parents the wrong way round."""

import numpy as np

from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.text import relations
from taxorel_tf.review.findings import Finding
from taxorel_tf.taxonomy.concepts import Taxonomy

_SAMPLE, _MIN_EDGES = 200, 4
# The share of edges that must read better reversed: with the shape's support, and without it.
_MOST, _NEARLY_ALL, _EDGES_WITHOUT_SHAPE = 0.6, 0.85, 12


def upside_down(taxonomy: Taxonomy, encoded: EncodedTaxonomy) -> list[Finding]:
    """A taxonomy has more children than parents, and its edges read better one way."""
    child, parent = encoded.up.tocoo().coords
    if len(child) < _MIN_EDGES:
        return []
    sample = np.argsort(encoded.hashes[child] ^ encoded.hashes[parent], kind="stable")[:_SAMPLE]
    low, high = child[sample], parent[sample]
    # Neither end is read with its path or with the other's name, which would give the answer away.
    rows = encoded.descriptions.peer_rows
    low, high = rows(children=high, peers=low), rows(children=low, peers=high)
    forward, backward = (relations(encoded, *ends)["is_a"] for ends in ((low, high), (high, low)))
    share = float(np.mean(backward > forward))
    has_the_shape = len(encoded.inner) > len(encoded.children)
    is_plain = share >= _NEARLY_ALL and len(sample) >= _EDGES_WITHOUT_SHAPE
    if not (is_plain or (has_the_shape and share >= _MOST)):
        return []
    top = int(encoded.graph.levels[: encoded.size].argmax())
    message = (
        f"The file reads upside down: {share:.0%} of its edges fit better reversed, and "
        f"“{taxonomy.concepts[top].term}” is at the bottom. Swap the columns of child and parent, "
        "or name them with --columns."
    )
    return [Finding.about(taxonomy, "error", "upside_down", child=top, score=1, message=message)]
