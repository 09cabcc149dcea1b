"""The pairs of a flat list that may be child and parent, or synonyms, with their text features."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from taxorel_tf.curation.build.mentions import MENTION, mentioned_terms
from taxorel_tf.curation.candidates.search import VectorIndex, WordIndex, nearest
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.encoded_senses import EncodedSenses
from taxorel_tf.curation.features.letters import Letters
from taxorel_tf.curation.features.named_concepts import genus_phrase
from taxorel_tf.curation.features.options import NONE, ROWS_PER_BLOCK, text_columns, with_none
from taxorel_tf.curation.features.text import Columns, stacked
from taxorel_tf.curation.features.tokens import numbered
from taxorel_tf.curation.matrices import blocks, cosines, strongest, unit
from taxorel_tf.definitions.senses import Sense

_BY_FIT, _BY_LIKENESS, _BY_MENTION, _BY_VOTE, _GENERAL, _MOST_NAMED = 10, 5, 3, 7, 4, 2


class TermPairs:
    """`child` and `parent` are indices of senses, of which there are at least two.

    `features` has an entry for each pair, and `generality` one for each term. Most of the
    encodings are not kept, since they are the bulk of a long list's memory.
    """

    def __init__(
        self,
        senses: Sequence[Sense],
        synonyms: Sequence[Sequence[str]],
        encoder: Encoder,
        root: int = NONE,
    ) -> None:
        self.senses, self.encoder, self.root = senses, encoder, root
        encoded = EncodedSenses(senses, encoder)
        self.likeness, self.meaning = encoded.likeness, encoded.encodings["meaning"].copy()
        self.roles = {name: encoded.encodings[name].copy() for name in ("child", "parent")}
        self.name_ids = encoded.wording.names
        self.is_given = np.array([sense.source in ("given", "glossary") for sense in senses])

        named = mentioned_terms(encoded, synonyms)
        self.child, self.parent = _shortlist(encoded, named, root)
        self.features = self._mentions(named) | self._spelling(encoded) | self._by_model(encoded)
        self.generality = _generality(encoded)
        del encoded, named
        self._add_features_of_names()

    def _by_model(self, encoded: EncodedSenses) -> Columns:
        child, parent, roles = self.child, self.parent, encoded.roles
        is_bare = np.array([sense.source == "term" for sense in self.senses])
        return text_columns(encoded, child, parent) | {
            "reverse fit": cosines(roles["parent"], child, parent, roles["child"]),
            "plain meaning": cosines(self.meaning, child, parent),
            "child length": np.log1p(encoded.wording.lengths[child], dtype=np.float32),
            "child is bare": is_bare[child],
            "parent is bare": is_bare[parent],
            "child is defined": self.is_given[child],
            "parent is defined": self.is_given[parent],
        }

    def _add_features_of_names(self) -> None:
        """The terms alone still hold where a definition misleads."""
        names = self.encoder.encode([Sense(one.term, one.term, "term") for one in self.senses])
        as_child, as_parent, meaning = (
            names[name].astype(np.float32) for name in ("child", "parent", "meaning")
        )
        self.features |= {
            "fit of names": cosines(as_child, self.child, self.parent, as_parent),
            "reverse fit of names": cosines(as_parent, self.child, self.parent, as_child),
            "meaning of names": cosines(meaning, self.child, self.parent),
        }
        breadth = as_parent @ as_child.mean(axis=0)
        self.generality["name's fit as a parent"] = breadth - breadth.mean()

    def _spelling(self, encoded: EncodedSenses) -> Columns:
        child, parent, language = self.child, self.parent, self.encoder.language
        wording, names = encoded.wording, [language.name_key(sense.term) for sense in self.senses]
        letters = Letters(names, wording.spelling.sign(), len(names))
        parts = [
            letters.columns(child[at], parent[at]) for at in blocks(len(child), ROWS_PER_BLOCK)
        ]
        # Two terms that are defined as kinds of one thing are more often siblings.
        kinds = [
            genus_phrase(term, text, language).rpartition(" ")[2] or str(index)
            for index, (term, text, _) in enumerate(self.senses)
        ]
        kind_ids = numbered(kinds)
        found = {name: values.astype(np.float16) for name, values in stacked(parts).items()}
        return found | {"same genus": kind_ids[child] == kind_ids[parent]}

    def _mentions(self, named: pd.DataFrame) -> Columns:
        size = len(self.senses)
        keys = named["child"].to_numpy() * size + named["parent"].to_numpy()
        rows = np.searchsorted(self.child * size + self.parent, keys)
        values = np.zeros((len(MENTION.categories), len(self.child)), np.float16)
        values[named["feature"].cat.codes, rows] = named["value"]
        return dict(zip(MENTION.categories, values, strict=True))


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


def _generality(encoded: EncodedSenses) -> Columns:
    """How broad each term is within this list, by its fit to the list's average term."""
    roles, meaning = encoded.roles, encoded.encodings["meaning"].astype(np.float32)
    as_parent = roles["parent"] @ roles["child"].mean(axis=0)
    return {
        "centrality": meaning @ unit(meaning.mean(axis=0, keepdims=True))[0],
        "fit as a parent": as_parent - as_parent.mean(),
        "lead as a parent": as_parent - as_parent.max(),
        "rank as a parent": np.log1p(np.searchsorted(np.sort(-as_parent), -as_parent)),
        "fit as a child": roles["child"] @ roles["parent"].mean(axis=0) - as_parent.mean(),
    }
