"""rank, with the shipped model."""

import runpy

import pytest
from place_cases import read_tsv
from small_models import EXAMPLES

import taxorel_tf
from taxorel_tf.checkpoint import SHIPPED


@pytest.fixture
def command(taxorel):
    return lambda job, *rest: taxorel(job, *rest, "--nowordnet")


def test_rank_finds_hypernyms_across_blocks(command, tmp_path, monkeypatch):
    monkeypatch.setattr("taxorel_tf.curation.candidates.retrieval._CANDIDATES_PER_BLOCK", 4)
    candidates, terms = tmp_path / "candidates.txt", tmp_path / "terms.txt"
    candidates.write_text("tool\nsalmon\nriver\nدرخت\ncity\nfish\nfish\ncolour\nhammer\n")
    terms.write_text("salmon\nhammer\n")
    output = tmp_path / "ranked.tsv"
    command("rank", f"--terms={terms}", f"--candidates={candidates}", f"--output={output}")
    ranked = read_tsv(output).groupby("term")["parent"].agg(list)
    assert (ranked["salmon"][0], ranked["hammer"][0]) == ("fish", "tool")
    assert sorted(ranked["salmon"]) == ["city", "colour", "fish", "hammer", "river", "tool"]


def test_rank_takes_its_candidates_from_a_thesaurus(command, tmp_path):
    candidates, terms = tmp_path / "candidates.ttl", tmp_path / "terms.obo"
    candidates.write_text(
        "@prefix : <http://www.w3.org/2004/02/skos/core#> ."
        '<urn:1> a :Concept; :prefLabel "fish"@en, "Fisch"@de .'
    )
    terms.write_text("[Term]\nid: T:1\nname: Lachs\n")
    outcome = command(
        "rank",
        f"--terms={terms}",
        f"--candidates={candidates}",
        "--language=de",
        f"--checkpoint={SHIPPED}",
    )
    _, row = outcome.out.splitlines()
    assert row.split("\t")[:5] == ["T:1", "Lachs", "1", "urn:1", "Fisch"]


def test_a_second_model_orders_the_same_hypernyms_anew(command, trained, tmp_path):
    candidates, terms = tmp_path / "candidates.txt", tmp_path / "terms.txt"
    candidates.write_text("tool\nriver\ncity\nfish\ncolour\nbird\n")
    terms.write_text("salmon\nدرخت\nhammer\n")
    reranker, output = trained("cross_encoder"), tmp_path / "ranked.tsv"
    given = f"--terms={terms}", f"--candidates={candidates}", "--top_k=4", f"--output={output}"
    given += ("--language=en",)  # so that the Persian term is unreadable, and needs no hub
    command("rank", *given)
    first = read_tsv(output)
    command("rank", *given, f"--rerank={reranker.folder}")
    second = read_tsv(output)
    for column in ("term", "rank", "verdict"):
        assert second[column].equals(first[column])
    assert set(map(tuple, second[["term", "parent"]].values)) == set(
        map(tuple, first[["term", "parent"]].values)
    )
    salmon = second[second["term"] == "salmon"]
    bare = taxorel_tf.load(reranker, dictionary=taxorel_tf.Dictionary(wordnet=False))
    is_a = bare.predict([("salmon", parent) for parent in salmon["parent"]])["is_a"]
    assert is_a.is_monotonic_decreasing
    assert salmon["score"].astype(float).tolist() == pytest.approx(is_a.tolist(), abs=1e-3)


def test_rank_learns_from_training_pairs(shipped):
    fish = "cod trout carp herring perch tuna pike haddock eel sardine mackerel halibut"
    tools = "saw drill chisel wrench pliers axe spade file rasp mallet trowel screwdriver"
    train = [(name, "aisle nine", "is_a") for name in fish.split()]
    train += [(name, "aisle two", "is_a") for name in tools.split()] + [("cod", "tool", "random")]
    given = {"terms": ["salmon", "hammer"], "checkpoint": shipped, "top_k": 1}
    ranked = taxorel_tf.rank(candidates=["aisle nine", "aisle two", "city"], train=train, **given)
    assert ranked["parent"].tolist() == ["aisle nine", "aisle two"]
    with pytest.raises(taxorel_tf.TaxorelError, match="among the candidates"):
        taxorel_tf.rank(candidates=["city"], train=train, **given)


def test_the_benchmark_scores_discovery_as_the_task_does():
    scores = runpy.run_path(str(EXAMPLES.parent / "benchmarks/discovery.py"))["semeval_scores"]
    assert scores(["pet", "animal"], ["animal"])["MRR"] == 0
    assert scores(["x", "b"], ["a", "b"])["MRR"] == 0.5
    assert scores(["a", "x"], ["a", "b"])["MAP"] == pytest.approx(0.5333, abs=1e-4)


def test_many_training_pairs_also_train_a_network(shipped):
    shelves = {"red": "shelf one", "green": "shelf two", "blue": "shelf three"}
    things = ["cup", "hat", "door", "kite", "boat", "lamp"]
    sizes = ["big", "small", "old", "new", "tall", "cheap", "plain", "heavy", "light"]
    train = [(f"{s} {c} {t}", shelves[c]) for s in sizes for c in shelves for t in things]
    terms = ["green spoon", "blue spoon"]
    ranked = taxorel_tf.rank(
        terms=terms, candidates=[*shelves.values()], train=train, top_k=1, checkpoint=shipped
    )
    assert ranked["parent"].tolist() == ["shelf two", "shelf three"]
