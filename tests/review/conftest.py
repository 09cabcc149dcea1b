import os
import shutil

import pytest
from instruments import TAXONOMY
from playwright.sync_api import sync_playwright

from taxorel_tf.review.changes import accepted_changes
from taxorel_tf.review.decisions_file import read_review
from taxorel_tf.review.page import write_page


class Tab:
    """A review page in a browser, with what a curator does there."""

    def __init__(self, page, folder):
        self.page, self.folder, self.path = page, folder, folder / "review.html"

    def open(self, findings, taxonomy=TAXONOMY, **options):
        write_page(self.path, findings, taxonomy, **options)
        self.page.goto(self.path.as_uri())
        return self

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, key, text):
        self.press(key)
        self.page.keyboard.insert_text(text)
        self.press("Enter")

    def text(self, selector):
        return self.page.text_content(selector)

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def load(self, path):
        self.page.set_input_files("#file", path)
        self.page.wait_for_selector(f"#notice:has-text('{path.name}')")

    def download(self, button):
        with self.page.expect_download() as started:
            self.page.click(button)
        started.value.save_as(path := self.folder / started.value.suggested_filename)
        return path

    def saved(self):
        return read_review(self.download("#save"))

    def saved_changes(self):
        return [change.sentence for change in accepted_changes(self.saved().decisions)]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on PATH")
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def new_tab(browser, tmp_path):
    """Opens tabs, and holds them to raising no error and requesting nothing but the page."""
    errors, requests = [], set()
    with browser.new_context(offline=True) as context:
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("request", lambda request: requests.add(request.url))
        context.on("dialog", lambda dialog: dialog.accept())
        yield lambda: Tab(context.new_page(), tmp_path)
    assert (errors, requests) == ([], {(tmp_path / "review.html").as_uri()})


@pytest.fixture
def tab(new_tab):
    return new_tab()
