"""A parent such as "Carts & Islands" is as good for a term as the best thing that it lists."""

import numpy as np

from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.text import Columns
from taxorel_tf.curation.features.tokens import bags, numbered
from taxorel_tf.curation.matrices import cosines, runs_of
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.language.conjuncts import conjuncts


class Conjuncts:
    """Its texts are the names of the rows of `encoded`, and then the parts of those that are lists.

    `vectors` has their encodings as bare names, which are read with no definition.
    """

    def __init__(self, encoded: EncodedTaxonomy) -> None:
        language, texts = encoded.encoder.language, [sense.term for sense in encoded.senses]
        owners, rows = list[int](), list[int]()
        for owner in range(encoded.size):
            parts = conjuncts(texts[owner], language)
            owners += [owner] * len(parts)
            if len(parts) > 1:
                rows += range(len(texts), len(texts) + len(parts))
                texts += parts
            else:
                rows.append(owner)
        self._parts = bags(np.array(owners), np.array(rows), (encoded.size, len(texts)))
        self._keys = np.array([language.name_key(text) for text in texts], np.dtypes.StringDType)
        self._heads = numbered(map(language.head, texts))

        bare = encoded.encoder.encode([Sense(text, text, "term") for text in texts])
        self.vectors = {name: bare[name].astype(np.float32) for name in ("child", "parent")}
        self.vectors["meaning"] = encoded.centred(bare["meaning"])

    def columns(self, child: np.ndarray, parent: np.ndarray) -> Columns:
        pair, part = self._parts[parent].tocoo().coords
        term, vectors, (starts, counts) = child[pair], self.vectors, runs_of(pair)
        of_parts = {
            "conjunct meaning": cosines(vectors["meaning"], term, part),
            "conjunct fit": cosines(vectors["child"], term, part, vectors["parent"]),
            "conjunct ends term": np.strings.endswith(self._keys[term], self._keys[part]),
            "conjunct is term": self._keys[term] == self._keys[part],
            "conjunct with same head": self._heads[term] == self._heads[part],
        }
        best = {name: np.maximum.reduceat(values, starts) for name, values in of_parts.items()}
        return best | {"parent is a list": counts > 1}
