"""Hypernyms from a long list of candidates: a shortlist for each term, then a closer look."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from taxorel_tf.curation.candidates.retrieval import best_by_model, mentioned
from taxorel_tf.curation.candidates.shortlists import Sources, likely_parents, neighbours_of
from taxorel_tf.curation.descriptions import describe
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.candidate_table import PAIR, CandidateTable, in_parts, in_turn
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.pairs import pair_features
from taxorel_tf.curation.learning.fitting import Rule
from taxorel_tf.curation.learning.rankers import fit_shares
from taxorel_tf.curation.matrices import blocks
from taxorel_tf.curation.place.table import best_parents, placements_table
from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.pairs import PairsLike, read_pairs
from taxorel_tf.language.rules import Language
from taxorel_tf.models.labels import UNREADABLE, Labels
from taxorel_tf.scoring import Model
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy

_SOURCES = Sources(
    parents_by_meaning=32,
    parents_by_wording=20,
    grandparents=0,
    alike_in_meaning=0,
    alike_in_wording=0,
    mentioned=12,
    inner_by_model=8,
    any_by_model=40,
    commonest=20,
)
_EXAMPLES, _TERMS_PER_BLOCK = 4000, 4000

Example = tuple[Concept, Concept]


def read_examples(source: PairsLike) -> list[Example]:
    """The (term, hypernym) pairs of a table: those labelled is-a, or all if it has no labels."""
    pairs = read_pairs(source)
    name = pairs.attrs["source"]
    if "label" in pairs and (pairs["label"] != "").any():
        labels = Labels.of(pairs)
        pairs = pairs[labels.is_a[labels.targets(pairs)] > 0]
    if pairs.empty:
        raise TaxorelError(f"{name}: there are no is-a pairs to learn from")
    rows = pairs.reindex(columns=["x", "x_definition", "y"], fill_value="").to_numpy().tolist()
    return [(Concept(x, x, definition), Concept(y, y)) for x, definition, y in rows]


def rank_candidates(
    terms: Sequence[Concept],
    candidates: Sequence[Concept],
    encoder: Encoder,
    top_k: int,
    examples: Sequence[Example] = (),
    reranker: Model | None = None,
) -> pd.DataFrame:
    """`top_k` rows for each term. `examples` are (term, hypernym) pairs to learn from."""
    candidates = list(dict.fromkeys(candidates))
    language, named = encoder.language, dict[str, list[int]]()
    for index, candidate in enumerate(candidates):
        named.setdefault(language.name_key(candidate.plain_term), []).append(index)
    taught, links = _links(examples, candidates, named, language)
    senses = describe([*taught, *terms], encoder.dictionary).senses
    sources = _SOURCES._replace(any_by_model=max(_SOURCES.any_by_model, top_k + 1))
    by_model = best_by_model(senses, candidates, encoder, sources.any_by_model)

    # The examples and the candidates in play make a taxonomy, from which a ranker can learn.
    in_play = np.unique([*by_model, *mentioned(senses, named, language), *links[:, 1]])
    parents = [candidates[index] for index in in_play]
    edges = np.column_stack([len(parents) + links[:, 0], np.searchsorted(in_play, links[:, 1])])
    encoded = EncodedTaxonomy(
        Taxonomy([*_defined(parents, encoder), *taught], edges), encoder, terms, len(parents)
    )

    is_readable_term = encoded.readable[encoded.new_rows]
    weighed = partial(_weighed, encoded, sources)
    taught_table = CandidateTable(*in_parts(weighed, encoded.sample_of_children(_EXAMPLES)))
    shares = fit_shares(taught_table, Rule(**encoder.fitted["rank"]["ranker"]))
    readable, parts = encoded.new_rows[is_readable_term], []
    for block in blocks(len(readable), _TERMS_PER_BLOCK):
        table = CandidateTable(*in_parts(weighed, readable[block]))
        if len(table.pairs):
            parts.append(best_parents(table.pairs.assign(score=shares(table)), top_k))
    if reranker:
        asked = dict(zip(encoded.new_rows.tolist(), terms, strict=True))
        parts = [_reranked(part, asked, parents, reranker) for part in parts]
    verdicts = np.where(is_readable_term, "ranked", UNREADABLE).tolist()
    return placements_table(terms, encoded.new_rows, parts, parents, {"verdict": verdicts})


def _reranked(
    pairs: pd.DataFrame, terms: dict[int, Concept], parents: Sequence[Concept], model: Model
) -> pd.DataFrame:
    """The same pairs, by another model's `is_a`. It looks up the definitions that are not given."""
    sides = ((terms[child], parents[parent]) for child, parent in pairs[PAIR].to_numpy())
    rows = [(x.plain_term, x.plain_definition, y.plain_term, y.plain_definition) for x, y in sides]
    asked = pd.DataFrame(rows, columns=["x", "x_definition", "y", "y_definition"])
    return best_parents(pairs.assign(score=model.predict(asked)["is_a"].to_numpy()), len(pairs))


def _links(
    examples: Sequence[Example],
    candidates: Sequence[Concept],
    named: dict[str, list[int]],
    language: Language,
) -> tuple[list[Concept], np.ndarray]:
    """The examples' terms, and (term, candidate) indices. Other hypernyms teach nothing."""
    taught: dict[Concept, int] = {}
    links = []
    for term, hypernym in examples:
        if indices := named.get(language.name_key(hypernym.plain_term)):
            exact = (index for index in indices if candidates[index].term == hypernym.term)
            links.append((taught.setdefault(term, len(taught)), next(exact, indices[0])))
    if examples and not links:
        raise TaxorelError("no hypernym of the training pairs is among the candidates")
    return list(taught), np.unique(np.array(links, int).reshape(-1, 2), axis=0)


def _defined(concepts: Sequence[Concept], encoder: Encoder) -> list[Concept]:
    """Candidates keep the descriptions that were encoded, and take none from the examples."""
    senses = describe(concepts, encoder.dictionary).senses
    return [replace(c, definition=s.definition) for c, s in zip(concepts, senses, strict=True)]


def _weighed(
    encoded: EncodedTaxonomy, sources: Sources, children: np.ndarray
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The children's shortlists, less their namesakes, and the features of each pair."""
    neighbours = neighbours_of(encoded, children)
    pairs, names = likely_parents(encoded, neighbours, sources), encoded.wording.names
    pairs = pairs[names[pairs["child"]] != names[pairs["parent"]]]
    pairs = in_turn(encoded, pairs.assign(is_candidate=True), children)
    return pairs, pair_features(encoded, pairs, neighbours)
