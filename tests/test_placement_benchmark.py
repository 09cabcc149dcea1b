"""The tasks and measures of benchmarks/placement.py."""

import importlib
from functools import partial

import pandas as pd
import pytest
from place_cases import GOODS, table
from small_models import EXAMPLES

import taxorel_tf
from taxorel_tf.formats.taxonomy import read_taxonomy


@pytest.fixture
def placement(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES.parent / "benchmarks")
    return importlib.import_module("placement")


def test_a_term_has_the_rank_of_its_first_right_parent_or_none(placement):
    rows = [("a", 1, "x"), ("a", 2, "y"), ("a", 3, "z"), ("b", 1, "x")]
    gold = pd.DataFrame([("a", "z"), ("a", "y"), ("b", "y")], columns=["id", "parent"])
    ranks = placement.right_ranks(pd.DataFrame(rows, columns=["id", "rank", "parent"]), gold)
    assert (1 / ranks).tolist() == [0.5, 0]


def test_held_out_concepts_leave_their_children_to_the_nearest_that_stay(placement, shipped):
    whole = read_taxonomy(table(GOODS))
    removed = [whole.indices[concept] for concept in ("fish", "trout", "vehicle")]
    task = importlib.import_module("placement_tasks").held_out(whole, removed)
    assert dict(task.gold.to_numpy()) == {"fish": "animal", "trout": "animal", "vehicle": "machine"}
    rest = task.taxonomy
    assert [rest.indices["car"], rest.indices["machine"]] in rest.edges.tolist()
    measures = placement.place_measures(task, partial(taxorel_tf.place, checkpoint=shipped))
    measures |= placement.baseline_measures(task, shipped)
    assert measures["terms"] == 3
    assert measures["MRR@10, place"] > 0.4
    assert measures["MRR@10, child · parent"] > 0
