"""New terms as parents: of one another, or of some children of the concept that they go under.

Both are one question about a `child`, a new term (the `middle`) and a `parent` of the two: does
the child belong under the new term instead?
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from taxorel_tf.curation.candidates.search import nearest
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.text import OF_ANY_MODEL, as_table, text_features
from taxorel_tf.curation.learning.network import Network
from taxorel_tf.curation.matrices import blocks
from taxorel_tf.curation.place.candidates import Candidates
from taxorel_tf.curation.threads import side_by_side

TRIPLE = ["child", "middle", "parent"]
_CHILDREN_TRIED, _MIDDLES_TRIED = 24, 6
_TRIPLES_PER_BLOCK = 2**15


def likely_nestings(
    candidates: Candidates, firsts: pd.DataFrame, leaders: pd.DataFrame
) -> pd.DataFrame:
    """The triples with a high `chance`: one for a child at most, and none that close a cycle.

    `firsts` has the new terms that may be middles, each as a `child` with its first `parent`.
    `leaders` has the new terms that may be children, each with its best few parents.
    """
    fitted = candidates.encoded.encoder.fitted["place"]
    network = Network.from_json(fitted["nesting"])
    tried = triples(candidates.encoded, firsts, leaders)
    scores = [
        network(nesting_features(candidates, tried[block]))
        for block in blocks(len(tried), _TRIPLES_PER_BLOCK)
    ]
    tried = tried.assign(chance=expit(np.concatenate([[], *scores])))
    likely = tried[tried["chance"] >= fitted["thresholds"]["nested"]]
    above, kept = dict[int, int](), []
    for row in likely.sort_values("chance", ascending=False, kind="stable").itertuples():
        top = row.middle
        while top in above:
            top = above[top]
        if row.child not in above and top != row.child:
            above[row.child] = row.middle
            kept.append(row.Index)
    return likely.loc[kept]


def triples(encoded: EncodedTaxonomy, firsts: pd.DataFrame, leaders: pd.DataFrame) -> pd.DataFrame:
    """Those worth asking about, by child · parent."""
    as_child, as_parent = encoded.roles["child"], encoded.roles["parent"]
    newcomers = {parent: rows.to_numpy() for parent, rows in leaders.groupby("parent")["child"]}
    found = [np.zeros((0, 3), int)]
    for parent, rows in firsts.groupby("parent")["child"]:
        middles, present = rows.to_numpy(), encoded.down[[parent]].indices
        new = newcomers.get(parent, middles[:0])
        upper, lower = (
            nearest(as_parent[middles], as_child[present], _CHILDREN_TRIED).tocoo().coords
        )
        found.append(np.column_stack([present[lower], middles[upper], np.full(len(lower), parent)]))
        lower, upper = nearest(as_child[new], as_parent[middles], _MIDDLES_TRIED).tocoo().coords
        found.append(np.column_stack([new[lower], middles[upper], np.full(len(lower), parent)]))
    table, names = pd.DataFrame(np.vstack(found), columns=TRIPLE), encoded.wording.names
    table = table[names[table["child"]] != names[table["middle"]]]
    return table.sort_values(TRIPLE[::-1], ignore_index=True)


def nesting_features(candidates: Candidates, tried: pd.DataFrame) -> pd.DataFrame:
    encoded, names = candidates.encoded, candidates.names
    child, middle, parent = tried[TRIPLE].to_numpy().T
    described = encoded.descriptions.rows(children=child, parents=parent)
    sides = {
        "child, middle": (child, middle),
        "middle, child": (middle, child),
        "child, parent": (child, described),
        "middle, parent": (middle, described),
    }

    def features(side: str) -> pd.DataFrame:
        tables = text_features(encoded, *sides[side]), as_table(names.of_texts(*sides[side]))
        return pd.concat(tables, axis=1).filter(regex=OF_ANY_MODEL).add_prefix(f"{side}: ")

    return pd.concat(side_by_side(features, sides), axis=1)
