"""The glossary and WordNet inside a graph, so that a served answer uses `predict`'s definitions."""

from typing import Any

import numpy as np

from taxorel_tf.backend import tf
from taxorel_tf.definitions.dictionary import Dictionary
from taxorel_tf.models.words import lookup_table
from taxorel_tf.serving.graph_text import lookup_keys, word_folding

# Marks a key that is a term's exact spelling; no `lookup_key` holds a tab.
_EXACT = "\t"


class GraphDictionary(tf.Module):
    def __init__(self, dictionary: Dictionary, max_senses: int, *, with_wordnet: bool) -> None:
        super().__init__()
        entries = {}
        if with_wordnet and dictionary.wordnet:
            entries = dictionary.wordnet.entries(max_senses)
        own = {}
        if glossary := dictionary.glossary:
            own = glossary.by_key | {_EXACT + term: d for term, d in glossary.by_spelling.items()}
        entries = own | {key: found for key, found in entries.items() if key not in own}
        self._glossary_entries = len(own)

        numbers = {"": 0}
        senses = [
            [numbers.setdefault(definition, len(numbers)) for definition in found[:max_senses]]
            for found in entries.values()
        ] or [[0]]
        self.folding = word_folding()
        self.table = lookup_table(list(entries))
        self.definitions = tf.Variable(list(numbers), trainable=False)
        self.senses = tf.Variable([n for entry in senses for n in entry], trainable=False)
        self.starts = tf.Variable(
            np.cumsum([0, *map(len, senses)], dtype=np.int32), trainable=False
        )

    def __call__(self, terms: Any, given: Any) -> tuple[Any, Any]:
        """Each term's definitions, ragged, and the name of their source."""
        exact = self.table.lookup(_EXACT + terms)
        entry = tf.where(exact >= 0, exact, self.table.lookup(lookup_keys(self.folding(terms))))
        has_own = given != ""
        looked_up = (entry >= 0) & ~has_own

        start = tf.gather(self.starts, tf.maximum(entry, 0))
        end = tf.where(looked_up, tf.gather(self.starts, entry + 1), start + 1)
        indices = tf.ragged.range(start, end, row_splits_dtype=tf.int32)
        found = tf.gather(self.definitions, tf.gather(self.senses, indices.values))
        rows = indices.value_rowids()
        otherwise = tf.gather(tf.where(has_own, given, terms), rows)
        definitions = indices.with_values(tf.where(tf.gather(looked_up, rows), found, otherwise))

        listed = tf.where(entry < self._glossary_entries, "glossary", "wordnet")
        return definitions, tf.where(looked_up, listed, tf.where(has_own, "given", "term"))
