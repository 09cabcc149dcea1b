import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, precision_recall_fscore_support

from taxorel_tf.evaluation.y_only import count_labels, y_only_probabilities
from taxorel_tf.models import metrics


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1))
def test_f1_agrees_with_scikit_learn(rows):
    gold, predicted = np.array(rows).T
    options = {"zero_division": 0}
    binary = precision_recall_fscore_support(gold == 1, predicted == 1, average="binary", **options)
    assert metrics.precision_recall_f1(gold == 1, predicted == 1) == pytest.approx(binary[:3])
    averaged = [
        f1_score(gold, predicted, labels=np.unique(gold), average=how, **options)
        for how in ("weighted", "macro")
    ]
    assert metrics.averaged_f1(gold, predicted) == pytest.approx(averaged)


def test_the_papers_measures_rank_by_the_frequency_of_y():
    # The 200 pairs of the frequent y come last in the file; half of their positives are found.
    y = [f"rare {n}" for n in range(100)] + ["animal"] * 200
    gold = np.array([False] * 100 + [True] * 200)
    predicted = np.array([True] * 200 + [False] * 100)
    assert metrics.by_hypernym_frequency(y, gold, predicted) == pytest.approx(
        {
            **{"precision_at_200": 1, "recall_at_200": 0.5, "f1_at_200": 2 / 3},
            **{"mean_precision": 0.75, "mean_recall": 0.5, "mean_f1": 0.6},
        }
    )


def test_the_interval_holds_the_estimate_and_narrows_with_more_pairs():
    gold, predicted = np.array([[1, 1, 1, 0, 0], [1, 1, 0, 1, 0]], bool)
    (low, high), (near_low, near_high) = (
        metrics.f1_interval(np.tile(gold, n), np.tile(predicted, n)) for n in (10, 1000)
    )
    assert low < near_low < 2 / 3 < near_high < high


def test_calibration_error_weighs_each_bins_gap():
    gold, probability = np.array([1, 0, 0, 0]), np.array([0.9, 0.9, 0.1, 0.1])
    assert metrics.calibration_error(gold, probability) == pytest.approx(0.5 * 0.4 + 0.5 * 0.1)


def test_the_y_only_baseline_backs_off_to_the_commonest_label():
    counts = count_labels(["Animal", "leg", "leg", "tail"], np.array([1, 0, 0, 0]), 2)
    assert y_only_probabilities(counts, ["animal", "leg", "new"]).argmax(axis=1).tolist() == [
        1,
        0,
        0,
    ]
