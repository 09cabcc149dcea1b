"""Which parents may be proposed for a concept."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from taxorel_tf.curation.audit.judges import Thresholds
from taxorel_tf.curation.audit.pair_rows import pair_keys
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.language.residual_classes import is_residual_class
from taxorel_tf.review.findings import Candidate
from taxorel_tf.taxonomy.concepts import Taxonomy
from taxorel_tf.taxonomy.graph import Graph

# As in `predict`, the model accepts a pair from this `is_a` on.
ACCEPTED = 0.5


class Offer(NamedTuple):
    parent: int
    fit: float
    share: float
    is_a: float
    is_namesake: bool  # of a present parent


class Proposals:
    """What the file itself says against a proposed parent."""

    def __init__(self, taxonomy: Taxonomy, encoded: EncodedTaxonomy) -> None:
        self._taxonomy, self._encoded = taxonomy, encoded

    def is_residual(self, concepts: np.ndarray) -> np.ndarray:
        """Whether each is an "other" or "except" class, which its siblings define, not its name."""
        language, senses = self._encoded.encoder.language, self._encoded.senses
        distinct, rows = np.unique(concepts, return_inverse=True)
        found = [is_residual_class(senses[index].term, language) for index in distinct.tolist()]
        return np.array(found, bool)[rows]

    def are_open(self, child: np.ndarray, parent: np.ndarray) -> np.ndarray:
        """False where the two are related already, as a part and its whole are."""
        is_related = self._with_parts.is_under(child, parent)
        is_related |= self._with_parts.is_under(parent, child)
        others = np.vstack([np.empty((0, 2), int), *self._taxonomy.relations.values()])
        is_related |= np.isin(pair_keys(child, parent), pair_keys(*others.T))
        return ~is_related & ~self.is_residual(parent)

    @cached_property
    def _with_parts(self) -> Graph:
        graph, parts = self._encoded.graph, self._taxonomy.relations.get("part_of", ())
        return Graph(graph.size, np.vstack([graph.edges, parts])) if len(parts) else graph


class Offers:
    """The other parents of some `children`, best first, less those that the model firmly denies."""

    NONE = pd.DataFrame(
        np.empty((0, 1 + len(Offer._fields)), int), columns=["child", *Offer._fields]
    )

    def __init__(
        self,
        taxonomy: Taxonomy,
        proposals: Proposals,
        table: pd.DataFrame,
        children: np.ndarray,
        thresholds: Thresholds,
    ) -> None:
        table = table[table["child"].isin(children) & (table["share"] >= thresholds.offered)]
        table = table[(table["is_a"] >= thresholds.denied) | (table["is_namesake"] > 0)]
        table = table[proposals.are_open(table["child"].to_numpy(), table["parent"].to_numpy())]
        self._concepts, self.thresholds = taxonomy.concepts, thresholds
        self._offers: dict[int, list[Offer]] = defaultdict(list)
        for child, *offer in table[["child", *Offer._fields]].itertuples(index=False):
            self._offers[child].append(Offer(*offer))

    def accepted(self, child: int) -> list[Offer]:
        return [offer for offer in self._offers[child] if offer.is_a >= ACCEPTED]

    def namesakes(self, child: int) -> list[Offer]:
        return [offer for offer in self._offers[child] if offer.is_namesake]

    def candidates(self, child: int) -> tuple[Candidate, ...]:
        named = ((self._concepts[offer.parent], offer.share) for offer in self._offers[child])
        return tuple(Candidate(one.id, one.term, share) for one, share in named)
