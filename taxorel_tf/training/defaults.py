"""Filling in, and cross-checking, the settings that depend on the architecture."""

import logging
from dataclasses import replace

from taxorel_tf.errors import TaxorelError
from taxorel_tf.models import ARCHITECTURES
from taxorel_tf.models.settings import Settings

_USUAL_RATES = {"adadelta": 1.0, "adam": 1e-3}
_PRINTED_RATE, _BACKBONE_RATE = 1e-4, 3e-5


def with_defaults(settings: Settings) -> Settings:
    """Fill what the user left open from the architecture's own defaults."""
    settings = _with_init(settings)
    if settings.architecture not in ARCHITECTURES:
        return replace(settings, max_senses=0)
    usual = ARCHITECTURES[settings.architecture]
    if settings.preset == "printed":
        usual = usual._replace(optimizer="adadelta", learning_rate=_PRINTED_RATE)
    elif settings.tune_backbone:
        usual = usual._replace(learning_rate=_BACKBONE_RATE, batch_size=16)
    optimizer = settings.optimizer or usual.optimizer
    rates = _USUAL_RATES | {usual.optimizer: usual.learning_rate}
    return replace(
        settings,
        optimizer=optimizer,
        learning_rate=settings.learning_rate or rates[optimizer],
        epochs=settings.epochs or usual.epochs,
        patience=settings.patience or usual.patience,
        batch_size=settings.batch_size or usual.batch_size,
        max_senses=usual.max_senses if settings.max_senses is None else settings.max_senses,
    )


def _with_init(settings: Settings) -> Settings:
    name = settings.architecture
    if (settings.backbone or settings.tune_backbone) and not (
        name in ARCHITECTURES and ARCHITECTURES[name].has_backbone
    ):
        raise TaxorelError(f"the architecture '{name}' has no backbone")
    fits_shipped = name == "transformer" and not (settings.backbone or settings.vectors)
    if settings.init == "shipped" and not fits_shipped:
        raise TaxorelError(
            "init=shipped continues the shipped model, which is a `transformer` with its own "
            "backbone and vectors; use init=base for anything else"
        )
    if name == "transformer" and not (settings.init or fits_shipped):
        logging.getLogger(__name__).info("With other vectors or another backbone, init is base")
    return replace(settings, init=settings.init or ("shipped" if fits_shipped else "base"))
