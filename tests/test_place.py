"""place, with the shipped model."""

import json
import subprocess
import sys
import zlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from place_cases import GOODS, NEW_TERMS, TAXONOMY, read_tsv, table

import taxorel_tf
from taxorel_tf.checkpoint import SHIPPED
from taxorel_tf.curation.place import run
from taxorel_tf.taxonomy.graph import Graph

SHOP = """\
Home > Furniture > Beds > Bed Frames
Home > Furniture > Beds > Headboards
Home > Furniture > Beds > Mattresses
Home > Furniture > Seating > Armchairs
Home > Furniture > Seating > Office Chairs
Home > Furniture > Seating > Dining Chairs
Home > Furniture > Seating > Benches
Home > Furniture > Seating > Stools
Home > Bedding > Blankets
Home > Bedding > Pillows
Home > Bedding > Mattress Protectors > Mattress Pads
Home > Bedding > Mattress Protectors > Mattress Encasements
Home > Drinks > Plant Milk > Oat Drinks
Home > Drinks > Plant Milk > Soy Drinks
Home > Drinks > Plant Milk > Rice Drinks
Home > Drinks > Juice
Home > Drinks > Tea
"""


@pytest.fixture
def shop(tmp_path):
    (file := tmp_path / "shop.txt").write_text(SHOP)
    return file


def first_rows(taxonomy, terms, model, **options):
    placed = taxorel_tf.place(taxonomy, terms=terms, top_k=1, checkpoint=model, **options)
    return placed.set_index("term")


@pytest.fixture
def command(taxorel):
    return lambda job, *rest: taxorel(job, *rest, "--nowordnet")


def test_place_gives_parents_and_verdicts(command, tmp_path, caplog):
    output = tmp_path / "placed.tsv"
    command("place", TAXONOMY, f"--terms={NEW_TERMS}", "--top_k=3", f"--output={output}")
    assert "Terms: 4 placed, 1 already_there, 1 no_good_parent" in caplog.text
    placed = read_tsv(output)
    assert placed["rank"].tolist() == ["1", "2", "3"] * 6
    best = placed[placed["rank"] == "1"].set_index("term")
    assert best["parent"][:3].tolist() == ["woodwind", "piano", "plucked"]
    assert "brass" in placed["parent"][placed["term"] == "cornet"].tolist()
    assert best["verdict"].tolist() == ["placed"] * 4 + ["already_there", "no_good_parent"]
    assert best["existing"]["cymbals"] == "cymbal"


def test_scores_are_chances_that_fall_with_rank(shipped):
    placed = taxorel_tf.place(TAXONOMY, terms=NEW_TERMS, top_k=30, checkpoint=shipped)
    scores = placed.groupby("term")["score"]
    assert scores.is_monotonic_decreasing.all()
    assert scores.size().eq(30).all()
    assert scores.sum().lt(1).all()
    assert scores.sum()["mortgage"] < 0.5 < scores.sum()["bassoon"]


def test_a_new_term_may_refine_a_leaf(shipped, shop):
    first = first_rows(shop, ["Latex Mattresses", "Green Tea"], shipped)
    assert first["parent_term"].tolist() == ["Mattresses", "Tea"]


def test_a_new_term_may_go_under_another(shipped, shop):
    first = first_rows(shop, ["Leather Sofas", "Sofas"], shipped)
    assert first["parent_is_new"].tolist() == [True, False]
    assert first["parent"]["Leather Sofas"] == "Sofas"


def test_a_new_term_may_go_between_a_parent_and_some_children(shipped, shop):
    row = first_rows(shop, ["Chairs"], shipped).loc["Chairs"]
    moved = {path.rpartition("> ")[2] for path in row["children"].split("|")}
    assert row["parent_term"] == "Seating"
    assert (
        {"Office Chairs", "Dining Chairs"}
        <= moved
        <= {"Office Chairs", "Dining Chairs", "Armchairs"}
    )


@pytest.mark.parametrize(
    ("term", "existing"),
    [("Oat Milk", "Oat Drinks"), ("arm chair", "Armchairs"), ("Almond Drinks", "")],
)
def test_a_term_may_be_there_under_another_name(shipped, shop, term, existing):
    row = first_rows(shop, [term], shipped).loc[term]
    assert row["existing_term"] == existing
    assert (row["verdict"] == "already_there") == bool(existing)


def test_of_two_namesakes_the_one_spelled_alike_is_meant(shipped):
    rows = table("all|games||\ngame|Dart||all\nthings|Darts||game\nboards|Dartboards||game")
    assert first_rows(rows, ["dart", "darts"], shipped)["existing"].tolist() == ["game", "things"]


def test_synonyms_need_more_evidence_where_distinct_concepts_look_alike(shipped, monkeypatch):
    monkeypatch.setitem(shipped.checkpoint.curation["place"]["thresholds"], "same_name", 1e-6)
    kinds = ["zone air", "air zone", "room heat", "heat room", "duct flow", "flow duct"]
    rows = [f"{kind}|{kind} sensor||all" for kind in kinds]

    def verdict(count):
        taxonomy = table("\n".join(["all|sensor||", *rows[:count]]))
        return first_rows(taxonomy, ["water pressure sensor"], shipped)["verdict"].item()

    assert verdict(2) == "already_there" != verdict(6)


def test_no_parent_is_sure_in_a_taxonomy_whose_own_edges_cannot_be_foreseen(shipped):
    things = "cup hat door kite boat lamp sock pen van bag rug fence".split()  # noqa: SIM905
    colours = ["red", "green", "blue", "black"]

    def score(parent_of):
        rows = ["all|goods||", *(f"{thing}|{thing}||all" for thing in things)]
        rows += [
            f"{colour} {thing}|{colour} {thing}||{parent_of(f'{colour} {thing}')}"
            for colour in colours
            for thing in things
        ]
        term = pd.DataFrame({"term": ["tin cup"], "definition": ["A cup that is made of tin."]})
        return first_rows(table("\n".join(rows)), term, shipped)["score"].item()

    at_random = score(lambda name: things[zlib.crc32(name.encode()) % len(things)])
    assert at_random < 0.8 < score(lambda name: name.split()[1])


def test_a_bare_term_from_another_field_has_no_good_parent(shipped):
    placed = taxorel_tf.place(
        TAXONOMY, terms=["carrot", "steel guitar"], top_k=1, checkpoint=shipped
    )
    assert placed["verdict"].tolist() == ["no_good_parent", "placed"]


def test_a_term_must_look_more_foreign_than_the_taxonomys_own_concepts(shipped, monkeypatch):
    def verdicts(odds_of_own):
        def odds(child, *_):
            return pd.DataFrame({"odds": np.where(pd.unique(child) < 100, odds_of_own, 3.0)})

        monkeypatch.setattr(run, "summary", odds)
        monkeypatch.setitem(fitted, "foreign", {"weights": {"odds": 1}})
        return taxorel_tf.place(parts, terms=["lid"], top_k=1, checkpoint=shipped)["verdict"][0]

    fitted = shipped.checkpoint.curation["place"]
    parts = pd.DataFrame({"term": [f"part {n}" for n in range(100)], "definition": "A part."})
    parts["parent"] = ["", *["part 0"] * 99]
    assert (verdicts(-3.0), verdicts(4.0)) == ("no_good_parent", "placed")


def test_a_namesake_with_another_meaning_is_not_already_there(shipped):
    term = pd.DataFrame({"term": ["horse"], "definition": ["A padded frame for gymnastic vaults."]})
    assert set(taxorel_tf.place(table(GOODS), terms=term, checkpoint=shipped)["existing"]) == {""}


def test_a_term_is_placed_alike_beside_unrelated_terms(shipped):
    alone = taxorel_tf.place(TAXONOMY, terms=["fiddle"], checkpoint=shipped)
    among = taxorel_tf.place(TAXONOMY, terms=["fiddle", "gong", "fiddle"], checkpoint=shipped)
    pd.testing.assert_frame_equal(among[20:].reset_index(drop=True), alone, atol=1e-3)


@settings(max_examples=4)
@given(st.randoms(use_true_random=True))
def test_the_order_of_rows_changes_nothing(shipped, random):
    rows, terms = table(GOODS), ["hawk", "sports car", "racing sports car", "eel", "crane fly"]
    expected = taxorel_tf.place(rows, terms=terms, checkpoint=shipped)
    shuffled = rows.iloc[random.sample(range(len(rows)), len(rows))]
    found = taxorel_tf.place(shuffled, terms=random.sample(terms, len(terms)), checkpoint=shipped)
    found, expected = (
        one.sort_values(["id", "rank"], ignore_index=True) for one in (found, expected)
    )
    pd.testing.assert_frame_equal(found, expected, check_exact=True)


def test_new_parents_close_no_cycle(shipped, monkeypatch):
    monkeypatch.setitem(shipped.checkpoint.curation["place"]["thresholds"], "nested", 0)
    terms = ["hawk", "falcon", "eagle", "buzzard", "kestrel"]
    placed = taxorel_tf.place(table(GOODS), terms=terms, top_k=30, checkpoint=shipped)
    edges = placed.loc[placed["parent_is_new"], ["id", "parent"]].map(terms.index).to_numpy()
    assert len(edges) >= 2
    assert len(set(Graph(len(terms), edges).components)) == len(terms)


def test_usage_is_learned_from_the_taxonomy(shipped):
    """Here things are filed by colour, which no model of is-a would guess."""
    colours = ["red", "green", "blue", "yellow", "black", "white"]
    things = "cup hat door kite boat lamp sock pen van bag rug fence".split()  # noqa: SIM905
    rows = ["shop|stock|All that is held.|"]
    rows += [f"{colour}|shelf {n}|A shelf.|shop" for n, colour in enumerate(colours)]
    rows += [f"{c} {t}|{c} {t}|Painted {c}.|{c}" for c in colours for t in things]
    term = pd.DataFrame({"term": ["blue spoon"], "definition": ["Painted blue."]})
    assert first_rows(table("\n".join(rows)), term, shipped)["parent"].tolist() == ["blue"]


def test_unreadable_text_is_marked_and_not_placed(shipped):
    rows = table(GOODS + "\nx|鳥||animal\ny|鶴||x")
    placed = taxorel_tf.place(rows, terms=["درخت", "eagle"], top_k=30, checkpoint=shipped)
    assert placed.loc[0, ["verdict", "parent", "children"]].tolist() == ["unreadable", "", ""]
    assert not {"x", "y"} & set(placed["parent"])
    assert first_rows(rows, ["درخت"], shipped)["verdict"].tolist() == ["unreadable"]
    with pytest.raises(taxorel_tf.TaxorelError, match="that the model can read"):
        taxorel_tf.place(table("x|鳥||\ny|鶴||x"), terms=["eagle"], checkpoint=shipped)


@pytest.mark.parametrize("edges", [["ac"], ["ab", "ba"], ["ac", "bc", "cc"]], ids="+".join)
@pytest.mark.parametrize("term", ["ash", "oak", "of the"])
def test_the_smallest_taxonomies_give_an_answer(shipped, edges, term):
    names = {"a": "oak", "b": "elm", "c": "tree"}
    rows = [f"{low}|{names[low]}||{up}" for low, up in edges]
    rows += [f"{up}|{names[up]}||" for _, up in edges]
    assert first_rows(table("\n".join(rows)), [term], shipped)["score"].between(0, 1).tolist() == [
        True
    ]


def test_the_page_has_the_proposals_and_decided_terms_are_left_out(command, shop, tmp_path):
    terms, page, decisions = (tmp_path / name for name in ("terms.txt", "page.html", "d.json"))
    terms.write_text("Chairs\nGreen Tea\nJuices\n")
    assert command("place", shop, f"--terms={terms}", f"--output={page}").status == 0
    for text in ("Green Tea", "known_term", "children may belong under it"):
        assert text in page.read_text()

    accepted = {
        "level": "note",
        "kind": "new_term",
        "id": "Chairs",
        "term": "Chairs",
        "verdict": "accept",
    }
    decisions.write_text(json.dumps({"format_version": 2, "decisions": [accepted]}))
    outcome = command("place", shop, f"--terms={terms}", f"--decisions={decisions}", "--top_k=1")
    assert [row.split("\t")[0] for row in outcome.out.splitlines()[1:]] == ["Green Tea", "Juices"]


def test_each_file_has_its_own_reading_options(command, tmp_path):
    (terms := tmp_path / "terms.csv").write_bytes(
        "nom,sens\nflûte à bec,A wooden flute.\n".encode("cp1252")
    )
    options = "--terms_columns=term=nom,definition=sens", "--terms_encoding=cp1252", "--top_k=1"
    outcome = command("place", TAXONOMY, f"--terms={terms}", f"--checkpoint={SHIPPED}", *options)
    assert outcome.out.splitlines()[1].split("\t")[1] == "flûte à bec"


def test_place_imports_no_library_that_is_slow_to_load():
    code = "import sys, taxorel_tf as t; t.place(f := sys.argv[1], terms=f); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, TAXONOMY], text=True).split()
    assert not {"tensorflow", "sklearn", "scipy.optimize", "rdflib"} & set(modules)


def test_sharing_the_work_among_threads_changes_no_placement(shipped, monkeypatch):
    whole = taxorel_tf.place(TAXONOMY, terms=NEW_TERMS, checkpoint=shipped)
    monkeypatch.setattr("taxorel_tf.curation.features.candidate_table._CHILDREN_PER_THREAD", 4)
    parted = taxorel_tf.place(TAXONOMY, terms=NEW_TERMS, checkpoint=shipped)
    pd.testing.assert_frame_equal(parted, whole, atol=1e-3)
