"""The page for `place`, `map` and `build`, and its accessibility for every job."""

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from instruments import AUDIT, BUILD, BUILT, MAP, PLACE, SHOP, candidate, proposal

from taxorel_tf.review.changes import accepted_changes
from taxorel_tf.review.findings import EXACT_MATCH


def test_sure_placements_are_accepted_at_once_and_undone_at_once(tab):
    tab.open(PLACE, job="place").press("b", "Enter", "Enter")
    assert tab.text("#headline") == "cello under string instrument"
    changes = accepted_changes(tab.saved().decisions)
    assert [(one.action, one.term, one.new_parent, one.parent_is_new) for one in changes] == [
        ("create", "bassoon", "2", True),
        ("create", "reed instrument", "I:1", False),
        ("create", "edge-blown instrument", "I:1", False),
        ("move", "flute", "3", True),
        ("move", "flute", "3", True),
    ]
    assert changes[0].definition == "A low reed."
    tab.press("u")
    assert tab.text("#progress-text") == "0 of 6 reviewed · not saved"
    tab.press("b")
    tab.page.fill("#bulk-score", "0")
    tab.page.uncheck("#bulk-items label:has-text('cello') input")
    assert tab.texts("#bulk button")[1:] == ["Reject 5", "Accept 4"]


def test_a_placement_is_corrected(tab):
    tab.open(PLACE, job="place")
    assert tab.text("#change").endswith("once that is accepted too")
    tab.press("a")
    tab.type("p", "bassoon")
    assert "would make a cycle" in tab.text(".result")
    tab.press("Escape", "r", "m", "a", "2", "a", "a")
    assert tab.text("#headline") == "yoga mat"
    tab.press("r", "a")
    assert tab.saved_changes() == [
        "Add “bassoon” under “reed instrument”",
        "Add “edge-blown instrument” under “wind instrument”",
        "Move “flute” from “wind instrument” to “edge-blown instrument”",
        "Add “cello” under “bowed instrument”",
        "Keep “hoboy” as a name of “oboe”",
    ]


def test_alternatives_past_the_fifth_lead_the_search_for_another(tab):
    many = [candidate(index, predicate=EXACT_MATCH) for index in range(7)]
    tab.open([proposal("mapping", "s1", "Winds", *many)], job="map", source=SHOP)
    assert len(tab.texts(".option")) == 5
    tab.press("p", "Enter")
    assert tab.text("#change") == "Map “Winds” to “viola” (skos:exactMatch)"


def test_a_mapping_is_accepted_flipped_or_searched_for(tab):
    tab.open(MAP, job="map", source=SHOP).press("a")
    assert tab.texts(".path") == ["Winds › ", "instrument › "]
    tab.type("p", "oboe")
    tab.press("m", "a")
    tab.type("p", "instrument")
    tab.press("a")
    assert tab.saved_changes() == [
        "Map “Winds” to “wind instrument” (skos:exactMatch)",
        "Map “Clarinets” to “oboe” (skos:exactMatch)",
        "Map “Stands” to “instrument” (skos:broadMatch)",
    ]
    saved = tab.saved()
    assert (saved.job, saved.subjects, saved.taxonomy) == ("map", "shop.csv", "instruments.obo")


def test_a_built_tree_is_browsed_corrected_and_saved_whole(tab):
    def tree():
        rows = tab.page.locator("[role=treeitem]").all()
        return [
            (int(row.get_attribute("aria-level")), row.locator("bdi").inner_text()) for row in rows
        ]

    tab.open(BUILD, BUILT, job="build").press("j", "ArrowLeft")
    assert tree() == [(1, "instrument"), (2, "string"), (2, "wind"), (1, "teapot")]
    tab.press("ArrowRight", "j")
    tab.type("p", "wind")
    tab.press("a")
    tab.page.reload()
    assert tree()[1:-1] == [(2, "string"), (3, "viola"), (2, "wind"), (3, "oboe"), (4, "hautbois")]
    tab.press("t")
    assert tab.texts(".edge")[:2] == ["oboe", "hautbois"]
    tab.type("/", "viola")
    tab.press("r")
    assert tab.saved_changes() == [
        "Put “oboe” under “wind”",
        "Put “wind” under “instrument”",
        "Put “string” under “instrument”",
        "Merge “hautbois” into “oboe”",
    ]
    tab.open(BUILD, BUILT, job="build", earlier=tab.saved())
    assert tab.text("#progress-text").startswith("2 of 7 reviewed")
    assert "skipped" not in tab.text("#progress-text")


@pytest.mark.parametrize(
    ("findings", "options", "scheme", "keys"),
    [
        (AUDIT, {"remarks": ["A remark."]}, "light", "ap?"),
        (PLACE, {"job": "place"}, "dark", "abe"),
        (BUILD, {"job": "build", "taxonomy": BUILT}, "light", "r"),
    ],
)
def test_axe_finds_no_barrier(tab, findings, options, scheme, keys):
    tab.page.emulate_media(color_scheme=scheme)
    tab.open(findings, **options).page.evaluate(AXE_SCRIPT)
    for key in keys:
        tab.press(key)
        found = tab.page.evaluate("axe.run({ resultTypes: ['violations'] })")["violations"]
        assert [(one["id"], [node["html"] for node in one["nodes"]]) for one in found] == []
        tab.press("Escape")
