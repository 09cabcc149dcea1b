"""The ways in which a concept may reach the model, as they are in users' files.

A common word comes with all its senses to choose from, or with one. Any term may come with its
definition reworded, cut short or missing, with its context in place of one, or under a name that
misleads, as a brand's does.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from taxorel_tf.definitions.senses import Sense
from taxorel_tf.language.text import lookup_key
from taxorel_tf.pretraining.plan import Plan
from taxorel_tf.pretraining.relations import Corpus
from taxorel_tf.pretraining.rewording import paraphrased, reworded
from taxorel_tf.taxonomy.context import ANCESTORS_NAMED, CHILDREN_NAMED, context_of

# How often each kind of entry is drawn, where a concept has it.
_ALL_SENSES, _ONE_SENSE, _REWORDED, _BARE, _RENAMED, _IN_CONTEXT = 0.8, 1.0, 1.5, 0.8, 0.7, 0.8
# The share of terms that also get each variant. Each is one more text to encode.
_REWORDED_SHARE, _BARE_SHARE, _SYNONYM_SHARE, _RENAMED_SHARE = 0.4, 0.45, 0.3, 0.3
_CONTEXT_SHARE, _PARAPHRASED_SHARE = 0.25, 0.5


class Entries:
    """Entry i has the senses `senses[i]`, which are the corpus's concepts `concepts[i]`.

    `edges` are the corpus's parents that a context may name.
    """

    def __init__(
        self, corpus: Corpus, edges: sparse.csr_array, random: np.random.Generator
    ) -> None:
        self.senses: list[list[Sense]] = []
        self.concepts: list[list[int]] = []
        # (concept, entry, weight): the entries that may stand for each concept.
        self.ways: list[tuple[int, int, float]] = []
        # (entry, concept): the relatives that an entry's context gives away.
        self.mentions: list[tuple[int, int]] = []
        # The entries that have no definition, and those that stand under a concept's other name.
        self.undefined: list[int] = []
        self.synonymous: list[int] = []
        self.is_common = np.zeros(len(corpus.concepts), bool)
        self._corpus, self._random = corpus, random
        self._parents, self._children = edges, edges.T.tocsr()
        self._synonyms: dict[str, list[str]] = {}
        self._names: list[str] = []

    def add_dictionary(
        self, source: int, common_words: Sequence[str], plan: Plan, max_senses: int
    ) -> None:
        """The common words, the largest other classes, and a sample of the other leaves."""
        corpus, dictionary = self._corpus, self._corpus.sources[source]
        start, concepts = corpus.starts[source], dictionary.taxonomy.concepts
        lemmas = {lookup_key(name) for one in concepts for name in (one.term, *one.synonyms)}
        words = [word for word in common_words if word in lemmas and len(word) > 1]
        self._names = [word for word in words if len(word) > 3]
        for word in self._names:
            first = concepts[dictionary.senses[word][0]]
            self._synonyms[word] = [name for name in (first.term, *first.synonyms) if name != word]
        for word in words:
            self._add_word(word, [start + n for n in dictionary.senses[word][:max_senses]])

        is_rare = (corpus.source_of == source) & ~self.is_common
        is_class, has_parent = (np.diff(m.indptr) > 0 for m in (corpus.children, corpus.parents))
        leaves = self._random.permutation(np.flatnonzero(is_rare & has_parent & ~is_class))
        classes, sizes = (
            np.flatnonzero(is_rare & is_class),
            np.diff(corpus.ancestors.tocsc().indptr),
        )
        largest = np.sort(classes[np.argsort(-sizes[classes], kind="stable")[: plan.rare_classes]])
        for concept in [*largest, *leaves[: plan.rare_leaves]]:
            term = corpus.concepts[concept].term
            self._add_concept(concept, dictionary.senses[lookup_key(term)][0] + start == concept)

    def add_taxonomy(self, source: int) -> None:
        for concept in np.flatnonzero(self._corpus.source_of == source).tolist():
            self._add_concept(concept, may_be_bare=True)

    def _add_word(self, word: str, senses: list[int]) -> None:
        glosses = [self._corpus.concepts[sense].definition for sense in senses]
        self.is_common[senses] = True
        if len(senses) > 1:
            self._add(word, glosses, senses, _ALL_SENSES)
        for sense, gloss in zip(senses, glosses, strict=True):
            self._add(word, [gloss], [sense], _ONE_SENSE)
            if self._chance(_REWORDED_SHARE):
                self._add(word, [self._retold(word, sense)], [sense], _REWORDED)
            self._add_variants(word, sense, may_be_bare=sense == senses[0])

    def _add_concept(self, index: int, may_be_bare: bool) -> None:
        concept = self._corpus.concepts[index]
        term, definition = concept.plain_term, concept.plain_definition
        if definition:
            text = definition if self._chance(0.5) else self._retold(term, index)
            self._add(term, [text], [index], _ONE_SENSE)
            self._add_variants(term, index, may_be_bare)
        else:
            self._add(term, [term], [index], _ONE_SENSE)
        if not definition or self._chance(_CONTEXT_SHARE):
            self._add_in_context(index)
        if concept.synonyms and (not definition or self._chance(_SYNONYM_SHARE)):
            self.synonymous.append(len(self.senses))
            name = concept.synonyms[0]
            self._add(name, [self._retold(name, index) or name], [index], _ONE_SENSE)

    def _add_variants(self, term: str, concept: int, may_be_bare: bool) -> None:
        if may_be_bare and self._chance(_BARE_SHARE):
            self._add(term, [term], [concept], _BARE)
        is_dictionary = self._corpus.sources[self._corpus.source_of[concept]].senses
        if is_dictionary and self._names and self._chance(_RENAMED_SHARE):
            name = self._names[self._random.integers(len(self._names))]
            gloss = reworded(name, self._corpus.concepts[concept].definition, self._random)
            self._add(name, [gloss], [concept], _RENAMED)

    def _add_in_context(self, index: int) -> None:
        """With its children, as it is read as a child; or also with its path, as a parent."""
        children = self._some(self._children, index, CHILDREN_NAMED)
        path = [index]
        if not children or self._chance(0.6):
            for _ in range(ANCESTORS_NAMED):
                path += self._some(self._parents, path[-1], 1)
        concepts, path = self._corpus.concepts, path[1:]
        text = context_of(
            concepts[index],
            path=[concepts[above] for above in path],
            children=[concepts[child] for child in children],
        )
        if text:
            self.mentions += [(len(self.senses), relative) for relative in (*path, *children)]
            self.undefined.append(len(self.senses))
            self._add(concepts[index].plain_term, [text], [index], _IN_CONTEXT)

    def _retold(self, term: str, index: int) -> str:
        concept = self._corpus.concepts[index]
        gloss = concept.plain_definition
        if not gloss or concept.language.partition("-")[0] not in ("en", ""):
            return gloss
        gloss = gloss.partition(". ")[0]
        if self._chance(_PARAPHRASED_SHARE):
            gloss = paraphrased(gloss, self._synonyms, self._random)
        return reworded(term, gloss, self._random) or concept.plain_definition

    def _add(self, term: str, texts: Sequence[str], concepts: list[int], weight: float) -> None:
        for rank, concept in enumerate(concepts, 1):
            self.ways.append((concept, len(self.senses), weight / rank**0.5))
        if texts[0] == term:
            self.undefined.append(len(self.senses))
        self.senses.append([Sense(term, text, "given") for text in texts])
        self.concepts.append(concepts)

    def _some(self, edges: sparse.csr_array, row: int, count: int) -> list[int]:
        others = edges.indices[edges.indptr[row] : edges.indptr[row + 1]]
        return self._random.permutation(others)[:count].tolist()

    def _chance(self, share: float) -> bool:
        return self._random.random() < share
