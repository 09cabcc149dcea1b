"""The pairs of a flat list that may be child and parent, or synonyms, with their text features."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from taxorel_tf.curation.candidates.search import VectorIndex, WordIndex, nearest
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.encoded_senses import EncodedSenses
from taxorel_tf.curation.features.named_concepts import FEATURES, NameFinder
from taxorel_tf.curation.features.text import Columns
from taxorel_tf.curation.learning.rounds import NONE, text_columns, with_none
from taxorel_tf.curation.matrices import cosines, strongest
from taxorel_tf.definitions.senses import Sense

_BY_FIT, _BY_LIKENESS, _BY_MENTION, _BY_VOTE, _GENERAL = 10, 5, 3, 7, 4


class TermPairs:
    """`child` and `parent` are indices of senses, of which there are at least two.

    `names` has the encodings of the terms alone, which hold where a definition misleads.
    """

    def __init__(self, senses: Sequence[Sense], encoder: Encoder, root: int = NONE) -> None:
        self.encoded, self.root = EncodedSenses(senses, encoder), root
        names = encoder.encode([Sense(sense.term, sense.term, "term") for sense in senses])
        self.names = {
            role: names[role].astype(np.float32) for role in ("child", "parent", "meaning")
        }
        self.is_given = np.array([sense.source in ("given", "glossary") for sense in senses])
        self.is_bare = np.array([sense.source == "term" for sense in senses])
        rows = np.arange(len(senses))
        finder = NameFinder(self.encoded.wording.tokens, rows, rows)
        named = finder.find(rows, terms=rows, definitions=len(rows) + rows)
        self.child, self.parent = self._shortlist(named)
        self.features = self._features(self.child, self.parent) | self._of_mentions(named)

    def _shortlist(self, named: pd.DataFrame) -> np.ndarray:
        encoded, wording, size = self.encoded, self.encoded.wording, self.encoded.size
        roles, likeness = encoded.roles, encoded.likeness
        # Each term finds itself too, and so asks for one more.
        by_fit = VectorIndex(roles["parent"]).nearest(roles["child"], _BY_FIT + 1)
        mentions = wording.in_term + wording.early_in_definition + wording.in_definition
        by_mention = WordIndex(wording.shares).nearest(mentions, _BY_MENTION + 1)
        by_likeness = VectorIndex(likeness).nearest(likeness, _BY_LIKENESS + 1)
        best = strongest(by_fit, 4)
        by_vote = strongest((best + by_likeness) @ best, _BY_VOTE + 1)
        sources = by_fit, by_mention, by_likeness, by_vote

        # A term with no near parent goes under one of the most general.
        centre = roles["child"].mean(axis=0, keepdims=True)
        most_named = named.drop_duplicates(["child", "parent"])["parent"].value_counts().index
        general = nearest(centre, roles["parent"], _GENERAL).indices
        general = np.append(general, most_named[:2])
        general = np.append(general, self.root) if self.root != NONE else general
        above_all = np.arange(size).repeat(len(general)), np.tile(general, size)
        found = [above_all, named[["child", "parent"]].to_numpy().T]
        child, parent = np.hstack([*found, *(source.tocoo().coords for source in sources)])
        return with_none(child[child != parent], parent[child != parent], np.zeros(0, int))

    def _features(self, child: np.ndarray, parent: np.ndarray) -> Columns:
        roles, names = self.encoded.roles, self.names
        features = text_columns(self.encoded, child, parent)
        return features | {
            "reverse fit": cosines(roles["parent"], child, parent, roles["child"]),
            "fit of names": cosines(names["child"], child, parent, names["parent"]),
            "reverse fit of names": cosines(names["parent"], child, parent, names["child"]),
            "meaning of names": cosines(names["meaning"], child, parent, names["meaning"]),
            "plain meaning": cosines(self.encoded.encodings["meaning"], child, parent),
            "child length": np.log1p(self.encoded.wording.lengths[child], dtype=np.float32),
            "child is bare": self.is_bare[child],
            "parent is bare": self.is_bare[parent],
            "child is defined": self.is_given[child],
            "parent is defined": self.is_given[parent],
        }

    def _of_mentions(self, named: pd.DataFrame) -> Columns:
        size = self.encoded.size
        keys = named["child"].to_numpy() * size + named["parent"].to_numpy()
        rows = np.searchsorted(self.child * size + self.parent, keys)
        values = np.zeros((len(FEATURES), len(self.child)), np.float32)
        values[pd.Index(FEATURES).get_indexer(named["feature"]), rows] = named["value"]
        return dict(zip(FEATURES, values, strict=True))
