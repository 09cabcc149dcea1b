"""The builders, run as their scripts are, on sources small enough for exact answers."""

import csv
import gzip
import json
import runpy
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from miniature_wordnet import synset_id

from taxorel_tf.datasets import frequent_edges
from taxorel_tf.datasets.wordnet_graph import WordNetGraph
from taxorel_tf.formats.counted_pairs import read_webisa
from taxorel_tf.formats.pairs import read_pairs
from taxorel_tf.vectors.from_backbone import distinct_terms, encode_terms

SCRIPTS = Path(__file__).parents[1] / "data_prep"
PARTS = ("train", "test", "val")


@pytest.fixture
def run(wordnet, tmp_path, monkeypatch, capsys):
    """Run a script in `tmp_path`; give its exit status and standard error."""
    monkeypatch.chdir(tmp_path)

    def script(name, *flags):
        monkeypatch.setattr(sys, "argv", [f"{name}.py", "--output=out", *flags])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            runpy.run_path(str(SCRIPTS / f"{name}.py"), run_name="__main__")
        return stop.value.code or 0, capsys.readouterr().err

    return script


@pytest.fixture
def build(run):
    """Run a builder; give every pair of its first split."""

    def pairs(name, *flags):
        status, errors = run(f"prepare_{name}", *flags)
        assert status == 0, errors
        return written("random" if Path("out/random").exists() else "naive")

    return pairs


def written(split):
    return pd.concat([read_pairs(f"out/{split}/{part}.tsv") for part in PARTS])


def labelled(pairs, label):
    rows = pairs[pairs["label"] == label]
    return set(zip(rows["x"], rows["y"], strict=True))


def write(name, rows):
    Path(name).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), "utf-8")
    return f"--source={name}"


@pytest.mark.parametrize(
    ("x", "y", "entailed"),
    [
        ("cat", "entity", True),
        ("Portugal", "european countries", True),
        ("portugal", "country", True),
        ("oak", "Oak-Tree", True),
        ("field mice", "beasts", True),
        ("bat", "tool", True),
        ("curb", "hinder", True),
        ("curb", "move", False),
        ("animal", "cat", False),
        ("paw", "cat", False),
        ("blick", "entity", False),
    ],
)
def test_wordnet_entailment(wordnet, x, y, entailed):
    assert WordNetGraph().entails(x, y) is entailed


def test_bless_keeps_nouns_and_defines_them(build):
    rows = [("hyper", "animal-n"), ("mero", "paw-n"), ("random-n", "zorp-n"), ("attri", "hot-j")]
    pairs = build("bless", write("bless.txt", [("cat-n", "mammal", *row) for row in rows]))
    assert set(pairs["x_definition"]) == {"a small mammal that purrs"}
    assert sorted(pairs[["y", "label", "y_source"]].to_numpy().tolist()) == [
        ["animal", "hyper", "wordnet"],
        ["paw", "mero", "wordnet"],
        ["zorp", "random", "term"],
    ]


def test_own_pairs_are_defined_by_glossary_then_first_sense(build):
    write("glossary.tsv", [("null", "no value")])
    source = write("pairs.tsv", [("bat", "null", "no")])
    [pair] = build("pairs", source, "--glossary=glossary.tsv").to_dict("records")
    assert (pair["x_definition"], pair["y_definition"]) == (
        "a mammal that flies at night",
        "no value",
    )


FREQUENT = [("sloop", "sail_boat", 60), ("sail_boat", "vessel", 50), ("vessel", "craft", 900)]
RARE = [(f"thing {n}", "vessel", 1 + n % 2) for n in range(24)]
RARE_BUT_TRUE = [
    (x, y, 1)
    for x, y in [
        ("Sloop", "craft"),
        ("SAIL BOAT", "vessel"),
        ("mice", "animals"),
        ("Portugal", "European country"),
        ("beast", "animal"),
        ("fishing vessel", "vessel"),
    ]
]


@pytest.mark.parametrize("hyponym_first", [False, True])
def test_concept_graph_is_frequent_against_rare_and_never_true(build, hyponym_first):
    rows = [*FREQUENT, *RARE_BUT_TRUE, ("raft", "vessel", 10), ("dead", "_", 70), *RARE]
    source = write("counts.txt", rows if hyponym_first else [(y, x, n) for x, y, n in rows])
    pairs = build("concept_graph", source, *["--hyponym_first"] * hyponym_first)
    assert labelled(pairs, "is_a") == {
        ("sloop", "sail boat"),
        ("sail boat", "vessel"),
        ("vessel", "craft"),
    }
    assert labelled(pairs, "not_is_a") == {(x, y) for x, y, _ in RARE}


def test_concept_graph_samples_the_whole_file_by_seed(build):
    rows = [("vessel", "sloop", 99), *(("vessel", n, 1) for n in range(2000))]
    flags = (write("counts.txt", rows), "--size=9")
    first, again, other = (
        labelled(build("concept_graph", *flags, f"--seed={seed}"), "not_is_a") for seed in (1, 1, 2)
    )
    assert first == again != other
    assert len(first) == 8
    assert max(int(x) for x, _ in first) > 1000


def test_concept_graph_stops_before_it_outgrows_memory(run, monkeypatch):
    monkeypatch.setattr(frequent_edges, "MAX_TERMS", 3)
    status, errors = run("prepare_concept_graph", write("counts.txt", FREQUENT))
    assert status == 2
    assert "raise min_count" in errors


def write_webisa(edges):
    with Path("isa.csv").open("w", newline="") as stream:
        stream.write("_id,instance,class,frequency,pidspread,pldspread,modifications\n")
        for number, (x, y, count) in enumerate(edges):
            modifier, _, head = x.rpartition(" ")
            phrase = {"ipremod": modifier, "ipostmod": "", "cpremod": "", "cpostmod": ""}
            phrase |= {"frequency": float(count), "provids": "7;" * (70_000 if number == 0 else 1)}
            csv.writer(stream).writerow([number, head, y, count, 1, 1, json.dumps([phrase])])
    return "--source=isa.csv"


def test_webisa_domain_has_direct_and_indirect_edges(build):
    fish = [f"striped eel{n}" for n in range(20)]
    edges = [("fish", "animal", 90), *((x, "fish", 30) for x in fish)]
    others = [("oak", "tree", 90), ("car", "animal", 3), ("animal", "thing", 90)]
    pairs = build("webisa", write_webisa(edges + others), "--domain=Animal")
    indirect = {(x, "animal") for x in fish}
    assert labelled(pairs, "is_a") == {(x, y) for x, y, _ in edges} | indirect
    assert len(labelled(pairs, "not_is_a")) == 8 * 41
    assert {term for pair in labelled(pairs, "not_is_a") for term in pair} == set(fish)


def test_webisalod_rows_are_read_too(tmp_path):
    (tmp_path / "flat.csv").write_text('7,"eel, raw",fo\0od,5,2,2,,eel,raw,,food,,p1;,a.test;,9;\n')
    assert list(read_webisa(tmp_path / "flat.csv")) == [("eel, raw", "food", 5)]


def test_wordnet_domain_stays_in_its_domain_and_draws_no_ancestor(build):
    above = {"mammal": "", "bird": "", "fish": "", "field mouse": "mouse mammal"}
    above |= dict.fromkeys(["cat", "dog", "mouse", "bat"], "mammal")
    above |= {"owl": "bird", "wren": "bird", "trout": "fish", "carp": "fish"}
    true = {(x, y) for x in above for y in [*above[x].split(), "animal"]}
    pairs = build("wordnet_domain", "--domain=animal", "--size=54")
    positives, negatives = labelled(pairs, "is_a"), labelled(pairs, "not_is_a")
    assert positives <= true
    assert len(negatives) == 8 * len(positives) > 0
    assert all({x, y} <= set(above) and not {(x, y), (y, x)} & true for x, y in negatives)


def test_wordnet_pairs_are_single_words_in_the_papers_classes(build):
    pairs = build("wordnet_pairs")
    hypernyms = labelled(pairs, "hypernym")
    assert {("cat", "mammal"), ("mammal", "beast"), ("bat", "club")} <= hypernyms
    assert labelled(pairs, "hyponym") == {(y, x) for x, y in hypernyms}
    assert labelled(pairs, "holonym") == {("dog", "pack")}
    assert labelled(pairs, "member") == {("pack", "dog")}
    assert labelled(pairs, "entailment") == {("snore", "sleep")}
    assert not (pairs["x"] + pairs["y"]).str.contains("[ _]").any()

    def leaked(split):
        train, test = (read_pairs(f"out/{split}/{part}.tsv") for part in ("train", "test"))
        return len(train.merge(test, left_on=["x", "y"], right_on=["y", "x"]))

    assert leaked("naive") > leaked("inverses_together") == 0


def test_persian_stand_in_projects_wordnets_relations(build):
    lemmas = [
        ("cat", "گربه"),
        ("cat", "گربة"),
        ("mammal", "پستاندار"),
        ("hot", "گرم"),
        ("cold", "سرد"),
    ]
    lemmas += [("portugal", "پرتغال"), ("european_country", "کشور اروپایی")]
    rows = [("# Persian", "fas", "address", "licence"), (synset_id("dog"), "fas:def", 0, "سگ")]
    rows += [(synset_id(name), "lemma", word) for name, word in lemmas]
    pairs = build("persian_stand_in", write("fas.tab", rows))
    assert len(pairs) == 6
    assert labelled(pairs, "hypernym") == {("گربه", "پستاندار")}
    assert labelled(pairs, "instance_hypernym") == {("پرتغال", "کشور اروپایی")}
    assert labelled(pairs, "antonym") == {("گرم", "سرد"), ("سرد", "گرم")}


def test_word_pairs_are_pooled_and_split_90_to_10_without_wordnet(build, no_wordnet):
    rows = [(f"کتاب\u200cخانه{n}", "null", "Location") for n in range(100)]
    pairs = build("word_pairs", write("a.tsv", rows[:30]), write("b.tsv", rows[30:]))
    assert sorted(map(tuple, pairs.to_numpy())) == sorted(rows)
    assert [len(read_pairs(f"out/naive/{part}.tsv")) for part in PARTS] == [81, 10, 9]


FLAT_ROW = b"1,eel,fish,50,2,2,,eel,,,fish,,p1;,a.test;,9;\n"


@pytest.mark.parametrize(
    ("command", "name", "content", "message"),
    [
        ("concept_graph", "c.txt", b"a\tb\t3\n\nc\td", "c.txt, row 3: expected two terms"),
        ("concept_graph", "c.txt", b"a\tb\tmany\n", "c.txt, row 1"),
        ("concept_graph", "c.txt", b"\tb\t3\n", "c.txt, row 1"),
        ("concept_graph", "c.txt", b"caf\xe9\tb\t3\n", "c.txt: not UTF-8"),
        ("concept_graph", "c.gz", gzip.compress(b"a\tb\t3\n" * 99, mtime=0)[:-9], "cut short"),
        ("concept_graph", "c.txt", b"", "c.txt: no pair is frequent"),
        ("concept_graph", "c.txt", b"a\tb\t99\n", "c.txt: too few pairs"),
        ("concept_graph --min_count=2", "c.txt", b"", "must be below min_count"),
        ("concept_graph --seed=-1", "c.txt", b"", "at least 0"),
        ("webisa", "w.csv", FLAT_ROW + FLAT_ROW[:22], "w.csv, row 2"),
        ("webisa", "w.csv", b'1,eel,fish,50,2,2,"[{""ipre', "w.csv, row 1"),
        ("webisa", "w.csv", b"1,eel,fish,50,2,2,[{}]\n", "w.csv, row 1"),
        ("webisa --domain=plant", "w.csv", FLAT_ROW, "'plant' is in no pair"),
        ("persian_stand_in", "f.tab", b"00000320-n\tlemma\ta\n00000", "f.tab, row 2"),
        ("persian_stand_in", "f.tab", b"99999999-n\tlemma\ta\n", "no synset 99999999-n"),
        ("bless", "b.txt", b"a-n\tc\thyper\tb-n\na-n\tc\thy", "b.txt, row 2"),
        ("word_pairs", "p.tsv", b"a\tb\tyes\nc\td\n", "p.tsv, row 2"),
    ],
)
def test_a_bad_source_gives_one_line_and_writes_nothing(run, command, name, content, message):
    Path(name).write_bytes(content)
    status, errors = run(*f"prepare_{command}".split(), f"--source={name}")
    assert status == 2
    assert message in errors
    assert errors.count("\n") == 1
    assert [path.name for path in Path().iterdir()] == [name]


def test_an_earlier_data_set_outlives_a_failure_and_is_never_its_own_source(run, build):
    earlier = build("word_pairs", write("a.tsv", [(n, "number", "yes") for n in range(20)]))
    for script in ("prepare_word_pairs", "prepare_pairs"):
        assert "would replace the input" in run(script, "--source=out/naive/train.tsv")[1]
    assert "missing.txt" in run("prepare_concept_graph", "--source=missing.txt")[1]
    Path("out/naive/corrected.tsv").write_text("mine")
    assert "holds other files" in run("prepare_word_pairs", "--source=a.tsv")[1]
    assert written("naive").equals(earlier)


def test_vectors_never_replace_their_pairs(run):
    write("out", [("a", "b")])
    assert "would replace the input" in run("encode_vectors", "--pairs=out")[1]


def test_terms_to_encode_are_distinct_and_commonest_first():
    tables = [read_pairs([("fir", "oak_tree")]), read_pairs([("oak  tree", "oak tree")])]
    assert distinct_terms(tables) == ["oak tree", "fir"]


def test_a_terms_vector_does_not_depend_on_the_other_terms(small_backbone):
    terms = ["sea bird with a beak", "oak", "tree", "sea bird"]
    together = encode_terms(terms, str(small_backbone))
    np.testing.assert_allclose(
        together[1], encode_terms(["oak"], str(small_backbone))[0], atol=1e-5
    )
    assert len(np.unique(together.round(3), axis=0)) == len(terms)
