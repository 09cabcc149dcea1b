"""The jobs on pairs of terms."""

from pathlib import Path
from typing import Any

import pandas as pd

from taxorel_tf.api.loading import ModelLike, load, model_for
from taxorel_tf.definitions.dictionary import Dictionary
from taxorel_tf.formats.pairs import PairsLike, read_pairs
from taxorel_tf.models.settings import Settings
from taxorel_tf.scoring import Model
from taxorel_tf.storage import PathLike
from taxorel_tf.taxonomy.concepts import Concept


def predict(
    pairs: PairsLike, *, checkpoint: ModelLike = None, language: str | None = None
) -> pd.DataFrame:
    """Say for each pair (x, y) whether x is a kind of y.

    Args:
        pairs: A file, a DataFrame, or a list of (x, y) tuples or of dicts. It has `x` and `y`, and
            may have `x_definition` and `y_definition`.
        checkpoint: A model's folder or a loaded model; by default the shipped one for the language.
        language: The tag of the pairs' language, such as "de". By default their text shows it.

    Returns:
        A row for each pair, in order: `x`, `y`, the probability `is_a`, the likeliest `relation`,
        and each side's definition with its source.

    >>> oak = {"x": "oak", "x_definition": "a tree that bears acorns"}
    >>> tree = {"y": "tree", "y_definition": "a tall woody plant with a trunk"}
    >>> predict([oak | tree])[["x", "y", "relation"]].values.tolist()
    [['oak', 'tree', 'is_a']]
    """
    return load(checkpoint).predict(pairs, language=language)


def train(
    *,
    train: PairsLike,
    val: PairsLike,
    checkpoint: PathLike,
    dictionary: Dictionary | None = None,
    language: str | None = None,
    **settings: Any,
) -> Model:
    """Train a model on labelled pairs. By default this fine-tunes the shipped one.

    Args:
        train: The pairs to learn from, as for `predict`, with a `label` each.
        val: The labelled pairs that say when to stop and which epoch to keep.
        checkpoint: The folder that gets the model.
        dictionary: The sources of definitions for terms that bring none; by default WordNet.
        language: The tag of the pairs' language, which chooses the shipped model to start from.
            By default their text shows it.
        **settings: The flags of `taxorel train`, such as `architecture`, `epochs` and `positive`.

    Returns:
        The trained model, loaded.

    >>> from tempfile import TemporaryDirectory
    >>> glossary = Dictionary(glossary="examples/glossary.tsv", wordnet=False)
    >>> files = {"train": "examples/train.tsv", "val": "examples/val.tsv"}
    >>> with TemporaryDirectory() as folder:
    ...     model = train(**files, checkpoint=folder, dictionary=glossary, epochs=1)
    >>> model.checkpoint.architecture
    'transformer'
    """
    from taxorel_tf.training import run

    chosen = Settings.of(**settings)
    run.train(train, val, checkpoint, chosen, dictionary or Dictionary(), language)
    return load(checkpoint, dictionary=dictionary)


def evaluate(
    pairs: PairsLike,
    *,
    checkpoint: ModelLike = None,
    positive: str | None = None,
    language: str | None = None,
) -> dict[str, float]:
    """Measure a model on labelled pairs.

    Args:
        pairs: As for `predict`, with a `label` each.
        checkpoint: A model's folder or a loaded model; by default the shipped one for the language.
        positive: The labels, separated by commas, that mean is-a. All others then mean not is-a.
        language: The tag of the pairs' language. By default their text shows it.

    Returns:
        The measures by name, such as `f1`, `average_precision` and `accuracy`.

    >>> model = load(dictionary=Dictionary(glossary="examples/glossary.tsv", wordnet=False))
    >>> measures = evaluate("examples/val.tsv", checkpoint=model, positive="is_a")
    >>> measures["pairs"], measures["f1"] > 0.5
    (16, True)
    """
    from taxorel_tf.evaluation import measures

    table = read_pairs(pairs, labelled=True)
    model = model_for(table, checkpoint=checkpoint, language=language)
    return measures.evaluate(model, table, positive=positive)


def analyze(
    pairs: PairsLike,
    *,
    checkpoint: ModelLike = None,
    positive: str | None = None,
    all_pairs: bool = False,
    language: str | None = None,
) -> pd.DataFrame:
    """List a model's errors by kind, each with the phrase of a definition that moves it most.

    Args:
        pairs: As for `predict`, with a `label` each.
        checkpoint: A model's folder or a loaded model; by default the shipped one for the language.
        positive: The labels, separated by commas, that mean is-a. All others then mean not is-a.
        all_pairs: Whether to explain the right answers too.
        language: The tag of the pairs' language. By default their text shows it.

    Returns:
        A row for each error, the commonest `kind` first, with the columns of `predict`, `label`,
        `phrase`, `phrase_side`, `change_without_phrase` and `better_definition`.

    >>> model = load(dictionary=Dictionary(glossary="examples/glossary.tsv", wordnet=False))
    >>> mislabelled = [("robin", "bird", "has_kind")]
    >>> analyze(mislabelled, checkpoint=model)[["kind", "x", "y"]].values.tolist()
    [['reversed', 'robin', 'bird']]
    """
    from taxorel_tf.evaluation import error_analysis

    table = read_pairs(pairs, labelled=True)
    model = model_for(table, checkpoint=checkpoint, language=language)
    return error_analysis.analyze(model, table, positive=positive, all_pairs=all_pairs)


def export(
    output: PathLike,
    *,
    checkpoint: ModelLike = None,
    language: str | None = None,
    onednn: bool = False,
) -> Path:
    """Write a SavedModel for TF Serving, with the model's glossary and, for English, WordNet.

    Args:
        output: The folder of versions that the server watches.
        checkpoint: A model's folder or a loaded model; by default the shipped one for the language.
        language: The tag of the language that will be served. By default it is the glossary's, or
            else the one that the checkpoint was trained on.
        onednn: Whether a `transformer` multiplies in 8 bits, with private operations of oneDNN.
            That is faster, but needs an x86-64 server that has them, and no GPU.

    Returns:
        The new version's folder, numbered one past the highest in `output`.

    >>> from tempfile import TemporaryDirectory
    >>> model = load(dictionary=Dictionary(glossary="examples/glossary.tsv", wordnet=False))
    >>> with TemporaryDirectory() as folder:
    ...     export(folder, checkpoint=model).name
    '1'
    """
    loaded = load(checkpoint)
    glossary = loaded.dictionary.glossary
    terms = [Concept(term, term) for term in glossary.by_spelling] if glossary else []
    model = model_for(terms, checkpoint=loaded, language=language)
    from taxorel_tf.serving import export

    return export.export(model, output, onednn=onednn)
