"""Small models of every architecture, each trained once, and a way to run the command."""

import sys
from collections import namedtuple
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from missing_extras import skip_if_missing
from small_backbones import write_backbone

import taxorel_tf
from taxorel_tf.checkpoint import SHIPPED
from taxorel_tf.cli.main import run
from taxorel_tf.formats.vectors import write_vectors
from taxorel_tf.language.text import words
from taxorel_tf.models import ARCHITECTURES

EXAMPLES = Path(__file__).parents[1] / "examples"
TRAIN, VAL, GLOSSARY = (EXAMPLES / f"{name}.tsv" for name in ("train", "val", "glossary"))
SMALL = {"units": 6, "channels": 10, "batch_size": 16}
WORDS = sorted({*words(GLOSSARY.read_text()), "sea bird", "sea bird with", "درخت", "کتابها"})

Outcome = namedtuple("Outcome", "status out err")


def example_dictionary():
    return taxorel_tf.Dictionary(glossary=GLOSSARY, wordnet=False)


@pytest.fixture(scope="session")
def vectors(tmp_path_factory):
    file = tmp_path_factory.mktemp("vectors") / "vectors.txt"
    write_vectors(WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 12)), file)
    return file


@pytest.fixture(scope="session")
def small_backbone(tmp_path_factory):
    """The folder of an untrained one-layer BERT whose vocabulary is the examples' words."""
    folder = tmp_path_factory.mktemp("backbone")
    write_backbone(folder, WORDS)
    return folder


@pytest.fixture(scope="session")
def fit(vectors, small_backbone):
    """`fit(checkpoint, architecture, **settings)` trains a small model on the examples."""

    def fit(checkpoint, architecture="paper", **settings):
        own = {"backbone": small_backbone} if ARCHITECTURES[architecture].has_backbone else {}
        usual = {"train": TRAIN, "val": VAL, "vectors": vectors, "epochs": 2, **SMALL, **own}
        return taxorel_tf.train(
            checkpoint=checkpoint,
            architecture=architecture,
            dictionary=example_dictionary(),
            **usual | settings,
        )

    return fit


@pytest.fixture(scope="session")
def trained(fit, tmp_path_factory):
    """`trained(architecture)` is a model that tests share, and so must not change."""
    return cache(lambda name: fit(tmp_path_factory.mktemp(name) / "model", name))


@pytest.fixture(scope="session")
def shipped():
    return taxorel_tf.load(SHIPPED, dictionary=taxorel_tf.Dictionary(wordnet=False))


@pytest.fixture
def taxorel(monkeypatch, capsys):
    """Runs the command in this process, where TensorFlow is loaded already."""

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["taxorel", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            run()
        outcome = Outcome(stop.value.code or 0, *capsys.readouterr())
        skip_if_missing(outcome.err)
        return outcome

    return command
