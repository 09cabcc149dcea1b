"""Backbones from the hub: how they are read, computed, and borrowed by a checkpoint."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from small_backbones import write_backbone
from small_models import TRAIN, VAL, WORDS, example_dictionary

import taxorel_tf
from taxorel_tf.checkpoint import write_checkpoint
from taxorel_tf.checkpoint.borrowing import without_borrowed
from taxorel_tf.models.hub import fetch_backbone

IDS = np.array([[3, 9, 20, 41, 4], [3, 50, 4, 0, 0]], np.int32)


def backbone_in(folder):
    from taxorel_tf.models.backbones import Backbone

    options, arrays = fetch_backbone(str(folder))
    backbone = Backbone({"backbone": options["backbone"] | {"dropout": 0.0}}, name="backbone")
    backbone.set_weights([arrays[weight.path] for weight in backbone.weights])
    return backbone


@pytest.mark.parametrize("kind", ["bert", "distilbert"])
def test_a_backbone_computes_what_keras_hubs_own_does(kind, tmp_path):
    prefix = "distilbert." if kind == "distilbert" else ""
    write_backbone(tmp_path, kind=kind, layers=2, prefix=prefix, spread=0.3)
    ours = backbone_in(tmp_path)
    theirs = pytest.importorskip("keras_hub").models.Backbone.from_preset(str(tmp_path))
    given = {"token_ids": (IDS - 1).clip(0), "padding_mask": IDS > 0, "segment_ids": IDS * 0}
    states = theirs({name: given[name] for name in theirs.input})
    expected = states["sequence_output"] if kind == "bert" else states
    np.testing.assert_allclose(ours(IDS)[IDS > 0], expected[IDS > 0], atol=2e-3)


def test_skipping_the_padding_in_training_changes_no_state(tmp_path):
    write_backbone(tmp_path, layers=2, spread=0.3)
    backbone = backbone_in(tmp_path)
    packed, padded = (backbone(IDS, training=training)[IDS > 0] for training in (True, False))
    np.testing.assert_allclose(packed, padded, atol=1e-5)


def test_pruning_a_repeated_head_and_constant_neurons_changes_nothing(tmp_path):
    from taxorel_tf.models.backbones import Backbone
    from taxorel_tf.pretraining.pruning import prune

    write_backbone(tmp_path, layers=2, spread=0.3)
    whole = backbone_in(tmp_path)
    first, last = whole.blocks
    for weight in first.query_key_value.weights:
        weight.assign(np.take(weight, np.arange(48) & ~8, axis=-1))
    last.widen.kernel.assign(last.widen.kernel * (np.arange(32) >= 8))

    batches = [{"piece_ids": ids} for ids in np.random.default_rng(0).integers(5, 50, (4, 20, 9))]
    blocks, changed = prune(whole, lambda inputs: inputs["states"], batches, share=0.81)
    assert [tuple(block.values()) for block in blocks] == [(1, 32), (2, 24)]
    pruned = Backbone({"backbone": whole.sizes | {"blocks": blocks}}, name="backbone")
    pruned.set_weights([changed.get(weight.path, weight.numpy()) for weight in whole.weights])
    np.testing.assert_allclose(pruned(IDS), whole(IDS), atol=0.005)


@pytest.mark.parametrize("prefix", ["roberta.", ""])
def test_roberta_keeps_its_segment_positions_and_epsilon(prefix, tmp_path):
    weights = write_backbone(tmp_path, kind="roberta", prefix=prefix, layer_norm_eps=1e-5)
    options, arrays = fetch_backbone(str(tmp_path))
    segments, positions = (
        weights[f"embeddings.{name}_embeddings.weight"] for name in ("token_type", "position")
    )
    assert options["backbone"]["epsilon"] == 1e-5
    assert np.array_equal(arrays["backbone/segments"], segments[[0, 0]])
    assert np.array_equal(arrays["backbone/places"], positions[2:])


@pytest.mark.parametrize(
    ("config", "reason"),
    [
        ({"hidden_act": "relu"}, "its hidden_act is relu"),
        ({"model_type": "mpnet"}, "its type is mpnet"),
        ({"num_hidden_layers": 2}, "it lacks 'layer.1"),
    ],
)
def test_a_backbone_that_cannot_be_computed_is_refused(config, reason, tmp_path):
    write_backbone(tmp_path, **config)
    with pytest.raises(taxorel_tf.TaxorelError, match=reason):
        fetch_backbone(str(tmp_path))


def test_init_base_takes_the_hubs_backbone_and_no_pretrained_weight(
    shipped, small_backbone, tmp_path, monkeypatch
):
    asked = []

    def download(model, part, revision):
        asked.append((model, len(revision)))
        return small_backbone / part

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    base = taxorel_tf.train(
        **{"train": TRAIN, "val": VAL, "checkpoint": tmp_path / "m", "init": "base", "epochs": 1},
        dictionary=example_dictionary(),
    ).checkpoint.learned.arrays
    assert set(asked) == {("sentence-transformers/all-MiniLM-L6-v2", 40)}
    name, own = "backbone/block_0/widen/kernel", shipped.checkpoint.learned.arrays
    assert np.array_equal(base[name], fetch_backbone(str(small_backbone))[1][name].astype("f2"))
    assert np.array_equal(base["embedding/vectors"], own["embedding/vectors"])
    assert np.abs(base["child/kernel"]).max() < 0.001


@pytest.fixture
def borrowing(trained, small_backbone, tmp_path, monkeypatch):
    """A whole model, the folder of a copy that borrows its backbone, and the lender's."""
    monkeypatch.setenv("TAXOREL_CACHE", str(tmp_path / "cache"))
    whole, lender = trained("transformer"), shutil.copytree(small_backbone, tmp_path / "hub")
    learned = whole.checkpoint.learned
    learned = replace(learned, options=learned.options | {"backbone_name": str(lender)})
    (folder := tmp_path / "thin").mkdir()
    write_checkpoint(replace(whole.checkpoint, learned=without_borrowed(learned)), folder)
    return whole, folder, lender


def test_a_borrowing_checkpoint_answers_as_the_whole_one_and_asks_the_hub_once(borrowing):
    whole, folder, lender = borrowing
    assert b"backbone/block_0" not in (folder / "weights.safetensors").read_bytes()
    assert not (folder / "tokenizer.json").exists()
    for _ in range(2):
        thin = taxorel_tf.load(folder, dictionary=example_dictionary())
        assert thin.predict(VAL).equals(whole.predict(VAL))
        shutil.rmtree(lender, ignore_errors=True)


def test_a_missing_or_different_backbone_is_named_with_the_remedy(borrowing):
    _, folder, lender = borrowing
    write_backbone(lender, WORDS, spread=0.5)
    with pytest.raises(taxorel_tf.TaxorelError, match="its checksum differs"):
        taxorel_tf.load(folder).predict(VAL)
    (lender / "model.safetensors").unlink()
    with pytest.raises(taxorel_tf.TaxorelError, match="run 'hf download"):
        taxorel_tf.load(folder).predict(VAL)
