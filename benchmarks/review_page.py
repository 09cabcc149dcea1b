"""The review page's size and speed on a made-up taxonomy, in Chromium.

Times are the CPU time of the page's main thread, with layout.
"""

import argparse
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from taxorel_tf.review.findings import Candidate, Finding
from taxorel_tf.review.page import write_page
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy

CHILDREN, ALTERNATIVES, VOCABULARY, PRESSES = 8, 5, 5000, 20


def made_up(size: int) -> Taxonomy:
    words = np.random.default_rng(0).integers(VOCABULARY, size=(size, 20)).tolist()
    texts = [[f"w{word}" for word in row] for row in words]
    concepts = [
        Concept(f"C:{index}", " ".join(text[:3]), " ".join(text[3:]))
        for index, text in enumerate(texts)
    ]
    children = np.arange(1, size)
    return Taxonomy(concepts, np.column_stack([children, (children - 1) // CHILDREN]))


def findings_about(taxonomy: Taxonomy, count: int, job: str) -> list[Finding]:
    best = [Candidate(one.id, one.term, 0.5) for one in taxonomy.concepts[1 : ALTERNATIVES + 1]]
    return [
        Finding.about(
            taxonomy,
            "warning",
            "built_edge" if job == "build" else "doubtful_edge",
            child=child,
            parent=parent,
            suggested_parent=1,
            score=0.95,
            message="This concept does not read as a kind of its parent.",
            alternatives=tuple(best),
        )
        for child, parent in taxonomy.edges[-count:].tolist()
    ]


def measure(path: Path) -> None:
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page(offline=True)
        page.set_default_timeout(300_000)
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy() -> float:
            page.evaluate("new Promise(requestAnimationFrame)")
            metrics = session.send("Performance.getMetrics")["metrics"]
            return next(one["value"] for one in metrics if one["name"] == "TaskDuration")

        def step(name: str, action: Callable[[], object], times: int = 1) -> None:
            before = busy()
            for _ in range(times):
                action()
            print(f"{name}\t{1000 * (busy() - before) / times:.0f} ms")

        keyboard = page.keyboard
        step("open", lambda: page.goto(path.as_uri()))
        step("next", lambda: keyboard.press("j"), PRESSES)
        step("accept", lambda: keyboard.press("a"), PRESSES)
        keyboard.press("p")
        step("first letter of a search for a parent", lambda: keyboard.press("w"))
        step("each further letter", lambda: keyboard.press("1"), 3)
        keyboard.press("Escape")
        keyboard.press("/")
        step("first letter of a search of the list", lambda: keyboard.press("w"))
        step("each further letter", lambda: keyboard.press("1"), 3)
        step("leave the search", lambda: keyboard.press("Escape"), 2)
        step("list all to decide", lambda: keyboard.press("b"))
        step("accept all", lambda: page.click("#bulk-accept"))
        print(page.text_content("#progress-text"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--concepts", type=int, default=100_000)
    parser.add_argument("--findings", type=int, default=5000)
    parser.add_argument("--job", choices=["audit", "build"], default="audit")
    flags = parser.parse_args()
    taxonomy = made_up(flags.concepts)
    findings = findings_about(taxonomy, flags.findings, flags.job)
    with tempfile.TemporaryDirectory() as folder:
        path, start = Path(folder) / "review.html", time.process_time()
        write_page(path, findings, taxonomy, job=flags.job)
        print(
            f"write\t{time.process_time() - start:.1f} s\nsize\t{path.stat().st_size / 1e6:.0f} MB"
        )
        measure(path)


if __name__ == "__main__":
    main()
