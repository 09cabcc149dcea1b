"""Finding parents for new terms, in a taxonomy or in a list."""

import pandas as pd

from taxorel_tf.api.arguments import check_count
from taxorel_tf.api.loading import ModelLike, load
from taxorel_tf.checkpoint import SHIPPED
from taxorel_tf.defaults import HYPERNYMS_A_TERM, PARENTS_A_TERM
from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.pairs import PairsLike
from taxorel_tf.formats.taxonomy import TaxonomyLike, TermsLike, read_taxonomy, read_terms


def place(
    taxonomy: TaxonomyLike,
    *,
    terms: TermsLike,
    top_k: int = PARENTS_A_TERM,
    language: str = "en",
    checkpoint: ModelLike = SHIPPED,
) -> pd.DataFrame:
    """The best parents for each new term, and whether none is good or it is already there."""
    from taxorel_tf.curation.encodings import Encoder
    from taxorel_tf.curation.place.run import place_terms

    check_count("top_k", top_k)
    tree = read_taxonomy(taxonomy, language=language)
    new = read_terms(terms, language=language)
    return place_terms(tree, new, Encoder(load(checkpoint)), top_k)


def rank(
    *,
    terms: TermsLike,
    candidates: TermsLike,
    top_k: int = HYPERNYMS_A_TERM,
    train: PairsLike | None = None,
    rerank: ModelLike | None = None,
    language: str = "en",
    checkpoint: ModelLike = SHIPPED,
) -> pd.DataFrame:
    """The likeliest hypernyms of each term. `train` are (term, hypernym) pairs to learn from.

    `rerank` is a second model, such as a `cross_encoder`, that orders each term's `top_k` anew.
    """
    from taxorel_tf.curation.encodings import Encoder
    from taxorel_tf.curation.rank import rank_candidates, read_examples

    check_count("top_k", top_k)
    examples = [] if train is None else read_examples(train)
    lists = read_terms(terms, language=language), read_terms(candidates, language=language)
    model = load(checkpoint)
    reranker = None if rerank is None else load(rerank, dictionary=model.dictionary)
    if reranker and not reranker.labels.is_a.any():
        raise TaxorelError(f"{reranker.folder}: cannot re-rank, as none of its labels means is-a")
    return rank_candidates(*lists, Encoder(model), top_k, examples, reranker)
