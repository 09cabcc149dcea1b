"""Decides whether x is a kind of y from two terms and their definitions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from taxorel_tf.errors import TaxorelError

if TYPE_CHECKING:
    from taxorel_tf.api import (
        Dictionary,
        Model,
        analyze,
        audit,
        changes,
        evaluate,
        export,
        load,
        place,
        predict,
        rank,
        train,
    )

__all__ = [
    "Dictionary",
    "Model",
    "TaxorelError",
    "analyze",
    "audit",
    "changes",
    "evaluate",
    "export",
    "load",
    "place",
    "predict",
    "rank",
    "train",
]


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    # On first use, so that importing one small module does not load pandas.
    if name in __all__:
        return getattr(import_module("taxorel_tf.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
