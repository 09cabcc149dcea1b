"""How an edge's child compares with the parent's other children, descendants and ancestors."""

import numpy as np
import pandas as pd
from scipy import sparse

from taxorel_tf.curation.audit.pair_rows import rows_of
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.graph import cohesion
from taxorel_tf.curation.features.text import Columns, relations
from taxorel_tf.curation.matrices import cosines, strongest, unit

_SIBLINGS, _GENERATIONS, _RELATIVES = 8, 4, 48


def beside_siblings(
    encoded: EncodedTaxonomy, child: np.ndarray, parent: np.ndarray, is_a: np.ndarray
) -> Columns:
    """How well the parent's other children fit it, and each other.

    If none does, the parent is a catch-all such as "Other", or its name is misread.
    """
    parents, row = np.unique(parent, return_inverse=True)
    families = strongest(encoded.down[parents], _SIBLINGS)
    family, member = families.tocoo().coords
    described = encoded.descriptions.rows(children=member, parents=parents[family])
    sizes = np.bincount(family, minlength=len(parents))
    values = {
        "is_a": relations(encoded, member, described)["is_a"],
        "meaning": cosines(encoded.vectors["meaning"], member, described),
    }
    own = rows_of(pd.DataFrame({"child": member, "parent": family}), child, row)
    count = sizes[row] - (own >= 0)
    columns = cohesion(encoded, child, parent)
    for name, value in values.items():
        totals = np.bincount(family, value, len(parents))[row] - np.pad(value, (0, 1))[own]
        columns[f"siblings' {name}"] = totals / count.clip(1)
    return columns | {"is_a over siblings": (is_a - columns["siblings' is_a"]) * (count > 0)}


def beside_branches(encoded: EncodedTaxonomy, child: np.ndarray, parent: np.ndarray) -> Columns:
    """How the child and its branch fit the rest of the parent's branch, and the parent's path."""
    likeness, as_child = encoded.likeness, encoded.roles["child"]
    rest = _reached(encoded.relatives["sibling"], parent).tocoo()
    own = child[rest.row]
    rest.data *= (rest.col != own) & ~encoded.graph.is_under(rest.col, own)
    branch = _reached(encoded.relatives["sibling"], child)
    path = _reached(encoded.relatives["grandparent"], parent)
    others = unit(rest @ likeness)
    described = encoded.descriptions.rows(children=child, parents=parent)
    return {
        "like the parent's branch": np.vecdot(likeness[child], others),
        "branches alike": np.vecdot(unit(likeness[child] + branch @ likeness), others),
        "like the path": np.vecdot(likeness[child], unit(path @ likeness)),
        "fit to the path": np.vecdot(
            as_child[child], unit(path[:, : encoded.size] @ encoded.as_parents)
        ),
        "fit of the branch": np.vecdot(unit(branch @ as_child), encoded.roles["parent"][described]),
    }


def _reached(steps: sparse.csr_array, starts: np.ndarray) -> sparse.csr_array:
    """[starts, rows]: 1 for some of the concepts a few `steps` away, the nearest first."""
    distinct, rows = np.unique(starts, return_inverse=True)
    reached = first = strongest(steps[distinct], _RELATIVES)
    for _ in range(_GENERATIONS - 1):
        reached = strongest(reached + first + (reached @ steps).sign(), _RELATIVES)
    return reached.sign()[rows]
