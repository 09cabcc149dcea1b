import io

import numpy as np
import pandas as pd
import pytest
from miniature_wordnet import NOUNS, use_nltk_data
from small_backbones import write_backbone
from small_models import EXAMPLES

import taxorel_tf
from taxorel_tf.definitions.wordnet_corpus import open_wordnet
from taxorel_tf.models.hub import fetch_backbone
from taxorel_tf.models.labels import RELATIONS
from taxorel_tf.models.quantisation import is_backbone_matrix
from taxorel_tf.pretraining.benchmark_pairs import discovery_pairs, taxonomy_pairs, tree_pairs
from taxorel_tf.pretraining.material import hold_out, make_sampler
from taxorel_tf.pretraining.plan import Plan
from taxorel_tf.pretraining.relations import Corpus
from taxorel_tf.pretraining.sampling import Mix
from taxorel_tf.pretraining.sources import (
    Source,
    in_mixed_languages,
    sample_of,
    translations,
    wordnet_source,
)

WORDS = [*(name for name in NOUNS if "_" not in name), "beast", "hot", "cold"]
SHOP = """id,language,term,parents,wholes
1,en,Food,,
1,de,Essen,,
2,en,Meat,1,
2,de,Fleisch,1,
3,en,Game,2,
3,de,Wild,2,
4,en,Poultry,2,
4,de,Geflügel,2,
5,en,Venison,3,
6,en,Giblets,2,4
"""
MIX = Mix(anchors=200, dictionary_share=0.5, max_senses=8)


@pytest.fixture(autouse=True)
def _own_names(monkeypatch):
    """These tests know a concept by its name, so none may go under another's."""
    monkeypatch.setattr("taxorel_tf.pretraining.entries._RENAMED_SHARE", 0)


@pytest.fixture(scope="module")
def dictionary(wordnet_folder):
    with pytest.MonkeyPatch.context() as patch:
        use_nltk_data(patch, wordnet_folder)
        return wordnet_source(open_wordnet())


def shop(is_strict=True):
    table = pd.read_csv(io.StringIO(SHOP), dtype=str, keep_default_na=False)
    return [Source(taxonomy, is_strict) for taxonomy in translations(table)]


def sampler_of(sources, left_out=()):
    return make_sampler(sources, left_out, WORDS, Plan(), 8, np.random.default_rng(0))


def taught(sampler):
    """The (x, y, relation) that batches label, and the (child, parent, mark) that they rank."""
    labelled, ranked, random = set(), set(), np.random.default_rng(0)
    for _ in range(3):
        batch = sampler.batch(MIX, random)
        entries = [sampler.entries.senses[entry] for entry in batch.entries]
        senses, marks = [one for own in entries for one in own], sampler.marks(batch.entries)[0]
        labelled |= {
            (entries[x][0], entries[y][0], RELATIONS[target])
            for x, y, target in zip(*batch[1:], strict=True)
        }
        ranked |= {(senses[x], senses[y], marks[x, y]) for x, y in np.argwhere(marks >= 0)}
    return labelled, ranked


def alike(sampler, mark):
    """The pairs of terms that a batch marks as one concept (1) or as two (0)."""
    entries = sampler.batch(MIX, np.random.default_rng(0)).entries
    terms = [one.term for entry in entries for one in sampler.entries.senses[entry]]
    return {(terms[x], terms[y]) for x, y in np.argwhere(sampler.marks(entries)[1] == mark)}


def names(triples):
    return {(x.term, y.term, value) for x, y, value in triples}


def pairs_in(sampler):
    return {(x, y) for triples in taught(sampler) for x, y, _ in names(triples)}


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
def test_relations_read_x_relation_y(dictionary, x, y, relation):
    concepts = np.array([dictionary.senses[word][0] for word in (x, y)])
    assert RELATIONS[Corpus([dictionary]).between(concepts)[0, 1]] == relation


def test_a_strict_taxonomy_teaches_its_relations_and_near_misses():
    labelled, ranked = map(names, taught(sampler_of(shop())))
    assert {("Wild", "Fleisch", "is_a"), ("Giblets", "Poultry", "part_of")} <= labelled
    assert {("Venison", "Game", 1), ("Venison", "Meat", 0), ("Venison", "Poultry", 0)} <= ranked
    assert not [mark for x, y, mark in ranked if (x, y) == ("Wild", "Meat")]


def test_loose_edges_teach_ranking_and_no_relation():
    labelled, ranked = map(names, taught(sampler_of(shop(is_strict=False))))
    assert ("Game", "Meat", 1) in ranked
    assert {(x == y, relation) for x, y, relation in labelled} == {(True, "synonym")}


def test_mixed_languages_teach_parents_and_translations_but_no_pair_left_out():
    random, versions = np.random.default_rng(0), [source.taxonomy for source in shop()]
    mixed = [Source(in_mixed_languages(versions, random), True) for _ in range(4)]
    sampler = sampler_of([*shop(), *mixed], [("Poultry", "Meat")])
    labelled, ranked = map(names, taught(sampler))
    assert {("Wild", "Meat", 1), ("Game", "Fleisch", 1)} <= ranked
    assert ("Wild", "Game", "synonym") in labelled
    assert not {("Geflügel", "Meat"), ("Poultry", "Fleisch")} & pairs_in(sampler)


def test_only_the_texts_of_one_concept_are_taught_to_be_alike(dictionary):
    sampler = sampler_of([dictionary])
    assert ("animal", "beast") in alike(sampler, 1)
    assert ("cat", "dog") in alike(sampler, 0) - alike(sampler, 1)


def test_no_edge_vouches_for_itself():
    labelled, ranked = taught(sampler_of(shop()))
    pairs = [(x, y) for x, y, _ in labelled | ranked if x.term != y.term]
    assert any("under" in y.definition for _, y in pairs)
    assert not [(x, y) for x, y in pairs if x.term in y.definition or y.term in x.definition]


def test_a_pair_left_out_is_never_trained_on_in_any_sense_spelling_or_direction(dictionary):
    held = {("bat", "club"), ("club", "bat"), ("bird", "animal"), ("bird", "beast")}
    assert held <= pairs_in(sampler_of([dictionary]))
    assert not held & pairs_in(sampler_of([dictionary], [("Bats", "club"), ("animal", "bird")]))


def test_two_names_of_one_concept_can_be_left_out(dictionary):
    assert ("animal", "beast") in pairs_in(sampler_of([dictionary]))
    sampler = sampler_of([dictionary], [("beast", "animal")])
    assert not {("animal", "beast"), ("beast", "animal")} & (pairs_in(sampler) | alike(sampler, 1))


def test_a_definition_is_never_reworded_to_nothing():
    rows = [(str(n), f"term {n}", ". See above.", "0" if n else "") for n in range(40)]
    table = pd.DataFrame(rows, columns=["id", "term", "definition", "parent"])
    sampler = sampler_of([Source(taxonomy, True) for taxonomy in translations(table)])
    assert all(sense.definition for own in sampler.entries.senses for sense in own)


def test_a_pair_left_out_is_in_no_language_and_no_context():
    held = {("Game", "Meat"), ("Wild", "Fleisch")}
    assert held <= pairs_in(sampler_of(shop()))
    sampler = sampler_of(shop(), [("meats", "game")])
    assert not held & pairs_in(sampler)
    texts = [" ".join(sense[:2]) for own in sampler.entries.senses for sense in own]
    assert not [text for text in texts for x, y in held if x in text and y in text]


def test_pairs_held_out_for_validation_are_not_trained_on(dictionary):
    sampler = sampler_of([dictionary])
    unseen = hold_out(sampler, MIX, 100, np.random.default_rng(0)).query("x != y")
    assert len(unseen)
    assert not pairs_in(sampler) & set(zip(unseen["x"], unseen["y"], strict=True))


def test_a_sample_keeps_every_ancestor_of_its_concepts(dictionary):
    def edges(taxonomy):
        return {(taxonomy.concepts[a].id, taxonomy.concepts[b].id) for a, b in taxonomy.edges}

    sample = sample_of(dictionary.taxonomy, 6, np.random.default_rng(0))
    assert 6 <= len(sample.concepts) < len(dictionary.taxonomy.concepts)
    assert edges(sample) == {e for e in edges(dictionary.taxonomy) if e[0] in sample.indices}


def test_pairs_to_leave_out_are_found_in_tasks(tmp_path):
    files = {
        "taxonomy.tsv": "id\tterm\tparent\n1\ttree\t\n2\toak\t1\n4\tplant\t\n",
        "new_terms.tsv": "id\tterm\n3\telm\n",
        "gold.tsv": "id\tparent\n3\t1\n",
        "edges.tsv": "id\tparent\tfate\tlater_parents\n2\t1\tkept\t4|9\n",
        "a.data.txt": "owl\tConcept\n",
        "a.gold.txt": "bird\tanimal\n",
        "trees": '(a (b c))\n{"relation_list": [["d", "e"]]}\n',
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    edges = [("oak", "tree"), ("elm", "tree"), ("oak", "plant")]
    assert list(taxonomy_pairs([tmp_path / "taxonomy.tsv"])) == edges
    assert list(discovery_pairs([f"{tmp_path}/a.data.txt"])) == [("owl", "bird"), ("owl", "animal")]
    assert {x + y for x, y in tree_pairs([tmp_path / "trees"])} == {"ba", "cb", "ca", "ed"}


def test_no_taxonomy_is_refused(tmp_path):
    with pytest.raises(taxorel_tf.TaxorelError, match="at least one taxonomy"):
        taxorel_tf.pretrain([], checkpoint=tmp_path / "model")


def test_one_command_pretrains_the_last_layers_on_a_users_taxonomy(wordnet, taxorel, tmp_path):
    taxonomy, model = EXAMPLES / "taxonomy.tsv", tmp_path / "model"
    write_backbone(tmp_path, [*WORDS, *taxonomy.read_text().split()], layers=2)
    outcome = taxorel(
        *("pretrain", taxonomy, f"--checkpoint={model}", f"--backbone={tmp_path}", "--strict"),
        *("--tuned_layers=1", "--backbone_steps=20", "--head_steps=80", "--learning_rate=3e-3"),
    )
    assert outcome.status == 0, outcome.err
    checkpoint, start = taxorel_tf.load(model).checkpoint, fetch_backbone(str(tmp_path))[1]
    first, last = (
        np.abs(checkpoint.learned.arrays[name] - start[name]).max()
        for name in (f"backbone/block_{n}/widen/kernel" for n in range(2))
    )
    assert first < 1e-3 < last
    assert checkpoint.labels.names == list(RELATIONS)
    assert checkpoint.provenance["model"]["accuracy"] > 0.55
    assert {path.name for path in (model / "logs").iterdir()} == {"backbone", "model"}
    placed = taxorel_tf.place(taxonomy, terms=EXAMPLES / "new_terms.tsv", checkpoint=model)
    assert placed["score"].notna().all()

    continued = taxorel_tf.pretrain(
        taxonomy,
        checkpoint=tmp_path / "continued",
        start_from=str(model),
        strict=True,
        backbone_steps=0,
        head_steps=1,
        learning_rate=1e-9,
    )
    pairs = [("cat", "mammal"), ("mammal", "cat"), ("cat", "dog")]
    before, after = (one.predict(pairs)["is_a"] for one in (taxorel_tf.load(model), continued))
    np.testing.assert_allclose(after, before, atol=0.01)


def test_pruning_makes_a_smaller_model_with_like_answers(tmp_path):
    taxonomy = EXAMPLES / "taxonomy.tsv"
    write_backbone(tmp_path, taxonomy.read_text().split(), layers=2, spread=0.1)
    options = {"strict": True, "wordnet": False, "backbone_steps": 0}
    whole = taxorel_tf.pretrain(
        taxonomy, checkpoint=tmp_path / "whole", backbone=str(tmp_path), head_steps=40, **options
    )
    options |= {"start_from": str(whole.folder), "head_steps": 1, "learning_rate": 1e-9}
    pruned = taxorel_tf.pretrain(
        taxonomy, checkpoint=tmp_path / "pruned", prune=0.25, distillation_steps=20, **options
    )

    def size(model):
        arrays = model.checkpoint.learned.arrays
        return sum(array.size for name, array in arrays.items() if is_backbone_matrix(name))

    assert 0.75 <= size(pruned) / size(whole) < 0.85
    before, after = (one.predict(EXAMPLES / "pairs.tsv")["is_a"] for one in (whole, pruned))
    assert np.abs(after - before).max() < before.std()
