import numpy as np
import pytest
from miniature_wordnet import NOUNS, use_nltk_data

import taxorel_tf
from taxorel_tf.definitions.wordnet_corpus import open_wordnet
from taxorel_tf.formats.pairs import read_pairs
from taxorel_tf.formats.vectors import write_vectors
from taxorel_tf.models.labels import RELATIONS
from taxorel_tf.models.settings import Settings
from taxorel_tf.pretraining.entries import make_entries
from taxorel_tf.pretraining.left_out import discovery_pairs, taxonomy_pairs
from taxorel_tf.pretraining.relations import SynsetRelations
from taxorel_tf.pretraining.run import Plan, pretrain
from taxorel_tf.pretraining.sampling import Sampler
from taxorel_tf.pretraining.trainer import Pretrainer

WORDS = [*(name for name in NOUNS if "_" not in name), "beast", "hot", "cold"]


@pytest.fixture(autouse=True)
def _own_names(monkeypatch):
    """These tests know a synset by its name, so none may go under another's."""
    monkeypatch.setattr("taxorel_tf.pretraining.entries._RENAMED_SHARE", 0)


@pytest.fixture(scope="module")
def relations(wordnet_folder):
    with pytest.MonkeyPatch.context() as patch:
        use_nltk_data(patch, wordnet_folder)
        return SynsetRelations(open_wordnet())


@pytest.mark.parametrize(
    ("x", "y", "relation"),
    [
        ("cat", "mammal", "is_a"),
        ("cat", "organism", "is_a"),
        ("portugal", "country", "is_a"),
        ("animal", "owl", "has_kind"),
        ("cat", "dog", "sibling"),
        ("animal", "beast", "synonym"),
        ("cold", "hot", "antonym"),
        ("paw", "cat", "part_of"),
        ("cat", "paw", "has_part"),
        ("cat", "bird", "unrelated"),
    ],
)
def test_relations_read_x_relation_y(relations, x, y, relation):
    synsets = np.array([relations.senses[word][0] for word in (x, y)])
    assert RELATIONS[relations.between(synsets)[0, 1]] == relation


def test_a_pair_left_out_is_never_trained_on_in_any_sense_spelling_or_direction(relations):
    random = np.random.default_rng(0)
    sampler = Sampler(relations, make_entries(relations, WORDS, 99, 8, random))

    def trained_on():
        batch = sampler.batch(400, random)
        terms = np.array([sampler.entries.senses[entry][0].term for entry in batch.entries])
        marks = sampler.ranking(batch.entries, 400)
        by_sense = np.repeat(terms, [len(sampler.entries.senses[e]) for e in batch.entries])
        ranked = by_sense[np.argwhere(marks >= 0)]
        return {*zip(terms[batch.x], terms[batch.y], strict=True), *map(tuple, ranked)}

    held = {("bat", "club"), ("club", "bat"), ("bird", "animal"), ("bird", "beast")}
    assert held <= trained_on()
    sampler.left_out = relations.joined_by([("Bats", "club"), ("animal", "bird")])
    assert not held & trained_on()


def test_pairs_to_leave_out_are_found_in_tasks(tmp_path):
    files = {
        "taxonomy.tsv": "id\tterm\tparent\n1\ttree\t\n2\toak\t1\n",
        "new_terms.tsv": "id\tterm\n3\telm\n",
        "gold.tsv": "id\tparent\n3\t1\n",
        "a.data.txt": "owl\tConcept\n",
        "a.gold.txt": "bird\tanimal\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert list(taxonomy_pairs([tmp_path / "taxonomy.tsv"])) == [("oak", "tree"), ("elm", "tree")]
    assert list(discovery_pairs([f"{tmp_path}/a.data.txt"])) == [("owl", "bird"), ("owl", "animal")]


def test_pretraining_learns_and_sees_no_left_out_or_test_pair(
    wordnet, small_backbone, tmp_path, monkeypatch
):
    write_vectors(WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 8)), tmp_path / "v.txt")
    settings = Settings(
        backbone=str(small_backbone),
        vectors=str(tmp_path / "v.txt"),
        epochs=1,
        batch_size=16,
        learning_rate=3e-3,
    )
    plan = Plan(steps_an_epoch=100, held_out_pairs=12)
    seen, batches = set(), Pretrainer.batches

    def watched(trainer, random):
        terms = np.array(trainer.training.pairs.terms)
        for batch in batches(trainer, random):
            seen.update(
                zip(terms[batch.entries[batch.x]], terms[batch.entries[batch.y]], strict=True)
            )
            yield batch

    monkeypatch.setattr(Pretrainer, "batches", watched)
    pretrain(tmp_path / "model", tmp_path / "test.tsv", {("mammal", "cat")}, settings, plan)
    test = read_pairs(tmp_path / "test.tsv")
    assert len(seen) > 500
    assert not seen & {("cat", "mammal"), *zip(test["x"], test["y"], strict=True)}
    model = taxorel_tf.load(tmp_path / "model")
    assert model.labels.names == list(RELATIONS)
    assert model.checkpoint.provenance["model"]["accuracy"] > 0.55
    assert taxorel_tf.evaluate(tmp_path / "test.tsv", checkpoint=model)["pairs"] >= 4
