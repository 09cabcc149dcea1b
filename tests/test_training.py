import shutil

import numpy as np
import pandas as pd
import pytest
from small_models import TRAIN, VAL
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator

import taxorel_tf
from taxorel_tf import TaxorelError
from taxorel_tf.formats.pairs import read_pairs
from taxorel_tf.formats.vectors import read_vectors
from taxorel_tf.training.tensorboard import Dashboard


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_it_learns_without_vectors_and_stops_early(fit, tmp_path):
    model = fit(tmp_path / "model", vectors=None, positive="IS_A", val=TRAIN, epochs=60, patience=8)
    measures = taxorel_tf.evaluate(TRAIN, checkpoint=model)
    assert measures["accuracy"] > 0.75  # the share of negatives
    run = model.checkpoint.provenance["model"]
    assert run["val_accuracy"] == measures["accuracy"]
    assert run["epochs"] == min(60, run["best_epoch"] + 8)
    assert set(model.predict(VAL)["relation"]) == {"is_a", "not_is_a"}


def test_an_interrupted_run_spares_the_old_model_and_resumes_to_the_same_weights(
    fit, trained, tmp_path, monkeypatch
):
    target = tmp_path / "model"
    shutil.copytree(trained("eoann_cnn").folder, target)
    before, logged, log = contents(target), [], Dashboard.log

    def log_and_interrupt_once(dashboard, epoch, *rest):
        logged.append(epoch)
        if logged == [1, 2]:
            raise KeyboardInterrupt
        log(dashboard, epoch, *rest)

    monkeypatch.setattr(Dashboard, "log", log_and_interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        fit(target)
    assert contents(target) == before

    resumed = fit(target).checkpoint
    assert logged == [1, 2, 2]
    assert list(tmp_path.iterdir()) == [target]
    straight = trained("paper").checkpoint
    assert resumed.provenance["model"] == pytest.approx(straight.provenance["model"], abs=1e-6)
    for name, weight in straight.learned.arrays.items():
        np.testing.assert_allclose(resumed.learned.arrays[name], weight, atol=1e-6)


@pytest.mark.parametrize(("epochs", "then"), [(2, [2]), (3, [1, 2])])
def test_a_run_on_a_schedule_resumes_only_from_one_of_its_length(
    fit, trained, tmp_path, monkeypatch, epochs, then
):
    straight, logged = trained("cross_encoder").checkpoint.provenance["model"], []

    def log_and_interrupt_once(dashboard, epoch, *rest):
        logged.append(epoch)
        if logged == [1, 2]:
            raise KeyboardInterrupt

    monkeypatch.setattr(Dashboard, "log", log_and_interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        fit(tmp_path / "model", "cross_encoder", epochs=epochs)

    resumed = fit(tmp_path / "model", "cross_encoder").checkpoint.provenance["model"]
    assert logged[2:] == then
    assert resumed == pytest.approx(straight, abs=1e-6)


def test_enough_validation_pairs_calibrate_the_probabilities(fit, tmp_path):
    pairs = read_pairs(VAL)
    # Training has one is-a pair in four.
    mostly_is_a = pd.concat([pairs] * 2 + [pairs[pairs["label"] == "is_a"]] * 50)
    model = fit(tmp_path / "model", "transformer", val=mostly_is_a, positive="is_a", epochs=1)
    share = (mostly_is_a["label"] == "is_a").mean()
    assert model.predict(mostly_is_a)["is_a"].mean() == pytest.approx(share, abs=0.03)


def test_word_vectors_stay_frozen(trained, vectors):
    stored = trained("paper").checkpoint.learned.arrays["embedding/vectors"]
    assert np.array_equal(stored, read_vectors(vectors).matrix)


@pytest.mark.parametrize("architecture", ["paper", "transformer"])
def test_tensorboard_gets_curves_hyperparameters_and_heat_maps(trained, architecture):
    events = EventAccumulator(str(trained(architecture).folder / "logs/model")).Reload()
    assert set(events.ActivePlugins()) == {"scalars", "hparams", "pr_curves", "images"}
    assert [event.step for event in events.Tensors("validation/f1")] == [1, 2]
    assert events.Tensors("attention")[-1].tensor_proto.string_val[2].startswith(b"\x89PNG")


def test_other_peoples_files_are_never_replaced(fit, trained, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(TaxorelError, match="is not a checkpoint"):
        fit(tmp_path)
    shutil.copytree(trained("paper").folder, tmp_path, dirs_exist_ok=True)
    with pytest.raises(TaxorelError, match=r"notes\.txt: would be lost"):
        fit(tmp_path)
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"positive": "hyper"}, "no row has the positive label 'hyper'"),
        ({"val": [("a", "b", "is_a"), ("a", "c", "kin")]}, "row 2: unknown label 'kin'"),
        ({"train": [("a", "b", "is_a")]}, "two classes"),
        ({"epoch": 2}, "unknown setting 'epoch'"),
        ({"vocabulary_from": "gone.tsv"}, "gone.tsv: No such file"),
        ({"dropout": 1}, "dropout must be below 1"),
        ({"init": "shipped"}, "init=shipped continues the shipped model"),
        ({"backbone": "bert"}, "has no backbone"),
    ],
)
def test_bad_training_input_is_refused_before_anything_is_written(fit, tmp_path, settings, message):
    with pytest.raises(TaxorelError, match=message):
        fit(tmp_path / "model", **settings)
    assert not any(tmp_path.iterdir())
