"""A taxonomy as the model sees it: all that shortlists and features are drawn from.

Whatever is computed for a concept is computed as if it had no parents, so no edge vouches for
itself, and a concept of the taxonomy looks just as a new term does.
"""

import zlib
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from taxorel_tf.curation.candidates.search import VectorIndex, WordIndex
from taxorel_tf.curation.descriptions import describe
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.encoded_senses import EncodedSenses
from taxorel_tf.curation.matrices import cells, strongest, unit
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy
from taxorel_tf.taxonomy.graph import Graph

_MAX_SIBLINGS, _MAX_PARENTS = 200, 16
_RIDGE = 1.0


class EncodedTaxonomy(EncodedSenses):
    """The first `size` rows are the taxonomy's concepts, and `new_rows` are the `new_terms`.

    If `parents` is given, only so many of the first concepts are shortlisted as parents. Edges that
    are `withheld` are in `graph`, but are no evidence for or against any other.
    """

    def __init__(
        self,
        taxonomy: Taxonomy,
        encoder: Encoder,
        new_terms: Sequence[Concept] = (),
        parents: int | None = None,
        withheld: np.ndarray | None = None,
    ) -> None:
        trusted = taxonomy.edges if withheld is None else taxonomy.edges[~withheld]
        # Samples are drawn by these numbers, which an edit elsewhere in the file does not change.
        self.hashes = np.array([zlib.crc32(ascii(one.id).encode()) for one in taxonomy.concepts])
        self.descriptions = describe(
            taxonomy.concepts,
            encoder.dictionary,
            Graph(len(taxonomy.concepts), trusted),
            with_paths=encoder.reads_paths,
        )
        known = len(self.descriptions.senses)
        senses = self.descriptions.senses + describe(new_terms, encoder.dictionary).senses
        super().__init__(senses, encoder, size=len(taxonomy.concepts), known=known)
        self._parents = self.size if parents is None else parents
        self.new_rows = np.arange(known, len(self.senses))
        self.has_definition = np.array([bool(one.plain_definition) for one in taxonomy.concepts])

        self.graph = Graph(len(self.senses), taxonomy.edges)
        edges = trusted[self.readable[trusted].all(axis=1) & (trusted[:, 0] != trusted[:, 1])]
        # up[child, parent] is 1 for each edge that the model can read.
        self.up = sparse.csr_array(
            (np.ones(len(edges), np.float32), edges.T), (len(self.senses),) * 2
        )
        self.up.sum_duplicates()
        self.down = self.up.T.tocsr()
        self.children, self.inner = map(np.unique, edges.T)
        self.child_counts, self.parent_counts = np.diff(self.down.indptr), np.diff(self.up.indptr)
        self.relatives = {
            "sibling": strongest(self.down, _MAX_SIBLINGS),
            "grandparent": strongest(self.up, _MAX_PARENTS),
        }

    @cached_property
    def expected(self) -> np.ndarray:
        return _expected_parents(self.likeness, self.up)

    @cached_property
    def family_sums(self) -> np.ndarray:
        """The sum of the `likeness` of each row's children."""
        return self.down @ self.likeness

    @cached_property
    def children_by_meaning(self) -> VectorIndex:
        return VectorIndex(self.likeness[self.children])

    @cached_property
    def children_by_wording(self) -> WordIndex:
        return WordIndex(self.wording.text[self.children])

    @cached_property
    def as_parents(self) -> np.ndarray:
        """Each concept's `parent` vector, as a new term meets it."""
        return self.roles["parent"][self.descriptions.as_parent[: self._parents]]

    @cached_property
    def inner_by_model(self) -> VectorIndex:
        return VectorIndex(self.as_parents[self.inner])

    @cached_property
    def concepts_by_name(self) -> WordIndex:
        return WordIndex(self.wording.shares[: self._parents])

    def sample_of_children(self, count: int) -> np.ndarray:
        """In tree order: relatives have most candidates in common, so are quicker together."""
        drawn = self.children[np.argsort(self.hashes[self.children], kind="stable")]
        return self.graph.in_tree_order(drawn[:count])

    def is_edge(self, children: np.ndarray, parents: np.ndarray) -> np.ndarray:
        return cells(self.up, children, parents) > 0


def _expected_parents(vectors: np.ndarray, up: sparse.csr_array) -> np.ndarray:
    """Each row's parent as predicted by ridge regression on all edges but that row's own.

    The leave-one-out prediction has a closed form, so one fit serves every row.
    """
    children = np.flatnonzero(np.diff(up.indptr))
    inputs, targets = vectors[children], unit(up[children] @ vectors)
    inverse = np.linalg.inv(inputs.T @ inputs + _RIDGE * np.eye(inputs.shape[1], dtype=np.float32))
    expected = vectors @ (inverse @ (inputs.T @ targets))
    leverage = np.vecdot(inputs @ inverse, inputs)[:, None]
    expected[children] -= leverage * targets
    return unit(expected)
