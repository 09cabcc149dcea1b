"""The best parents for new terms."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import expit

from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.candidate_table import (
    CHILDREN_A_GROUP,
    candidate_table,
    groups_of_children,
)
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.text import relation_probabilities
from taxorel_tf.curation.learning.fitting import Rule
from taxorel_tf.curation.learning.rankers import fit_placer
from taxorel_tf.curation.matrices import blocks, cosines
from taxorel_tf.curation.place.table import best_parents, placements_table
from taxorel_tf.errors import TaxorelError
from taxorel_tf.models.labels import UNREADABLE
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy

_LEADERS, _MIN_CANDIDATES = 3, 10


def place_terms(
    taxonomy: Taxonomy, terms: Sequence[Concept], encoder: Encoder, top_k: int
) -> pd.DataFrame:
    """`top_k` rows for each term, with its `verdict`, and the id of any `existing` twin."""
    encoded = EncodedTaxonomy(taxonomy, encoder, terms)
    if not encoded.up.nnz:
        raise TaxorelError(f"{taxonomy.source}: no edge joins two concepts that the model can read")
    fitted = encoder.fitted["place"]
    limits = fitted["thresholds"]
    examples = candidate_table(encoded, groups_of_children(encoded)[0])
    placer = fit_placer(examples.pairs, examples.features, Rule(**fitted["ranker"]))

    rows = encoded.new_rows
    twins = pd.Series(_namesakes(taxonomy, terms, encoded), rows)
    verdicts = pd.Series(UNREADABLE, rows)
    readable, parts = rows[encoded.readable[rows]], []
    for block in blocks(len(readable), CHILDREN_A_GROUP):
        candidate_rows = candidate_table(
            encoded, readable[block], at_least=max(top_k, _MIN_CANDIDATES) + 1
        )
        pairs = candidate_rows.pairs
        pairs = pairs[pairs["parent"].to_numpy() != twins[pairs["child"]].to_numpy()]
        features = candidate_rows.features.loc[pairs.index]
        pairs = pairs.assign(
            score=placer(pairs, features),
            is_a=expit(features["is_a"]),
            synonym=relation_probabilities(encoded, features).get("synonym", 0.0),
            meaning=_alike(encoded, pairs["child"].to_numpy(), pairs["parent"].to_numpy()),
        )
        verdicts.update(_verdicts(pairs, limits))
        synonyms = pairs[
            (pairs["synonym"] >= limits["sure"]) & (pairs["meaning"] >= limits["synonymous"])
        ]
        nearest = synonyms.sort_values("synonym").groupby("child")["parent"].last()
        twins.update(nearest[twins[nearest.index] < 0])
        parts.append(best_parents(pairs, top_k))

    existing = [taxonomy.concepts[twin].id if twin >= 0 else "" for twin in twins]
    notes = {"verdict": verdicts.mask(twins >= 0, "already_there").tolist(), "existing": existing}
    return placements_table(terms, rows, parts, taxonomy.concepts, notes)


def _verdicts(pairs: pd.DataFrame, limits: dict[str, float]) -> pd.Series:
    """Many taxonomies go by topic, so a parent will do if the term is merely at home near it."""
    is_kind = best_parents(pairs, _LEADERS).groupby("child")["is_a"].max() >= limits["sure"]
    is_familiar = pairs.groupby("child")["meaning"].max() >= limits["familiar"]
    return (is_kind | is_familiar).map({True: "placed", False: "no_good_parent"})


def _namesakes(taxonomy: Taxonomy, terms: Sequence[Concept], encoded: EncodedTaxonomy) -> list[int]:
    """For each term, the concept of that name, unless definitions tell the two apart; else -1."""
    named: dict[str, list[int]] = {}
    for place, concept in enumerate(taxonomy.concepts):
        for name in (concept.plain_term, *concept.synonyms):
            named.setdefault(encoded.encoder.language.name_key(name), []).append(place)

    def twin(term: Concept, row: int) -> int:
        places = np.array(named.get(encoded.encoder.language.name_key(term.plain_term), []), int)
        alike = _alike(encoded, np.full(len(places), row), places)
        for place, likeness in sorted(zip(places, alike, strict=True), key=lambda p: -p[1]):
            both_defined = term.plain_definition and taxonomy.concepts[place].plain_definition
            if (
                likeness >= encoded.encoder.fitted["place"]["thresholds"]["same_sense"]
                or not both_defined
            ):
                return int(place)
        return -1

    return list(map(twin, terms, encoded.new_rows.tolist()))


def _alike(encoded: EncodedTaxonomy, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The backbone's own cosine, which unlike the centred one means the same in any taxonomy."""
    return cosines(encoded.encodings["meaning"], rows, others)
