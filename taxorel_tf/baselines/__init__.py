"""The methods that the two papers compare with. None of them imports TensorFlow.

Each module named here has `fit(train, val, labels, settings, vectors)`, which returns a `Learned`,
and `load(learned)`, which returns a `Classifier`.
"""

from importlib import import_module
from types import ModuleType

from taxorel_tf.extras import needs_extra

BASELINES: dict[str, str] = {
    name: name
    for name in ("word2vec_svm", "ddm_svm", "dwnn_svm", "unsupervised", "rbf_svm", "ksim")
}


def baseline(name: str) -> ModuleType:
    with needs_extra():
        return import_module(f"{__name__}.{BASELINES[name]}")
