"""The concept that a new term already is, under its own name or another."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import logit

from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.candidate_table import PAIR, CandidateTable
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.synonymy import synonymy_features
from taxorel_tf.curation.features.text import relation_probabilities
from taxorel_tf.curation.learning.network import Network
from taxorel_tf.curation.matrices import cosines
from taxorel_tf.curation.place.candidates import Candidates
from taxorel_tf.curation.place.usual_scores import usual_highest
from taxorel_tf.taxonomy.concepts import Concept

_COMPARED = 3
_MARGINS, _LOOKED_UP = ["by name", "by text"], ("wordnet", "term")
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
            # The game "Pickleball" is not the "Pickleballs" that it is played with.
            spelling = term.plain_term.casefold()
            is_exact = [concepts[other].plain_term.casefold() == spelling for other in others]
            found[row] = others[np.lexsort([alike, np.array(is_exact), is_same])[-1]]
    return pd.Series(found, dtype=int)


class Synonyms:
    """Finds the candidate that says the same as a term under another name.

    `examples` are `own_concepts`. Where many of those look like synonyms of one another, as names
    made from one template do, a term must look more so.
    """

    def __init__(self, candidates: Candidates, examples: CandidateTable) -> None:
        self._candidates, self._examples = candidates, examples
        encoder = candidates.encoded.encoder
        self._network = Network.from_json(encoder.fitted["place"]["same_name"])
        self._thresholds = _thresholds(encoder)

    def find(self, table: CandidateTable) -> pd.Series:
        """The concept of each child that has one."""
        found = self._margins(table)
        found = found[(found[_MARGINS] >= 0).any(axis=1)]
        if len(found):
            found = found[(found[_MARGINS] > self._usual_margins).any(axis=1)]
        return found.sort_values("by name", kind="stable").groupby("child")["parent"].last()

    @cached_property
    def _usual_margins(self) -> pd.Series:
        """Those that hardly any of the taxonomy's own concepts exceed, or 0."""
        best = self._margins(self._examples).groupby("child")[_MARGINS].max().clip(lower=0)
        return best.apply(usual_highest, share=self._thresholds["own_synonyms"])

    def _margins(self, table: CandidateTable) -> pd.DataFrame:
        """Each child's closest pairs, with how far above its threshold each test puts them."""
        encoded, thresholds = self._candidates.encoded, self._thresholds
        keys = encoded.wording.names
        pairs = table.pairs[keys[table.pairs["child"]] != keys[table.pairs["parent"]]]
        pairs = closest(pairs, table.features.loc[pairs.index])
        features, (child, parent) = table.features.loc[pairs.index], pairs[PAIR].to_numpy().T
        names, others = ([encoded.senses[row].term for row in side] for side in (child, parent))
        # Terms that bring their own definitions need no WordNet.
        were_looked_up = np.array([encoded.senses[row].source in _LOOKED_UP for row in child])
        odds = self._network(synonymy_features(names, others, encoded.encoder, were_looked_up))
        # Names that only their place in the taxonomy makes equal need less support from the model.
        in_context = self._candidates.names.are_equal_in_context(child, parent)
        needed = np.where(in_context, thresholds["same_in_context"], thresholds["same_name"])
        are_defined = (features["term has a definition"] * features["parent has a definition"]) > 0
        may_be_same = ~are_defined | (features["cosine"] >= thresholds["same_sense"])
        is_sure = relation_probabilities(encoded, features).get("synonym", 0) >= thresholds["sure"]
        margins = {
            "by name": np.where(may_be_same, odds - logit(needed), -np.inf),
            "by text": np.where(is_sure, features["cosine"] - thresholds["synonymous"], -np.inf),
        }
        return pairs[PAIR].assign(**margins)


def closest(pairs: pd.DataFrame, features: pd.DataFrame) -> pd.DataFrame:
    """Each child's few candidates that are most like it."""
    likeness = features["meaning"] + features["bare meaning"] + features["spelling"] / 2
    return pairs[
        likeness.groupby(pairs["child"]).rank(method="first", ascending=False) <= _COMPARED
    ]


def _thresholds(encoder: Encoder) -> dict[str, float]:
    return encoder.fitted["place"]["thresholds"]
