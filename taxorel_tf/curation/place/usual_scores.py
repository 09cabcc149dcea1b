"""A new term is only odd if it is odder than nearly all of the taxonomy's own concepts."""

from collections.abc import Collection

import numpy as np

from taxorel_tf.curation.features.candidate_table import CandidateTable

_OWN_CONCEPTS = 200


def own_concepts(examples: CandidateTable, hashes: np.ndarray) -> CandidateTable:
    """The rows of some of the children, which are drawn by their `hashes`."""
    children = examples.pairs["child"].unique()
    drawn = children[hashes[children].argsort(kind="stable")[:_OWN_CONCEPTS]]
    return examples[examples.pairs["child"].isin(drawn).to_numpy()]


def usual_highest(scores: Collection[float], share: float, odd: int = 2) -> float:
    """The highest score but for that share of them, and `odd` more; or 0 if none is left.

    Even a small taxonomy may hold a concept or two that really are odd.

    >>> usual_highest([0.1, 0.9, 0.3, 0.8], share=0), usual_highest([0.9], share=0)
    (0.3, 0)
    """
    return max(sorted(scores)[: -odd - int(share * len(scores))], default=0)
