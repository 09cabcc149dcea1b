"""A closer reading of the two names and the child's definition, for a finer choice of parent.

Like all features, these are blind to the child's own edges.
"""

import zlib
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from taxorel_tf.curation.candidates.search import WordIndex
from taxorel_tf.curation.candidates.shortlists import Neighbours, voters
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.graph import votes_of
from taxorel_tf.curation.features.named_concepts import FEATURES, NameFinder
from taxorel_tf.curation.features.text import Columns
from taxorel_tf.curation.features.tokens import Tokens, by_rarity
from taxorel_tf.curation.matrices import cells, cosines, normalised, paired, strongest, unit
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.taxonomy.concepts import Concept

_LETTERS_COMPARED, _OPENING_WORDS, _STEPS_UP, _MAX_ANCESTORS = 24, 8, 3, 16


class NameFeatures:
    def __init__(self, encoded: EncodedTaxonomy, concepts: Sequence[Concept]) -> None:
        self._encoded, language = encoded, encoded.encoder.language
        rows, known = len(encoded.senses), len(encoded.descriptions.senses)
        terms = [sense.term for sense in encoded.senses]
        definitions = [one.definition * (one.definition != one.term) for one in encoded.senses]
        synonyms = [(owner, name) for owner, one in enumerate(concepts) for name in one.synonyms]
        texts = [*terms, *definitions, *(name for _, name in synonyms)]
        is_known = ~np.isin(np.arange(len(texts)), [encoded.new_rows, rows + encoded.new_rows])
        tokens = Tokens(texts, is_known, language, language.stem)
        self._finder = NameFinder(
            tokens,
            np.r_[: encoded.size, 2 * rows : len(texts)],
            np.array([*range(encoded.size), *(owner for owner, _ in synonyms)]),
        )
        self._has_definition = np.array([one.source == "given" for one in encoded.senses])
        self._has_definition[: encoded.size] = encoded.has_definition

        is_content = ~tokens.is_stop_word[tokens.ids]
        in_text = tokens.bags(is_content)
        self._in_term = in_text[:rows]
        self._in_text = self._in_term.maximum(in_text[rows : 2 * rows])
        self._weights = by_rarity(self._in_term, encoded.size)
        self._shares = normalised(self._weights, 1)
        self._by_words = WordIndex(self._shares[: encoded.size])
        letters = tokens.spelled(is_content & (tokens.rows < rows))[:rows]
        self._letters, self._letter_shares = letters, normalised(by_rarity(letters, known), 1)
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
        keys = [language.name_key(term).replace(" ", "") for term in terms]
        self._ends = {"prefix": _letters(keys), "suffix": _letters([key[::-1] for key in keys])}
        self._key_lengths = np.count_nonzero(self._ends["prefix"], axis=1).clip(1)

        self._path = _ancestors(encoded.up)
        self._in_path = (self._path @ self._in_term).sign()
        hashes = np.array([zlib.crc32(ascii(one).encode()) for one in tokens.spellings], np.int64)
        self._hashes = self._in_term.astype(np.int64) @ hashes
        self._rewrites = {
            name: self._counted_rewrites(links)
            for name, links in (("parent", encoded.up), ("ancestor", self._path))
        }

        bare = encoded.encoder.encode([Sense(term, term, "term") for term in terms])
        self._bare = {name: bare[name].astype(np.float32) for name in ("child", "parent")}
        self._bare["meaning"] = encoded.centred(bare["meaning"])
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
            yield name, (bags[others] @ bags[children].T).toarray()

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
        columns = self._words(child, parent, expected[rows]) | self._spelling(child, parent)
        for view, weights in voting.items():
            columns |= votes_of(self._encoded, view, weights, rows, parent)
        for name, rewrites in self._rewrites.items():
            columns[f"rewrite as {name}"] = np.log1p(self._times_seen(rewrites, child, parent))
        return columns | self._mentions(child, parent, named) | self._context(child, parent)

    def _words(self, child: np.ndarray, parent: np.ndarray, expected: sparse.csr_array) -> Columns:
        """`expected` has how much the parents of the child's neighbours use each word."""
        upper, lower = self._shares[parent], self._shares[child]
        in_term, in_text, in_parent = (
            self._in_term[child],
            self._in_text[child],
            self._in_term[parent],
        )
        information, lengths = self._weights.sum(axis=1), np.diff(self._in_term.indptr)
        shared, covered = paired(in_term, in_parent), paired(lower, in_parent)
        is_contained = shared == lengths[parent]
        borne_out = paired(upper, in_text)
        supported = paired(upper, in_text.maximum(expected.minimum(1).sqrt()))
        return {
            "parent's words in term": paired(upper, in_term),
            "parent's words in text": borne_out,
            "parent's words supported": supported,
            "unsupported information": np.log1p(information[parent] * (1 - supported).clip(0)),
            "supported information": np.log1p(information[parent] * supported),
            "parent's words not in term": np.log1p(lengths[parent] - shared),
            "term's words not in parent": np.log1p(lengths[child] - shared),
            "term's words in parent": covered,
            "term's words in path": paired(lower, self._in_path[parent].maximum(in_parent)),
            "all parent's words in term": is_contained,
            "all term's words in parent": shared == lengths[child],
            "term covered by contained name": covered * is_contained,
        }

    def _spelling(self, child: np.ndarray, parent: np.ndarray) -> Columns:
        columns = {
            "parent's letters in term": paired(self._letter_shares[parent], self._letters[child])
        }
        for end, letters in self._ends.items():
            agrees = (letters[child] == letters[parent]) & (letters[child] > 0)
            common = np.logical_and.accumulate(agrees, axis=1).sum(axis=1)
            columns[f"common {end}"] = np.log1p(common)
            columns[f"parent as {end}"] = common / self._key_lengths[parent]
        return columns

    def _mentions(self, child: np.ndarray, parent: np.ndarray, named: pd.DataFrame) -> Columns:
        graph, shape, columns = self._encoded.graph, self._encoded.up.shape, {}
        for name in FEATURES:
            rows = named[(named["feature"] == name) & (named["value"] > 0)]
            values, *where = (rows[key].to_numpy() for key in ("value", "child", "parent"))
            matrix = sparse.csr_array((values.astype(np.float32), where), shape)
            columns[name] = cells(matrix, child, parent)
            if name in ("head of genus", "longest name ending term"):
                concept = np.full(shape[0], -1)
                concept[where[0]] = where[1]
                # The child's descendants would lead to its own edges.
                is_usable = (concept[child] >= 0) & ~graph.is_under(concept[child], child)
                columns[f"under {name}"] = is_usable & graph.is_under(parent, concept[child])
                columns[f"above {name}"] = is_usable & graph.is_under(concept[child], parent)
        return columns

    def _context(self, child: np.ndarray, parent: np.ndarray) -> Columns:
        encoded = self._encoded
        return {
            "path meaning": cosines(self._bare["meaning"], child, parent, self._path_meaning),
            "term has a definition": self._has_definition[child],
            "parent has a definition": self._has_definition[parent],
            "term length": np.log1p(encoded.wording.lengths[child]),
            "parents of parent": np.log1p(np.diff(encoded.up.indptr)[parent]),
        }

    def _counted_rewrites(self, links: sparse.csr_array) -> tuple[pd.Series, pd.Series]:
        """A name's hash is the sum of its words', so in a difference the shared words cancel.

        Thus (car, vehicle) and (electric car, electric vehicle) are the same rewrite.
        """
        lower, upper = links.tocoo().coords
        rewrites = pd.Series(self._hashes[lower] - self._hashes[upper])
        return rewrites.value_counts(), _with_child(rewrites, lower).value_counts()

    def _times_seen(
        self, counts: tuple[pd.Series, pd.Series], child: np.ndarray, parent: np.ndarray
    ) -> np.ndarray:
        rewrites = pd.Series(self._hashes[child] - self._hashes[parent])
        everywhere = counts[0].reindex(rewrites, fill_value=0).to_numpy()
        return everywhere - counts[1].reindex(_with_child(rewrites, child), fill_value=0).to_numpy()


def _with_child(rewrites: pd.Series, child: np.ndarray) -> pd.Series:
    return rewrites + (child.astype(np.int64) << 40)


def _ancestors(up: sparse.csr_array) -> sparse.csr_array:
    """Weights [rows, rows] of each row's nearest ancestors, which fall with distance."""
    steps = [normalised(strongest(up, _MAX_ANCESTORS), 1)]
    for _ in range(_STEPS_UP - 1):
        steps.append(strongest(steps[-1] @ steps[0], _MAX_ANCESTORS) * 0.7)
    return sum(steps[1:], steps[0])


def _letters(keys: list[str]) -> np.ndarray:
    """The first code points of each key [keys, letters], padded with zeros."""
    return np.array(keys, f"U{_LETTERS_COMPARED}").view(np.uint32).reshape(len(keys), -1)
