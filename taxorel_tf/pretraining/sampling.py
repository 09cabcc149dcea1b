"""Batches of related concepts, in which most entries serve many pairs."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from taxorel_tf.models.encoder_inputs import ranges
from taxorel_tf.pretraining.entries import Entries
from taxorel_tf.pretraining.left_out import LeftOut
from taxorel_tf.pretraining.relations import IS_A, UNRELATED, Corpus, among, matrix_of
from taxorel_tf.pretraining.relatives import Choices, Relatives
from taxorel_tf.training.trainer import Batch

LEFT_OUT = -1
_COMMON_WEIGHT = 2.5
_ANCHORS_PER_TAXONOMY = 24
# The share of groups that do without definitions where they can, as many users' files do.
_UNDEFINED_SHARE = 0.2
_PREFERENCE = 30.0


class Pairings(NamedTuple):
    """Each sense of x with each sense of y, pair after pair."""

    pair: np.ndarray
    rarity: np.ndarray
    relations: np.ndarray
    is_left_out: np.ndarray


class Mix(NamedTuple):
    """A batch's anchors, the share of them that a dictionary gives, and the most senses a word."""

    anchors: int
    dictionary_share: float
    max_senses: int


class Sampler:
    """Draws anchors and their relatives, and labels pairs of them from the graph."""

    def __init__(self, corpus: Corpus, entries: Entries, left_out: LeftOut) -> None:
        self.corpus, self.entries, self.left_out = corpus, entries, left_out
        self._counts = np.array([len(concepts) for concepts in entries.concepts])
        self._starts = np.cumsum(self._counts) - self._counts
        self._concepts = np.concatenate(entries.concepts)
        self._terms = pd.factorize(pd.Index([own[0].term for own in entries.senses]))[0]
        shape = len(corpus.concepts), len(entries.senses)
        self._mentions = matrix_of(entries.mentions, shape[::-1])

        concepts, numbers, weights = zip(*entries.ways, strict=True)
        ways = sparse.csr_array((weights, (concepts, numbers)), shape)
        of_one_sense = ways.multiply(self._counts == 1)
        self._entry, self._entry_of_one_sense = Choices(ways), Choices(of_one_sense)
        self._undefined_entry, self._synonymous_entry = (
            Choices(
                of_one_sense.multiply(1 + _PREFERENCE * np.isin(np.arange(shape[1]), preferred))
            )
            for preferred in (entries.undefined, entries.synonymous)
        )
        usual = np.where(entries.is_common, _COMMON_WEIGHT, 1) * (np.diff(ways.indptr) > 0)
        self._relatives = Relatives(corpus, usual, ways @ ways.T)

        own = [np.broadcast_to(s.weights, len(s.taxonomy.concepts)) for s in corpus.sources]
        cells = corpus.source_of, np.arange(len(usual))
        anchors = sparse.csr_array((usual * np.concatenate(own), cells))
        self._anchors, self._sizes = Choices(anchors), anchors.sum(axis=1)
        self._is_dictionary = np.array([bool(source.senses) for source in corpus.sources])

    def batch(self, mix: Mix, random: np.random.Generator) -> Batch:
        """A few groups, each from one source, so that the wrong parents are near misses."""
        is_dictionary, groups, offset = self._is_dictionary, [], 0
        share = mix.dictionary_share if is_dictionary.std() else float(is_dictionary[0])
        # A small batch is one group, so that it has as many wrong parents as it can.
        is_small = mix.anchors <= _ANCHORS_PER_TAXONOMY
        words = round((random.random() < share if is_small else share) * mix.anchors)
        rest = np.diff([*range(0, mix.anchors - words, _ANCHORS_PER_TAXONOMY), mix.anchors - words])
        for size, may_give in [(words, is_dictionary), *((n, ~is_dictionary) for n in rest)]:
            if size:
                weights = self._sizes * may_give
                source = random.choice(len(weights), p=weights / weights.sum())
                entries, x, y = self._group(np.full(size, source), mix.max_senses, random)
                groups.append((entries, x + offset, y + offset))
                offset += len(entries)
        entries, x, y = map(np.concatenate, zip(*groups, strict=True))
        targets = self.labels(entries, x, y)
        kept = targets != LEFT_OUT
        return Batch(entries, x[kept], y[kept], targets[kept])

    def _group(
        self, sources: np.ndarray, max_senses: int, random: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Entries, and pairs of indices into them."""
        anchors = len(sources)
        relatives = self._relatives(self._anchors(sources, random), random)  # [kinds, anchors]
        is_there = relatives >= 0
        entry = self._entry if max_senses > 1 else self._entry_of_one_sense
        if random.random() < _UNDEFINED_SHARE:
            entry = self._undefined_entry
        index = entry(relatives.ravel(), random).reshape(relatives.shape)
        index[-1] = self._synonymous_entry(relatives[-1], random)
        entries, index[is_there] = np.unique(index[is_there], return_inverse=True)

        owner = np.broadcast_to(index[0], relatives.shape)
        x, y = owner[1:][is_there[1:]], index[1:][is_there[1:]]
        turned = random.random(len(x)) < 0.5
        classes = np.r_[index[1:3][is_there[1:3]], index[0, 0]]
        strangers = random.integers(len(entries), size=(2, 2 * anchors))
        # Reversed pairs, the hypernyms of others, pairs at random, and one that is never masked.
        return (
            entries,
            np.concatenate([x, y[turned], np.tile(index[0], 3), strangers[0], [0]]),
            np.concatenate([y, x[turned], random.choice(classes, 3 * anchors), strangers[1], [0]]),
        )

    def concepts_of(self, entries: np.ndarray) -> np.ndarray:
        """The concept of each sense of those entries, in order."""
        return self._concepts[ranges(self._starts[entries], self._counts[entries])]

    def pairings(self, entries: np.ndarray, x: np.ndarray, y: np.ndarray) -> Pairings:
        concepts, counts = self.concepts_of(entries), self._counts[entries]
        starts, sizes = np.cumsum(counts) - counts, counts[x] * counts[y]
        pair = np.repeat(np.arange(len(x)), sizes)
        x_rank, y_rank = np.divmod(ranges(0 * sizes, sizes), counts[y][pair])
        cells = starts[x][pair] + x_rank, starts[y][pair] + y_rank
        # Not even a loose source's synonyms count, or all names like its own would seem to be such.
        is_loose = ~self.corpus.is_strict[concepts] & ~np.eye(len(concepts), dtype=bool)
        is_left_out = self._is_unfair(entries) | is_loose
        relations = self.corpus.between(concepts)
        return Pairings(pair, (x_rank + 1) * (y_rank + 1), relations[cells], is_left_out[cells])

    def labels(self, entries: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The relation of the commonest senses that have one; LEFT_OUT if any two are masked."""
        pair, rarity, relations, is_left_out = self.pairings(entries, x, y)
        rarity = np.where(relations == UNRELATED, np.inf, rarity)
        order = np.lexsort((relations != IS_A, rarity, pair))
        labels = relations[order[np.searchsorted(pair, range(len(x)))]].astype(np.int32)
        return np.where(np.bincount(pair, is_left_out) > 0, LEFT_OUT, labels)

    def marks(self, entries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Whether each sense is each one's parent, and whether it is the same concept.

        Both are [senses, senses]: 1 for yes, 0 for no, and -1 where the answer is not to count.
        """
        concepts = self.concepts_of(entries)
        sources, is_same = self.corpus.source_of[concepts], concepts[:, None] == concepts
        is_unfit = (sources[:, None] != sources) | self._is_unfair(entries)
        parents = np.where(is_unfit | is_same, -1, among(self.corpus.parents, concepts))
        same = np.where(is_unfit | np.eye(len(concepts), dtype=bool), -1, is_same)
        return parents.astype(np.int32), same.astype(np.int32)

    def _is_unfair(self, entries: np.ndarray) -> np.ndarray:
        """[senses, senses]: left out, or named in the other's context, which would vouch for it."""
        concepts, owners = self.concepts_of(entries), entries.repeat(self._counts[entries])
        names = self._mentions[owners][:, concepts].toarray() > 0
        # Two names of one concept may be a left-out pair of synonyms.
        terms = self._terms[owners]
        is_itself = (concepts[:, None] == concepts) & (terms[:, None] == terms)
        return (self.left_out.among(concepts) & ~is_itself) | names | names.T
