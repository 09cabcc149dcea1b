import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import taxorel_tf
from taxorel_tf import Dictionary, TaxorelError
from taxorel_tf.checkpoint import SHIPPED
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.map.alignment import Alignment
from taxorel_tf.curation.map.sides import BothSides
from taxorel_tf.formats.taxonomy import read_taxonomy

SHOP = """\
Pet Supplies > Dog Supplies > Toys > Tug Ropes > Cotton Tug Ropes
Pet Supplies > Dog Supplies > Dog Beds
Pet Supplies > Cat Supplies > Toys > Feather Wands
Pet Supplies > Ferret Hammocks
Tax Law > Inheritance Tax
"""
CATALOGUE = """\
Pet Supply > Dog Supply > Toys
Pet Supply > Dog Supply > Dog Bed
Pet Supply > Dog Supply > Dog Food
Pet Supply > Cat Supply > Toys
Pet Supply > Cat Supply > Cat Litter
Hardware > Ropes
Hardware > Nails
"""


@pytest.fixture(scope="module")
def model():
    return taxorel_tf.load(SHIPPED, dictionary=Dictionary(wordnet=False), language="en")


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("map")
    (folder / "shop.txt").write_text(SHOP)
    (folder / "catalogue.txt").write_text(CATALOGUE)
    return folder / "shop.txt", folder / "catalogue.txt"


@pytest.fixture(scope="module")
def table(files, model):
    return taxorel_tf.map(*files, top_k=3, checkpoint=model)


def best(table, path_end):
    (row,) = table[table["id"].str.endswith(path_end) & (table["rank"] == 1)].itertuples()
    return row


@pytest.mark.parametrize(
    ("source", "predicate", "target"),
    [
        ("Dog Beds", "skos:exactMatch", "Dog Bed"),
        ("Dog Supplies > Toys", "skos:exactMatch", "Dog Supply > Toys"),
        ("Cat Supplies > Toys", "skos:exactMatch", "Cat Supply > Toys"),
        ("Feather Wands", "skos:broadMatch", "Cat Supply > Toys"),
        ("Cotton Tug Ropes", "skos:broadMatch", "Dog Supply > Toys"),
        ("Ferret Hammocks", "skos:broadMatch", "Pet Supply"),
    ],
)
def test_a_concept_gets_its_equal_or_follows_its_parent(table, source, predicate, target):
    row = best(table, source)
    assert row.parent.endswith(target)
    assert row.predicate == predicate
    assert row.existing == (row.parent if predicate == "skos:exactMatch" else "")


def test_every_concept_has_top_k_rows_with_falling_scores(table):
    assert list(table) == [
        *("id", "term", "rank", "parent", "parent_term", "score", "verdict", "existing"),
        "predicate",
    ]
    groups = table.groupby("id")
    assert groups["rank"].agg(list).tolist() == [[1, 2, 3]] * 12
    assert groups["score"].is_monotonic_decreasing.all()
    assert (groups["score"].sum() <= 1 + 1e-6).all()


def test_only_best_matches_are_asserted(files, model, table, tmp_path):
    assert best(table, "Inheritance Tax").verdict == "no_good_parent"
    taxorel_tf.map(*files, output=tmp_path / "m.sssom.tsv", checkpoint=model)
    rows = pd.read_csv(tmp_path / "m.sssom.tsv", sep="\t", comment="#")
    assert len(rows) == rows["subject_id"].nunique() == 10
    assert not rows["subject_label"].str.contains("Tax").any()


def test_a_flat_list_with_an_unreadable_term_is_mapped(files, model):
    terms = pd.DataFrame({"term": ["犬", "dog beds", "cat litter"], "parent": ""})
    table = taxorel_tf.map(terms, files[1], top_k=1, checkpoint=model)
    assert table["verdict"].tolist() == ["unreadable", "already_there", "already_there"]
    assert table["parent_term"].tolist() == ["", "Dog Bed", "Cat Litter"]


def test_cycles_and_second_parents_do_no_harm(model):
    tree = pd.DataFrame(
        {
            "term": ["oak", "tree", "plant", "holly"],
            "parent": ["tree", "plant", "oak", "tree|plant"],
        }
    )
    table = taxorel_tf.map(tree, tree, top_k=1, checkpoint=model)
    assert table["parent"].tolist() == table["id"].tolist()


def test_two_files_with_nothing_in_common_are_refused(files, model, tmp_path):
    law = pd.DataFrame({"term": ["tort", "libel", "negligence"], "parent": ["", "tort", "tort"]})
    with pytest.raises(TaxorelError, match="nothing in common"):
        taxorel_tf.map(law, files[1], output=tmp_path / "m.ttl", checkpoint=model)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("argument", ["output", "report"])
def test_an_input_is_never_the_output(files, model, tmp_path, argument):
    target = tmp_path / "target.tsv"
    target.write_text(text := "term\tparent\npet\t\ndog\tpet\n")
    with pytest.raises(TaxorelError, match="input"):
        taxorel_tf.map(files[0], target, checkpoint=model, **{argument: target})
    assert target.read_text() == text


def test_top_k_changes_no_score(files, model, table):
    first = taxorel_tf.map(*files, top_k=1, checkpoint=model)
    assert first["score"].tolist() == table.loc[table["rank"] == 1, "score"].tolist()


def test_a_doubtful_equal_is_listed_and_not_asserted(files, model, monkeypatch, tmp_path):
    def evenly(options, _):
        """Two concepts of the target are the same as "Toys", and nothing tells them apart."""
        is_toys = (options.features["same name"] > 0) & (options.child == 0)
        weights = is_toys + 100.0 * options.features["same name"] * options.child + 0.01
        return weights / np.bincount(options.child, weights)[options.child]

    monkeypatch.setattr("taxorel_tf.curation.map.run.choose", evenly)
    terms, output = (
        pd.DataFrame({"term": ["Toys", "Nails"], "parent": ""}),
        tmp_path / "m.sssom.tsv",
    )
    table = taxorel_tf.map(terms, files[1], top_k=1, output=output, checkpoint=model)
    assert table["verdict"].tolist() == ["unsure", "already_there"]
    assert pd.read_csv(output, sep="\t", comment="#")["subject_label"].tolist() == ["Nails"]


def aligned(source, target, model, **changed):
    """Each source term's likeliest target in the first alignment."""
    encoder = Encoder(model)
    both = [
        read_taxonomy(pd.DataFrame(rows, columns=["term", "parent"]), needs_edges=False)
        for rows in (source, target)
    ]
    alignment = Alignment(BothSides(*both, encoder), encoder.fitted["map"]["alignment"] | changed)
    terms = [concept.term for side in both for concept in side.concepts]
    chances = alignment.mapped.toarray()[: len(source)]
    assert (chances >= alignment.equal.toarray()[: len(source)] - 1e-6).all()
    assert (chances.sum(axis=1) <= 1 + 1e-5).all()
    return dict(zip(terms, (terms[best] for best in chances.argmax(axis=1)), strict=False))


def test_an_unknown_word_is_learned_from_the_concepts_that_found_their_equals(model):
    words = {"dog": "zorbel", "cat": "quiffa", "horse": "vunduk", "rabbit": "mextor"}
    goods = {
        "dog": ("kennels", "biscuits", "whistles", "muzzles"),
        "cat": ("litter trays", "flaps", "scratching posts", "baskets"),
        "horse": ("saddles", "stirrups", "trailers", "blankets"),
        "rabbit": ("hutches", "tunnels", "water bottles", "pellets"),
    }
    names = [(animal, one) for animal in words for one in ("toys", *goods[animal])]
    source = [(f"{words[animal]} {one}", "") for animal, one in names]
    target = [(f"{animal} {one}", "") for animal, one in names]
    toys = {(f"{word} toys", f"{animal} toys") for animal, word in words.items()}
    assert toys <= aligned(source, target, model).items()
    assert not toys <= aligned(source, target, model, learning=0).items()


@settings(max_examples=10)
@given(st.lists(st.integers(-1, 5), min_size=6, max_size=6))
def test_a_graph_of_any_shape_is_aligned_with_itself(model, parents):
    terms = ["anvil", "cello", "daisy", "otter", "quartz", "sonnet"]
    rows = [(term, [*terms, ""][parent]) for term, parent in zip(terms, parents, strict=True)]
    assert aligned(rows, rows, model) == dict(zip(terms, terms, strict=True))


def test_a_mapping_set_is_not_written_without_the_decided_mappings(files, model, tmp_path):
    decided = '[{"kind": "mapping", "id": "a", "parent": "", "verdict": "reject"}]'
    (file := tmp_path / "d.json").write_text(
        f'{{"format_version": 2, "job": "map", "decisions": {decided}}}'
    )
    with pytest.raises(TaxorelError, match="`apply` writes those"):
        taxorel_tf.map(*files, checkpoint=model, decisions=file, output=tmp_path / "m.sssom.tsv")
