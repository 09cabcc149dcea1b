"""The SVM that five of the baselines share: tuning on validation pairs, fitting and scoring."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from itertools import product
from typing import NamedTuple

import numpy as np
from sklearn.svm import SVC

from taxorel_tf.baselines.kernels import KERNELS, Kernel
from taxorel_tf.baselines.needs import is_binary, require_every_label
from taxorel_tf.baselines.scoring import Baseline, blocks, fit_sharpness, sides
from taxorel_tf.baselines.support_vectors import class_scores, duel_weights
from taxorel_tf.baselines.term_vectors import TermVectors
from taxorel_tf.baselines.threshold import best_cut
from taxorel_tf.errors import TaxorelError
from taxorel_tf.models.interface import Examples, Learned
from taxorel_tf.models.labels import Labels
from taxorel_tf.models.metrics import selection_f1
from taxorel_tf.models.settings import Settings

# The kernel matrix takes 8 bytes for each pair of pairs: 800 MB at this limit.
MAX_PAIRS = 10_000
MAX_TUNING_PAIRS = 2_000
_COSTS = (1.0, 10.0, 100.0)
_CLASS_WEIGHTS = (None, "balanced")


class _Sample(NamedTuple):
    pairs: np.ndarray
    targets: np.ndarray


class _Choice(NamedTuple):
    kernel: Kernel
    cost: float
    class_weight: str | None

    def fitted(self, gram: np.ndarray, targets: np.ndarray) -> SVC:
        svm = SVC(kernel="precomputed", C=self.cost, class_weight=self.class_weight)
        return svm.set_params(break_ties=True).fit(gram, targets)


class Svm(Baseline):
    def __init__(self, learned: Learned) -> None:
        options, arrays = learned.options, learned.arrays
        super().__init__(options["classes"], options["sharpness"])
        self.vectors = TermVectors.from_arrays(learned.vocabulary, arrays)
        kernel = KERNELS[options["kernel"]](**options["kernel_options"])
        self.kernel_values = kernel.against(arrays["support"])
        self.weights, self.intercepts = arrays["weights"], arrays["intercepts"]

    def block_scores(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        values = self.kernel_values(self.vectors.of_pairs(x, y))
        return class_scores(values @ self.weights + self.intercepts, self.classes)

    def knows(self, terms: Sequence[str]) -> np.ndarray:
        return self.vectors.knows(terms)


def fit_svm(
    train: Examples,
    val: Examples,
    labels: Labels,
    settings: Settings,
    vectors: TermVectors,
    kernels: Callable[[np.ndarray], Sequence[Kernel]],
    *,
    move_threshold: bool = False,
    **report: int,
) -> Learned:
    """Fit with the best of `kernels(pairs)`, costs and class weights; `report` joins the report.

    `move_threshold` is for vectors that were fitted to the training positives: those look surer
    than new ones will, so in a binary task the validation pairs place the threshold.
    """
    require_every_label(train, labels, settings)
    known = vectors.knows(train.pairs.terms)
    if not known.any():
        raise TaxorelError(f"{settings.architecture}: no training term has a vector")

    def sample(examples: Examples, limit: int) -> _Sample:
        rows = stratified_sample(examples.targets, limit, settings.seed)
        x, y = sides(examples.pairs)
        return _Sample(vectors.of_pairs(x[rows], y[rows]), examples.targets[rows])

    move_threshold = move_threshold and is_binary(labels)
    tuning, judging = sample(train, MAX_TUNING_PAIRS), sample(val, MAX_TUNING_PAIRS)
    trials = dict(_trials(kernels(tuning.pairs), tuning, judging, labels, move_threshold))
    best = max(trials, key=trials.__getitem__)
    pairs, targets = sample(train, MAX_PAIRS)
    svm = best.fitted(_kernel_matrix(best.kernel, pairs, pairs), targets)
    weights, intercepts = duel_weights(svm)
    learned = Learned(
        options={
            "classes": len(labels.names),
            "kernel": type(best.kernel).__name__,
            "kernel_options": asdict(best.kernel),
            "cost": best.cost,
            "class_weight": best.class_weight,
            "sharpness": 1.0,
        },
        vocabulary=vectors.words.vocabulary,
        arrays=vectors.arrays()
        | {"support": pairs[svm.support_], "weights": weights, "intercepts": intercepts},
    )
    scores = Svm(learned).scores(val.pairs)
    if move_threshold:
        shift = _best_shift(scores[:, 1], val.targets, labels)
        scores[:, 1] += shift
        learned = replace(learned, arrays=learned.arrays | {"intercepts": intercepts + shift})
    return replace(
        learned,
        options=learned.options | {"sharpness": fit_sharpness(scores, val.targets)},
        report={
            **report,
            "training_pairs": len(train.targets),
            "svm_pairs": len(targets),
            "tuning_pairs": len(tuning.targets),
            "training_terms_known": float(known.mean()),
            "validation_f1": selection_f1(val.targets, scores.argmax(axis=1), labels.is_a),
        },
    )


def stratified_sample(targets: np.ndarray, limit: int, seed: int) -> np.ndarray:
    """At most `limit` rows, in order: each class in proportion, and no class left out."""
    random = np.random.default_rng(seed)
    place_in_class = np.empty(len(targets))
    for target in np.unique(targets):
        rows = np.flatnonzero(targets == target)
        place_in_class[rows] = random.permutation(len(rows)) / len(rows)
    return np.sort(np.argsort(place_in_class, kind="stable")[:limit])


def _trials(
    kernels: Sequence[Kernel], train: _Sample, val: _Sample, labels: Labels, move_threshold: bool
) -> Iterator[tuple[_Choice, float]]:
    for kernel in kernels:
        gram = _kernel_matrix(kernel, train.pairs, train.pairs)
        val_values = _kernel_matrix(kernel, val.pairs, train.pairs)
        for cost, class_weight in product(_COSTS, _CLASS_WEIGHTS):
            choice = _Choice(kernel, cost, class_weight)
            svm = choice.fitted(gram, train.targets)
            if move_threshold:
                margins = svm.decision_function(val_values)
                decisions = (margins + _best_shift(margins, val.targets, labels) > 0).astype(int)
            else:
                decisions = svm.predict(val_values)
            yield choice, selection_f1(val.targets, decisions, labels.is_a)


def _best_shift(margins: np.ndarray, targets: np.ndarray, labels: Labels) -> float:
    """What to add to the margins of class 1 over class 0 for the best F1 of is-a."""
    towards_is_a = 1 if labels.is_a[1] else -1
    # Rounded, so that no cut falls between equal pairs that BLAS summed in another order.
    cut = best_cut(towards_is_a * margins.round(4), labels.is_a[targets] > 0)
    return -towards_is_a * cut.threshold


def _kernel_matrix(kernel: Kernel, pairs: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Filled in blocks, in libsvm's own precision, so that the matrix exists only once."""
    values = kernel.against(others)
    matrix = np.empty((len(pairs), len(others)))
    for block in blocks(len(pairs)):
        matrix[block] = values(pairs[block])
    return matrix
