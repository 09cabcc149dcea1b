import io
import json
import os
import pydoc
import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from small_models import EXAMPLES, GLOSSARY, TRAIN, VAL, example_dictionary

import taxorel_tf
from taxorel_tf.formats.outputs import write_table
from taxorel_tf.formats.pairs import read_pairs

OWN_DEFINITIONS = (f"--glossary={GLOSSARY}", "--nowordnet")


@pytest.fixture
def checkpoint(trained):
    return f"--checkpoint={trained('paper').folder}"


def test_predict_shows_the_definitions_and_their_sources(taxorel, checkpoint, wordnet):
    status, out, _ = taxorel("predict", "Oaks", "tree", "--y_definition=a big plant", checkpoint)
    [row] = pd.read_csv(io.StringIO(out), sep="\t").to_dict("records")
    assert status == 0
    assert list(row)[:4] == ["x", "y", "is_a", "relation"]
    assert list(row.values())[4:] == ["a tree that bears acorns", "a big plant", "wordnet", "given"]


def test_the_command_and_python_agree_row_for_row(taxorel, checkpoint, trained, tmp_path):
    output = tmp_path / "out.jsonl"
    assert taxorel("predict", f"--pairs={VAL}", f"--output={output}", checkpoint, *OWN_DEFINITIONS)[
        :2
    ] == (0, "")
    expected = trained("paper").predict(VAL)
    pd.testing.assert_frame_equal(
        pd.read_json(output, lines=True), expected, atol=1e-6, check_dtype=False
    )


def test_a_baseline_trains_and_is_evaluated_by_the_same_commands(taxorel, vectors, tmp_path):
    model = f"--checkpoint={tmp_path / 'svm'}"
    data = (f"--train={TRAIN}", f"--val={VAL}", f"--vectors={vectors}", "--positive=is_a")
    assert taxorel("train", "--architecture=word2vec_svm", model, *data).status == 0
    assert (
        taxorel("evaluate", f"--pairs={VAL}", model, f"--output={tmp_path / 'm.json'}").status == 0
    )
    measures = json.loads((tmp_path / "m.json").read_text())
    assert (measures["pairs"], measures["terms_covered"]) == (16, measures["terms"])
    assert {"f1", "average_precision", "f1_at_200", "mean_f1", "y_only_f1"} <= measures.keys()
    refusal = taxorel("export", model, f"--output={tmp_path / 'export'}")
    assert (refusal.status, "not a Keras model" in refusal.err) == (2, True)


def test_positive_makes_a_many_label_model_binary(trained):
    model = trained("paper")
    measures = taxorel_tf.evaluate(VAL, checkpoint=model, positive="is_a")
    right = (model.predict(VAL)["is_a"] > 0.5) == (pd.read_csv(VAL, sep="\t")["label"] == "is_a")
    assert measures["accuracy"] == right.mean()


@pytest.mark.parametrize(
    ("command", "text", "message"),
    [
        ("predict", None, "in.tsv: No such file"),
        ("predict", "x\tlabel\noak\ta\n", "in.tsv, row 1: the column 'y' is missing"),
        ("predict", "x\ty\noak\ttree\n\ttree\n", "in.tsv, row 3: 'x' is empty"),
        ("evaluate", "oak\ttree\tis_a\nelm\ttree\tkin\n", "in.tsv, row 2: unknown label 'kin'"),
        ("evaluate", "oak\ttree\tyes\n", "say with --positive which mean is-a"),
    ],
)
def test_bad_input_gives_one_line_and_spares_the_output(
    taxorel, checkpoint, tmp_path, command, text, message
):
    if text:
        (tmp_path / "in.tsv").write_text(text)
    (output := tmp_path / "out.tsv").write_text("earlier")
    status, out, err = taxorel(
        command, f"--pairs={tmp_path / 'in.tsv'}", f"--output={output}", checkpoint
    )
    assert (status, out, err.count("\n"), output.read_text()) == (2, "", 1, "earlier")
    assert message in err


@pytest.mark.parametrize(
    "arguments",
    [
        (),
        ("predict",),
        ("predict", "oak"),
        ("predict", "a", "b", "--nonsense"),
        ("predict", "oak", "tree", f"--pairs={VAL}"),
        ("train",),
        ("predict", "caf\udce9", "shop"),
    ],
)
def test_bad_usage_gives_one_line(taxorel, arguments):
    status, _, err = taxorel(*arguments)
    assert (status, err.count("\n")) == (2, 1)


def test_an_output_never_replaces_an_input(taxorel, checkpoint, tmp_path):
    pairs = shutil.copy(VAL, tmp_path)
    assert taxorel("predict", f"--pairs={pairs}", f"--output={pairs}", checkpoint).status == 2
    assert (tmp_path / VAL.name).read_text() == VAL.read_text()


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("weights.safetensors", lambda data: data[:-1] + bytes([data[-1] ^ 1]), "damaged"),
        ("vocabulary.json", lambda data: b"", "damaged"),
        ("config.json", lambda data: data[:50], "damaged"),
        ("config.json", lambda data: data.replace(b'"units": 6', b'"units": 7'), "damaged"),
        ("config.json", lambda data: data.replace(b'"is_a": 1', b'"is_a": 9'), "damaged"),
        ("config.json", lambda data: data.replace(b'"is_a"', b'"is_b"'), "damaged"),
        ("config.json", lambda data: data.replace(b'version": 2', b'version": 3'), "upgrade"),
    ],
)
def test_a_damaged_checkpoint_is_refused(taxorel, trained, tmp_path, file, damage, message):
    folder = shutil.copytree(trained("paper").folder, tmp_path / "model")
    (folder / file).write_bytes(damage((folder / file).read_bytes()))
    status, _, err = taxorel("predict", "a", "b", f"--checkpoint={folder}", "--nowordnet")
    assert (status, err.count("\n")) == (2, 1)
    assert str(folder) in err
    assert message in err


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr("taxorel_tf.formats.tables.ROWS_PER_CHUNK", 5)


@pytest.mark.parametrize("name", ["out.tsv", "out.csv", "out.json", "out.jsonl", None])
def test_a_streamed_file_equals_one_scored_whole(taxorel, small_chunks, tmp_path, name):
    whole = tmp_path / "whole" / (name or "out.tsv")
    write_table(taxorel_tf.load(dictionary=example_dictionary()).predict(VAL), whole)
    output = [f"--output={tmp_path / name}"] if name else []
    out = taxorel("predict", f"--pairs={VAL}", *output, *OWN_DEFINITIONS).out
    assert ((tmp_path / name).read_text() if name else out) == whole.read_text()


@pytest.mark.parametrize("to_file", [True, False])
def test_a_bad_last_row_leaves_no_output(taxorel, small_chunks, tmp_path, to_file):
    (pairs := tmp_path / "in.tsv").write_text("oak\ttree\n" * 99 + "\ttree\n")
    output = [f"--output={tmp_path / 'out.tsv'}"] if to_file else []
    status, out, err = taxorel("predict", f"--pairs={pairs}", *output, "--nowordnet")
    assert (status, out, list(tmp_path.iterdir())) == (2, "", [pairs])
    assert "in.tsv, row 100: 'x' is empty" in err


def test_a_file_with_no_pairs_gives_the_usual_header(taxorel, tmp_path):
    (tmp_path / "in.tsv").write_text("x\ty\n")
    header, _ = taxorel("predict", "oak", "tree", "--nowordnet").out.splitlines(keepends=True)
    assert taxorel("predict", f"--pairs={tmp_path / 'in.tsv'}")[:2] == (0, header)


def test_pairs_may_come_through_a_pipe(taxorel):
    reading, writing = os.pipe()
    os.write(writing, VAL.read_bytes())
    os.close(writing)
    piped = taxorel("predict", f"--pairs=/dev/fd/{reading}", *OWN_DEFINITIONS)
    os.close(reading)
    assert piped[:2] == (0, taxorel("predict", f"--pairs={VAL}", *OWN_DEFINITIONS).out)


def test_a_loaded_model_can_be_given_another_dictionary(shipped):
    other = taxorel_tf.load(shipped, dictionary=example_dictionary())
    sources = [model.predict([("robin", "bird")])["x_source"][0] for model in (other, shipped)]
    assert sources == ["glossary", "term"]


def test_pythons_help_lists_the_jobs():
    assert re.search(r"audit\(\s*taxonomy", pydoc.plain(pydoc.render_doc(taxorel_tf)))


def test_probabilities_alone_agree_with_predictions(shipped):
    pairs = read_pairs([("oak", "tree"), ("درخت", "tree")])
    readable, unreadable = shipped.probabilities(pairs)
    assert readable @ shipped.labels.is_a == pytest.approx(shipped.predict(pairs)["is_a"][0])
    assert not unreadable.any()


def output_and_imports(*arguments, **variables):
    command = [sys.executable, "-X", "importtime", "-m", "taxorel_tf", *arguments]
    done = subprocess.run(command, capture_output=True, check=True, env=os.environ | variables)
    return done.stdout.decode(), {line.split()[-1] for line in done.stderr.decode().splitlines()}


HEAVY = {"tensorflow", "keras", "nltk", "gensim", "scipy", "sklearn", "rdflib", "openpyxl"}


def test_help_loads_no_model_runtime():
    out, imports = output_and_imports("train", "--help")
    assert "--learning_rate" in out
    assert imports & {*HEAVY, "onnxruntime", "pandas", "numpy", "absl"} == {"absl"}


def test_the_shipped_model_predicts_without_tensorflow_and_in_any_locale():
    arguments = ("predict", "oak", "tree", "--x_definition=a café tree", "--nowordnet")
    out, imports = output_and_imports(*arguments, PYTHONIOENCODING="ascii")
    assert "a café tree" in out
    assert imports & {*HEAVY, "onnxruntime"} == {"onnxruntime"}


def test_the_runtime_keeps_no_telemetry(tmp_path, monkeypatch):
    for name in ("ORT_DISABLE_TELEMETRY", "XDG_CACHE_HOME", "CI"):  # it is off by itself in CI
        monkeypatch.delenv(name, raising=False)
    output_and_imports("predict", "oak", "tree", "--nowordnet", HOME=str(tmp_path))
    assert not list(tmp_path.rglob(".onnxruntime"))


def test_the_example_runs_quietly_on_its_own_definitions():
    command = [sys.executable, "-m", "taxorel_tf", "predict", f"--pairs={EXAMPLES / 'pairs.tsv'}"]
    command.append("--nowordnet")  # so that not even a fault can start a download
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stderr == "Language: en (identified from the text). Model: English\n"
    predictions = pd.read_csv(io.StringIO(done.stdout), sep="\t")
    assert {*predictions["x_source"], *predictions["y_source"]} == {"given"}
    assert (predictions["is_a"] > 0.5).tolist() == [True, False, False, False, False, True]
