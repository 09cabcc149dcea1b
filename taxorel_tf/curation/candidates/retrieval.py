"""The few of a long list of candidates that are worth a closer look for each term.

In the tables here, `child` is a place among the senses, and `parent` one among the candidates.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from taxorel_tf.curation.candidates.search import nearest
from taxorel_tf.curation.descriptions import describe, is_readable
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.candidate_table import PAIR
from taxorel_tf.curation.features.wording import name_key
from taxorel_tf.curation.matrices import blocks, strongest
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.errors import TaxorelError
from taxorel_tf.taxonomy.concepts import Concept

_CANDIDATES_A_BLOCK = 32768
_MAX_NAME_WORDS, _WORDS_SEARCHED = 3, 40


def best_by_model(
    senses: Sequence[Sense], candidates: Sequence[Concept], encoder: Encoder, count: int
) -> pd.DataFrame:
    """The best by child · parent. Only one block of candidates is held at a time."""
    children = encoder.encode(senses)["child"].astype(np.float32)
    best = sparse.csr_array((len(senses), len(candidates)))
    for block in blocks(len(candidates), _CANDIDATES_A_BLOCK):
        described = describe(candidates[block], encoder.dictionary).senses
        readable = np.flatnonzero(is_readable(described, encoder))
        parents = encoder.encode([described[row] for row in readable])["parent"]
        found = nearest(children, parents.astype(np.float32), count)
        places = block.start + readable[found.indices]
        best = strongest(
            best + sparse.csr_array((found.data, places, found.indptr), best.shape), count
        )
    if not best.nnz:
        raise TaxorelError("the model can read none of the candidates")
    return pd.DataFrame(np.column_stack(best.tocoo().coords), columns=PAIR)


def mentioned(senses: Sequence[Sense], named: dict[str, list[int]]) -> pd.DataFrame:
    """The candidates that a term or its definition names; `named` has their places by name."""
    pairs = [
        (row, place)
        for row, sense in enumerate(senses)
        for words in (name_key(text).split()[:_WORDS_SEARCHED] for text in sense[:2])
        for start in range(len(words))
        for end in range(start + 1, min(start + _MAX_NAME_WORDS, len(words)) + 1)
        for place in named.get(" ".join(words[start:end]), ())
    ]
    return pd.DataFrame(pairs, columns=PAIR, dtype=int)
