"""Reviewing an audit's findings in the browser."""

from dataclasses import replace

import pytest
from instruments import AUDIT, CONCEPTS, KAZOO, MARKUP, OBOE, TAXONOMY, VIOLA, about, candidate

from taxorel_tf.review.decisions import undecided
from taxorel_tf.review.findings import Finding, Named, SecondOpinion
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy


def test_a_concept_is_shown_where_it_stands_and_where_it_would(tab):
    shares = {"warning": "About 30% of warnings are real faults."}
    tab.open(AUDIT, left_out=1200, real_shares=shares, remarks=["Compared with v1."])
    own, present, new = (f".card:nth-child({number})" for number in (1, 2, 3))
    assert tab.texts(f"{own} .path") == [
        "instrument › string instrument › ",
        "instrument › orchestral instrument › ",
    ]
    assert tab.texts(f"{own} .chip") == ["bowed instrument"]
    assert tab.texts(f"{present} .definition") == ["Sounded by taut strings."]
    assert tab.texts(f"{new} .definition") == ["Sounded by blowing. See reed."]
    assert {"drum", "flute"} < set(tab.texts(f"{new} .chip"))
    remarks = " ".join(tab.text("#remarks").split())
    assert remarks.startswith("1,200 lesser findings are left out")
    assert remarks.endswith("Compared with v1.")
    assert tab.text("#real-share") == "About 30% of warnings are real faults."


def test_markup_stays_text(tab):
    opinion = SecondOpinion(MARKUP, 0.12, "I:10", "drum", MARKUP)
    finding = about("doubtful_edge", 12, 1, message=MARKUP, opinion=opinion)
    tab.open([finding], replace(TAXONOMY, source="<img src=x>.obo"), remarks=[MARKUP])
    assert tab.text(".card h3") == tab.text("#message") == tab.text("#opinion q") == MARKUP
    assert tab.text("#change").startswith(f"Take “{MARKUP}” from under “wind instrument”")
    tab.press("a", "e")
    assert "apply '<img src=x>.obo'" in tab.text("#summary .command")
    assert tab.page.locator("img").count() == 0


def test_a_second_opinion_is_shown_as_that_models_and_can_be_followed(tab):
    tab.open([replace(VIOLA, opinion=SecondOpinion("big-1", 0.12, "I:2", "string instrument"))])
    assert tab.texts("#opinion > *") == [
        "Second opinion of the language model big-1",
        "12% that it belongs under “bowed instrument”. It chooses “string instrument”.",
    ]
    tab.press("1", "a")
    assert tab.saved_changes() == ["Move “viola” from “bowed instrument” to “string instrument”"]


def test_each_way_to_decide_reaches_the_file(tab):
    drum, piccolo = about("doubtful_edge", 10, 0, 11), about("doubtful_edge", 7, 8, 6)
    tab.open([*AUDIT, drum, piccolo, about("cycle", 4, 2, level="error")])
    tab.press("2", "a")
    tab.type("n", "ask Ann")
    tab.press("l", "2", "a")
    tab.type("p", "WIND instr")
    tab.press("a", "m", "a", "x", "a", "r")
    assert tab.text("#progress-text") == "6 of 7 reviewed · 1 skipped · not saved"
    assert tab.saved_changes() == [
        "Move “oboe” from “string instrument” to “drum”",
        "Merge “flute” (I:6) into “flute” (I:8)",
        "Put “kazoo” under “wind instrument”",
        "Put “drum” under “orchestral instrument”",
        "Take “piccolo” from under “flute”",
    ]
    decisions = tab.saved().decisions
    assert (decisions[1].verdict, decisions[1].note) == ("skip", "ask Ann")
    assert undecided(AUDIT, decisions) == [VIOLA]


def test_a_parent_that_would_make_a_cycle_cannot_be_chosen(tab):
    tab.open([about("doubtful_edge", 2, 0)])
    tab.type("p", "viola")
    assert "would make a cycle" in tab.text(".result")
    tab.press("Escape")
    tab.page.click(".chip:has-text('bowed instrument')")
    tab.press("a")
    assert tab.text("#progress-text") == "0 of 1 reviewed"


def test_accepting_what_was_not_judged_changes_nothing(tab):
    tab.open([replace(VIOLA, relation="unreadable"), about("upside_down", 0)])
    assert tab.text("#change") == "No change"
    tab.press("a", "a")
    assert tab.text("#progress-text").startswith("2 of 2")
    assert tab.saved_changes() == []


def test_a_group_is_decided_as_one_or_in_parts(tab):
    general = {"replaces": Named("I:0", "instrument")}
    members = tuple(about("missing_edge", child, 11, 11, **general) for child in (1, 2, 10))
    tab.open([replace(members[0], members=members, alternatives=(candidate(11),)), KAZOO])
    assert tab.text("#headline").startswith("wind instrument and 2 more")
    tab.page.hover("#members label:has-text('drum')")
    assert tab.text(".card h3") == "drum"
    tab.page.uncheck("#members label:has-text('drum') input")
    tab.press("a")
    assert tab.text("#progress-text").startswith("0 of 2")
    tab.press("r")
    assert tab.text("#headline") == "kazoo"
    assert tab.saved_changes() == [
        f"Move “{family} instrument” from “instrument” to “orchestral instrument”"
        for family in ("wind", "string")
    ]
    assert undecided(members, tab.saved().decisions) == []


def test_no_slip_gives_a_verdict_on_a_finding_never_seen(tab):
    tab.open(AUDIT).page.dblclick("#accept")
    assert tab.text("#progress-text").startswith("1 of 4")
    for _ in range(3):
        tab.page.keyboard.down("r")
    tab.page.keyboard.up("r")
    tab.page.focus("#kind")
    tab.press(*"orphan")
    tab.page.focus("#note")
    tab.press(*"rare")
    assert tab.texts(".edge") == ["kazoo"]
    assert tab.text("#progress-text").startswith("2 of 4 reviewed · not")


def test_the_list_and_its_counts_follow_verdicts_and_undo_shows_what_it_undid(tab):
    tab.open(AUDIT).press("a", "a")
    tab.page.select_option("#status", "accept")
    tab.page.click("#reject")
    assert tab.texts(".edge") == ["viola"]
    assert tab.texts("#status option")[1:4] == ["Undecided (2)", "Accepted (1)", "Rejected (1)"]
    tab.type("/", "kazoo")
    tab.press("u")
    assert tab.text("#headline") == "oboe under string instrument"
    assert tab.text("#notice") == "Undone: you had rejected “oboe”."
    assert tab.text("#count") == "4 shown"


def test_search_finds_branches_synonyms_and_definitions_and_a_path_filters(tab):
    tab.open(AUDIT)
    searches = {
        "String instrument": ["oboe", "viola"],
        "hautbois": ["oboe"],
        "reed DOUBLE": ["oboe"],
    }
    for query, found in searches.items():
        tab.type("/", query)
        assert tab.texts(".edge") == found
    tab.press("Escape")
    tab.page.click(".path button:has-text('orchestral')")
    assert tab.texts(".edge") == ["oboe"]
    tab.type("/", "kazoo")
    assert tab.page.inner_text("#empty").startswith("Nothing fits")


@pytest.mark.parametrize("size", [(800, 600), (375, 667), (667, 375)])
def test_on_a_small_screen_the_proposal_and_the_buttons_are_in_view(tab, size):
    tab.page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    tab.open([OBOE] + [replace(KAZOO, id=f"k{number}") for number in range(50)])
    for selector in ("#headline", "#change", "#accept", "#undo", "#save"):
        box = tab.page.locator(selector).bounding_box()
        assert box["x"] + box["width"] <= size[0]
        assert box["y"] + box["height"] <= size[1]
    tab.page.click("#toggle-queue")
    tab.page.click("#row-1")
    assert tab.page.inner_text("#headline") == "kazoo"


def test_a_long_queue_on_a_deep_taxonomy_with_a_cycle(tab):
    ids = [f"n{number}" for number in range(5000)]
    links = zip(ids, [ids[2], *ids], strict=False)
    chain = Taxonomy.of([*CONCEPTS, *(Concept(key, key) for key in ids)], links)
    tab.open([Finding("note", "doubtful_edge", key, key, "n0") for key in ids], chain).press("End")
    assert tab.text("#headline") == "n4999 under n0"
    assert tab.page.locator(".row").count() < 30
    assert "(4,987 more)" in tab.text(".path")


def test_a_clean_audit_says_so(tab):
    tab.open([]).press("a", "p", "x", "j")
    assert tab.page.inner_text("#empty") == "Nothing to review."
