"""run_experiments.sh, with stand-ins for the programs that it calls, so that nothing is trained."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from small_models import EXAMPLES

ROOT = EXAMPLES.parent
# Notes its arguments, and says that no spaCy pipeline is installed.
STAND_IN = '#!/bin/sh\necho "${0##*/} $*" >>calls\n[ "$1" != -c ]\n'


@pytest.fixture
def experiments(tmp_path):
    shutil.copy(ROOT / "run_experiments.sh", tmp_path)
    shutil.copytree(ROOT / "benchmarks/experiments", tmp_path / "benchmarks/experiments")
    (tmp_path / "checkpoints").mkdir()
    (tmp_path / "calls").touch()
    for name in (".ci/install", *(f".venv/bin/{name}" for name in ("python", "taxorel", "cat"))):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(STAND_IN)
        (tmp_path / name).chmod(0o755)

    def run(*arguments):
        command = [tmp_path / "run_experiments.sh", *arguments]
        environment = {"PATH": os.environ["PATH"]}
        done = subprocess.run(command, capture_output=True, text=True, env=environment)
        return done, (tmp_path / "calls").read_text().splitlines()

    return run


def test_the_example_needs_only_the_plain_install_and_no_download(experiments):
    done, calls = experiments("example")
    assert (done.returncode, calls[0]) == (0, "install plain")
    assert all(call.startswith("taxorel ") for call in calls[1:])


def test_bless_downloads_its_data_and_vectors_before_it_trains(experiments):
    done, calls = experiments("bless")
    downloads = [call.split()[-1] for call in calls if "download.py" in call]
    assert (done.returncode, calls[0]) == (0, "install plain train research")
    assert downloads == ["sources/bless-original.txt", "en_core_web_lg"]
    assert sum(call.startswith("taxorel train") for call in calls) == 2


@pytest.mark.parametrize("experiment", ["papers", "full", "grid", "transformer", "best"])
def test_all_that_an_experiment_asks_for_has_a_pinned_origin(experiments, tmp_path, experiment):
    for name in ("cut", "cp", "awk"):
        shutil.copy(tmp_path / ".venv/bin/cat", tmp_path / ".venv/bin" / name)
    done, calls = experiments(experiment)
    assert done.returncode == 0, done.stderr
    pinned = (ROOT / "data_prep/downloads.tsv").read_text()
    paths = [path for call in calls if "download.py" in call for path in call.split()[3:]]
    assert paths
    assert [path for path in paths if f"\n{path}" not in pinned] == []


def test_a_given_folder_is_never_downloaded_into(experiments, tmp_path):
    (tmp_path / "mine").mkdir()
    done, calls = experiments(f"--data={tmp_path / 'mine'}", "bless")
    assert (done.returncode, calls[1:]) == (2, [])
    assert "mine/sources/bless-original.txt is missing" in done.stderr


def test_every_benchmark_of_curation_is_there_and_its_report_is_kept(experiments, tmp_path):
    folders = "history/test tasks expansion languages discovery mapping taxonomies induction"
    for folder in folders.split():
        (tmp_path / "mine" / folder).mkdir(parents=True)
    done, calls = experiments(f"--data={tmp_path / 'mine'}", "curation")
    scripts = [ROOT / call.split()[1] for call in calls if call.startswith("python")]
    assert done.returncode == 0
    assert len(scripts) == len(list(tmp_path.glob("checkpoints/curation/*.txt"))) == 10
    assert [script.name for script in scripts if not script.exists()] == []


def test_an_unknown_name_is_refused_before_anything_is_installed(experiments):
    done, calls = experiments("example", "--epoch=3")
    assert (done.returncode, calls) == (2, [])


def test_the_table_of_the_full_runs_gives_means_and_spreads(tmp_path):
    (cell := tmp_path / "checkpoints/full/root09/naive/eoann").mkdir(parents=True)
    measures = ["val_f1", "weighted_f1", "macro_f1", "accuracy", "y_only_weighted_f1"]
    for seed in range(3):
        result = dict.fromkeys(measures, 0.4 + seed / 10) | {"epochs": 10 + seed}
        (cell / f"{seed}.json").write_text(json.dumps(result))
    command = [sys.executable, ROOT / "benchmarks/tables.py", "full"]
    table = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path).stdout
    assert "| root09 | naive | `eoann` | 3 | 11 | .500 ± .100 |" in table


def test_every_script_can_be_imported():
    """No type checker reads the benchmarks, and most are too slow to run here."""
    scripts = [
        str(file) for folder in ("benchmarks", "data_prep") for file in ROOT.glob(f"{folder}/*.py")
    ]
    program = "import runpy, sys; [runpy.run_path(script) for script in sys.argv[1:]]"
    subprocess.run([sys.executable, "-c", program, *scripts], cwd=ROOT / "benchmarks", check=True)
