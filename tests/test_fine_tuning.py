import logging
import shutil
from pathlib import Path

import numpy as np
import pytest
from small_models import TRAIN, VAL, example_dictionary

import taxorel_tf
from taxorel_tf.checkpoint import SHIPPED
from taxorel_tf.checkpoint.curation import write_curation
from taxorel_tf.checkpoint.languages import MULTILINGUAL
from taxorel_tf.formats.pairs import read_pairs
from taxorel_tf.models.labels import RELATIONS, Labels
from taxorel_tf.training.fine_tuning import report_outcome, transitions

CASES = Path(__file__).parent / "cases/relations.tsv"


def labels_of(*names):
    return Labels(list(names), {name.casefold(): n for n, name in enumerate(names)})


def test_a_run_that_only_does_harm_keeps_the_starting_model_and_its_curation(tmp_path, caplog):
    caplog.set_level(logging.INFO, "taxorel_tf")
    start = shutil.copytree(SHIPPED, tmp_path / "start")
    write_curation({"own_job": {"threshold": 0.25}}, start)
    model = taxorel_tf.train(
        **{"train": TRAIN, "val": VAL, "checkpoint": tmp_path / "model", "start_from": start},
        **{"dictionary": example_dictionary(), "epochs": 1, "learning_rate": 0.3},
    )
    run = model.checkpoint.provenance["model"]
    assert (run["epochs"], run["best_epoch"]) == (1, 0)
    assert taxorel_tf.evaluate(VAL, checkpoint=model)["accuracy"] == run["start"]["val_accuracy"]
    assert model.checkpoint.curation["own_job"] == {"threshold": 0.25}
    assert model.checkpoint.provenance["settings"]["start_from"] == "start"
    assert "so its weights are kept" in caplog.text
    assert "no longer synonym, antonym, part_of, has_part" in caplog.text

    others = read_pairs(CASES).query("x_definition != ''")
    before = taxorel_tf.load(start, dictionary=example_dictionary()).predict(others)
    np.testing.assert_allclose(model.predict(others)["is_a"], before["is_a"], atol=0.1)


def test_a_relation_that_the_pairs_lack_does_not_become_is_a():
    labels, targets = labels_of("Hyper", "Sibling", "random"), np.array([0, 1, 2] * 10)
    predicted = np.full((len(targets), len(RELATIONS)), 0.005)
    predicted[np.arange(len(targets)), np.array([1, 3, 0])[targets]] = 0.965
    renamed = dict(zip(RELATIONS, transitions(predicted, targets, labels), strict=True))
    assert [renamed[name].argmax() for name in ("is_a", "sibling", "synonym")] == [0, 1, 2]
    assert renamed["synonym"][0] < 0.02


def test_a_better_epoch_is_shown_beside_the_start_with_a_warning_if_validation_is_small(caplog):
    caplog.set_level(logging.INFO, "taxorel_tf")
    start = {"val_accuracy": 0.75, "val_f1": 0.5}
    run = {"best_epoch": 2, "val_accuracy": 1.0, "val_f1": 1.0, "start": start}
    report_outcome(run, labels_of(*RELATIONS), 16)
    assert caplog.messages[:2] == [
        "Starting model  val_accuracy 0.7500  val_f1 0.5000",
        "New model       val_accuracy 1.0000  val_f1 1.0000",
    ]
    assert [message[:27] for message in caplog.messages[2:]] == ["16 validation pairs are too"]


def test_pairs_in_another_language_start_from_the_multilingual_model(tmp_path, monkeypatch):
    def stop(training, validation, labels, settings, *rest):
        assert settings.start_from == str(MULTILINGUAL)
        assert {sense.source for sense in training.pairs.senses} == {"term"}
        raise KeyboardInterrupt

    monkeypatch.setattr("taxorel_tf.training.networks.fit_network", stop)
    pairs = [("Gift", "Substanz", "is_a"), ("Gift", "Geschenk", "unrelated")]
    with pytest.raises(KeyboardInterrupt):
        taxorel_tf.train(train=pairs, val=pairs, checkpoint=tmp_path / "model", language="de")
