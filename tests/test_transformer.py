from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from small_models import TRAIN, VAL, example_dictionary

import taxorel_tf
from taxorel_tf.backend import tf
from taxorel_tf.checkpoint import SHIPPED
from taxorel_tf.formats.pairs import read_pairs
from taxorel_tf.models.keras_classifier import KerasClassifier
from taxorel_tf.serving.graph_tokenizers import graph_tokenizer
from taxorel_tf.training.kept_states import KeptStates

ANIMAL_BAT, CLUB_BAT = "a furry mammal that flies at night", "a wooden club for hitting a ball"
MAMMAL, CLUB = "a warm-blooded animal that suckles its young", "a heavy stick for hitting"


def with_glossary(shipped, monkeypatch, rows):
    glossary = pd.DataFrame(rows, columns=["term", "definition"])
    monkeypatch.setattr(
        shipped, "dictionary", taxorel_tf.Dictionary(glossary=glossary, wordnet=False)
    )
    return shipped


@pytest.mark.parametrize(("name", "tolerance"), [("shipped", 0.06), ("own", 0.005)])
def test_the_compiled_model_answers_as_the_keras_one(shipped, trained, name, tolerance):
    model = shipped if name == "shipped" else trained("transformer")
    pairs = example_dictionary().define(read_pairs(TRAIN), 8)
    compiled, in_keras = (
        classifier.classify(pairs)
        for classifier in (model.classifier, KerasClassifier(model.network, 8))
    )
    assert not isinstance(model.classifier, KerasClassifier)
    np.testing.assert_allclose(compiled.probabilities, in_keras.probabilities, atol=tolerance)
    assert np.abs(compiled.probabilities - in_keras.probabilities).mean() < tolerance / 30
    np.testing.assert_array_equal(compiled.x_sense, in_keras.x_sense)


def test_the_shipped_models_score_does_not_depend_on_the_other_rows():
    pairs = read_pairs(TRAIN)
    together = taxorel_tf.load(dictionary=example_dictionary()).predict(pairs)["is_a"]
    model = taxorel_tf.load(dictionary=example_dictionary())
    alone = [model.predict(pairs.iloc[[row]])["is_a"][0] for row in range(len(pairs))]
    np.testing.assert_allclose(alone, together, atol=5e-5)


def test_forgetting_encodings_changes_no_score(trained, monkeypatch):
    expected = trained("transformer").predict(VAL)["is_a"]
    monkeypatch.setattr("taxorel_tf.models.network_classifier._REMEMBERED_BYTES", 10_000)
    model, pairs = taxorel_tf.load(trained("transformer").folder), read_pairs(VAL)
    model.dictionary = example_dictionary()
    found = [model.predict(pairs.iloc[[row]])["is_a"][0] for row in range(len(pairs))]
    np.testing.assert_allclose(found, expected, atol=5e-5)


@pytest.fixture(scope="module")
def tokenizers(shipped):
    own = shipped.classifier.tokenizer
    strings = tf.TensorSpec([None], tf.string)
    return own, tf.function(graph_tokenizer(own).__call__, [strings, strings], autograph=False)


TEXTS = st.text(
    st.characters(exclude_categories=["Cs", "Cn", "Co"]) | st.sampled_from("aeiost -'"), max_size=60
)


@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=8))
def test_the_graph_tokenises_as_the_backbones_own_tokenizer(tokenizers, senses):
    own, in_graph = tokenizers
    terms, definitions = zip(*senses, strict=True)
    found = in_graph(tf.constant(terms), tf.constant(definitions))
    for name, ids in own(terms, definitions).items():
        assert [np.trim_zeros(row).tolist() for row in found[name].numpy()] == [
            np.trim_zeros(row).tolist() for row in ids
        ]


def test_senses_are_chosen_for_the_pair_unless_the_user_gives_one(shipped, monkeypatch):
    rows = [("bat", ANIMAL_BAT), ("bat", CLUB_BAT), ("mammal", MAMMAL), ("club", CLUB)]
    pairs = [{"x": "bat", "y": y} for y in ("mammal", "club")]
    pairs.append({"x": "bat", "x_definition": CLUB_BAT, "y": "mammal"})
    found = with_glossary(shipped, monkeypatch, rows).predict(pairs)
    assert found["x_definition"].tolist() == [ANIMAL_BAT, CLUB_BAT, CLUB_BAT]
    assert found["is_a"][:2].min() > found["is_a"][2]


def test_more_senses_alone_raise_no_score(shipped, monkeypatch):
    scores = [
        with_glossary(
            shipped, monkeypatch, [("bat", ANIMAL_BAT)] * count + [("club", CLUB)] * count
        ).predict([("bat", "club")])["is_a"][0]
        for count in (1, 6)
    ]
    assert scores[1] == pytest.approx(scores[0], rel=1e-3)


def test_text_that_the_model_cannot_read_is_marked(shipped):
    pairs = [{"x": x, "y": "tree"} for x in ("дуб", "橡树", "?!", "chêne")]
    found = shipped.predict([*pairs, {"x": "дуб", "x_definition": "an oak", "y": "tree"}])
    assert (found["relation"] == "unreadable").tolist() == [True, True, True, False, False]
    measures = taxorel_tf.evaluate([("дуб", "tree", "unrelated")], checkpoint=shipped)
    assert (measures["unreadable"], measures["accuracy"]) == (1, 0)
    assert found["is_a"].isna().tolist() == [True, True, True, False, False]


def test_fine_tuning_keeps_what_the_shipped_model_knows_under_new_labels(tmp_path):
    names = {"is_a": "narrower", "has_kind": "broader", "sibling": "else", "unrelated": "else"}
    train, val = (pd.read_csv(file, sep="\t").replace({"label": names}) for file in (TRAIN, VAL))
    model = taxorel_tf.train(
        train=train, val=val, checkpoint=tmp_path / "m", dictionary=example_dictionary(), epochs=1
    )
    assert model.predict(val)["relation"].tolist() == val["label"].tolist()


def test_a_backbone_changes_only_when_it_is_tuned(fit, trained, tmp_path):
    name = "backbone/block_0/narrow/kernel"
    tuned = fit(tmp_path / "m", "transformer", tune_backbone=True, learning_rate=0.01, epochs=1)
    frozen = trained("transformer").checkpoint.learned.arrays[name]
    assert np.abs(tuned.checkpoint.learned.arrays[name] - frozen).max() > 0.005


def test_the_state_cache_returns_the_backbones_states(trained, tmp_path, monkeypatch):
    monkeypatch.setenv("TAXOREL_STATE_CACHE", str(tmp_path))
    network = trained("transformer").network
    texts = [("elm", "a tree"), ("robin", "a small bird"), ("oak", "a tree")]
    KeptStates(network, texts[1:2])
    partly = KeptStates(network, texts).take(np.arange(3))
    monkeypatch.setattr("taxorel_tf.training.kept_states.compile_backbone", None)
    wholly = KeptStates(network, texts).take(np.arange(3))
    is_token = partly["piece_ids"] > 0
    expected = network.backbone(partly["piece_ids"])[is_token]
    for kept in (partly, wholly):
        np.testing.assert_allclose(kept["states"][is_token], expected, atol=0.02)


def test_the_shipped_model_is_small_enough_to_ship():
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) < 80_000_000


def test_the_shipped_model_gets_the_cases_that_bring_their_definitions(shipped):
    cases = read_pairs(Path(__file__).parent / "cases/relations.tsv")
    cases = cases[cases["x_definition"] != ""]
    assert shipped.predict(cases)["relation"].tolist() == cases["label"].tolist() != []
