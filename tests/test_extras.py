"""The plain install: what it must hold, and what a job says when it needs more."""

import ast
import json
import re
import subprocess
import sys
import tomllib
from importlib.metadata import PathDistribution, packages_distributions

import pytest
from small_models import EXAMPLES, TRAIN, VAL

from taxorel_tf.extras import EXTRAS, install_line, needs_extra

ROOT = EXAMPLES.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
TRAINING = (f"--train={TRAIN}", f"--val={VAL}", "--nowordnet")
# None in sys.modules makes an import fail as if the package were not there.
PLAIN = f"""
import sys
sys.modules.update(dict.fromkeys({list(EXTRAS)}))
import importlib
importlib.import_module("taxorel_tf.cli." + sys.argv.pop(1)).run()
"""


def plainly(program, *arguments):
    command = [sys.executable, "-c", PLAIN, program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=ROOT)


def names(requirements):
    return {re.sub("[_.]", "-", re.match(r"[\w.-]+", line)[0].lower()) for line in requirements}


def imported_modules(folder):
    for file in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_every_import_is_declared_and_in_the_extra_that_its_message_names():
    providers = packages_distributions()
    modules = {*imported_modules("taxorel_tf"), *imported_modules("data_prep")}
    for module in modules - sys.stdlib_module_names - {"taxorel_tf"}:
        extra = EXTRAS.get(module)
        declared = PROJECT["optional-dependencies"][extra] if extra else PROJECT["dependencies"]
        if module in providers or not extra:
            assert names(providers[module]) & names(declared), module


@pytest.mark.parametrize(
    ("program", "arguments", "extra"),
    [
        ("main", ["train", *TRAINING, "--checkpoint={}"], "train"),
        ("main", ["export", "--nowordnet", "--output={}"], "train"),
        ("main", ["audit", str(VAL), "--llm=http://127.0.0.1:9/v1", "--llm_model=m"], "llm"),
        ("bulk", [f"--pairs={VAL}", "--output={}"], "beam"),
    ],
)
def test_a_command_without_its_extra_prints_the_line_that_installs_it(
    tmp_path, program, arguments, extra
):
    done = plainly(program, *(argument.format(tmp_path / "out") for argument in arguments))
    assert (done.returncode, done.stdout, list(tmp_path.iterdir())) == (2, "", [])
    assert done.stderr.splitlines()[-1].endswith(f"not installed; run: {install_line(extra)}")


def test_a_curators_jobs_need_no_extra(tmp_path):
    taxonomy, terms = EXAMPLES / "taxonomy.tsv", f"--terms={EXAMPLES / 'new_terms.tsv'}"
    for job in (["audit", taxonomy, f"--output={tmp_path}/page.html"], ["place", taxonomy, terms]):
        done = plainly("main", *job, "--nowordnet")
        assert done.returncode == 0, done.stderr


def test_another_missing_module_is_not_blamed_on_an_extra():
    with pytest.raises(ModuleNotFoundError), needs_extra():
        import no_such_module  # noqa: F401


@pytest.mark.parametrize(
    ("origin", "line"),
    [
        ({"url": "{}", "dir_info": {"editable": True}}, "pip install -e '{}[train]'"),
        ({"url": "{}", "archive_info": {}}, "pip install '{}[train]'"),
        ({"url": "{}/deleted.whl"}, 'pip install ".[train]" (in a clone of the repository)'),
        ({}, 'pip install ".[train]" (in a clone of the repository)'),
        (
            {"url": "ssh://git@localhost/t.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            'pip install "taxorel-tf[train] @ git+ssh://git@localhost/t.git@abc"',
        ),
    ],
)
def test_the_install_line_goes_back_to_where_taxorel_came_from(tmp_path, monkeypatch, origin, line):
    clone = tmp_path / "my clone"
    clone.mkdir()
    if origin:
        origin = origin | {"url": origin["url"].format(clone.as_uri())}
        (tmp_path / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.setattr("importlib.metadata.distribution", lambda name: PathDistribution(tmp_path))
    assert install_line("train") == line.format(clone)
