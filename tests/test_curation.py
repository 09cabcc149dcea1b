"""What the jobs on taxonomies share: features, descriptions, encodings and stored weights."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest
from place_cases import GOODS, NEW_TERMS, TAXONOMY, table
from small_models import EXAMPLES

import taxorel_tf
from taxorel_tf.checkpoint import SHIPPED, read_checkpoint
from taxorel_tf.checkpoint.curation import write_curation
from taxorel_tf.curation.descriptions import describe
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.encoded_senses import EncodedSenses
from taxorel_tf.curation.features.synonymy import synonymy_features
from taxorel_tf.curation.features.text import text_features
from taxorel_tf.curation.place.candidates import Candidates
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.formats.taxonomy import read_taxonomy
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy
from taxorel_tf.taxonomy.graph import Graph


def test_an_edge_adds_nothing_to_its_own_features(shipped):
    def features(parent):
        rows = table(GOODS)
        rows.loc[rows["id"] == "trout", "parent"] = parent
        taxonomy = read_taxonomy(rows)
        trout, bird = taxonomy.indices["trout"], taxonomy.indices["bird"]
        found = Candidates(taxonomy, (), Encoder(shipped)).table(np.array([trout]), 30)
        return found.features[found.pairs["parent"] == bird].iloc[0].to_dict()

    assert features("bird") == pytest.approx(features("machine"), abs=1e-3)


def test_a_flat_glossary_has_the_text_features(shipped):
    senses = [Sense("barn owl", "A pale owl.", "given"), Sense("owl", "A bird.", "given")]
    found = text_features(
        EncodedSenses(senses, Encoder(shipped)), np.array([0, 1]), np.array([1, 0])
    )
    assert found["whole parent in term"].tolist() == [1, 0]
    assert found["is_a"][0] > found["is_a"][1]


def test_names_give_the_genus_the_longest_name_and_rewrites(shipped):
    rows = table("""\
vehicle|vehicle||
car|car||vehicle
sports car|sports car||car
electric vehicle|electric vehicle||vehicle""")
    terms = [
        Concept("1", "electric car", "An electric car is a vehicle like a sports car."),
        Concept("2", "red sports cars"),
    ]
    taxonomy = read_taxonomy(rows)
    candidates = Candidates(taxonomy, terms, Encoder(shipped))
    found = candidates.table(candidates.encoded.new_rows)

    def having(feature):
        pairs = found.pairs.loc[found.features[feature] > 0, ["child", "parent"]].to_numpy()
        return [
            (candidates.encoded.senses[low].term, taxonomy.concepts[up].id) for low, up in pairs
        ]

    assert having("genus") == [("electric car", "vehicle")]
    assert having("longest name ending term") == [
        ("electric car", "car"),
        ("red sports cars", "sports car"),
    ]
    assert having("rewrite as parent") == [
        ("electric car", "car"),
        ("electric car", "electric vehicle"),
    ]


def test_descriptions_prefer_synonyms_and_children_but_never_the_judged_child():
    concepts = [Concept("0", "bird"), Concept("1", "owl", synonyms=("hooter",))]
    concepts += [Concept("2", "wren", "A small bird."), Concept("3", "oak"), Concept("4", "zzz")]
    taxonomy = Taxonomy.of(concepts, [("1", "0"), ("2", "0")])
    dictionary = taxorel_tf.Dictionary(
        glossary={"bird": "a flier", "owl": "a hunter", "oak": "a tree"}, wordnet=False
    )
    described = describe(concepts, dictionary, Graph.of(taxonomy))
    texts = [sense.definition for sense in described.senses]
    assert texts[:5] == ["such as owl", "hooter", "A small bird.", "a tree", "zzz"]
    rows = described.rows(children=np.array([1, 2]), parents=np.array([0, 0]))
    assert [texts[row] for row in rows] == ["such as wren", "such as owl"]


def test_another_architecture_is_refused(trained):
    with pytest.raises(taxorel_tf.TaxorelError, match="need a `transformer` checkpoint"):
        taxorel_tf.place(TAXONOMY, terms=["gong"], checkpoint=trained("paper"))


@pytest.fixture
def encoded(shipped, monkeypatch, tmp_path):
    """How many senses each call of the network has encoded, starting from an empty cache."""
    counts, encode = [], shipped.classifier.encode
    monkeypatch.setenv("TAXOREL_CACHE", str(tmp_path))
    monkeypatch.setattr(
        shipped.classifier, "encode", lambda i, *a: counts.append(len(i)) or encode(i, *a)
    )
    return counts


def senses_of(text):
    return [Sense(*row, "given") for row in table(text)[["term", "definition"]].to_numpy()]


def test_a_second_run_encodes_only_what_was_edited(shipped, encoded):
    for text in (GOODS, GOODS, GOODS.replace("at night", "in the dark")):
        Encoder(shipped).encode(senses_of(text))
    assert encoded == [20, 1]


@pytest.mark.parametrize("damage", ["header", "cut short", "values"])
def test_a_damaged_cache_is_rebuilt(shipped, encoded, tmp_path, damage):
    first = Encoder(shipped).encode(senses_of(GOODS))
    (file,) = tmp_path.rglob("*.sqlite")
    if damage == "values":
        with closing(sqlite3.connect(file)) as database, database:
            database.execute("UPDATE arrays SET value = zeroblob(length(value))")
    else:
        file.write_bytes(b"rubbish" * 999 if damage == "header" else file.read_bytes()[:9000])
    for _ in range(2):
        assert Encoder(shipped).encode(senses_of(GOODS)).tobytes() == first.tobytes()
    assert encoded == [20, 20]


@pytest.fixture
def own_weights(tmp_path):
    """A checkpoint with the shipped network, whose curation/ folder a test may write."""
    (folder := tmp_path / "model").mkdir()
    for file in filter(lambda path: path.is_file(), SHIPPED.iterdir()):
        (folder / file.name).symlink_to(file)
    return folder


def test_refitting_keeps_the_cache(shipped, encoded, own_weights, tmp_path):
    Encoder(shipped).encode(senses_of(GOODS))
    write_curation({"place": {}}, own_weights)
    Encoder(taxorel_tf.load(own_weights)).encode(senses_of(GOODS))
    assert len(list(tmp_path.rglob("*.sqlite"))) == 1


def test_a_weight_for_an_unknown_feature_is_an_error(shipped, own_weights):
    misspelt = {"ranker": {"weights": {"meening": 1.0}}}
    write_curation({"place": shipped.checkpoint.curation["place"] | misspelt}, own_weights)
    model = taxorel_tf.load(own_weights, dictionary=shipped.dictionary)
    with pytest.raises(taxorel_tf.TaxorelError, match="unknown feature 'meening'"):
        taxorel_tf.place(TAXONOMY, terms=NEW_TERMS, checkpoint=model)


def test_a_checkpoint_of_format_1_gets_the_values_of_its_release():
    fitted = read_checkpoint(EXAMPLES.parent / "tests/fixtures/checkpoints-v1/transformer").curation
    assert fitted["place"]["ranker"]["weights"] == {
        "is_a": 0.09,
        "meaning": 6.87,
        "meaning votes": 0.43,
        "siblings": 0.65,
        "parent early in definition": 1.87,
        "definition mean sibling": 2.66,
        "definition": -1.98,
    }
    released = {"sure": 0.9, "same_sense": 0.75, "synonymous": 0.9}
    assert fitted["place"]["thresholds"].items() >= released.items()
    assert fitted["rank"]["ranker"]["weights"] == {
        "is_a": 0.5,
        "fit": 5,
        "parent early in definition": 2,
    }


def features_by_parent(rows, term, model):
    taxonomy = read_taxonomy(table(rows))
    candidates = Candidates(taxonomy, [Concept("new", term)], Encoder(model))
    found = candidates.table(candidates.encoded.new_rows, 30)
    return found.features.set_axis([taxonomy.concepts[up].id for up in found.pairs["parent"]])


def test_a_parent_loses_by_a_word_that_its_kind_always_hands_down(shipped):
    rows = ["all|goods||", "out|outdoor tables||all", "in|kitchen tables||all"]
    rows += [f"o{kind}|outdoor {kind} tables||out" for kind in ("side", "bar", "picnic")]
    rows += [f"i{kind}|{kind} tables||in" for kind in ("breakfast", "pastry", "dining")]
    lost = features_by_parent("\n".join(rows), "oak tables", shipped)["surest word lost to term"]
    assert lost["out"] > 0.7 > 0.3 > lost["in"]


def test_a_term_is_compared_with_each_thing_that_a_parent_lists(shipped):
    rows = "all|goods||\nlist|Carts, Trolleys & Islands||all\nother|Cart Wheels||all"
    found = features_by_parent(rows, "Kitchen Carts", shipped)
    assert found.index[found["conjunct ends term"] > 0].tolist() == ["list"]
    assert found["conjunct meaning"]["list"] > found["bare meaning"]["list"]


def test_names_are_looked_up_in_wordnet_only_where_that_is_allowed(wordnet):
    names, others = ["beast cages", "beast cages", "cat cages"], ["animal cages"] * 3
    encoder = Encoder(taxorel_tf.load())
    found = synonymy_features(names, others, encoder, np.array([True, False, True]))
    assert found["shared sense of words apart"].tolist() == [1, 0, 0]
    assert found["no shared sense of words apart"].tolist() == [0, 0, 1]
