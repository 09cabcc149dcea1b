import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st
from small_models import TRAIN, VAL, example_dictionary

import taxorel_tf
from taxorel_tf.backend import tf
from taxorel_tf.checkpoint import SHIPPED
from taxorel_tf.formats.pairs import read_pairs
from taxorel_tf.models.backbones import Backbone, fetch_backbone
from taxorel_tf.models.encoder_inputs import EncoderInputs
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


def test_ids_and_vectors_are_those_of_sentence_transformers(shipped):
    # Recorded with benchmarks/peers/sentence_encoder.py --reference.
    ids = "101 7668 1024 1037 2235 4825 1005 1055 3416 1011 2723 9686 20110 2080 3347 1012 102"
    start = [0.03, 0.0252, -0.0195, 0.0604, -0.0509, 0.0313, 0.0369, 0.0345]
    text = "Café", "A small restaurant's 2nd-floor espresso bar."
    inputs = EncoderInputs(shipped.classifier.tokenizer, [text])
    assert (inputs.take(np.array([0]))["piece_ids"][0] - 1).tolist() == list(map(int, ids.split()))
    # A component is about 0.05, and the backbone runs in 8 bits.
    np.testing.assert_allclose(
        shipped.classifier.encode(inputs)["meaning"][0, :8], start, atol=8e-3
    )


@pytest.mark.parametrize("kind", ["BertBackbone", "RobertaBackbone", "DistilBertBackbone"])
def test_a_backbone_computes_what_keras_hubs_own_does(kind, small_backbone, tmp_path):
    import keras_hub

    theirs = getattr(keras_hub.models, kind)(50, 2, 2, 16, 32)
    random = np.random.default_rng(0)
    theirs.set_weights([random.normal(0, 0.3, weight.shape) for weight in theirs.weights])
    theirs.save_to_preset(str(tmp_path))
    shutil.copy(small_backbone / "tokenizer.json", tmp_path)
    options, arrays = fetch_backbone(str(tmp_path))
    ours = Backbone(options, name="backbone")
    ours.set_weights([arrays[weight.path] for weight in ours.weights])

    ids = np.array([[3, 9, 20, 41, 4], [3, 50, 4, 0, 0]], np.int32)
    given = {"token_ids": (ids - 1).clip(0), "padding_mask": ids > 0, "segment_ids": ids * 0}
    states = theirs({name: given[name] for name in theirs.input})
    expected = states["sequence_output"] if kind == "BertBackbone" else states
    np.testing.assert_allclose(ours(ids)[ids > 0], expected[ids > 0], atol=1e-3)


def save_hub_roberta(folder, **config):
    """A RoBERTa of one block, in the Hugging Face layout. Returns its segment's vector."""
    block = "encoder.layer.0"
    norms = ["embeddings", f"{block}.attention.output", f"{block}.output"]
    dense = [f"attention.self.{part}" for part in ("query", "key", "value")]
    dense += ["attention.output.dense", "intermediate.dense", "output.dense"]
    shapes = {
        "embeddings.word_embeddings.weight": (9, 8),
        "embeddings.position_embeddings.weight": (514, 8),
        "embeddings.token_type_embeddings.weight": (1, 8),
        **{f"{name}.LayerNorm.{part}": 8 for name in norms for part in ("weight", "bias")},
        **{f"{block}.{name}.weight": (8, 8) for name in dense},
        **{f"{block}.{name}.bias": 8 for name in dense},
    }
    random = np.random.default_rng(0)
    weights = {f"roberta.{name}": random.random(size, "f") for name, size in shapes.items()}
    safetensors.numpy.save_file(weights, folder / "model.safetensors")
    config |= {"model_type": "roberta", "vocab_size": 9, "max_position_embeddings": 514}
    config |= {"num_hidden_layers": 1, "num_attention_heads": 2, "hidden_dropout_prob": 0.1}
    config |= {"hidden_size": 8, "intermediate_size": 8}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text("{}")
    return weights["roberta.embeddings.token_type_embeddings.weight"][0]


def test_a_hub_backbone_keeps_what_keras_hub_drops_or_is_refused(tmp_path):
    segment = save_hub_roberta(tmp_path, layer_norm_eps=1e-12)
    options, arrays = fetch_backbone(str(tmp_path))
    assert options["backbone"]["epsilon"] == 1e-12
    assert np.array_equal(arrays["backbone/segments"], [segment, segment])

    save_hub_roberta(tmp_path, hidden_act="relu")
    with pytest.raises(taxorel_tf.TaxorelError, match="its hidden_act is relu"):
        fetch_backbone(str(tmp_path))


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
    assert (found["is_a"] > 0.5).tolist() == [True, True, False]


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


def test_init_base_takes_the_backbone_and_none_of_the_pretraining(shipped, tmp_path):
    base = taxorel_tf.train(
        **{"train": TRAIN, "val": VAL, "checkpoint": tmp_path / "m", "init": "base", "epochs": 1},
        dictionary=example_dictionary(),
    ).checkpoint.learned.arrays
    own = shipped.checkpoint.learned.arrays
    assert np.array_equal(base["backbone/vectors"], own["backbone/vectors"])
    assert np.abs(base["child/kernel"]).max() < 0.001 < np.abs(own["child/kernel"]).mean()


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
    is_piece = partly["piece_ids"] > 0
    expected = network.backbone(partly["piece_ids"])[is_piece]
    for kept in (partly, wholly):
        np.testing.assert_allclose(kept["states"][is_piece], expected, atol=0.02)


def test_the_shipped_model_is_small_enough_to_ship():
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) < 80_000_000


def test_the_shipped_model_gets_the_cases_that_bring_their_definitions(shipped):
    cases = read_pairs(Path(__file__).parent / "cases/relations.tsv")
    cases = cases[cases["x_definition"] != ""]
    assert shipped.predict(cases)["relation"].tolist() == cases["label"].tolist() != []
