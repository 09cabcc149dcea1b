"""The concept that a new term already is, under its own name or another."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import expit

from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.synonymy import synonymy_features
from taxorel_tf.curation.features.text import relation_probabilities
from taxorel_tf.curation.learning.network import Network
from taxorel_tf.curation.matrices import cosines
from taxorel_tf.curation.place.candidates import Candidates
from taxorel_tf.taxonomy.concepts import Concept

_COMPARED = 3
_SPACE_IN_WORDS = re.compile(r"(?<=[^\W\d]{2}) (?=[^\W\d]{2})")


def namesakes(
    encoded: EncodedTaxonomy, concepts: Sequence[Concept], terms: Sequence[Concept]
) -> pd.Series:
    """For new rows that have one, the concept of that name, unless definitions tell them apart."""
    language, thresholds = encoded.encoder.language, _thresholds(encoded.encoder)

    def name_key(name: str) -> str:
        """The same for "Sun Glasses" and "sunglasses", but not for "type 1 2" and "type 12"."""
        return _SPACE_IN_WORDS.sub("", language.name_key(name))

    named: dict[str, list[int]] = {}
    for index, concept in enumerate(concepts):
        for name in (concept.plain_term, *concept.synonyms):
            named.setdefault(name_key(name), []).append(index)
    found = {}
    for term, row in zip(terms, encoded.new_rows.tolist(), strict=True):
        others = np.array(named.get(name_key(term.plain_term), []), int)
        alike = cosines(encoded.encodings["meaning"], np.full(len(others), row), others)
        are_defined = encoded.has_definition[others] & bool(term.plain_definition)
        is_same = ~are_defined | (alike >= thresholds["same_sense"])
        if is_same.any():
            found[row] = others[is_same][alike[is_same].argmax()]
    return pd.Series(found, dtype=int)


def synonyms(candidates: Candidates, pairs: pd.DataFrame, features: pd.DataFrame) -> pd.Series:
    """For children that have one, the candidate that says the same under another name."""
    encoded, encoder = candidates.encoded, candidates.encoded.encoder
    thresholds = _thresholds(encoder)
    pairs = closest(pairs, features)
    features = features.loc[pairs.index]
    names, others = (
        [encoded.senses[row].term for row in pairs[side]] for side in ("child", "parent")
    )
    network = Network.from_json(encoder.fitted["place"]["same_name"])
    by_name = expit(network(synonymy_features(names, others, encoder)))
    are_defined = (features["term has a definition"] * features["parent has a definition"]) > 0
    may_be_same = ~are_defined | (features["cosine"] >= thresholds["same_sense"])
    by_text = relation_probabilities(encoded, features).get("synonym", 0.0)
    in_context = candidates.names.are_equal_in_context(*pairs[["child", "parent"]].to_numpy().T)
    # Names that only their place in the taxonomy makes equal need less support from the model.
    needed = np.where(in_context, thresholds["same_in_context"], thresholds["same_name"])
    is_same = may_be_same & (by_name >= needed)
    is_same |= (features["cosine"] >= thresholds["synonymous"]) & (by_text >= thresholds["sure"])
    found = pairs.assign(score=by_name)[is_same].sort_values("score", kind="stable")
    return found.groupby("child")["parent"].last()


def closest(pairs: pd.DataFrame, features: pd.DataFrame) -> pd.DataFrame:
    """Each child's few candidates that are most like it."""
    likeness = features["meaning"] + features["bare meaning"] + features["spelling"] / 2
    return pairs[
        likeness.groupby(pairs["child"]).rank(method="first", ascending=False) <= _COMPARED
    ]


def _thresholds(encoder: Encoder) -> dict[str, float]:
    return encoder.fitted["place"]["thresholds"]
