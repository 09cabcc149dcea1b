import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import taxorel_tf
from taxorel_tf import TaxorelError
from taxorel_tf.review.changes import Change, changes_of
from taxorel_tf.review.decisions import Decision, read_decisions, undecided
from taxorel_tf.review.exports import write_changes
from taxorel_tf.review.findings import Finding
from taxorel_tf.review.kgcl import kgcl

VERSION_1 = Path(__file__).parent / "fixtures" / "decisions-v1.json"
LARCH = Finding("warning", "doubtful_edge", "T:4", "larch", "T:3", "palm")


def test_a_version_1_file_opens():
    decisions = read_decisions(VERSION_1)
    assert [(decision.finding.id, decision.verdict) for decision in decisions] == [
        ("T:4", "accept"),
        ("T:9", "reject"),
    ]


def test_a_decision_outlasts_new_names_scores_and_suggestions():
    same = [
        replace(LARCH, term="Larix", level="error", score=0.2, suggested_parent="T:7"),
        Finding("note", "duplicate_term", "T:3", "palm", "T:9", "palm"),
    ]
    others = [replace(LARCH, parent="T:2"), replace(LARCH, kind="cycle")]
    assert undecided(same + others, read_decisions(VERSION_1)) == others


def holding(**changes):
    record = {"kind": "orphan", "id": "a", "verdict": "reject"} | changes
    return json.dumps({"format_version": 1, "decisions": [record]})


def test_a_decision_written_by_hand_needs_few_fields(tmp_path):
    (tmp_path / "d.json").write_text(holding())
    decisions = read_decisions(tmp_path / "d.json")
    assert undecided([Finding("warning", "orphan", "a", "ash")], decisions) == []


def test_of_two_verdicts_the_later_holds(tmp_path):
    review = json.loads(VERSION_1.read_text())
    review["decisions"].append(review["decisions"][0] | {"verdict": "reject"})
    (tmp_path / "d.json").write_text(json.dumps(review))
    assert taxorel_tf.changes(VERSION_1)["id"].tolist() == ["T:4"]
    assert taxorel_tf.changes(tmp_path / "d.json").empty


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('{"format_version": 3}', "newer release"),
        ("[]", "not a decisions file"),
        ('{"format_version": 1, "predicate": 7, "decisions": []}', "'predicate' must be"),
        (holding()[:-5], "damaged.*line 1"),
        (holding(verdict="maybe"), "decision 1: 'verdict'"),
        (holding(id=7), "decision 1: 'id'"),
        (holding(score="high"), "decision 1: 'score'"),
    ],
)
def test_a_bad_decisions_file_is_refused(tmp_path, text, problem):
    (tmp_path / "d.json").write_text(text)
    with pytest.raises(TaxorelError, match=rf"d\.json.*{problem}"):
        read_decisions(tmp_path / "d.json")


def test_only_accepted_changes_are_exported(tmp_path):
    write_changes(VERSION_1, tmp_path / "c.kgcl")
    write_changes(VERSION_1, tmp_path / "c.tsv")
    assert (tmp_path / "c.kgcl").read_text() == (
        "delete edge T:4 rdfs:subClassOf T:3\ncreate edge T:4 rdfs:subClassOf T:2\n"
    )
    rows = (tmp_path / "c.tsv").read_text().splitlines()
    assert rows[1:] == ["move\tT:4\tlarch\tT:3\tpalm\tT:2\tconifer"]


@pytest.mark.parametrize(("flags", "used"), [((), "skos:broader"), (("--predicate=x:up",), "x:up")])
def test_an_edge_is_called_as_in_the_taxonomy_or_as_asked(taxorel, tmp_path, flags, used):
    review = json.loads(VERSION_1.read_text()) | {"predicate": "skos:broader"}
    (tmp_path / "d.json").write_text(json.dumps(review))
    taxorel("changes", tmp_path / "d.json", f"--output={tmp_path / 'c.kgcl'}", *flags)
    assert (tmp_path / "c.kgcl").read_text().startswith(f"delete edge T:4 {used} T:3\n")


def test_an_export_never_replaces_the_decisions(tmp_path):
    (tmp_path / "d.json").write_text(holding())
    with pytest.raises(TaxorelError, match="would replace the input"):
        write_changes(tmp_path / "d.json", tmp_path / "d.json")


@pytest.mark.parametrize(
    ("changes", "commands"),
    [
        ({"kind": "redundant_edge"}, "delete edge T:4 skos:broader T:3\n"),
        ({"kind": "missing_edge", "suggested_parent": "T:3"}, "create edge T:4 skos:broader T:3\n"),
        ({"kind": "duplicate_term"}, "obsolete T:4 with replacement T:3\n"),
        ({"relation": "synonym"}, "obsolete T:4 with replacement T:3\n"),
        ({"kind": "orphan", "parent": ""}, ""),
        (
            {"id": "http://example.org/it's", "parent": "palm"},
            "delete edge <http://example.org/it's> skos:broader 'palm'\n",
        ),
    ],
)
def test_each_kind_of_finding_has_its_command(changes, commands):
    assert (
        kgcl(changes_of(Decision(replace(LARCH, **changes), "accept")), "skos:broader") == commands
    )


@pytest.mark.parametrize(
    ("predicate", "written"), [("http://x.org/p", "<http://x.org/p>"), ("is a\n", "<is%20a%0A>")]
)
def test_a_predicate_is_one_word_of_its_command(predicate, written):
    assert (
        kgcl([Change("remove", "T:4", "", "T:3")], predicate) == f"delete edge T:4 {written} T:3\n"
    )


def test_the_wording_of_a_change_tells_namesakes_apart():
    change = Change("move", "T:4", "larch", "T:3", "palm", "T:9", "palm")
    assert change.sentence == "Move “larch” from “palm” (T:3) to “palm” (T:9)"


@given(st.text("a '\"<>\\\n\r\u2028:", min_size=1))
def test_no_name_breaks_out_of_a_command(name):
    (line,) = kgcl([Change("remove", name, name, "T:1")], "rdfs:subClassOf").splitlines()
    node = line.removeprefix("delete edge ").removesuffix(" rdfs:subClassOf T:1")
    is_label = node == f"'{name}'" and "'" not in name
    assert is_label or re.fullmatch(r'<[^\s"<>]+>|a+:a+', node)
