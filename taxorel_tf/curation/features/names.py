"""A closer reading of the two names and the child's definition, for a finer choice of parent.

Like all features, these are blind to the child's own edges.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from taxorel_tf.curation.candidates.search import WordIndex
from taxorel_tf.curation.candidates.shortlists import Neighbours, voters
from taxorel_tf.curation.features.conjuncts import Conjuncts
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.graph import votes_of
from taxorel_tf.curation.features.letters import Letters
from taxorel_tf.curation.features.named_concepts import NameFinder, genus_phrase, mention_features
from taxorel_tf.curation.features.rewrites import Rewrites, name_hashes
from taxorel_tf.curation.features.text import Columns
from taxorel_tf.curation.features.tokens import Tokens, by_rarity
from taxorel_tf.curation.features.usage import Usage
from taxorel_tf.curation.matrices import (
    cosines,
    divided,
    normalised,
    paired,
    products,
    strongest,
    unit,
)
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.taxonomy.concepts import Concept

_OPENING_WORDS, _STEPS_UP, _MAX_ANCESTORS = 8, 3, 16


class NameFeatures:
    def __init__(self, encoded: EncodedTaxonomy, concepts: Sequence[Concept]) -> None:
        self._encoded, language = encoded, encoded.encoder.language
        rows, known = len(encoded.senses), len(encoded.descriptions.senses)
        terms = [sense.term for sense in encoded.senses]
        definitions = [one.definition * (one.definition != one.term) for one in encoded.senses]
        synonyms = [(owner, name) for owner, one in enumerate(concepts) for name in one.synonyms]
        genera = [genus_phrase(*texts, language) for texts in zip(terms, definitions, strict=True)]
        texts = [*terms, *definitions, *genera, *(name for _, name in synonyms)]
        is_known = np.r_[np.tile(np.arange(rows) < known, 3), np.ones(len(synonyms), bool)]
        tokens = Tokens(texts, is_known, language, language.stem)
        self._finder = NameFinder(
            tokens,
            np.r_[: encoded.size, 3 * rows : len(texts)],
            np.array([*range(encoded.size), *(owner for owner, _ in synonyms)]),
        )
        self._has_definition = np.array([one.source == "given" for one in encoded.senses])
        self._has_definition[: encoded.size] = encoded.has_definition

        is_content = ~tokens.is_stop_word[tokens.ids]
        in_text = tokens.bags(is_content)
        self._in_term = in_text[:rows]
        self._in_text = self._in_term.maximum(in_text[rows : 2 * rows])
        self._in_genus = in_text[2 * rows : 3 * rows]
        self._weights = by_rarity(self._in_term, encoded.size)
        self._shares = normalised(self._weights, 1)
        self._by_words = WordIndex(self._shares[: encoded.size])
        letters = tokens.spelled(is_content & (tokens.rows < rows))[:rows]
        self._letters = Letters([*map(language.name_key, terms)], letters, known)
        opening = tokens.bags(is_content & (tokens.positions < _OPENING_WORDS))[rows : 2 * rows]
        self._bags = {
            "words": normalised(self._weights, 2),
            "opening": normalised(by_rarity(opening, known), 2),
        }
        spelling = sparse.hstack([self._bags["words"], encoded.wording.spelling], "csr") * 0.5**0.5
        self._voting = {
            view: (bags, WordIndex(bags[encoded.children]))
            for view, bags in (("name", spelling), ("opening", self._bags["opening"]))
        }

        self._path = _ancestors(encoded.up)
        self._in_path = (self._path @ self._in_term).sign()
        hashes = name_hashes(self._in_term, tokens.spellings)
        self._rewrites = {
            "parent": Rewrites(hashes, encoded.up),
            "ancestor": Rewrites(hashes, self._path),
        }

        self._conjuncts = Conjuncts(encoded)
        self._bare = {name: vectors[:rows] for name, vectors in self._conjuncts.vectors.items()}
        words = {"term": self._in_term, "text": self._in_text, "letters": letters}
        self._usage = Usage(encoded, words, self._bare["meaning"])
        self._genera = genera
        self._path_meaning = unit(self._path @ self._bare["meaning"])

    def voters(self, children: np.ndarray) -> dict[str, sparse.csr_array]:
        """The concepts with a like name, and those whose definition opens alike."""
        return {
            view: voters(self._encoded, children, index, bags)
            for view, (bags, index) in self._voting.items()
        }

    def named(self, children: np.ndarray) -> pd.DataFrame:
        rows = len(self._encoded.senses)
        return self._finder.find(children, terms=children, definitions=rows + children)

    def contained(self, children: np.ndarray, count: int) -> sparse.csr_array:
        """The concepts of whose names each term has most, longer names first."""
        found = self._by_words.nearest(self._in_term[children], 4 * count)
        found.data += 0.01 * np.log1p(self._encoded.wording.lengths[found.indices])
        return strongest(found, count)

    def tables(self, children: np.ndarray, others: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
        """As `text.similarity_tables`. A bare name is read with no definition."""
        bare = self._bare
        yield "bare fit", bare["parent"][others] @ bare["child"][children].T
        yield "bare meaning", bare["meaning"][others] @ bare["meaning"][children].T
        for name, bags in self._bags.items():
            yield name, products(bags, others, children)

    def columns(
        self,
        child: np.ndarray,
        parent: np.ndarray,
        neighbours: Neighbours,
        voting: dict[str, sparse.csr_array],
        named: pd.DataFrame,
    ) -> Columns:
        """`voting` and `named` are `voters` and `named` of `neighbours.children`."""
        rows = pd.Index(neighbours.children).get_indexer(child)
        votes = (neighbours.in_meaning + neighbours.in_wording + voting["name"]) / 3
        expected = votes @ self._encoded.up @ self._in_term
        columns = self.of_texts(child, parent) | self._support(child, parent, expected[rows])
        for view, weights in voting.items():
            columns |= votes_of(self._encoded, view, weights, rows, parent)
        columns |= mention_features(self._encoded.graph, named, child, parent)
        columns |= self._usage.columns(child, parent) | self._conjuncts.columns(child, parent)
        return columns | self._context(child, parent)

    def of_texts(self, child: np.ndarray, parent: np.ndarray) -> Columns:
        """The features for which the parent need not be in the taxonomy."""
        upper, lower = self._shares[parent], self._shares[child]
        in_term, in_parent = self._in_term[child], self._in_term[parent]
        in_genus, lengths = self._in_genus[child], np.diff(self._in_term.indptr)
        shared, covered = paired(in_term, in_parent), paired(lower, in_parent)
        is_contained, in_both = shared == lengths[parent], paired(in_genus, in_parent)
        genus_share = in_both / np.diff(in_genus.indptr).clip(1)
        rewrites = {
            f"rewrite as {name}": np.log1p(counted.count(child, parent))
            for name, counted in self._rewrites.items()
        }
        return {
            "parent's words in term": paired(upper, in_term),
            "parent's words in text": paired(upper, self._in_text[child]),
            "parent's words in genus": paired(upper, in_genus),
            "parent's words not in term": np.log1p(lengths[parent] - shared),
            "term's words not in parent": np.log1p(lengths[child] - shared),
            "term's words in parent": covered,
            "all parent's words in term": is_contained,
            "all term's words in parent": shared == lengths[child],
            "term covered by contained name": covered * is_contained,
            "genus covered by contained name": genus_share * (in_both == lengths[parent]),
            "parent is the whole genus": (genus_share == 1) & (in_both == lengths[parent]),
            "bare cosine": cosines(self._bare["meaning"], child, parent),
            **self._letters.columns(child, parent),
            **rewrites,
        }

    def are_equal_in_context(self, term: np.ndarray, concept: np.ndarray) -> np.ndarray:
        """Whether two names share words, and each has others that the concept's place implies.

        So it is with "Oat Milk" and "Oat Drinks", if that stands under "Milk" beside "Soy Drinks".
        """
        up, words = self._encoded.relatives["grandparent"][concept], self._in_term
        families = self._encoded.relatives["sibling"]
        counts, sizes = up @ (families @ words), up @ np.diff(families.indptr)
        is_usual = (counts > 1) * (divided(counts, sizes) >= 0.5)
        implied = self._in_path[concept].maximum(is_usual.astype(np.float32))
        shared = words[term] * words[concept]
        is_equal = shared.sum(axis=1) > 0
        for own in (words[term] - shared, words[concept] - shared):
            is_equal &= (own.sum(axis=1) > 0) & (paired(own, implied) == own.sum(axis=1))
        return is_equal

    def _support(
        self, child: np.ndarray, parent: np.ndarray, expected: sparse.csr_array
    ) -> Columns:
        """`expected` has how much the parents of the child's neighbours use each word."""
        support = self._in_text[child].maximum(expected.minimum(1).sqrt())
        supported, information = paired(self._shares[parent], support), self._weights.sum(axis=1)
        in_path = self._in_path[parent].maximum(self._in_term[parent])
        return {
            "parent's words supported": supported,
            "unsupported information": np.log1p(information[parent] * (1 - supported).clip(0)),
            "supported information": np.log1p(information[parent] * supported),
            "term's words in path": paired(self._shares[child], in_path),
        }

    def _context(self, child: np.ndarray, parent: np.ndarray) -> Columns:
        encoded = self._encoded
        children, rows = np.unique(child, return_inverse=True)
        phrases = [self._genera[row] or encoded.senses[row].term for row in children]
        genus = encoded.encoder.encode([Sense(text, text, "term") for text in phrases])["meaning"]
        return {
            "genus meaning": cosines(genus, rows, parent, self._bare["meaning"]),
            "path meaning": cosines(self._bare["meaning"], child, parent, self._path_meaning),
            "term has a definition": self._has_definition[child],
            "parent has a definition": self._has_definition[parent],
            "term length": np.log1p(encoded.wording.lengths[child]),
            "parents of parent": np.log1p(encoded.parent_counts[parent]),
        }


def _ancestors(up: sparse.csr_array) -> sparse.csr_array:
    """Weights [rows, rows] of each row's nearest ancestors, which fall with distance."""
    steps = [normalised(strongest(up, _MAX_ANCESTORS), 1)]
    for _ in range(_STEPS_UP - 1):
        steps.append(strongest(steps[-1] @ steps[0], _MAX_ANCESTORS) * 0.7)
    return sum(steps[1:], steps[0])
