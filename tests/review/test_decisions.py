"""The decisions file, the findings that it settles, and the changes that follow."""

import json
from dataclasses import replace

import pytest
from instruments import VERSION_1

import taxorel_tf
from taxorel_tf import TaxorelError
from taxorel_tf.review.changes import changes_of
from taxorel_tf.review.comment import write_comment
from taxorel_tf.review.decisions import Decision, undecided
from taxorel_tf.review.decisions_file import read_review
from taxorel_tf.review.exports import write_changes
from taxorel_tf.review.findings import Candidate, Finding, Named
from taxorel_tf.review.page import write_page
from taxorel_tf.taxonomy.concepts import Taxonomy

LARCH = Finding("warning", "doubtful_edge", "T:4", "larch", "T:3", "palm")
FIR = Finding("warning", "orphan", "T:5", "fir")
ORPHAN = {"kind": "orphan", "id": "a", "verdict": "reject"}


def holding(*records, **header):
    return json.dumps(
        {"format_version": 2, "decisions": [ORPHAN | one for one in records]} | header
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_format_1_file_opens_whole(tmp_path, encoding):
    (path := tmp_path / "d.json").write_text(text := VERSION_1.read_text("utf-8"), encoding)
    read = [one.finding.row | {"verdict": one.verdict} for one in read_review(path).decisions]
    assert read == json.loads(text)["decisions"]


def test_a_decision_outlasts_new_names_scores_and_suggestions():
    same = [
        replace(LARCH, term="Larix", level="error", score=0.2, suggested_parent="T:7"),
        Finding("note", "duplicate_term", "T:3", "palm", "T:9", "palm"),
        replace(LARCH, kind="missing_edge", formerly=(("doubtful_edge", "T:4", "T:3"),)),
    ]
    others = [replace(LARCH, parent="T:2"), replace(LARCH, kind="cycle")]
    assert undecided(same + others, read_review(VERSION_1).decisions) == others


@pytest.mark.parametrize(
    ("then", "now"),
    [
        (FIR, replace(FIR, kind="parentless_branch", suggested_parent="T:2")),
        (replace(LARCH, kind="missing_edge"), replace(LARCH, kind="lost_edge")),
        (replace(FIR, kind="new_term"), replace(FIR, kind="known_term", parent="T:2")),
        (replace(FIR, kind="upside_down"), replace(LARCH, kind="upside_down")),
        (replace(FIR, id="e\u0301"), replace(FIR, id="é")),
    ],
)
def test_a_verdict_settles_the_same_question_under_another_name(then, now):
    assert undecided([now], [Decision(then, "reject")]) == []
    assert undecided([now], [Decision(then, "skip")]) == [now]


def test_a_verdict_on_a_new_term_does_not_pass_to_another_with_its_row_number():
    yew = Finding("note", "new_term", "1", "yew")
    assert undecided([yew], [Decision(replace(yew, term="elm"), "reject")]) == [yew]


def test_a_group_keeps_only_its_undecided_members():
    members = tuple(replace(FIR, id=key) for key in "abc")
    group = replace(members[0], members=members)
    rejected = [Decision(member, "reject") for member in members]
    assert undecided([group], rejected[:1])[0].members == members[1:]
    assert undecided([group], rejected[:2]) == [members[2]]
    assert undecided([group], rejected) == []


def test_of_two_verdicts_the_later_holds(tmp_path):
    (tmp_path / "d.json").write_text(holding({"verdict": "accept"}, {}))
    assert taxorel_tf.changes(tmp_path / "d.json").empty


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('{"format_version": 3}', "newer release"),
        ("[]", "not a decisions file"),
        (holding(predicate=7), "'predicate' must be"),
        (holding(reading={"source": "x"}), "'reading' must be"),
        (holding({})[:-5], "damaged.*line 1"),
        (holding({"verdict": "maybe"}), "decision 1: 'verdict'"),
        (holding({"verdict": ["accept"]}), "decision 1: 'verdict'"),
        (holding({}, {"id": 7}), "decision 2: 'id'"),
        (holding({"score": float("nan")}), "decision 1: 'score'"),
        (holding({"choice": "T:2"}), "decision 1, 'choice': expected an object with an 'id'"),
        (holding({"choice": {"id": "b", "children": [{"id": 2}]}}), "'children': 'id'"),
        (holding({"synonyms": [1]}), "'synonyms'"),
        (holding({"verdict": "accept", "remedy": "remove"}), "'remedy' needs a 'parent'"),
    ],
)
def test_a_bad_decisions_file_is_refused(tmp_path, text, problem):
    (tmp_path / "d.json").write_text(text)
    with pytest.raises(TaxorelError, match=rf"d\.json.*{problem}"):
        read_review(tmp_path / "d.json")


CONIFER = {"suggested_parent": "T:2", "suggested_parent_term": "conifer"}
TREE = {"choice": Candidate("T:1", "tree")}


@pytest.mark.parametrize(
    ("finding", "decision", "sentences"),
    [
        (CONIFER, {}, ["Move “larch” from “palm” to “conifer”"]),
        (CONIFER, TREE, ["Move “larch” from “palm” to “tree”"]),
        (CONIFER, {"remedy": "remove"}, ["Take “larch” from under “palm”"]),
        (CONIFER, {"remedy": "add"}, ["Put “larch” under “conifer”"]),
        ({"kind": "redundant_edge"}, {}, ["Take “larch” from under “palm”"]),
        ({"relation": "synonym"}, {}, ["Merge “larch” into “palm”"]),
        ({"relation": "unreadable"}, {}, []),
        ({"kind": "duplicate_term"}, {"remedy": "absorb"}, ["Merge “palm” into “larch”"]),
        ({"kind": "lost_edge"}, {}, ["Put “larch” under “palm”"]),
        (
            {"kind": "missing_edge", "replaces": Named("T:9", "palm")},
            {},
            ["Move “larch” from “palm” (T:9) to “palm” (T:3)"],
        ),
        ({"kind": "orphan", "parent": ""}, {}, ["Find a parent for “larch”"]),
        ({"kind": "orphan", "parent": "", **CONIFER}, {}, ["Put “larch” under “conifer”"]),
        ({"kind": "known_term"}, TREE, ["Add “larch” under “tree”"]),
    ],
)
def test_what_an_accepted_finding_changes(finding, decision, sentences):
    accepted = Decision(replace(LARCH, **finding), "accept", **decision)
    assert [change.sentence for change in changes_of(accepted)] == sentences
    assert changes_of(replace(accepted, verdict="reject")) == []


def test_the_table_has_further_columns_only_for_new_concepts_and_mappings(tmp_path):
    write_changes(VERSION_1, tmp_path / "c.tsv")
    assert (tmp_path / "c.tsv").read_text().splitlines()[1:] == [
        "move\tT:4\tlarch\tT:3\tpalm\tT:2\tconifer"
    ]
    new = {"kind": "new_term", "verdict": "accept", "synonyms": ["b", "c"], **CONIFER}
    (tmp_path / "d.json").write_text(holding(new, new | {"kind": "mapping"}))
    assert taxorel_tf.changes(tmp_path / "d.json").iloc[:, 7:].to_dict("list") == {
        "definition": ["", ""],
        "synonyms": ["b|c", ""],
        "predicate": ["", "skos:broadMatch"],
    }


def test_an_export_names_what_it_drops_or_gives_once(tmp_path, caplog):
    caplog.set_level("INFO", "taxorel_tf")
    edge = LARCH.row | {"verdict": "accept"}
    unread = edge | {"id": "T:7", "term": "樅", "relation": "unreadable"}
    records = [edge, edge | {"kind": "cycle", "term": "Larix"}, unread, {"verdict": "accept"}]
    (tmp_path / "d.json").write_text(holding(*records))
    write_changes(tmp_path / "d.json", tmp_path / "c.kgcl")
    assert (tmp_path / "c.kgcl").read_text() == "delete edge T:4 rdfs:subClassOf T:3\n"
    for said in ("“樅” asks for no change", "repeats: 1", "KGCL: Find a parent for “a”"):
        assert said in caplog.text


@pytest.mark.parametrize(("flags", "used"), [((), "skos:broader"), (("--predicate=x:up",), "x:up")])
def test_an_edge_is_called_as_in_the_taxonomy_or_as_asked(taxorel, tmp_path, flags, used):
    review = json.loads(VERSION_1.read_text()) | {"predicate": "skos:broader"}
    (tmp_path / "d.json").write_text(json.dumps(review))
    taxorel("changes", tmp_path / "d.json", f"--output={tmp_path / 'c.kgcl'}", *flags)
    assert (
        tmp_path / "c.kgcl"
    ).read_text() == f"delete edge T:4 {used} T:3\ncreate edge T:4 {used} T:2\n"


def test_an_export_never_replaces_the_decisions(tmp_path):
    (tmp_path / "d.json").write_text(holding({}))
    with pytest.raises(TaxorelError, match="would replace the input"):
        write_changes(tmp_path / "d.json", tmp_path / "d.json")


def test_only_audit_and_place_share_a_file(tmp_path):
    (path := tmp_path / "d.json").write_text(
        '{"format_version": 2, "job": "place", "decisions": []}'
    )
    assert read_review(path, job="audit").job == read_review(path, job="place").job == "place"
    with pytest.raises(TaxorelError, match="from place, and not from map"):
        read_review(path, job="map")


@pytest.mark.parametrize(
    ("job", "name", "output"),
    [
        ("audit", "a.obo", "revised-a.obo"),
        ("place", "a.obo", "extended-a.obo"),
        ("build", "a.xlsx", "a.taxonomy.xlsx"),
        ("build", "a.txt", "a.taxonomy.tsv"),
    ],
)
def test_each_job_suggests_an_output_of_its_own(tmp_path, job, name, output):
    write_page(page := tmp_path / "page.html", [], Taxonomy.of([], [], name), job=job)
    assert f"--output={output}</pre>" in page.read_text()


def test_an_id_can_be_copied_from_a_comment(tmp_path):
    finding = Finding("warning", "orphan", "GO:0001", "cell :tada:")
    write_comment(comment := tmp_path / "c.md", [finding], Taxonomy.of([], []), real_shares={})
    assert "(GO:0001)" in comment.read_text()
    assert ":tada:" not in comment.read_text()
