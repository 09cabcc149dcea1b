"""The candidate table of `place`: a longer shortlist than an audit's, and more features."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from taxorel_tf.curation.candidates.shortlists import Sources, likely_parents, neighbours_of
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.candidate_table import CandidateTable, in_parts, in_turn
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.names import NameFeatures
from taxorel_tf.curation.features.pairs import pair_features
from taxorel_tf.curation.features.text import as_table
from taxorel_tf.curation.matrices import cosines, strongest
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy

_SOURCES = Sources(any_by_model=16)
_PARENTS_BY_NAME, _PARENTS_BY_OPENING, _CONTAINED = 8, 4, 8


class Candidates:
    """Shortlists parents for rows of `encoded`, be they new terms or the taxonomy's concepts."""

    def __init__(self, taxonomy: Taxonomy, terms: Sequence[Concept], encoder: Encoder) -> None:
        self.encoded = EncodedTaxonomy(taxonomy, encoder, terms)
        self.names = NameFeatures(self.encoded, taxonomy.concepts)

    def table(self, children: np.ndarray, at_least: int = 0) -> CandidateTable:
        sources = _SOURCES._replace(any_by_model=max(_SOURCES.any_by_model, at_least))
        return CandidateTable(*in_parts(lambda some: self._tables(some, sources), children))

    def _tables(self, children: np.ndarray, sources: Sources) -> tuple[pd.DataFrame, pd.DataFrame]:
        encoded, names = self.encoded, self.names
        neighbours, voting = neighbours_of(encoded, children), names.voters(children)
        named = names.named(children)
        where = pd.Index(children).get_indexer(named["child"]), named["parent"]
        up = encoded.relatives["grandparent"]
        more = [
            strongest(voting["name"] @ up, _PARENTS_BY_NAME),
            strongest(voting["opening"] @ up, _PARENTS_BY_OPENING),
            names.contained(children, _CONTAINED),
            strongest(
                sparse.coo_array((named["value"].astype(float), where), voting["name"].shape),
                _CONTAINED,
            ),
        ]
        pairs = likely_parents(encoded, neighbours, sources, more).assign(is_candidate=True)
        pairs = in_turn(encoded, pairs, children)
        child, parent = pairs["child"].to_numpy(), pairs["parent"].to_numpy()
        common = pair_features(encoded, pairs, neighbours, names.tables)
        columns = names.columns(child, parent, neighbours, voting, named)
        # Unlike the centred `meaning`, this means the same in any taxonomy.
        described = encoded.descriptions.rows(children=child, parents=parent)
        columns["cosine"] = cosines(encoded.encodings["meaning"], child, described)
        lower, upper = map(encoded.encoder.kinds, encoded.roles.values())
        columns["fit of kinds"] = cosines(lower, child, described, upper)
        return pairs, pd.concat([common, as_table(columns, pairs.index)], axis=1)
