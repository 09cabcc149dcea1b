"""What a baseline cannot do without, checked before any slow work."""

import numpy as np

from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.vectors import WordVectors
from taxorel_tf.models.interface import Examples
from taxorel_tf.models.labels import Labels
from taxorel_tf.models.settings import Settings


def require_vectors(vectors: WordVectors | None, settings: Settings) -> WordVectors:
    if vectors is None:
        raise TaxorelError(f"{settings.architecture} needs word vectors: give --vectors=FILE")
    return vectors


def require_corpus(settings: Settings) -> None:
    if not settings.corpus:
        raise TaxorelError(f"{settings.architecture} learns from text: give --corpus=FILE")


def require_is_a(labels: Labels, settings: Settings) -> None:
    if not labels.is_a.any():
        raise _needs_positive("must know which label means is-a", labels, settings)


def require_binary(labels: Labels, settings: Settings) -> None:
    if not is_binary(labels):
        raise _needs_positive("only tells is-a from the rest", labels, settings)


def _needs_positive(reason: str, labels: Labels, settings: Settings) -> TaxorelError:
    return TaxorelError(
        f"{settings.architecture} {reason}: give --positive=LABEL, "
        f"one of {', '.join(labels.names[:20])}"
    )


def require_every_label(train: Examples, labels: Labels, settings: Settings) -> None:
    present = np.unique(train.targets)
    if len(present) < max(len(labels.names), 2):
        raise TaxorelError(
            f"{settings.architecture} needs training pairs of every label, and at least two "
            f"labels; they have only {', '.join(labels.names[n] for n in present[:20])}"
        )


def is_binary(labels: Labels) -> bool:
    """Whether the task is is-a against one other class."""
    return sorted(labels.is_a) == [0, 1]
