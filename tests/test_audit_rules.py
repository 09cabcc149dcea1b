"""What the audit makes of scores. The scores are written here, so that no model's are pinned."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from audit_cases import table
from hypothesis import given, settings
from hypothesis import strategies as st

import taxorel_tf
from taxorel_tf.curation.audit.denials import with_denials
from taxorel_tf.curation.audit.dictionary_check import DictionaryCheck
from taxorel_tf.curation.audit.edge_findings import WARNINGS_PER_EDGE, with_levels
from taxorel_tf.curation.audit.fault_rate import with_scores
from taxorel_tf.curation.audit.frames import without_frames
from taxorel_tf.curation.audit.judges import Thresholds
from taxorel_tf.curation.audit.missing_edges import MISSING_PER_EDGE, proposable, worth_proposing
from taxorel_tf.curation.audit.relatives import beside_branches
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.formats.taxonomy import read_taxonomy

THRESHOLDS = Thresholds(**dict.fromkeys(Thresholds._fields, 0.5))._replace(
    sure=0.7, likely=0.35, doubtful=0.1, denied=0.2, accepted=0.8
)
PLAIN = {"is_a": 0.9, "siblings_is_a": 0.9, "relation": "is_a", "score": 0.01, "paraphrase": 0.0}
PLAIN |= {"misplaced": -3.0, "part": 0.0, "is_modifier": False, "is_alike_in_name_only": False}
KINDS = {
    "animal": "bird fish insect",
    "bird": "sparrow eagle pigeon",
    "fish": "salmon trout herring",
    "insect": "beetle mosquito ant",
}


@pytest.fixture(scope="module")
def encoder(shipped):
    return Encoder(shipped)


@pytest.fixture
def reason(encoder):
    def reason(row, *more, is_strict=None, **scores):
        taxonomy = replace(read_taxonomy(table(row, *more)), is_strict=is_strict)
        child, *_, parent = row.split("|")
        ends = {"child": taxonomy.indices[child], "parent": taxonomy.indices[parent]}
        edges = pd.DataFrame([ends | PLAIN | scores])
        encoded = EncodedTaxonomy(taxonomy, encoder)
        return with_denials(taxonomy, encoded, DictionaryCheck(encoded), edges, THRESHOLDS)[
            "reason"
        ][0]

    return reason


def test_a_denial_counts_where_several_siblings_are_accepted(reason):
    assert reason("x|newt|A small amphibian.|fish", is_a=0.1) == "siblings"
    assert reason("x|newt|A small amphibian.|fish", is_a=0.1, siblings_is_a=0.4) == ""
    assert reason("x|newt|A small amphibian.|duck", is_a=0.1) == ""


@pytest.mark.parametrize(("parent", "expected"), [("fish", ""), ("bird", "siblings")])
def test_a_denial_of_a_bare_name_yields_to_the_dictionary(wordnet, shipped, parent, expected):
    taxonomy = read_taxonomy(table(f"x|Carps||{parent}"))
    model = taxorel_tf.load(shipped, dictionary=taxorel_tf.Dictionary(), language="en")
    encoded = EncodedTaxonomy(taxonomy, Encoder(model))
    ends = {"child": taxonomy.indices["x"], "parent": taxonomy.indices[parent]}
    edges = pd.DataFrame([ends | PLAIN | {"is_a": 0.1}])
    found = with_denials(taxonomy, encoded, DictionaryCheck(encoded), edges, THRESHOLDS)
    assert found["reason"][0] == expected
    assert (found["score"][0] < PLAIN["score"]) == (parent == "fish")


def test_a_part_is_listed_unless_the_model_or_the_format_allows_it(reason):
    rim = "x|rim|The outer edge of a wheel.|bicycle"
    assert reason(rim, is_a=0.4) == "part_of"
    assert reason(rim) == ""
    assert reason(rim, is_a=0.4, is_strict=False) == ""
    others = "y|saddle|The top part of a frame.|bicycle", "z|hub|The centre of a wheel.|bicycle"
    assert reason(rim, *others, is_a=0.4) == ""


def test_a_parent_that_is_only_a_modifier_is_listed_unless_that_is_the_usage(reason):
    scores = {"is_a": 0.6, "is_modifier": True}
    assert reason("x|car mats||car", "y|estate car||car", **scores) == "modifier"
    assert reason("x|car mats||car", "y|car seats||car", **scores) == ""
    assert reason("x|cars & vans||car", "y|estate car||car", **scores) == ""


def test_an_odd_second_parent_is_listed_in_a_tree_but_not_where_many_have_several(reason):
    assert reason("cod|cod||pump", misplaced=1.0) == "second parent"
    assert reason("cod|cod||pump") == ""
    assert reason("cod|cod||animal", misplaced=1.0) == ""
    assert reason("cod|cod||pump", "duck|duck||fish", misplaced=1.0) == ""


@settings(max_examples=20, derandomize=True)
@given(st.integers(1, 5000), st.floats(0, 0.2))
def test_a_kept_taxonomy_gets_few_warnings_and_every_sure_fault_is_one(size, rate):
    random = np.random.default_rng(size)
    is_wrong = random.random(size) < rate
    edges = pd.DataFrame({"misplaced": np.where(is_wrong, 12, -6), "is_a": 0.9})
    edges = with_scores(edges, "misplaced", random.normal(-2, 1, size), damaged=0.02)
    is_warning = with_levels(edges.assign(reason="", is_excused=False), THRESHOLDS)["level"]
    is_warning = is_warning == "warning"
    assert is_warning[is_wrong].all()
    assert is_warning[~is_wrong].sum() <= WARNINGS_PER_EDGE * size


def test_missing_edges_are_few_however_sure_and_none_where_all_are_unlikely():
    def count(**chances):
        absent = pd.DataFrame(chances, range(3000)).assign(is_entailed=False)
        return len(worth_proposing(absent.assign(is_in_dictionary=False), 4000, THRESHOLDS))

    assert count(gross=0.0, subtle=0.1) == 0
    assert count(gross=0.0, subtle=0.9) == MISSING_PER_EDGE * 4000
    assert count(gross=0.99, subtle=0.1) == 25


def test_subtle_faults_give_way_to_gross_ones_in_a_damaged_file():
    def score_of_a_sound_edge(wrong):
        edges = pd.DataFrame({"misplaced": np.where(np.arange(2000) < wrong, 12, -12)})
        return with_scores(edges, "misplaced", np.zeros(2000), damaged=0.02)["score"].iloc[-1]

    assert score_of_a_sound_edge(0) == pytest.approx(0.5, abs=0.01)
    assert score_of_a_sound_edge(200) < 0.03


def test_a_branch_does_not_vouch_for_its_own_edge(encoder):
    def likeness(rows):
        taxonomy = read_taxonomy(rows)
        ends = np.array([[taxonomy.indices["owl"]], [taxonomy.indices["vehicle"]]])
        found = beside_branches(EncodedTaxonomy(taxonomy, encoder), *ends)
        return [values[0] for values in found.values()]

    assert likeness(table(owl="vehicle")) == pytest.approx(likeness(table()), abs=1e-5)


def test_a_name_that_negates_another_is_not_proposed_under_it(encoder):
    taxonomy = read_taxonomy(table("x|non-bird animal||animal", "y|wading bird||animal"))
    x, y, bird = (taxonomy.indices[name] for name in ("x", "y", "bird"))
    absent = pd.DataFrame({"child": [x, y], "parent": bird, "is_a": 0.9, "score": 0.9})
    absent["is_by_modifier"] = False
    found = proposable(taxonomy, EncodedTaxonomy(taxonomy, encoder), absent, likely=0.3)
    assert found["child"].tolist() == [y]


def names_as_read(kinds, encoder, *more):
    rows = [(low, up) for up, lows in kinds.items() for low in lows.split()]
    rows = [(f"{low} care guide", f"{up} care guide") for low, up in rows]
    rows += [(f"{next(iter(kinds))} care guide", ""), *((term, "") for term in more)]
    taxonomy = read_taxonomy(pd.DataFrame(rows, columns=["term", "parent"]))
    return {concept.term for concept in without_frames(taxonomy, encoder).concepts}


def test_a_frame_is_left_out_only_where_the_bare_names_form_a_hierarchy_of_their_own(encoder):
    assert {"salmon", "animal"} <= names_as_read(KINDS, encoder)
    assert "salmon care guide" in names_as_read(KINDS, encoder, "salmon", "fish", "bird")
    topics = {"house": "roof kitchen garden", "roof": "tile gutter chimney"}
    topics |= {"kitchen": "sink oven kettle", "garden": "lawn fence spade"}
    assert "sink care guide" in names_as_read(topics, encoder)
