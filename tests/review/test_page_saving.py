"""No verdict is lost: not between tabs, runs or releases, and not on the way to a file."""

import json
import random
from dataclasses import replace

import pytest
from instruments import AUDIT, CONCEPTS, KAZOO, OBOE, PARENTS, PLACE, TAXONOMY, VERSION_1, VIOLA

from taxorel_tf.formats.taxonomy import read_taxonomy
from taxorel_tf.review.decisions_file import CHOICES, read_review
from taxorel_tf.review.exports import write_changes
from taxorel_tf.review.findings import KINDS


def verdicts(review):
    return [(decision.finding.term, decision.verdict) for decision in review.decisions]


def test_two_tabs_lose_nothing(new_tab):
    first, second = new_tab().open(AUDIT), new_tab().open(AUDIT)
    first.press("a", "a")
    second.press("End", "r")
    for tab in (first, second):
        tab.page.wait_for_selector("#progress-text:has-text('3 of 4')")
    first.page.reload()
    assert first.text("#progress-text") == "3 of 4 reviewed · not saved"


def test_verdicts_outlast_a_new_audit_and_a_reload_resumes(tab):
    tab.open([OBOE, KAZOO]).press("a", "r")
    tab.open([replace(OBOE, score=0.6, suggested_parent="I:10"), VIOLA])
    assert tab.text("#progress-text") == "1 of 2 reviewed · not saved"
    assert "1 verdict on findings that are not listed" in tab.text("#notice")
    assert tab.saved_changes() == ["Move “oboe” from “string instrument” to “wind instrument”"]
    assert verdicts(tab.saved()) == [("oboe", "accept"), ("kazoo", "reject")]
    tab.page.reload()
    assert tab.text("#progress-text") == "1 of 2 reviewed · saved"
    assert tab.text("#headline") == "viola under bowed instrument"


def test_a_draft_reaches_no_other_file_of_its_name_and_no_other_list_of_terms(tab, tmp_path):
    files = [tmp_path / "t.obo", tmp_path / "other" / "t.obo"]
    files[1].parent.mkdir()
    for file in files:
        file.touch()
        tab.open(AUDIT, replace(TAXONOMY, source=str(file)))
        assert tab.text("#progress-text") == "0 of 4 reviewed"
        tab.press("a")
    tab.open(PLACE[1:2], job="place").press("a")
    tab.open([replace(PLACE[1], term="horn")], job="place")
    assert verdicts(tab.saved()) == []


def test_a_file_that_has_moved_on_overrules_the_draft(tab):
    tab.open(AUDIT).press("a")
    path = tab.download("#save")
    path.write_text(path.read_text().replace('"accept"', '"reject"'))
    tab.open(AUDIT[1:], earlier=read_review(path))
    assert verdicts(tab.saved()) == [("oboe", "reject")]


def test_a_verdict_changed_after_saving_outlasts_an_audit_with_the_saved_file(tab):
    tab.open(AUDIT).press("a")
    earlier = tab.saved()
    tab.press("Home", "r")
    tab.open(AUDIT[1:], earlier=earlier)
    assert verdicts(tab.saved()) == [("oboe", "reject")]


def test_the_page_works_where_the_browser_refuses_storage(tab):
    tab.page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full') }")
    tab.open(AUDIT).press("r")
    assert tab.text("#progress-text").endswith("the browser keeps no draft")
    assert verdicts(tab.saved()) == [("oboe", "reject")]


@pytest.mark.parametrize("is_loaded", [False, True])
def test_a_format_1_file_is_saved_again_whole(tab, tmp_path, is_loaded):
    earlier = json.loads(VERSION_1.read_text())
    earlier["decisions"][0]["ticket"] = 17
    (path := tmp_path / "earlier.json").write_text(json.dumps(earlier))
    tab.open(AUDIT, earlier=None if is_loaded else read_review(path), reading={"language": "de"})
    if is_loaded:
        tab.load(path)
        tab.page.reload()
    tab.press("r")
    saved = tab.saved()
    assert saved.records[:2] == earlier["decisions"]
    assert (len(saved.decisions), saved.reading) == (3, {"language": "de"})


def test_a_bad_file_is_refused_and_a_load_can_be_undone(tab, tmp_path):
    tab.open(AUDIT).press("a")
    record = OBOE.row | {"verdict": "reject"}
    files = {
        "not JSON": "{",
        "newer release": '{"format_version": 3}',
        "from map": '{"format_version": 2, "job": "map", "decisions": []}',
        "decision 2": json.dumps({"format_version": 2, "decisions": [record, record | {"id": 7}]}),
        "replace 1 of yours": json.dumps({"format_version": 2, "decisions": [record]}),
    }
    for number, (said, text) in enumerate(files.items()):
        (path := tmp_path / f"{number}.json").write_text(text)
        tab.load(path)
        assert said in tab.text("#notice")
    tab.press("u")
    assert verdicts(tab.saved()) == [("oboe", "accept")]


@pytest.mark.parametrize("is_replaced", [True, False])
def test_the_draft_of_a_page_of_release_0_2_is_taken_over(tab, tmp_path, is_replaced):
    entries = [{"finding": finding.row} for finding in (KAZOO, VIOLA, OBOE)]
    data = {"review": "digest", "changesName": "instruments.changes", "entries": entries}
    tab.path.write_text(f'<script id="data" type="application/json">{json.dumps(data)}</script>')
    tab.page.goto(tab.path.as_uri())
    tab.page.evaluate("""localStorage.setItem("digest", '["reject", "", "accept"]')""")
    if is_replaced:
        tab.open(AUDIT)
    else:
        old = tab.path.rename(tmp_path / "old.html")
        tab.open(AUDIT).load(old)
    assert verdicts(tab.saved()) == [("kazoo", "reject"), ("oboe", "accept")]
    tab.press("Home", "c")
    tab.open(AUDIT)
    assert verdicts(tab.saved()) == [("kazoo", "reject")]


def any_record(draw):
    others = [("N:1", "horn"), ("N:2", "it's"), ("a b", "a b"), ("http://x.org/é 1", '-1,"')]
    names = [(concept.id, concept.term) for concept in CONCEPTS] + others

    def named(key="id", term="term"):
        return dict(zip((key, term), draw.choice(names), strict=True))

    parts = [
        named("suggested_parent", "suggested_parent_term"),
        {"relation": draw.choice(["synonym", "unreadable"])},
        {"remedy": draw.choice(CHOICES["remedy"])},
        {"replaces": named()},
        {"definition": "Made of brass.", "synonyms": ["cor", "l'cor"]},
        {"choice": named() | {"is_new": draw.random() < 0.2, "children": [named()]}},
        {"verdict": draw.choice(CHOICES["verdict"])},
    ]
    record = {"kind": draw.choice(KINDS), "verdict": "accept", "children": [named()], **named()}
    if draw.random() < 0.8:
        record |= named("parent", "parent_term")
    for part in draw.sample(parts, draw.randrange(3)):
        record |= part
    return record if "parent" in record else record | {"remedy": ""}


def test_the_page_exports_what_the_command_does(tab, tmp_path):
    source = tmp_path / "instruments.csv"
    edges = [(CONCEPTS[child], CONCEPTS[parent].id) for child, parent in PARENTS[:-1]]
    source.write_text(
        "id,term,parent\nI:0,instrument,\n"
        + "".join(f"{child.id},{child.term},{parent}\n" for child, parent in edges)
    )
    tab.open([], read_taxonomy(source))
    draw = random.Random(0)
    for size in (15, 30, 600):
        records = [any_record(draw) for _ in range(size)]
        records = [
            one for one in records if one["kind"] != "built_edge" or one["verdict"] != "skip"
        ]
        path = tmp_path / f"{size}.json"
        path.write_text(json.dumps({"format_version": 2, "decisions": records}))
        tab.load(path)
        tab.press("e")
        for kind in ("csv", "kgcl"):
            write_changes(path, expected := tmp_path / f"expected.{kind}", taxonomy=source)
            exported = tab.download(f"#download-{kind}").read_text("utf-8-sig")
            assert exported == expected.read_text("utf-8")
        tab.press("Escape", "u")
