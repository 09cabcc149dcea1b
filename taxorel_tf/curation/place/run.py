"""The best parents for new terms."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import expit

from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.candidate_table import CandidateTable
from taxorel_tf.curation.learning.fitting import Rule, log_shares
from taxorel_tf.curation.learning.network import Network
from taxorel_tf.curation.matrices import blocks
from taxorel_tf.curation.place.candidates import Candidates
from taxorel_tf.curation.place.duplicates import Synonyms, namesakes
from taxorel_tf.curation.place.nesting import likely_nestings
from taxorel_tf.curation.place.ranking import LocalRanker, blend_features, summary
from taxorel_tf.curation.place.table import best_parents, placements_table
from taxorel_tf.curation.place.usual_scores import own_concepts, usual_highest
from taxorel_tf.errors import TaxorelError
from taxorel_tf.models.labels import UNREADABLE
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy
from taxorel_tf.taxonomy.ordering import in_order_of_id

LEADERS = 3
_EXAMPLES, _TERMS_PER_BLOCK = 2000, 2000
# The share of a taxonomy's own concepts that may look more foreign than a term that is called so.
_OWN_FOREIGN = 0.05


def place_terms(
    taxonomy: Taxonomy, terms: Sequence[Concept], encoder: Encoder, top_k: int
) -> pd.DataFrame:
    """`top_k` rows for each term, with its `verdict`. `children` holds tuples of ids."""
    # Ties fall by row, so rows are put in an order that does not depend on the files'.
    taxonomy = in_order_of_id(taxonomy)
    distinct = sorted(set(terms), key=lambda one: (one.id, one.term, one.definition))
    candidates = Candidates(taxonomy, distinct, encoder)
    encoded = candidates.encoded
    if not encoded.up.nnz:
        raise TaxorelError(f"{taxonomy.source}: no edge joins two concepts that the model can read")

    same = namesakes(encoded, taxonomy.concepts, distinct)
    pairs, verdicts, twins = _ranked(candidates, same, max(top_k, LEADERS))
    pairs = _with_new_parents(candidates, pairs, verdicts.index[verdicts == "placed"])

    concepts = dict(enumerate(taxonomy.concepts)) | dict(
        zip(encoded.new_rows.tolist(), distinct, strict=True)
    )
    row_of = dict(zip(distinct, encoded.new_rows, strict=True))
    rows = np.array([row_of[term] for term in terms], int)
    existing = [concepts[twins[row]] if row in twins else Concept("", "") for row in rows]
    notes = {
        "verdict": verdicts[rows].tolist(),
        "existing": [concept.id for concept in existing],
        "existing_term": [concept.term for concept in existing],
    }
    pairs = best_parents(pairs, top_k)
    pairs["parent_is_new"] = pairs["parent"] >= encoded.size
    pairs["children"] = [tuple(concepts[row].id for row in moved) for moved in pairs["children"]]
    return placements_table(
        terms, rows, pairs, concepts, notes, {"parent_is_new": False, "children": ()}
    )


def _ranked(
    candidates: Candidates, same: pd.Series, count: int
) -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    """The best `count` pairs of each new row, its verdict, and the concept that it may be."""
    encoded, fitted = candidates.encoded, candidates.encoded.encoder.fitted["place"]
    thresholds, network = fitted["thresholds"], Network.from_json(fitted["network"])
    blend, foreign = Rule(**fitted["blend"]), Rule(**fitted["foreign"])
    examples = candidates.table(encoded.sample_of_children(_EXAMPLES))
    ranker = LocalRanker(examples, encoded.relatives["grandparent"], Rule(**fitted["ranker"]))

    def scored(table: CandidateTable) -> tuple[np.ndarray, np.ndarray]:
        """Each pair's score, and each child's chance of being from another field."""
        child, features = table.pairs["child"].to_numpy(), ranker.features(table)
        scores = blend(blend_features(network(features), features))
        return scores, expit(foreign(summary(child, features, scores)))

    own = own_concepts(examples, encoded.hashes)
    synonyms = Synonyms(candidates, own)
    # Among a few spare parts, say, no name is much like another.
    usual = usual_highest(scored(own)[1], _OWN_FOREIGN, odd=1) if len(own.pairs) else 0
    verdicts, twins = pd.Series(UNREADABLE, encoded.new_rows), same
    readable = encoded.new_rows[encoded.readable[encoded.new_rows]]
    parts = [pd.DataFrame({"child": readable[:0], "parent": readable[:0], "score": np.zeros(0)})]
    for block in blocks(len(readable), _TERMS_PER_BLOCK):
        table = without_namesakes(candidates.table(readable[block], at_least=count + 1), same)
        child, (scores, stray) = table.pairs["child"].to_numpy(), scored(table)
        asked, is_foreign = pd.unique(child), (stray >= thresholds["foreign"]) & (stray > usual)
        verdicts[asked] = np.where(is_foreign, "no_good_parent", "placed")

        # Curators now and then choose what no ranker expects, so no parent is ever certain.
        total = pd.Series(thresholds["ceiling"] * (1 - is_foreign * stray), asked)
        chances = np.exp(log_shares(scores, child)) * total[child].to_numpy()
        pairs = best_parents(table.pairs.assign(score=chances), count)[["child", "parent", "score"]]
        parts.append(pairs.assign(score=pairs["score"].clip(upper=ranker.reliability)))
        others = synonyms.find(table)
        twins = pd.concat([twins, others[~others.index.isin(same.index)]])
    verdicts[twins.index] = "already_there"
    return pd.concat(parts, ignore_index=True), verdicts, twins


def without_namesakes(table: CandidateTable, same: pd.Series) -> CandidateTable:
    """A term is no kind of itself."""
    return table[(table.pairs["child"].map(same) != table.pairs["parent"]).to_numpy()]


def _with_new_parents(
    candidates: Candidates, pairs: pd.DataFrame, placed: pd.Index
) -> pd.DataFrame:
    """`pairs` with the `children` that would move, and with new terms as further parents.

    A new parent takes its share from the chance of the concept that both would go under. If its
    name ends the term's, as "Sofas" ends "Leather Sofas", it takes from all that both might.
    """
    leaders = best_parents(pairs[pairs["child"].isin(placed)], LEADERS)
    nested = likely_nestings(candidates, leaders[leaders["rank"] == 1], leaders)
    is_new = nested["child"] >= candidates.encoded.size
    above_middle = leaders[["child", "parent"]].rename(columns={"child": "middle"})
    shared = nested[is_new].merge(above_middle, on="middle", suffixes=("_of_both", ""))
    senses = candidates.encoded.senses
    ends_term = [
        senses[child].term.casefold().endswith(senses[middle].term.casefold())
        for child, middle in zip(shared["child"], shared["middle"], strict=True)
    ]
    shared = shared[np.array(ends_term, bool) | (shared["parent"] == shared["parent_of_both"])]
    pairs = pairs.merge(shared, how="left", on=["child", "parent"])
    taken = (pairs["score"] * pairs["chance"]).groupby([pairs["child"], pairs["middle"]]).sum()
    further = (
        taken.rename_axis(["child", "parent"]).reset_index(name="score").astype({"parent": int})
    )
    pairs = pd.concat(
        [pairs.assign(score=pairs["score"] * (1 - pairs["chance"].fillna(0))), further]
    )

    moved = nested[~is_new].sort_values("child").groupby("middle")["child"].agg(list).to_dict()
    first = dict(leaders.loc[leaders["rank"] == 1, ["child", "parent"]].to_numpy())
    rows = pairs[["child", "parent"]].to_numpy().tolist()
    children: list[list[int]] = [
        moved.get(child, []) if first.get(child) == parent else [] for child, parent in rows
    ]
    return pairs[["child", "parent", "score"]].assign(children=children).reset_index(drop=True)
