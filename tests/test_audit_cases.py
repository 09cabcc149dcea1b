"""The kinds of fault that the shipped model finds. Unlike tests of logic, these depend on it."""

from pathlib import Path

import pytest

import taxorel_tf

CASES = Path(__file__).parent / "cases"
OTHER_DOMAINS = Path(__file__).parent / "fixtures/audit"


@pytest.mark.parametrize(
    ("file", "kind", "term", "other"),
    [
        ("faults/accessory_under_product.txt", "doubtful_edge", "Blender Blades", "Blenders"),
        ("faults/accessory_under_product.txt", "doubtful_edge", "Coffee Maker Descalers", "Coffee"),
        ("faults/disease_under_symptoms.tsv", "doubtful_edge", "measles", "fever"),
        ("faults/disease_under_symptoms.tsv", "doubtful_edge", "measles", "rash"),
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


def test_parts_synonyms_and_confused_senses_are_told_apart_and_nothing_else_is_listed(shipped):
    findings = taxorel_tf.audit(CASES / "taxonomy.tsv", checkpoint=shipped, language="en")
    found = findings[findings["kind"] != "duplicate_term"].set_index("id")
    assert sorted(found.index) == ["crust", "green", "moustache", "oolong", "pop", "rye"]
    assert found["relation"][["crust", "pop"]].tolist() == ["part_of", "synonym"]
    suggested = found["suggested_parent"][["oolong", "moustache", "rye"]]
    assert suggested.tolist() == ["tea-drink", "beard", "bread"]


@pytest.mark.parametrize(
    ("file", "terms"),
    [
        ("workshop.tsv", "tooth, wrench, rasp, nail polish, sledge hammer"),
        ("outdoors.tsv", "attic, peel, couch, hurricane"),
        ("shop.txt", "Printer Cartridges, Bicycle Pumps, Lawn Mower Belts, Barbecue Covers"),
        ("repair.tsv", "kayak repair service"),
    ],
)
def test_the_same_kinds_are_listed_in_other_domains(shipped, file, terms):
    findings = taxorel_tf.audit(OTHER_DOMAINS / file, checkpoint=shipped, language="en")
    assert set(terms.split(", ")) <= set(findings["term"])
