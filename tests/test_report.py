import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from taxorel_tf.review.decisions import read_decisions, undecided
from taxorel_tf.review.exports import write_changes
from taxorel_tf.review.findings import Finding
from taxorel_tf.review.report import write_report
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy

EARLIER = Path(__file__).parent / "fixtures" / "decisions-v1.json"
MARKUP = '=</script><img src="x.png" onerror="document.title=1">\n{{ 7 * 7 }}'
TAXONOMY = Taxonomy.of(
    [
        Concept("root", "instrument"),
        Concept("wind", "wind instrument", "Sounded by blowing."),
        Concept("string", "string instrument", "Sounded by taut strings."),
        Concept("oboe", "oboe", "Has a double reed.", ("hautbois",)),
        Concept("__proto__", MARKUP, MARKUP),
    ],
    [("wind", "root"), ("string", "root"), ("oboe", "string"), ("__proto__", "wind")],
    "instruments.ttl",
    "skos:broader",
)
OBOE = Finding.about(
    TAXONOMY,
    "error",
    "doubtful_edge",
    child=3,
    parent=2,
    suggested_parent=1,
    score=0.9,
    message="Odd.",
)
MARKED_UP = Finding.about(
    TAXONOMY, "warning", "cycle", child=4, parent=1, score=0.5, message=MARKUP
)
UNKNOWN = Finding("note", "unknown_parent", "wind", "wind instrument", "brass")
FINDINGS = [OBOE, MARKED_UP, UNKNOWN]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on PATH")
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def open_report(browser, tmp_path):
    """Opens a report, and holds it to raising no error and requesting nothing but itself."""
    path, errors, requests = tmp_path / "report.html", [], set()
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.add(request.url))
        page.on("dialog", lambda dialog: dialog.accept())

        def open_report(findings, decisions=None):
            write_report(findings, TAXONOMY, path, decisions)
            page.goto(path.as_uri())
            return page

        yield open_report
    assert (errors, requests) == ([], {path.as_uri()})


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def download(page, button, folder):
    with page.expect_download() as started:
        page.click(button)
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def test_the_evidence_is_shown_and_markup_stays_text(open_report):
    page = open_report(FINDINGS)
    assert page.locator(".definition").all_text_contents() == [
        "Has a double reed.",
        "Sounded by taut strings.",
        "Sounded by blowing.",
    ]
    assert page.text_content(".path") == "instrument › string instrument › oboe"
    assert (
        page.text_content("#change") == "Move “oboe” from “string instrument” to “wind instrument”"
    )
    press(page, "j")
    assert page.text_content("h3") == page.text_content("#message") == MARKUP
    assert page.locator("img").count() == 0
    press(page, "j")
    assert "Not in the taxonomy." in page.text_content("#cards")


def test_a_review_is_saved_with_the_earlier_decisions(open_report, tmp_path):
    page = open_report(FINDINGS, EARLIER)
    press(page, "r", "u", "a", "a", "r", "c")
    page.reload()
    assert page.text_content("#progress-text") == "2 of 3 reviewed · not saved"
    saved = download(page, "#save", tmp_path)
    assert saved.name == EARLIER.name
    assert read_decisions(saved)[:2] == read_decisions(EARLIER)
    assert undecided(FINDINGS, read_decisions(saved)) == [UNKNOWN]
    for kind in ("csv", "kgcl"):
        write_changes(saved, tmp_path / f"expected.{kind}")
        text = download(page, f"#download-{kind}", tmp_path).read_text("utf-8-sig")
        assert text == (tmp_path / f"expected.{kind}").read_text("utf-8")
        assert "oboe" in text
    assert "create edge 'oboe' skos:broader <wind>" in text
    assert ",\"'=</script>" in (tmp_path / "instruments.changes.csv").read_text("utf-8")


def test_filters_and_search_on_ten_thousand_findings(open_report):
    many = [Finding("note", "orphan", f"n{n}", f"thing {n}") for n in range(10_000)]
    page = open_report([*FINDINGS, *many])
    press(page, "End")
    assert page.text_content("#headline") == "thing 9999"
    assert page.locator(".row").count() < 50
    press(page, "/", *"DOUBLE", "Space", *"reed", "Enter")
    assert page.locator(".edge").all_text_contents() == ["oboe under string instrument"]
    assert page.text_content("#progress-text") == "0 of 10,003 reviewed"
    page.select_option("#kind", "orphan")
    assert page.inner_text("#empty") == "No finding fits these filters."
    page.fill("#search", "")
    assert page.text_content("#count") == "10,000 shown"


def test_a_clean_audit_says_so(open_report):
    assert open_report([]).inner_text("#empty") == "Nothing to review."
