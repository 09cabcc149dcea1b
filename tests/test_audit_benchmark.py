"""The audit's benchmark, on a task with known answers."""

import importlib
from functools import partial

import pandas as pd
import pytest
from audit_cases import table
from small_models import EXAMPLES

import taxorel_tf
from taxorel_tf.checkpoint.curation import read_curation
from taxorel_tf.formats.taxonomy import read_taxonomy
from taxorel_tf.taxonomy.releases import Releases

NEW = "pike|pike|A long fish of lakes.|fish", "van|van|A small motor vehicle for goods.|vehicle"


@pytest.fixture
def scripts(monkeypatch):
    for folder in ("benchmarks", "data_prep"):
        monkeypatch.syspath_prepend(EXAMPLES.parent / folder)
    return importlib.import_module("cut_history"), importlib.import_module("history_audit")


def test_average_precision_treats_tied_scores_as_one(scripts):
    is_wrong, scores = pd.Series([True, False, True, False]), pd.Series([0.9, 0.5, 0.5, None])
    assert scripts[1].average_precision(is_wrong, scores)[0] == pytest.approx((1 + 2 / 3) / 2)


def test_a_task_that_was_cut_from_two_releases_is_scored(scripts, shipped, tmp_path):
    cutting, benchmark = scripts
    releases = Releases(read_taxonomy(table(lorry="owl")), read_taxonomy(table(*NEW)))
    for name, rows in cutting.history_task(releases).items():
        rows.to_csv(tmp_path / f"{name}.tsv", sep="\t", index=False)
    audit = partial(taxorel_tf.audit, checkpoint=shipped, language="en")
    measures, listed = benchmark.history_measures(tmp_path, audit)
    measures |= benchmark.change_measures(tmp_path, audit, seed=0)
    pooled = benchmark.tabulated({"a": measures, "b": measures}).set_index("measure")["all"]
    expected = {
        "AP of removed edges": 1,
        "warnings": 2,
        "of those, removed or reorganised": 1,
        "right changes": 4,
        "wrong changes": 4,
        "right moves warned of": 0,
    }
    assert pooled[list(expected)].to_dict() == expected

    benchmark.save_shares(benchmark.real_shares(listed), tmp_path)
    shares = read_curation(tmp_path)["audit"]["real_shares"]
    assert shares["warning pooled"] == 1
    assert "wrong changes" in shares
