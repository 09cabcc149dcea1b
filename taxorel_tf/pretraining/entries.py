"""The ways in which a synset may reach the model, as they are in users' files.

A common word comes with all its senses to choose from, or with one. Any term may come with its
definition reworded, cut short or missing, or under a name that misleads, as a brand's does.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from taxorel_tf.datasets.wordnet_graph import terms_of
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.language.text import lookup_key
from taxorel_tf.pretraining.relations import SynsetRelations

# How often each kind of entry is drawn, where a synset has it.
_ALL_SENSES, _ONE_SENSE, _REWORDED, _BARE, _RENAMED = 0.8, 1.0, 1.5, 1.0, 0.7
# The share of terms that also get each variant. Each is one more text to encode.
_REWORDED_SHARE, _BARE_SHARE, _SYNONYM_SHARE, _RENAMED_SHARE = 0.4, 0.4, 0.35, 0.12
# The share of reworded definitions, and of their words, in which synonyms stand in.
_PARAPHRASED_SHARE, _REPLACED_SHARE = 0.5, 0.5


@dataclass
class Entries:
    """Entry i has the senses `senses[i]`, which are the synsets `synsets[i]`."""

    senses: list[list[Sense]]
    synsets: list[list[int]]
    # (synset, entry, weight): the entries that may stand for each synset.
    ways: list[tuple[int, int, float]]
    is_common: np.ndarray

    def add(self, term: str, definitions: Sequence[str], synsets: list[int], weight: float) -> None:
        for rank, synset in enumerate(synsets, 1):
            self.ways.append((synset, len(self.senses), weight / rank**0.5))
        self.senses.append([Sense(term, definition, "wordnet") for definition in definitions])
        self.synsets.append(synsets)


def make_entries(
    wordnet: SynsetRelations,
    common_words: Sequence[str],
    rare_leaves: int,
    max_senses: int,
    random: np.random.Generator,
) -> Entries:
    """Entries for the common words, for every other class, and for a sample of the other leaves."""
    entries = Entries([], [], [], np.zeros(len(wordnet.synsets), bool))
    lemmas = {lookup_key(term) for synset in wordnet.synsets for term in terms_of(synset)}

    names = [word for word in common_words if word in lemmas and len(word) > 3]
    synonyms = {
        word: [term for term in terms_of(wordnet.synsets[wordnet.senses[word][0]]) if term != word]
        for word in names
    }

    def retold(term: str, synset: int) -> list[str]:
        gloss = wordnet.glosses[synset]
        if random.random() < _PARAPHRASED_SHARE:
            gloss = paraphrased(gloss, synonyms, random)
        return [reworded(term, gloss, random)]

    def add_variants(term: str, synset: int) -> None:
        if wordnet.senses[lookup_key(term)][0] == synset and random.random() < _BARE_SHARE:
            entries.add(term, [term], [synset], _BARE)
        if names and random.random() < _RENAMED_SHARE:
            name = names[random.integers(len(names))]
            entries.add(name, [reworded(name, wordnet.glosses[synset], random)], [synset], _RENAMED)

    for word in common_words:
        if word in lemmas and len(word) > 1:
            synsets = wordnet.senses[word][:max_senses]
            glosses = [wordnet.glosses[synset] for synset in synsets]
            entries.is_common[synsets] = True
            if len(synsets) > 1:
                entries.add(word, glosses, synsets, _ALL_SENSES)
            for synset, gloss in zip(synsets, glosses, strict=True):
                entries.add(word, [gloss], [synset], _ONE_SENSE)
                if random.random() < _REWORDED_SHARE:
                    entries.add(word, retold(word, synset), [synset], _REWORDED)
                add_variants(word, synset)

    is_class = np.diff(wordnet.parents.tocsc().indptr) > 0
    has_parent = np.diff(wordnet.parents.indptr) > 0
    leaves = random.permutation(np.flatnonzero(has_parent & ~is_class & ~entries.is_common))
    for synset in [*np.flatnonzero(is_class & ~entries.is_common), *leaves[:rare_leaves]]:
        first, *others = terms_of(wordnet.synsets[synset])
        text = [wordnet.glosses[synset]] if random.random() < 0.6 else retold(first, synset)
        entries.add(first, text, [synset], _ONE_SENSE)
        add_variants(first, synset)
        if others and random.random() < _SYNONYM_SHARE:
            entries.add(others[0], retold(others[0], synset), [synset], _ONE_SENSE)
    return entries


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
