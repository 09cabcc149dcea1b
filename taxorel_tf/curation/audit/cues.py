"""Faults that the wording of an edge's two concepts gives away, and that the model often misses."""

import re

import numpy as np

from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.wording import WHOLE
from taxorel_tf.curation.matrices import cosines, paired
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.language.text import phrase

_PART = (
    "(?:part|portion|component|constituent|piece|section|segment|layer|covering|coating|lining"
    "|surface|edge|rim|end|tip|top|bottom|side|front|back|inside|outside|core|centre|center)s?"
)
_NOT_A_MODIFIER = "of|in|on|at|by|to|for|from|with|that|which|as|is|are"
# Up to four modifiers may come first: "the thin outer layer of ...".
_STARTS_AS_A_PART = re.compile(rf"(?:(?!(?:{_NOT_A_MODIFIER}) )\S+ ){{0,4}}{_PART} of ")
_NAMES_A_PART = re.compile(rf"\b{_PART}\b")
_OPENING_CHARACTERS = 100
# Of two definitions: the share of each one's phrases that the other has, and their cosine.
_MIN_SHARED, _SAME_MEANING = 0.35, 0.85


def defines_a_part(encoded: EncodedTaxonomy, child: np.ndarray, parent: np.ndarray) -> np.ndarray:
    """Whether the child is defined as a part of something, and the parent is no part."""

    def opening(row: int) -> str:
        return phrase(encoded.senses[row].definition[:_OPENING_CHARACTERS])

    def is_part(child: int, parent: int) -> bool:
        return bool(_STARTS_AS_A_PART.match(opening(child))) and not (
            _STARTS_AS_A_PART.match(opening(parent))
            or _NAMES_A_PART.search(phrase(encoded.senses[parent].term))
        )

    is_part_each = np.fromiter(map(is_part, child.tolist(), parent.tolist()), bool)
    return is_part_each & encoded.has_definition[child]


def says_the_same(encoded: EncodedTaxonomy, child: np.ndarray, parent: np.ndarray) -> np.ndarray:
    """Whether the child's definition rewords the parent's, where a kind's would add to it."""
    wording = encoded.wording
    lower, upper = wording.in_definition[child], wording.in_definition[parent]
    shared, lower_size, upper_size = paired(lower, upper), lower.sum(axis=1), upper.sum(axis=1)
    adds_to_it = (shared == upper_size) & (shared < lower_size)
    names_it = paired(wording.shares[parent], lower > upper) > WHOLE
    is_same = (shared >= _MIN_SHARED * np.maximum(lower_size, upper_size)) & ~adds_to_it & ~names_it
    # Names such as "bacterial gene" and "microbial gene" mark a kind whose definition swaps a word.
    is_same &= paired(wording.in_term[child], wording.in_term[parent]) == 0
    is_same &= encoded.has_definition[child] & encoded.has_definition[parent]

    # The few that are left are encoded again without their terms, which differ in synonyms.
    rows = np.r_[child[is_same], parent[is_same]]
    bare = encoded.encoder.encode([Sense("", encoded.senses[n].definition, "given") for n in rows])
    is_same[is_same] = cosines(bare["meaning"], *np.split(np.arange(len(rows)), 2)) >= _SAME_MEANING
    return is_same


def is_alike_in_name_only(
    encoded: EncodedTaxonomy, child: np.ndarray, parent: np.ndarray
) -> np.ndarray:
    """Whether the two names share words, none of which the child's definition bears out."""
    wording = encoded.wording
    shared = wording.in_term[child] * wording.in_term[parent]
    is_borne_out = paired(shared, wording.in_definition[child]) > 0
    return (shared.sum(axis=1) > 0) & ~is_borne_out & encoded.has_definition[child]
