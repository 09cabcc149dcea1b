"""Hypernyms from a long list of candidates: a shortlist for each term, then a closer look."""

from collections.abc import Sequence
from dataclasses import replace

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
    encoded, parents = in_play(terms, candidates, encoder, top_k, examples)
    taught = hypernym_table(encoded, encoded.sample_of_children(_EXAMPLES), top_k)
    shares = fit_shares(taught, Rule(**encoder.fitted["rank"]["ranker"]))
    is_readable_term = encoded.readable[encoded.new_rows]
    readable, parts = encoded.new_rows[is_readable_term], []
    for block in blocks(len(readable), _TERMS_PER_BLOCK):
        table = hypernym_table(encoded, readable[block], top_k)
        if len(table.pairs):
            parts.append(best_parents(table.pairs.assign(score=shares(table)), top_k))
    if reranker:
        asked = dict(zip(encoded.new_rows.tolist(), terms, strict=True))
        parts = [_reranked(part, asked, parents, reranker) for part in parts]
    verdicts = np.where(is_readable_term, "ranked", UNREADABLE).tolist()
    return placements_table(terms, encoded.new_rows, parts, parents, {"verdict": verdicts})


def in_play(
    terms: Sequence[Concept],
    candidates: Sequence[Concept],
    encoder: Encoder,
    top_k: int,
    examples: Sequence[Example],
) -> tuple[EncodedTaxonomy, list[Concept]]:
    """The candidates that some term may want, and a taxonomy of those and the examples."""
    candidates = list(dict.fromkeys(candidates))
    language, named = encoder.language, dict[str, list[int]]()
    for index, candidate in enumerate(candidates):
        named.setdefault(language.name_key(candidate.plain_term), []).append(index)
    taught, links = _links(examples, candidates, named, language)
    senses = describe([*taught, *terms], encoder.dictionary).senses
    by_model = best_by_model(senses, candidates, encoder, _sources(top_k).any_by_model)

    chosen = np.unique([*by_model, *mentioned(senses, named, language), *links[:, 1]])
    parents = [candidates[index] for index in chosen]
    edges = np.column_stack([len(parents) + links[:, 0], np.searchsorted(chosen, links[:, 1])])
    taxonomy = Taxonomy([*_defined(parents, encoder), *taught], edges)
    return EncodedTaxonomy(taxonomy, encoder, terms, len(parents)), parents


def hypernym_table(encoded: EncodedTaxonomy, children: np.ndarray, top_k: int) -> CandidateTable:
    """The children's shortlists, less their namesakes, and the features of each pair."""

    def tables(children: np.ndarray) -> tuple[pd.DataFrame, pd.DataFrame]:
        neighbours, names = neighbours_of(encoded, children), encoded.wording.names
        pairs = likely_parents(encoded, neighbours, _sources(top_k))
        pairs = pairs[names[pairs["child"]] != names[pairs["parent"]]]
        pairs = in_turn(encoded, pairs.assign(is_candidate=True), children)
        return pairs, pair_features(encoded, pairs, neighbours)

    return CandidateTable(*in_parts(tables, children))


def _sources(top_k: int) -> Sources:
    return _SOURCES._replace(any_by_model=max(_SOURCES.any_by_model, top_k + 1))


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
