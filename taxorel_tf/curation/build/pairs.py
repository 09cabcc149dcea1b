"""The pairs of a flat list that may be child and parent, or synonyms, with their text features."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from taxorel_tf.curation.candidates.search import VectorIndex, WordIndex, nearest
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.encoded_senses import EncodedSenses
from taxorel_tf.curation.features.named_concepts import FEATURES, NameFinder
from taxorel_tf.curation.features.options import NONE, text_columns, with_none
from taxorel_tf.curation.features.text import Columns
from taxorel_tf.curation.matrices import blocks, cosines, strongest, unit
from taxorel_tf.definitions.senses import Sense

_BY_FIT, _BY_LIKENESS, _BY_MENTION, _BY_VOTE, _GENERAL, _MOST_NAMED = 10, 5, 3, 7, 4, 2
_BY_NAME, _TERMS_PER_BLOCK = 8, 2000
_MENTION = pd.CategoricalDtype(FEATURES)


class TermPairs:
    """`child` and `parent` are indices of senses, of which there are at least two.

    `features` has an entry for each pair, and `generality` one for each term. Most of the
    encodings are not kept, since they are the bulk of a long list's memory.
    """

    def __init__(self, senses: Sequence[Sense], encoder: Encoder, root: int = NONE) -> None:
        self.senses, self.encoder, self.root = senses, encoder, root
        encoded = EncodedSenses(senses, encoder)
        self.likeness, self.meaning = encoded.likeness, encoded.encodings["meaning"].copy()
        self.name_ids = encoded.wording.names
        self.is_given = np.array([sense.source in ("given", "glossary") for sense in senses])

        named = _named_terms(encoded)
        self.child, self.parent = _shortlist(encoded, named, root)
        # The terms alone still hold where a definition misleads.
        names = encoder.encode([Sense(sense.term, sense.term, "term") for sense in senses])
        self.features = self._features(encoded, names) | self._mentions(named)
        self.generality = _generality(encoded, names)

    def _features(self, encoded: EncodedSenses, names: np.ndarray) -> Columns:
        child, parent, roles = self.child, self.parent, encoded.roles
        is_bare = np.array([sense.source == "term" for sense in self.senses])
        return text_columns(encoded, child, parent) | {
            "reverse fit": cosines(roles["parent"], child, parent, roles["child"]),
            "fit of names": cosines(names["child"], child, parent, names["parent"]),
            "reverse fit of names": cosines(names["parent"], child, parent, names["child"]),
            "meaning of names": cosines(names["meaning"], child, parent),
            "plain meaning": cosines(self.meaning, child, parent),
            "child length": np.log1p(encoded.wording.lengths[child], dtype=np.float32),
            "child is bare": is_bare[child],
            "parent is bare": is_bare[parent],
            "child is defined": self.is_given[child],
            "parent is defined": self.is_given[parent],
        }

    def _mentions(self, named: pd.DataFrame) -> Columns:
        size = len(self.senses)
        keys = named["child"].to_numpy() * size + named["parent"].to_numpy()
        rows = np.searchsorted(self.child * size + self.parent, keys)
        values = np.zeros((len(FEATURES), len(self.child)), np.float32)
        values[named["feature"].cat.codes, rows] = named["value"]
        return dict(zip(FEATURES, values, strict=True))


def _named_terms(encoded: EncodedSenses) -> pd.DataFrame:
    """The terms that each one names most prominently. In a dictionary, nearly every word is one."""
    rows, parts = np.arange(encoded.size), []
    finder = NameFinder(encoded.wording.tokens, rows, rows)
    for block in blocks(len(rows), _TERMS_PER_BLOCK):
        named = finder.find(rows[block], terms=rows[block], definitions=len(rows) + rows[block])
        pairs = named.groupby(["child", "parent"], as_index=False)["value"].sum()
        best = pairs.sort_values("value", kind="stable").groupby("child").tail(_BY_NAME)
        parts.append(named.merge(best[["child", "parent"]]).astype({"feature": _MENTION}))
    return pd.concat(parts)


def _shortlist(encoded: EncodedSenses, named: pd.DataFrame, root: int) -> np.ndarray:
    wording, roles, likeness = encoded.wording, encoded.roles, encoded.likeness
    # Each term finds itself too, and so asks for one more.
    by_fit = VectorIndex(roles["parent"]).nearest(roles["child"], _BY_FIT + 1)
    mentions = wording.in_term + wording.early_in_definition + wording.in_definition
    by_mention = WordIndex(wording.shares).nearest(mentions, _BY_MENTION + 1)
    by_likeness = VectorIndex(likeness).nearest(likeness, _BY_LIKENESS + 1)
    best = strongest(by_fit, 4)
    by_vote = strongest((best + by_likeness) @ best, _BY_VOTE + 1)
    found = [source.tocoo().coords for source in (by_fit, by_mention, by_likeness, by_vote)]

    # A term with no near parent goes under one of the most general.
    mentioned = named[["child", "parent"]].drop_duplicates()
    centre = roles["child"].mean(axis=0, keepdims=True)
    general = [
        *nearest(centre, roles["parent"], _GENERAL).indices,
        *mentioned["parent"].value_counts().index[:_MOST_NAMED],
        *[root] * (root != NONE),
    ]
    found.append((np.arange(encoded.size).repeat(len(general)), np.tile(general, encoded.size)))
    child, parent = np.hstack([*found, mentioned.to_numpy().T])
    return with_none(child[child != parent], parent[child != parent], np.zeros(0, int))


def _generality(encoded: EncodedSenses, names: np.ndarray) -> Columns:
    """How broad each term is within this list, by its fit to the list's average term."""
    roles, meaning = encoded.roles, encoded.encodings["meaning"].astype(np.float32)
    as_parent = roles["parent"] @ roles["child"].mean(axis=0)
    by_name = names["parent"] @ names["child"].mean(axis=0, dtype=np.float32)
    return {
        "centrality": meaning @ unit(meaning.mean(axis=0, keepdims=True))[0],
        "fit as a parent": as_parent - as_parent.mean(),
        "lead as a parent": as_parent - as_parent.max(),
        "rank as a parent": np.log1p(np.searchsorted(np.sort(-as_parent), -as_parent)),
        "fit as a child": roles["child"] @ roles["parent"].mean(axis=0) - as_parent.mean(),
        "name's fit as a parent": by_name - by_name.mean(),
    }
