"""Levy et al. (2015): an SVM whose kernel weighs similarity within pairs and between them."""

from taxorel_tf.baselines.kernels import Ksim
from taxorel_tf.baselines.needs import require_vectors
from taxorel_tf.baselines.svm import Svm, fit_svm
from taxorel_tf.baselines.term_vectors import TermVectors
from taxorel_tf.formats.vectors import WordVectors
from taxorel_tf.models.interface import Examples, Learned
from taxorel_tf.models.labels import Labels
from taxorel_tf.models.settings import Settings

KERNELS = [Ksim(alpha) for alpha in (0.1, 0.3, 0.5, 0.7, 0.9)]

load = Svm


def fit(
    train: Examples, val: Examples, labels: Labels, settings: Settings, vectors: WordVectors | None
) -> Learned:
    terms = TermVectors(require_vectors(vectors, settings))
    return fit_svm(train, val, labels, settings, terms, lambda pairs: KERNELS)
