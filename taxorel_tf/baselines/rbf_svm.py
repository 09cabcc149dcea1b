"""Vu & Shwartz (2018): an RBF SVM on a composition of the two vectors, chosen on validation."""

from taxorel_tf.baselines.kernels import rbf_kernels
from taxorel_tf.baselines.needs import require_vectors
from taxorel_tf.baselines.svm import Svm, fit_svm
from taxorel_tf.baselines.term_vectors import TermVectors
from taxorel_tf.formats.vectors import WordVectors
from taxorel_tf.models.interface import Examples, Learned
from taxorel_tf.models.labels import Labels
from taxorel_tf.models.settings import Settings

COMPOSITIONS = ("concat", "concat+mult", "diff+mult", "diff+sqdiff", "sum+sqdiff")

load = Svm


def fit(
    train: Examples, val: Examples, labels: Labels, settings: Settings, vectors: WordVectors | None
) -> Learned:
    terms = TermVectors(require_vectors(vectors, settings))
    return fit_svm(train, val, labels, settings, terms, rbf_kernels(*COMPOSITIONS))
