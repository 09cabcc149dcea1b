"""The Beam pipeline, really run on two worker processes. It needs the extra `beam`."""

import bz2
import gzip
import json
import lzma
import subprocess
import sys
from functools import partial
from importlib.util import find_spec

import pytest
from full_disk import disk_full_after
from small_models import GLOSSARY, TRAIN, VAL

from taxorel_tf import Dictionary, Model, TaxorelError
from taxorel_tf.checkpoint import SHIPPED
from taxorel_tf.formats.limits import expansion_limit

OWN_DEFINITIONS = (f"--glossary={GLOSSARY}", "--nowordnet")
DEAD_LETTERS = "dead-letters.jsonl"
TWO_WORKERS = ("--", "--direct_num_workers=2", "--direct_running_mode=multi_processing")

pytestmark = pytest.mark.skipif(not find_spec("apache_beam"), reason="needs the extra 'beam'")


def bulk(*arguments):
    command = [sys.executable, "-c", "from taxorel_tf.cli.bulk import run; run()", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def score_files(pattern, folder, checkpoint=SHIPPED):
    """In this process, and with no WordNet."""
    from taxorel_tf.serving.bulk import score_files

    load = partial(Model, checkpoint, dictionary=Dictionary(wordnet=False))
    return score_files(str(pattern), str(folder), load_model=load)


def test_two_workers_write_what_predict_writes_and_set_bad_rows_aside(taxorel, tmp_path):
    shards, output = tmp_path / "shards", tmp_path / "out"
    shards.mkdir()
    header, *rows = VAL.read_text().splitlines(keepends=True)
    (shards / "a.tsv.gz").write_bytes(gzip.compress(TRAIN.read_bytes()))
    (shards / "b.tsv").write_text("".join([header, "\ttree\tis_a\n", *rows, "a\tb\tc\td\n"]))
    (shards / "c.csv").write_text(VAL.read_text().replace("\t", ",") + '"oak,tree\n')
    (shards / "d.csv").write_bytes("x,y\ncafé,shop\n".encode("cp1252"))
    (shards / "e.tsv.gz").write_bytes((shards / "a.tsv.gz").read_bytes()[:-20])

    done = bulk(f"--pairs={shards}/*", f"--output={output}", *OWN_DEFINITIONS, *TWO_WORKERS)

    assert done.returncode == 2
    assert "2 of 5 files could not be read" in done.stderr.splitlines()[-1]
    lines = sorted((output / DEAD_LETTERS).read_text().splitlines())
    *letters, cut_short = map(json.loads, lines)
    assert "e.tsv.gz: damaged or cut short" in cut_short["reason"]
    assert sorted((one["file"], one["row"], one["cells"], one["reason"]) for one in letters) == [
        (f"{shards}/b.tsv", 2, ["", "tree", "is_a"], "'x' is empty"),
        (
            f"{shards}/b.tsv",
            len(rows) + 3,
            ["a", "b", "c", "d"],
            "4 cells under 3 columns; put quotes round a cell that holds the separator",
        ),
        (f"{shards}/c.csv", len(rows) + 2, ['"oak,tree'], "unbalanced quotes"),
        (f"{shards}/d.csv", None, [], f"{shards}/d.csv: not UTF-8 text; save it as UTF-8"),
    ]
    assert len(list(output.iterdir())) == 4
    for name, clean in {"a": TRAIN, "b": VAL, "c": VAL}.items():
        expected = taxorel("predict", f"--pairs={clean}", *OWN_DEFINITIONS).out
        assert (output / f"{name}.predictions.tsv").read_text() == expected


@pytest.mark.parametrize(
    ("pattern", "folder", "message"),
    [
        ("*.json", "out", "no file matches"),
        ("*.tsv", ".", "holds some of the inputs"),
        ("a.*", "out", "would replace those of"),
    ],
)
def test_a_job_that_would_lose_something_does_not_start(tmp_path, pattern, folder, message):
    for name in ("a.tsv", "a.csv"):
        (tmp_path / name).write_text("oak\ttree\n")
    with pytest.raises(TaxorelError, match=message):
        score_files(tmp_path / pattern, tmp_path / folder)


def test_a_mistyped_checkpoint_stops_the_job_before_it_starts(tmp_path):
    with pytest.raises(TaxorelError, match=r"absent: no such checkpoint folder$"):
        score_files(VAL, tmp_path, tmp_path / "absent")
    assert not any(tmp_path.iterdir())


def test_a_fault_in_a_worker_process_fails_the_job_and_is_no_dead_letter(tmp_path):
    (target := tmp_path / "val.predictions.tsv").mkdir()
    done = bulk(f"--pairs={VAL}", f"--output={tmp_path}", "--nowordnet", *TWO_WORKERS)
    assert done.returncode == 2
    assert f"\ntaxorel-bulk: {target}: cannot write: " in done.stderr
    assert not [*tmp_path.glob(".draft-*"), *tmp_path.glob("*.jsonl")]


@pytest.mark.parametrize(("suffix", "packer"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_packed_files_are_read_unless_damaged_or_too_large(tmp_path, suffix, packer):
    whole = packer.compress(VAL.read_bytes())
    swollen = packer.compress(b"oak\ttree\n" + bytes(2**20)) * (expansion_limit(0) >> 20)
    files = {"whole": whole, "cut": whole[:-9], "plain": VAL.read_bytes(), "swollen": swollen}
    for name, content in files.items():
        (tmp_path / f"{name}.tsv.{suffix}").write_bytes(content)

    done = score_files(tmp_path / f"*.{suffix}", output := tmp_path / "out")

    assert (done.files, done.bad_files, done.bad_rows) == (4, 3, 0)
    assert {file.name for file in output.iterdir()} == {DEAD_LETTERS, "whole.predictions.tsv"}
    letters = map(json.loads, (output / DEAD_LETTERS).read_text().splitlines())
    cut, plain, swollen = sorted(letter["reason"] for letter in letters)
    assert cut.startswith(f"{tmp_path}/cut.tsv.{suffix}: damaged or cut short")
    assert plain.startswith(f"{tmp_path}/plain.tsv.{suffix}: ")
    assert swollen == f"{tmp_path}/swollen.tsv.{suffix}: unpacks to over 100 times its size"


@pytest.mark.parametrize("room", [100, 600])  # for neither the copy of the pairs, nor their scores
def test_a_full_disk_fails_the_job_and_spares_earlier_predictions(tmp_path, room):
    (earlier := tmp_path / "val.predictions.tsv").write_text("earlier")
    with disk_full_after(room), pytest.raises(TaxorelError, match="cannot write"):
        score_files(VAL, tmp_path)
    assert earlier.read_text() == "earlier"
    assert not (tmp_path / DEAD_LETTERS).exists()
    assert score_files(VAL, tmp_path).bad_files == 0
    assert len(earlier.read_text().splitlines()) == len(VAL.read_text().splitlines())


def test_an_output_folder_that_is_a_file_is_refused(tmp_path):
    (file := tmp_path / "out").write_text("earlier")
    with pytest.raises(TaxorelError, match=f"^{file}.*: cannot write"):
        score_files(VAL, file)
    assert file.read_text() == "earlier"
