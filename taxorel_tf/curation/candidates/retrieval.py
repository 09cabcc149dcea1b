"""The part of a long list of candidates that any of some terms may want as a parent.

A list of 200,000 is too long to hold as an `EncodedTaxonomy`, so only this part is.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy import sparse

from taxorel_tf.curation.candidates.search import nearest
from taxorel_tf.curation.descriptions import describe, is_readable
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.matrices import blocks, strongest
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.errors import TaxorelError
from taxorel_tf.language.rules import Language
from taxorel_tf.taxonomy.concepts import Concept

_CANDIDATES_PER_BLOCK = 32768
_MAX_NAME_WORDS, _WORDS_SEARCHED = 3, 40


def best_by_model(
    senses: Sequence[Sense], candidates: Sequence[Concept], encoder: Encoder, count: int
) -> np.ndarray:
    """The indices of those that are among some sense's best `count` by child · parent."""
    children = encoder.encode(senses)["child"].astype(np.float32)
    best = sparse.csr_array((len(senses), len(candidates)))
    for block in blocks(len(candidates), _CANDIDATES_PER_BLOCK):
        described = describe(candidates[block], encoder.dictionary).senses
        readable = np.flatnonzero(is_readable(described, encoder))
        parents = encoder.encode([described[row] for row in readable])["parent"]
        found = nearest(children, parents.astype(np.float32), count)
        indices = block.start + readable[found.indices]
        best = strongest(
            best + sparse.csr_array((found.data, indices, found.indptr), best.shape), count
        )
    if not best.nnz:
        raise TaxorelError("the model can read none of the candidates")
    return np.unique(best.indices)


def mentioned(
    senses: Sequence[Sense], named: Mapping[str, list[int]], language: Language
) -> Iterator[int]:
    """The candidates that a term or its definition names; `named` has their indices by name."""
    for text in (text for sense in senses for text in sense[:2]):
        words = language.name_key(text).split()[:_WORDS_SEARCHED]
        for start in range(len(words)):
            for end in range(start + 1, min(start + _MAX_NAME_WORDS, len(words)) + 1):
                yield from named.get(" ".join(words[start:end]), ())
