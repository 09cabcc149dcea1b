import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from taxorel_tf.evaluation.measures import average_precision


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4)), max_size=12))
def test_average_precision_is_scikit_learns_also_with_ties(rows):
    gold, scores = map(np.array, zip((True, 2), *rows, strict=True))
    assert average_precision(gold, scores) == pytest.approx(average_precision_score(gold, scores))
