"""One order for a taxonomy's concepts, whatever the order of its file."""

from dataclasses import replace

import numpy as np

from taxorel_tf.taxonomy.concepts import Taxonomy


def in_order_of_id(taxonomy: Taxonomy) -> Taxonomy:
    """So that sorting a file's rows changes no result."""
    order = sorted(range(len(taxonomy.concepts)), key=lambda index: taxonomy.concepts[index].id)
    moved = np.argsort(order)
    to = moved.tolist()
    return replace(
        taxonomy,
        concepts=[taxonomy.concepts[index] for index in order],
        edges=np.unique(moved[taxonomy.edges], axis=0),
        unknown_parents=sorted((to[low], up) for low, up in taxonomy.unknown_parents),
        outside_parents=sorted((to[low], up) for low, up in taxonomy.outside_parents),
        relations={name: moved[pairs] for name, pairs in taxonomy.relations.items()},
        edge_kinds={(to[low], to[up]): kind for (low, up), kind in taxonomy.edge_kinds.items()},
    )
