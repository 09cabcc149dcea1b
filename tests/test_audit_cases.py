"""The kinds of fault that the shipped model finds. Unlike tests of logic, these depend on it."""

from pathlib import Path

import pytest

import taxorel_tf

CASES = Path(__file__).parent / "cases"


@pytest.mark.parametrize(
    ("file", "kind", "term", "other"),
    [
        ("taxonomy.tsv", "doubtful_edge", "oolong", "tea"),
        ("taxonomy.tsv", "missing_edge", "rye bread", "bread"),
        ("faults/accessory_under_product.txt", "doubtful_edge", "Blender Blades", "Blenders"),
        ("faults/disease_under_symptoms.tsv", "doubtful_edge", "measles", "fever"),
        ("faults/fibroblast_under_neuron.tsv", "doubtful_edge", "Fibroblast", "Neuron"),
        ("faults/lost_second_parent.tsv", "missing_edge", "electric car", "electric vehicle"),
        ("faults/lost_second_parent.tsv", "missing_edge", "electric bicycle", "electric vehicle"),
        ("faults/parentless_branch.tsv", "parentless_branch", "bicycle", ""),
        ("faults/seafood_wrong_parent.tsv", "doubtful_edge", "razor clam (raw)", "crustacean"),
    ],
)
def test_the_fault_is_listed(shipped, file, kind, term, other):
    findings = taxorel_tf.audit(CASES / file, checkpoint=shipped, language="en")
    listed = findings[(findings["kind"] == kind) & (findings["term"] == term)]
    assert listed["parent_term"].str.startswith(other).any()
