import pytest

from taxorel_tf.formats.pairs import read_pairs
from taxorel_tf.models.labels import Labels


@pytest.mark.parametrize(
    ("names", "is_a"),
    [
        ("1 -1", ["1"]),
        ("True False", ["True"]),
        ("0 1 2", []),
        ("hyper hypo random", ["hyper"]),
        ("hypo sibl false", ["hypo"]),
        ("Is-A PartOf instance_hypernym", ["instance_hypernym", "Is-A"]),
    ],
)
def test_which_labels_mean_is_a(names, is_a):
    labels = Labels.of(read_pairs([("a", "b", name) for name in names.split()]))
    assert [name for name, counts in zip(labels.names, labels.is_a, strict=True) if counts] == is_a


def test_letter_case_makes_no_new_label():
    pairs = read_pairs([("a", "b", label) for label in ("Hyper", "mero", "HYPER", True)])
    assert Labels.of(pairs).names == ["Hyper", "mero", "True"]
    assert Labels.of(pairs, "hyper, true").targets(pairs).tolist() == [1, 0, 1, 1]
