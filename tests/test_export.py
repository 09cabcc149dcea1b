"""Exports, run by the C++ loader that TF Serving uses."""

import json
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
import requests
from cpp_loader import LoaderError
from google.protobuf import text_format
from miniature_wordnet import use_nltk_data
from served_models import MODEL_PATH, Served, listening
from small_models import EXAMPLES, GLOSSARY
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog
from tensorflow_serving.config.model_server_config_pb2 import ModelServerConfig

import taxorel_tf
from taxorel_tf.backend import tf
from taxorel_tf.checkpoint import SHIPPED
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.formats.pairs import read_pairs
from taxorel_tf.models import ARCHITECTURES
from taxorel_tf.models.keras_classifier import KerasClassifier
from taxorel_tf.serving.client import Client
from taxorel_tf.serving.graph_memory import Memory
from taxorel_tf.serving.integer_dense import has_integer_products

COLUMNS = ["x", "y", "x_definition", "y_definition"]
PAIRS = pd.DataFrame(
    [
        ("robin", "Birds", "", ""),
        ("bat", "Field-Mice", "", " "),
        ("zorble", "quux\u00a0thing", "", "A sea bird with [SEP] a naïve 12% beak"),
        ("كتاب\u200cها", "درخت", "", ""),
        ("Café İß 中文", "tree", "long " * 400, "x" * 150 + " ✓ tool"),
        ("robin", "Birds", "", ""),
    ],
    columns=COLUMNS,
)
# The most by which `predict` moves a probability, as it rounds a `transformer`'s states to 8 bits.
ROUNDED = 0.05


@pytest.fixture(scope="module")
def exported(trained, wordnet_folder, tmp_path_factory):
    """`exported(architecture or "shipped")` is a model and its export.

    The shipped model predicts in 8 bits, as it does for users. The others run in Keras.
    """

    @cache
    def exported(name, onednn=False):
        folder = SHIPPED if name == "shipped" else trained(name).folder
        model = taxorel_tf.load(folder, dictionary=taxorel_tf.Dictionary(glossary=GLOSSARY))
        if name != "shipped":
            model.classifier = KerasClassifier(model.network, model.classifier.max_senses)
        with pytest.MonkeyPatch.context() as patch:
            # Where it sees a GPU, Keras may write cuDNN's operations, which no CPU can load.
            patch.setattr(
                import_module("keras.src.backend.tensorflow.rnn"), "_is_gpu_available", lambda: True
            )
            output = tmp_path_factory.mktemp(name)
            return model, Served(taxorel_tf.export(output, checkpoint=model, onednn=onednn))

    with pytest.MonkeyPatch.context() as patch:
        use_nltk_data(patch, wordnet_folder)
        yield exported


def assert_served_as_predicted(model, served, pairs, tolerance=1e-4):
    answer = served(pairs)
    expected, probabilities = model.score(read_pairs(pairs))
    np.testing.assert_allclose(answer["is_a"], expected["is_a"].fillna(0), atol=tolerance)
    np.testing.assert_allclose(answer["probabilities"], probabilities, atol=tolerance)
    for name in ("relation", "x_source", "y_source", "y_definition"):
        assert [text.decode() for text in answer[name]] == expected[name].tolist()


def assert_survives_any_text(served):
    hostile = [b"", b"\xff\xfe\x00", b" ", b"word " * 100_000, b"robin"]
    answer = served(dict.fromkeys(COLUMNS, hostile))
    assert np.isfinite(answer["probabilities"]).all()
    alone = served(dict.fromkeys(COLUMNS, (b"ROBIN",)))  # read alike, but not remembered
    np.testing.assert_allclose(answer["is_a"][-1:], alone["is_a"], atol=1e-5)
    assert served(dict.fromkeys(COLUMNS, ()))["is_a"].shape == (0,)


def assert_needs_no_special_build(served):
    graph = served.meta.graph_def
    nodes = [
        *graph.node,
        *(node for function in graph.library.function for node in function.node_def),
    ]
    assert [node.op for node in nodes if node.op.startswith(("_", "Cudnn"))] == []
    assert b"_XlaMustCompile" not in graph.SerializeToString()


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_an_export_answers_as_its_network_does(exported, name):
    model, served = exported(name)
    assert_served_as_predicted(model, served, PAIRS)
    assert_survives_any_text(served)
    assert_needs_no_special_build(served)
    assert ("attention" in served.meta.signature_def) == model.network.has_attention


def test_the_shipped_models_export_is_small_and_answers_as_predict_does(exported):
    model, served = exported("shipped")
    assert_served_as_predicted(model, served, PAIRS, ROUNDED)
    assert_survives_any_text(served)
    assert_needs_no_special_build(served)
    assert sum(file.stat().st_size for file in served.folder.rglob("*")) < 150e6


@pytest.mark.skipif(not has_integer_products(), reason="this TensorFlow has no oneDNN")
def test_an_export_for_onednn_multiplies_in_8_bits_and_answers_alike(exported):
    model, served = exported("shipped", onednn=True)
    assert b"_MklQuantizedConv2D" in served.meta.SerializeToString()
    assert_served_as_predicted(model, served, PAIRS, ROUNDED)


def test_onednn_is_refused_where_it_would_do_nothing(exported, tmp_path):
    with pytest.raises(taxorel_tf.TaxorelError, match="is for `transformer`, not `eoann_cnn`"):
        taxorel_tf.export(tmp_path, checkpoint=exported("eoann_cnn")[0], onednn=True)


def test_pythons_loader_runs_the_shipped_models_export_too(exported):
    _, served = exported("shipped")
    loaded = tf.saved_model.load(str(served.folder))
    answer = loaded.signatures["serving_default"](**{c: tf.constant(PAIRS[c]) for c in COLUMNS})
    np.testing.assert_allclose(answer["is_a"], served(PAIRS)["is_a"], atol=ROUNDED)


def test_a_row_gets_the_same_answer_alone_and_among_others(exported):
    _, served = exported("shipped")
    glossary = pd.read_csv(GLOSSARY, sep="\t")[:12]
    pairs = PAIRS[:1].merge(glossary, "cross").assign(x_definition=glossary["definition"])
    # Capitals are read alike, but the server does not remember them as the same text.
    capitals = pairs.assign(x_definition=pairs["x_definition"].str.upper())
    alone = [served(capitals[row : row + 1])["probabilities"][0] for row in range(len(pairs))]
    np.testing.assert_allclose(served(pairs)["probabilities"], alone, atol=1e-5)


@pytest.mark.parametrize("name", ["paper", "transformer"])
def test_a_request_of_many_runs_keeps_its_order(exported, name):
    random, words = np.random.default_rng(0), GLOSSARY.read_text().split()
    texts = [" ".join(random.choice(words, random.integers(1, 200))) for _ in range(600)]
    pairs = pd.DataFrame({"x": "bat", "y": random.choice(words, 2500), "x_definition": ""})
    pairs["y_definition"] = ""
    pairs.loc[: len(texts) - 1, "x_definition"] = texts
    assert_served_as_predicted(*exported(name), pairs)


def test_inputs_of_unlike_lengths_are_refused(exported):
    three, one = ["oak", "owl", "cat"], ["tree"]
    with pytest.raises(LoaderError, match="Shapes of all inputs must match"):
        exported("paper")[1](dict(zip(COLUMNS, (three, one, three, one), strict=True)))


def test_eight_threads_each_get_their_own_answers(exported):
    model, served = exported("shipped")
    asked = [PAIRS[:2].assign(x=[f"owl {n}", f"carp {n // 2}"], y="animal") for n in range(8)]
    with ThreadPoolExecutor(8) as threads:
        answers = [answer["probabilities"] for answer in threads.map(served, asked)]
    _, expected = model.score(read_pairs(pd.concat(asked)))
    np.testing.assert_allclose(np.concatenate(answers), expected, atol=ROUNDED)


def test_encodings_are_remembered_up_to_a_capacity():
    memory = Memory({"length": tf.TensorSpec([None, 1], tf.int32)}, capacity=3)

    def computed_for(*keys):
        asked = []

        def compute(indices):
            asked.extend(keys[index] for index in indices.numpy())
            return {"length": tf.constant([[len(key)] for key in asked])}

        lengths = memory(tf.constant(keys), compute)["length"]
        assert lengths.numpy().tolist() == [[len(key)] for key in keys]
        return asked

    assert computed_for("oak", "tree") == ["oak", "tree"]
    assert computed_for("tree", "tulip", "oak") == ["tulip"]
    assert computed_for("tulip") == []
    assert computed_for("oak", "flower") == ["flower"]
    assert computed_for("oak") == ["oak"]


@pytest.mark.parametrize("name", ["paper", "transformer"])
def test_attention_is_the_chosen_senses_and_has_one_width(exported, name):
    model, served = exported(name)
    with listening(served.rest) as (url, _):
        got = Client(url, batch_size=4).attention(PAIRS)
    chosen = model.predict(PAIRS)
    for side in "xy":
        senses = [Sense(*texts, "") for texts in chosen[[side, f"{side}_definition"]].to_numpy()]
        tokens, weights = zip(*model.classifier.attention(senses), strict=True)
        assert got[f"{side}_tokens"].tolist() == list(tokens)
        np.testing.assert_allclose(
            np.concatenate(got[f"{side}_weights"]), np.concatenate(weights), atol=1e-5
        )
    # Serving joins the outputs of a request that it has split over several batches.
    answers = [served(PAIRS.iloc[[row]], "attention") for row in (0, 4)]
    assert len({values.shape for answer in answers for values in answer.values()}) == 1


@pytest.mark.parametrize("name", ["paper", "eoann"])
def test_the_warm_up_requests_run_every_signature(exported, name):
    _, served = exported(name)
    records = tf.data.TFRecordDataset(served.folder / "assets.extra/tf_serving_warmup_requests")
    warmed = set()
    for record in records.as_numpy_iterator():
        request = PredictionLog.FromString(record).predict_log.request
        columns = {name: tf.make_ndarray(tensor) for name, tensor in request.inputs.items()}
        assert sorted(columns) == sorted(COLUMNS)
        answer = served(columns, request.model_spec.signature_name)
        assert {len(values) for values in answer.values()} == {len(columns["x"])}
        warmed.add(request.model_spec.signature_name)
    assert warmed == set(served.meta.signature_def) - {"__saved_model_init_op"}


def test_the_client_gives_the_table_that_predict_gives(exported):
    model, served = exported("transformer")
    with listening(served.rest) as (url, posted):
        got = Client(url, batch_size=4).predict(PAIRS)
    expected = model.predict(PAIRS)
    expected["x_definition"] = expected["x_definition"].str[:1000]
    assert expected["is_a"].isna().any()
    pd.testing.assert_frame_equal(got, expected, atol=1e-4)
    assert len(posted) == 2


def test_the_examples_name_one_model_and_a_request_that_it_answers(exported):
    model, served = exported("transformer")
    text = (EXAMPLES / "serving/models.config").read_text()
    (config,) = text_format.Parse(text, ModelServerConfig()).model_config_list.config
    assert f"/v1/models/{config.name}" == MODEL_PATH
    assert f":{config.base_path}:ro" in (EXAMPLES / "serving/compose.yaml").read_text()

    request = (EXAMPLES / "serving/request.json").read_bytes()
    with listening(served.rest) as (url, _), requests.Session() as session:
        session.trust_env = False
        rows = session.post(f"{url}:predict", request, timeout=60).json()["predictions"]
    expected = model.predict(json.loads(request)["instances"])
    np.testing.assert_allclose([row["is_a"] for row in rows], expected["is_a"], atol=1e-4)


def test_bytes_that_are_not_utf8_come_back_as_valid_json(exported):
    row = {"x": "oak", "y": "tree", "x_definition": {"b64": "YSD/"}, "y_definition": ""}  # a \xff
    _, body = exported("paper")[1].rest(f"{MODEL_PATH}:predict", json.dumps({"instances": [row]}))
    assert json.loads(body)["predictions"][0]["x_definition"] == "a \ufffd"


def test_each_export_is_a_new_version_and_needs_no_wordnet(
    trained, no_wordnet, taxorel, tmp_path, caplog
):
    (tmp_path / "7").mkdir()
    outcome = taxorel("export", f"--checkpoint={trained('siamese').folder}", f"--output={tmp_path}")
    assert outcome[:2] == (0, f"{tmp_path / '8'}\n")
    assert {entry.name for entry in tmp_path.iterdir()} - {".lock"} == {"7", "8"}
    labels = json.loads((tmp_path / "8/assets.extra/labels.json").read_text())
    assert labels == ["has_kind", "is_a", "sibling", "unrelated"]
    assert Served(tmp_path / "8")(PAIRS)["x_source"][0] == b"term"
    assert "trained with a glossary; give --glossary" in caplog.text


def test_exports_at_once_take_a_version_each(exported, tmp_path):
    model, _ = exported("eoann_cnn")
    with ThreadPoolExecutor(2) as threads:
        folders = list(threads.map(lambda _: taxorel_tf.export(tmp_path, checkpoint=model), "ab"))
    assert sorted(folder.name for folder in folders) == ["1", "2"]
    assert all((folder / "saved_model.pb").exists() for folder in folders)


def test_an_export_goes_into_no_checkpoint_version_or_file(exported, taxorel, tmp_path):
    model, served = exported("eoann_cnn")
    (file := tmp_path / "glossary.tsv").write_text("term\tdefinition\n")
    before = {*model.folder.rglob("*"), *served.folder.rglob("*")}
    for output, reason in [
        (model.folder, "inside the checkpoint"),
        (model.folder / "served", "inside the checkpoint"),
        (served.folder, "is a version"),
        (file, "cannot write"),
    ]:
        status, _, error = taxorel("export", f"--checkpoint={model.folder}", f"--output={output}")
        assert (status, error.count("\n")) == (2, 1)
        assert f"{output}: " in error
        assert reason in error
    assert {*model.folder.rglob("*"), *served.folder.rglob("*")} == before
    assert file.read_text() == "term\tdefinition\n"
