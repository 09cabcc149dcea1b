"""Decides whether x is a kind of y from two terms and their definitions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from taxorel_tf.errors import TaxorelError as TaxorelError

if TYPE_CHECKING:
    from taxorel_tf.api.apply import apply as apply
    from taxorel_tf.api.audit import audit as audit
    from taxorel_tf.api.build import build as build
    from taxorel_tf.api.changes import changes as changes
    from taxorel_tf.api.loading import load as load
    from taxorel_tf.api.map import map as map
    from taxorel_tf.api.pairs import analyze as analyze
    from taxorel_tf.api.pairs import evaluate as evaluate
    from taxorel_tf.api.pairs import export as export
    from taxorel_tf.api.pairs import predict as predict
    from taxorel_tf.api.pairs import train as train
    from taxorel_tf.api.place import place as place
    from taxorel_tf.api.place import rank as rank
    from taxorel_tf.api.pretrain import pretrain as pretrain
    from taxorel_tf.curation.second_opinion.endpoint import LanguageModel as LanguageModel
    from taxorel_tf.definitions.dictionary import Dictionary as Dictionary
    from taxorel_tf.scoring import Model as Model

_MODULES = {
    "Dictionary": "definitions.dictionary",
    "LanguageModel": "curation.second_opinion.endpoint",
    "Model": "scoring",
    "TaxorelError": "errors",
    "analyze": "api.pairs",
    "apply": "api.apply",
    "audit": "api.audit",
    "build": "api.build",
    "changes": "api.changes",
    "evaluate": "api.pairs",
    "export": "api.pairs",
    "load": "api.loading",
    "map": "api.map",
    "place": "api.place",
    "predict": "api.pairs",
    "pretrain": "api.pretrain",
    "rank": "api.place",
    "train": "api.pairs",
}
__all__ = list(_MODULES)


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    # On first use, so that importing one small module does not load pandas.
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
