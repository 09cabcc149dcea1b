"""The jobs of the `taxorel` command, on files, DataFrames and lists."""

from pathlib import Path
from typing import Any

import pandas as pd

from taxorel_tf.checkpoint import SHIPPED
from taxorel_tf.defaults import FINDINGS_A_KIND, HYPERNYMS_A_TERM, PARENTS_A_TERM
from taxorel_tf.definitions.dictionary import Dictionary
from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.pairs import PairsLike
from taxorel_tf.formats.taxonomy import TaxonomyLike, TermsLike, read_taxonomy, read_terms
from taxorel_tf.scoring import Model
from taxorel_tf.settings import Settings
from taxorel_tf.storage import PathLike, refuse_to_overwrite

ModelLike = Model | PathLike


def load(checkpoint: ModelLike = SHIPPED, *, dictionary: Dictionary | None = None) -> Model:
    """Open a checkpoint, by default the shipped one. Keep the result to predict many times."""
    if not isinstance(checkpoint, Model):
        return Model(checkpoint, dictionary=dictionary)
    return checkpoint if dictionary is None else Model(checkpoint.folder, dictionary=dictionary)


def predict(pairs: PairsLike, *, checkpoint: ModelLike = SHIPPED) -> pd.DataFrame:
    """For each (x, y), the probability that x is a kind of y, and the definitions used."""
    return load(checkpoint).predict(pairs)


def train(
    *,
    train: PairsLike,
    val: PairsLike,
    checkpoint: PathLike,
    dictionary: Dictionary | None = None,
    **settings: Any,
) -> Model:
    """Train and return a model. `settings` are the flags of `taxorel train`, as keywords."""
    from taxorel_tf.training import run

    run.train(train, val, checkpoint, Settings.of(**settings), dictionary or Dictionary())
    return load(checkpoint, dictionary=dictionary)


def evaluate(
    pairs: PairsLike, *, checkpoint: ModelLike = SHIPPED, positive: str | None = None
) -> dict[str, float]:
    """Measures of the model on labelled pairs, beside the baseline that sees y alone."""
    from taxorel_tf import evaluation

    return evaluation.evaluate(load(checkpoint), pairs, positive=positive)


def analyze(
    pairs: PairsLike,
    *,
    checkpoint: ModelLike = SHIPPED,
    positive: str | None = None,
    all_pairs: bool = False,
) -> pd.DataFrame:
    """The model's errors on labelled pairs, by kind, each with the phrase that moves it most."""
    from taxorel_tf import error_analysis

    return error_analysis.analyze(load(checkpoint), pairs, positive=positive, all_pairs=all_pairs)


def export(output: PathLike, *, checkpoint: ModelLike = SHIPPED) -> Path:
    """Write a SavedModel as the next version in `output`, and return its folder."""
    model = load(checkpoint)
    from taxorel_tf.serving import export

    return export.export(model, output)


def audit(
    taxonomy: TaxonomyLike,
    *,
    all_edges: bool = False,
    limit: int = FINDINGS_A_KIND,
    decisions: PathLike | None = None,
    report: PathLike | None = None,
    language: str = "en",
    checkpoint: ModelLike = SHIPPED,
) -> pd.DataFrame:
    """What is probably wrong in a taxonomy, worst first, less what `decisions` has judged.

    With `report`, the findings are also written there as an HTML page for review.
    """
    from taxorel_tf.curation.auditing import audit_taxonomy, findings_table
    from taxorel_tf.curation.decisions import read_decisions
    from taxorel_tf.curation.encodings import Encoder

    _check_count("limit", limit)
    tree, earlier = read_taxonomy(taxonomy, language=language), read_decisions(decisions)
    if report is not None:
        refuse_to_overwrite(report, [tree.source, decisions])
    encoder = Encoder(load(checkpoint))
    findings = audit_taxonomy(tree, encoder, all_edges=all_edges, limit=limit, decisions=earlier)
    if report is not None:
        from taxorel_tf.curation.report import write_report

        write_report(findings, tree, report, decisions)
    return findings_table(findings)


def changes(decisions: PathLike) -> pd.DataFrame:
    """The changes to a taxonomy that a decisions file accepts."""
    from taxorel_tf.curation.changes import accepted_changes, changes_table
    from taxorel_tf.curation.decisions import read_decisions

    return changes_table(accepted_changes(read_decisions(decisions)))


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
    from taxorel_tf.curation.placing import place_terms

    _check_count("top_k", top_k)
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
    from taxorel_tf.curation.ranking import rank_candidates, read_examples

    _check_count("top_k", top_k)
    examples = [] if train is None else read_examples(train)
    lists = read_terms(terms, language=language), read_terms(candidates, language=language)
    model = load(checkpoint)
    reranker = None if rerank is None else load(rerank, dictionary=model.dictionary)
    if reranker and not reranker.labels.is_a.any():
        raise TaxorelError(f"{reranker.folder}: cannot re-rank, as none of its labels means is-a")
    return rank_candidates(*lists, Encoder(model), top_k, examples, reranker)


def _check_count(name: str, count: int) -> None:
    if count < 1:
        raise TaxorelError(f"{name} must be at least 1, not {count}")
