"""The jobs on pairs of terms."""

from pathlib import Path
from typing import Any

import pandas as pd

from taxorel_tf.api.loading import ModelLike, load
from taxorel_tf.checkpoint import SHIPPED
from taxorel_tf.definitions.dictionary import Dictionary
from taxorel_tf.formats.pairs import PairsLike
from taxorel_tf.models.settings import Settings
from taxorel_tf.scoring import Model
from taxorel_tf.storage import PathLike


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
    from taxorel_tf.evaluation import measures

    return measures.evaluate(load(checkpoint), pairs, positive=positive)


def analyze(
    pairs: PairsLike,
    *,
    checkpoint: ModelLike = SHIPPED,
    positive: str | None = None,
    all_pairs: bool = False,
) -> pd.DataFrame:
    """The model's errors on labelled pairs, by kind, each with the phrase that moves it most."""
    from taxorel_tf.evaluation import error_analysis

    return error_analysis.analyze(load(checkpoint), pairs, positive=positive, all_pairs=all_pairs)


def export(output: PathLike, *, checkpoint: ModelLike = SHIPPED) -> Path:
    """Write a SavedModel as the next version in `output`, and return its folder."""
    model = load(checkpoint)
    from taxorel_tf.serving import export

    return export.export(model, output)
