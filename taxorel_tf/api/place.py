"""Finding parents for new terms, in a taxonomy or in a list."""

import os
from typing import Unpack

import pandas as pd

from taxorel_tf.api.arguments import check_count
from taxorel_tf.api.loading import ModelLike, load, model_for
from taxorel_tf.curation.second_opinion.endpoint import LanguageModel
from taxorel_tf.defaults import HYPERNYMS_PER_TERM, PARENTS_PER_TERM
from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.pairs import PairsLike
from taxorel_tf.formats.taxonomy import (
    ReadOptions,
    TaxonomyLike,
    TermsLike,
    read_taxonomy,
    read_terms,
)
from taxorel_tf.storage import PathLike, refuse_to_overwrite


def place(
    taxonomy: TaxonomyLike,
    *,
    terms: TermsLike,
    top_k: int = PARENTS_PER_TERM,
    decisions: PathLike | None = None,
    report: PathLike | None = None,
    checkpoint: ModelLike = None,
    llm: LanguageModel | None = None,
    **reading: Unpack[ReadOptions],
) -> pd.DataFrame:
    """Find the best parents in a taxonomy for new terms.

    Args:
        taxonomy: A file, or a DataFrame with the columns of a taxonomy table.
        terms: The new terms: a file, a DataFrame of `term` with any `id` and `definition`, or a
            list of strings.
        top_k: The number of parents to give for each term.
        decisions: A decisions file. The terms that it accepts or rejects are left out.
        report: Where to write the HTML page on which the placements are reviewed.
        checkpoint: A model or its folder; by default the shipped one for the input's language.
        llm: A large language model to ask for a second opinion; see `LanguageModel`.
        **reading: `language`, `columns`, `sheet` and `encoding`, as for `read_taxonomy`.

    Returns:
        A row for each term and `rank`, with the `parent` and the chance that it is right
        (`score`). `verdict` is `placed`, `no_good_parent`, `unreadable`, or `already_there` as the
        concept `existing`, whose name is `existing_term`. `parent_is_new` marks a parent that is
        another of the terms, and `children` lists, between "|", the parent's children that would
        move under the term.

    >>> from taxorel_tf import Dictionary, load
    >>> model = load(dictionary=Dictionary(wordnet=False))
    >>> terms = ["upright piano", "cymbals"]
    >>> placed = place("examples/taxonomy.tsv", terms=terms, top_k=1, checkpoint=model)
    >>> placed["verdict"].tolist(), placed["parent"][0], placed["existing"][1]
    (['placed', 'already_there'], 'piano', 'cymbal')
    """
    from taxorel_tf.curation.encodings import Encoder
    from taxorel_tf.curation.place.findings import placement_findings
    from taxorel_tf.curation.place.run import place_terms
    from taxorel_tf.review.decisions import undecided
    from taxorel_tf.review.decisions_file import read_review

    check_count("top_k", top_k)
    if report is not None:
        files = [one for one in (taxonomy, terms, decisions) if isinstance(one, str | os.PathLike)]
        refuse_to_overwrite(report, files)
    language, earlier = reading.get("language"), read_review(decisions, job="place")
    tree, new = read_taxonomy(taxonomy, **reading), read_terms(terms, language=language)
    encoder = Encoder(model_for(tree, new, checkpoint=checkpoint, language=language))

    # A second opinion chooses among more parents than may be shown.
    table = place_terms(tree, new, encoder, max(top_k, PARENTS_PER_TERM) if llm else top_k)
    if earlier.decisions:
        still_open = undecided(
            placement_findings(table, tree, new, encoder.language), earlier.decisions
        )
        table = table[table["id"].isin([finding.id for finding in still_open])]
    if llm:
        from taxorel_tf.curation.second_opinion.placements import reconsider_placements

        table = reconsider_placements(table, tree, new, llm)
    table = table[table["rank"].fillna(1) <= top_k].reset_index(drop=True)
    if report is not None:
        from taxorel_tf.review.page import write_page

        findings = placement_findings(table, tree, new, encoder.language)
        write_page(report, findings, tree, job="place", earlier=earlier, reading=reading)
    return table.assign(children=["|".join(ids) for ids in table["children"]])


def rank(
    *,
    terms: TermsLike,
    candidates: TermsLike,
    top_k: int = HYPERNYMS_PER_TERM,
    train: PairsLike | None = None,
    rerank: ModelLike = None,
    language: str | None = None,
    checkpoint: ModelLike = None,
) -> pd.DataFrame:
    """Find the likeliest hypernyms of terms in a long list of candidates.

    Args:
        terms: A file, a DataFrame of `term` with any `id` and `definition`, or a list of strings.
        candidates: The possible hypernyms, in any of those forms.
        top_k: The number of hypernyms to give for each term.
        train: Pairs of a term and its hypernym, which teach what kind of hypernym is wanted.
        rerank: A second model, such as a `cross_encoder`, that orders each term's `top_k` anew.
        language: The tag of the labels to read, such as "de". By default the input shows it.
        checkpoint: A model or its folder; by default the shipped one for the input's language.

    Returns:
        A row for each term and `rank`, with the candidate as `parent` and its share among the
        candidates as `score`. `verdict` is `ranked` or `unreadable`.

    >>> oak = pd.DataFrame({"term": ["oak"], "definition": ["A tree that bears acorns."]})
    >>> from taxorel_tf import Dictionary, load
    >>> model = load(dictionary=Dictionary(wordnet=False))
    >>> ranked = rank(terms=oak, candidates=["city", "tree", "tool"], top_k=1, checkpoint=model)
    >>> ranked["parent"].tolist()
    ['tree']
    """
    from taxorel_tf.curation.encodings import Encoder
    from taxorel_tf.curation.rank import rank_candidates, read_examples

    check_count("top_k", top_k)
    examples = [] if train is None else read_examples(train)
    lists = read_terms(terms, language=language), read_terms(candidates, language=language)
    model = model_for(*lists[::-1], checkpoint=checkpoint, language=language)
    reranker = None if rerank is None else load(rerank, dictionary=model.dictionary)
    if reranker and not reranker.labels.is_a.any():
        raise TaxorelError(f"{reranker.folder}: cannot re-rank, as none of its labels means is-a")
    return rank_candidates(*lists, Encoder(model), top_k, examples, reranker)
