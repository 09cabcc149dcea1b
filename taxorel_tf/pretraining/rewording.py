"""Definitions as other writers might put them."""

import re
from collections.abc import Mapping

import numpy as np

# The share of a paraphrase's words for which synonyms stand in.
_REPLACED_SHARE = 0.5


def paraphrased(gloss: str, synonyms: Mapping[str, list[str]], random: np.random.Generator) -> str:
    """A gloss with some words replaced, so that meaning must be matched where spelling is not."""

    def replaced(word: re.Match[str]) -> str:
        others = synonyms.get(word[0])
        if others and random.random() < _REPLACED_SHARE:
            return others[random.integers(min(len(others), 3))]
        return word[0]

    return re.sub(r"[a-z]+", replaced, gloss)


def reworded(term: str, gloss: str, random: np.random.Generator) -> str:
    """A gloss as a glossary or encyclopedia might put it, or only a part of it."""
    plain = re.sub(r"\s*\([^)]*\)", "", gloss).strip(" ;:") or gloss
    first, *later = (clause.strip() for clause in plain.split(";"))
    words = first.split()
    style = random.choice(5, p=[0.35, 0.2, 0.15, 0.15, 0.15])
    if later and len(later[0].split()) > 2 and random.random() < 0.4:
        return f"{later[0]}."  # often the same thing said in other words
    if style == 1:
        return f"{term} is {plain.replace(';', '. It is')}."
    if style == 2:
        return " ".join(words[: max(3, len(words) // 2)])
    if style == 3 and len(words) > 6:
        return " ".join(words[3:]) + "."  # a description that does not name the kind
    if style == 4:
        return re.sub(r"^(an?|the|any of (various|several|numerous)) ", "", first)
    return f"{plain}."
