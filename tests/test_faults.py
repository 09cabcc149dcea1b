"""Killed processes and full disks: what was there stays whole, and the next run works."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from full_disk import disk_full_after
from small_models import EXAMPLES, GLOSSARY, TRAIN, VAL

import taxorel_tf
from taxorel_tf.training.workspace import workspace

DECISIONS = Path(__file__).parent / "fixtures/decisions-v1.json"
OWN_TERMS = (f"--glossary={GLOSSARY}", "--nowordnet")
# The command, which sends itself a signal just before its n-th rename.
SIGNALLED = """
import itertools, os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
number, left = int(sys.argv.pop(1)), itertools.count(int(sys.argv.pop(1)) - 1, -1)
sys.addaudithook(
    lambda event, names: event == "os.rename" and "__pycache__" not in str(names[0])
    and next(left) == 0 and os.kill(os.getpid(), number)
)
from taxorel_tf.cli.main import run
run()
"""


def signalled(number, rename, *arguments):
    command = [sys.executable, "-c", SIGNALLED, *map(str, (int(number), rename, *arguments))]
    return subprocess.run(command, capture_output=True, text=True)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


def assert_refused(outcome):
    assert outcome.status == 2
    assert "cannot write" in outcome.err.splitlines()[-1]


WRITERS = {
    "out.tsv": ("predict", f"--pairs={VAL}", *OWN_TERMS),
    "out.json": ("evaluate", f"--pairs={VAL}", *OWN_TERMS),
    "out.html": ("audit", EXAMPLES / "taxonomy.tsv", "--nowordnet"),
    "out.kgcl": ("changes", DECISIONS),
}


@pytest.mark.parametrize("name", WRITERS)
def test_an_output_survives_a_full_disk_and_a_kill(taxorel, tmp_path, monkeypatch, name):
    monkeypatch.setenv("TAXOREL_CACHE", str(tmp_path / "cache"))
    output = tmp_path / name
    output.write_text("earlier")
    command = (*WRITERS[name], f"--output={output}")
    with disk_full_after(16):
        assert_refused(taxorel(*command))
    assert contents(tmp_path) == {name: b"earlier"}
    assert signalled(signal.SIGKILL, 1, *command).returncode == -signal.SIGKILL
    assert output.read_text() == "earlier"
    assert taxorel(*command).status == 0
    assert output.stat().st_size > 16


def test_the_index_of_wordnet_survives_a_full_disk_and_a_kill(
    taxorel, wordnet, tmp_path, monkeypatch
):
    monkeypatch.setenv("TAXOREL_CACHE", str(tmp_path))
    command = ("predict", "bird", "birds")
    with disk_full_after(16):
        assert_refused(taxorel(*command))
    assert signalled(signal.SIGKILL, 1, *command).returncode == -signal.SIGKILL
    assert taxorel(*command).out.endswith("wordnet\twordnet\n")


def test_a_full_disk_under_the_cache_changes_no_finding(taxorel, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("TAXOREL_CACHE", str(tmp_path))
    with disk_full_after(20_000):
        cramped = taxorel(*WRITERS["out.html"])
    assert (cramped.status, "without this cache" in caplog.text) == (0, True)
    assert taxorel(*WRITERS["out.html"]).out == cramped.out


@pytest.fixture
def retraining(trained, vectors, tmp_path):
    """A checkpoint, and the command that trains over it."""
    target = Path(shutil.copytree(trained("eoann_cnn").folder, tmp_path / "model"))
    flags = f"--train={TRAIN}", f"--val={VAL}", f"--vectors={vectors}", f"--checkpoint={target}"
    return target, ("train", *flags, *OWN_TERMS)


@pytest.mark.parametrize("size", [16, 2000, 200_000])  # the logs, their curves, the weights
def test_a_checkpoint_survives_a_full_disk(taxorel, retraining, size):
    target, command = retraining
    before = contents(target)
    with disk_full_after(size):
        assert_refused(taxorel(*command, "--architecture=eoann_lstm", "--epochs=1"))
    assert contents(target) == before


@pytest.mark.parametrize("rename", [1, 2])
def test_a_checkpoint_survives_a_kill(taxorel, retraining, rename):
    target, command = retraining
    before, command = contents(target), (*command, "--architecture=word2vec_svm")
    assert signalled(signal.SIGKILL, rename, *command).returncode == -signal.SIGKILL
    if rename == 2:  # between taking the old one away and putting the new one there
        message = taxorel("predict", "a", "b", f"--checkpoint={target}").err
        assert contents(Path(message.split("earlier model from ")[1].strip())) == before
    else:
        assert contents(target) == before
    assert taxorel(*command).status == 0
    assert taxorel_tf.load(target).checkpoint.architecture == "word2vec_svm"


def test_a_second_run_leaves_the_first_ones_checkpoint_alone(taxorel, vectors, tmp_path):
    target = tmp_path / "model"
    flags = f"--train={TRAIN}", f"--val={VAL}", f"--vectors={vectors}", f"--checkpoint={target}"
    with workspace(target, "first") as folder:
        (folder / "config.json").write_text("first")
        second = taxorel("train", "--architecture=word2vec_svm", *flags, *OWN_TERMS)
    assert second.status == 2
    assert second.err.endswith(f"{target}: another run is training this checkpoint\n")
    assert contents(target) == {"config.json": b"first"}


def test_a_failed_export_leaves_no_version_for_a_server_to_load(taxorel, trained, tmp_path):
    checkpoint = f"--checkpoint={trained('eoann_cnn').folder}"
    command = ("export", checkpoint, f"--output={tmp_path}", "--nowordnet")
    with disk_full_after(2000):
        assert_refused(taxorel(*command))
    assert not any(tmp_path.glob("[0-9]*"))
    assert signalled(signal.SIGKILL, 1, *command).returncode == -signal.SIGKILL
    assert not any(tmp_path.glob("[0-9]*"))
    assert taxorel(*command).out == f"{tmp_path / '1'}\n"


def test_old_drafts_of_killed_runs_are_cleared_away(taxorel, tmp_path):
    old, young = (tmp_path / f".draft-{mark * 8}-out.kgcl" for mark in "ab")
    old.touch()
    young.touch()
    os.utime(old, (0, 0))
    taxorel(*WRITERS["out.kgcl"], f"--output={tmp_path / 'out.kgcl'}")
    assert contents(tmp_path).keys() == {young.name, "out.kgcl"}


def beyond_progress(done):
    return re.sub(r"\ALanguage: .*\n", "", done.stderr)


def test_ctrl_c_ends_quietly_and_leaves_nothing(tmp_path):
    done = signalled(signal.SIGINT, 1, *WRITERS["out.tsv"], f"--output={tmp_path / 'out.tsv'}")
    assert (done.returncode, beyond_progress(done), contents(tmp_path)) == (130, "", {})


def test_a_closed_pipe_ends_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "taxorel_tf", *WRITERS["out.tsv"]]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert (done.returncode, beyond_progress(done)) == (141, "")
