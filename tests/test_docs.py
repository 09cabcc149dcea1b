"""The manual's examples run, its links lead somewhere, and its map of the code is true."""

import ast
import re
import shlex
import shutil
from pathlib import Path

import pytest
from small_models import EXAMPLES

ROOT = EXAMPLES.parent
PAGES = [ROOT / "README.md", ROOT / "checkpoints/README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def commands(page):
    """Those on the example files, or on what an earlier one made. Others name a reader's files."""
    lines = "\n".join(blocks(page, "(?:sh|console)")).replace("\\\n", " ").splitlines()
    every = (shlex.split(line, comments=True) for line in lines if line.startswith("taxorel "))
    own = re.compile(r"examples/|checkpoints/mine|^taxorel predict \w+ \w+$")
    needs_server = re.compile(r"--llm=|--wikipedia_api=")
    joined = ((words, " ".join(words)) for words in every)
    return [
        words[1:] for words, line in joined if own.search(line) and not needs_server.search(line)
    ]


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    shutil.copytree(EXAMPLES, folder / "examples")
    return folder, set()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if commands(page)], ids=lambda page: page.stem
)
def test_the_commands_run(taxorel, wordnet, checkout, monkeypatch, page):
    folder, done = checkout
    monkeypatch.chdir(folder)
    for command in map(tuple, commands(page)):
        if command not in done:
            outcome = taxorel(*command)
            assert outcome.status == 0, outcome.err
            done.add(command)


def test_the_python_example_runs(wordnet, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    (example,) = blocks(ROOT / "docs/reference.md", "python")
    exec(example, {})
    assert re.search(r"robin +bird .* is_a", capsys.readouterr().out)


def test_the_readme_shows_todays_answers(shipped):
    predicted = shipped.predict(EXAMPLES / "pairs.tsv").set_index(["x", "y"])
    header, *rows = (line.split() for line in blocks(PAGES[0], "text")[0].splitlines())
    assert (header, bool(rows)) == (["x", "y", "is_a", "relation"], True)
    for x, y, is_a, relation in rows:
        assert predicted.loc[(x, y), "relation"] == relation
        assert predicted.loc[(x, y), "is_a"] == pytest.approx(float(is_a), abs=0.04)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = Path(page.parent, path or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def imported_parts(file):
    """The top-level modules and packages of taxorel_tf that a file imports."""
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] == "taxorel_tf":
            yield from (f"{node.module}.{alias.name}".split(".")[1] for alias in node.names)


def test_imports_point_only_up_the_table_of_the_code():
    table = (ROOT / "docs/architecture.md").read_text().partition("## The code")[2]
    cells = re.findall(r"^\| (`.*?) \|", table, re.MULTILINE)
    rows = {name: row for row, cell in enumerate(cells) for name in re.findall(r"\w+", cell)}
    parts = {
        file: file.relative_to(ROOT / "taxorel_tf").parts[0].removesuffix(".py")
        for file in ROOT.glob("taxorel_tf/**/*.py")
    }
    assert set(parts.values()) - {"__init__", "__main__"} == set(rows)
    assert not [
        (str(file), other)
        for file, part in parts.items()
        for other in imported_parts(file)
        if part in rows and rows[other] > rows[part]
    ]
