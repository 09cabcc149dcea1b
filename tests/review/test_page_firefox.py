"""One whole review in Firefox. Playwright drives only its own build of it, so Selenium does."""

import shutil

import pytest
from instruments import AUDIT, TAXONOMY
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from taxorel_tf.review.changes import accepted_changes
from taxorel_tf.review.decisions_file import read_review
from taxorel_tf.review.page import write_page


@pytest.fixture
def firefox(tmp_path):
    if not (driver := shutil.which("geckodriver")):
        pytest.skip("needs Firefox and geckodriver on PATH")
    options = webdriver.FirefoxOptions()
    options.add_argument("--headless")
    preferences = {
        "network.dns.disabled": True,
        "network.proxy.type": 0,
        "browser.download.folderList": 2,
        "browser.download.dir": str(tmp_path),
    }
    for name, value in preferences.items():
        options.set_preference(name, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        browser.set_window_size(1280, 800)
        yield browser


def test_a_review_over_two_tabs_and_two_audits_is_saved(firefox, tmp_path):
    def press(*keys):
        ActionChains(firefox).send_keys(*keys).perform()

    def wait_for(progress):
        WebDriverWait(firefox, 30).until(
            lambda _: firefox.find_element("id", "progress-text").text == progress
        )

    write_page(path := tmp_path / "review.html", AUDIT, TAXONOMY)
    firefox.get(path.as_uri())
    first = firefox.current_window_handle
    ActionChains(firefox).double_click(firefox.find_element("id", "accept")).perform()
    firefox.find_element("id", "kind").send_keys("orphan", Keys.ESCAPE)
    press("p", "wind", Keys.ENTER, "a")
    firefox.switch_to.new_window("tab")
    firefox.get(path.as_uri())
    wait_for("2 of 4 reviewed · not saved")
    press("x", "a")
    firefox.switch_to.window(first)
    wait_for("3 of 4 reviewed · not saved")

    write_page(path, AUDIT[:2], TAXONOMY)
    firefox.refresh()
    press("s")
    wait_for("2 of 2 reviewed · saved")
    saved = tmp_path / "instruments.decisions.json"
    WebDriverWait(firefox, 30).until(lambda _: saved.exists() and saved.stat().st_size)
    assert [change.sentence for change in accepted_changes(read_review(saved).decisions)] == [
        "Move “oboe” from “string instrument” to “wind instrument”",
        "Put “kazoo” under “wind instrument”",
        "Take “viola” from under “bowed instrument”",
    ]
