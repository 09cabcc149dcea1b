"""audit, place and rank with the shipped model, on small model-written taxonomies."""

import json
import runpy
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from small_models import EXAMPLES

import taxorel_tf
from taxorel_tf.curation.audit.cues import defines_a_part, says_the_same
from taxorel_tf.curation.candidates.shortlists import neighbours_of
from taxorel_tf.curation.descriptions import describe
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.pairs import pair_features
from taxorel_tf.formats.taxonomy import read_taxonomy
from taxorel_tf.review.findings import LEVELS
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy
from taxorel_tf.taxonomy.graph import Graph

TAXONOMY, NEW_TERMS = EXAMPLES / "taxonomy.tsv", EXAMPLES / "new_terms.tsv"

GOODS = """\
thing|thing|Any object or creature.|
animal|animal|A living creature that moves and feeds.|thing
bird|bird|An animal with feathers and wings.|animal
machine|machine|A device with moving parts that does work.|thing
vehicle|vehicle|A machine that carries people or goods.|machine
crane-bird|crane|A tall wading bird with long legs and a long neck.|bird
crane-machine|crane|A machine that lifts heavy loads on a cable.|machine
tower|tower crane|A tall fixed machine that hoists loads on building sites.|crane-machine
sandhill|sandhill crane|A grey wading bird of North American marshes.|crane-machine
owl|owl|A bird that hunts at night.|bird
barn|barn owl|A pale owl with a heart-shaped face.|owl
barn|barn owl|A pale owl with a heart-shaped face.|bird
snowy|snowy owl|A large white owl of the Arctic.|bird
fish|fish|An animal with gills and fins that lives in water.|animal
trout|trout|A spotted fish of cold streams.|fish
horse|horse|A large hoofed animal that people ride.|animal
seahorse|sea horse|A small upright fish with a curled tail.|horse
bicycle|bicycle|A vehicle with two wheels, driven by pedals.|vehicle
handlebar|handlebar|The bar at the front of a bicycle by which it is steered.|bicycle
car|car|A motor vehicle with four wheels that carries a few passengers.|vehicle
automobile|automobile|A four-wheeled motor vehicle for carrying a few passengers.|car"""


def table(text):
    rows = [line.split("|") for line in text.splitlines()]
    return pd.DataFrame(rows, columns=["id", "term", "definition", "parent"])


def read_tsv(file):
    return pd.read_csv(file, sep="\t", dtype=str, keep_default_na=False)


def of_kind(findings, kind):
    return findings[findings["kind"] == kind].set_index("id")


@pytest.fixture(scope="module")
def findings(shipped):
    return taxorel_tf.audit(table(GOODS), checkpoint=shipped)


@pytest.fixture
def command(taxorel):
    return lambda job, *rest: taxorel(job, *rest, *([] if job == "changes" else ["--nowordnet"]))


def test_findings_have_their_columns_and_come_worst_first(findings):
    columns = "level kind id term parent parent_term score relation suggested_parent"
    assert " ".join(findings.columns).startswith(columns)
    order = list(zip(findings["level"].map(LEVELS.index), -findings["score"], strict=True))
    assert order == sorted(order)
    assert findings["level"].nunique() > 1


def test_an_edge_to_the_wrong_sense_of_a_name_is_doubted(findings):
    assert of_kind(findings, "doubtful_edge")["suggested_parent"]["sandhill"] == "crane-bird"


def test_a_shared_word_does_not_hide_the_better_parent(findings):
    rows = findings[findings["id"] == "seahorse"]
    assert rows[["kind", "suggested_parent"]].to_numpy().tolist() == [["doubtful_edge", "fish"]]


def test_definitions_give_away_parts_and_synonyms_but_not_true_kinds(shipped):
    rows = table("""\
tree|tree|A tall plant with a woody trunk.|
bark|bark|The tough outer covering of a trunk.|tree
organ|body part|Any organ or limb.|
retina|retina|The inner layer of the eye.|organ
couch|couch|A long upholstered seat for several people.|
sofa|sofa|A long padded seat for several people.|couch
futon|futon|A long upholstered seat for several people that unfolds.|couch
gene|microbial gene|A unit of heredity in microbes.|
own|bacterial gene|A unit of heredity in bacteria.|gene""")
    findings = taxorel_tf.audit(rows, all_edges=True, checkpoint=shipped)
    relations = of_kind(findings, "doubtful_edge")["relation"]
    assert relations[["bark", "sofa"]].tolist() == ["part_of", "synonym"]

    taxonomy = read_taxonomy(rows)
    encoded, children = (
        EncodedTaxonomy(taxonomy, Encoder(shipped)),
        rows["id"][rows["parent"] != ""],
    )
    assert children[defines_a_part(encoded, *taxonomy.edges.T)].tolist() == ["bark"]
    assert children[says_the_same(encoded, *taxonomy.edges.T)].tolist() == ["sofa"]


@pytest.mark.parametrize(
    ("child", "relation"), [("handlebar", "part_of"), ("automobile", "synonym")]
)
def test_a_doubtful_edge_names_the_relation_seen_instead(findings, child, relation):
    assert of_kind(findings, "doubtful_edge")["relation"][child] == relation


def test_an_edge_that_is_only_too_general_is_not_doubted(findings):
    assert of_kind(findings, "missing_edge")["suggested_parent"]["snowy"] == "owl"
    assert of_kind(findings, "redundant_edge")["parent"]["barn"] == "bird"
    warned = set(findings["id"][findings["level"] != "note"])
    assert warned <= {"sandhill", "seahorse", "handlebar", "automobile"}


def test_the_example_has_its_faults_first(shipped):
    findings = taxorel_tf.audit(TAXONOMY, checkpoint=shipped)
    assert findings["kind"][0] == "unknown_parent"
    suggested = of_kind(findings, "doubtful_edge")["suggested_parent"]
    assert suggested[:2].to_dict() == {"trombone": "brass", "mandolin": "plucked"}


def test_each_of_several_parents_is_judged_and_row_order_is_not(shipped):
    rows = table(GOODS + "\ntrout|trout|A spotted fish of cold streams.|vehicle")
    findings = taxorel_tf.audit(rows, all_edges=True, checkpoint=shipped)
    edges = of_kind(findings, "doubtful_edge")
    assert len(edges) == len(rows) - 1
    levels = edges.loc["trout"].set_index("parent")["level"].to_dict()
    assert levels == {"vehicle": "warning", "fish": "note"}
    turned = taxorel_tf.audit(rows[::-1], all_edges=True, checkpoint=shipped)
    pd.testing.assert_frame_equal(turned, findings)


def test_habits_are_learned_from_the_taxonomy(shipped):
    """Here things are filed by colour, which no model of is-a would guess."""
    colours = ["red", "green", "blue", "yellow", "black", "white"]
    things = "cup hat door kite boat lamp sock pen van bag rug fence".split()  # noqa: SIM905
    rows = ["shop|stock|All that is held.|"]
    rows += [f"{colour}|shelf {n}|A shelf.|shop" for n, colour in enumerate(colours)]
    rows += [f"{c} {t}|{c} {t}|Painted {c}.|{c}" for c in colours for t in things]
    rows.append("stray|red jug|Painted red.|green")
    taxonomy = table("\n".join(rows))
    warnings = taxorel_tf.audit(taxonomy, checkpoint=shipped).query("level == 'warning'")
    assert warnings[["id", "suggested_parent"]].to_numpy().tolist() == [["stray", "red"]]
    term = pd.DataFrame({"term": ["blue spoon"], "definition": ["Painted blue."]})
    assert taxorel_tf.place(taxonomy, terms=term, checkpoint=shipped)["parent"][0] == "blue"


def test_an_edge_adds_nothing_to_its_own_evidence(shipped):
    def features(parent):
        rows = table(GOODS)
        rows.loc[rows["id"] == "owl", "parent"] = parent
        taxonomy = read_taxonomy(rows)
        encoded = EncodedTaxonomy(taxonomy, Encoder(shipped))
        pair = pd.DataFrame(
            {"child": [taxonomy.indices["owl"]], "parent": [taxonomy.indices["fish"]]}
        )
        return pair_features(encoded, pair, neighbours_of(encoded, pair["child"].to_numpy()))

    pd.testing.assert_frame_equal(features("fish"), features("machine"), atol=1e-3)


def test_cycles_come_with_their_weakest_edge(shipped):
    rows = table(GOODS + "\nanimal|animal||trout\ncar|car||car")
    findings = taxorel_tf.audit(rows, all_edges=True, checkpoint=shipped)
    assert of_kind(findings, "cycle")["parent"].to_dict() == {"animal": "trout", "car": "car"}
    assert len(of_kind(findings, "doubtful_edge")) == len(rows) - 1


@pytest.mark.parametrize("edges", [["ab"], ["aa"], ["ab", "ba"], ["ac", "bc"]], ids="+".join)
def test_the_smallest_taxonomies_have_a_row_for_each_edge(shipped, edges):
    names = {"a": "oak", "b": "elm", "c": "tree"}
    rows = [f"{low}|{names[low]}||{up}" for low, up in edges]
    rows += [f"{up}|{names[up]}||" for _, up in edges]
    findings = taxorel_tf.audit(table("\n".join(rows)), all_edges=True, checkpoint=shipped)
    assert of_kind(findings, "doubtful_edge")["score"].between(0, 1).tolist() == [True] * len(edges)


def test_a_deep_chain_is_audited_to_its_end(shipped, monkeypatch):
    monkeypatch.setattr("taxorel_tf.curation.features.candidate_table.CHILDREN_A_GROUP", 500)
    rows = table("\n".join(f"{n}|link {n % 7}|A link.|{n - 1 if n else ''}" for n in range(2000)))
    findings = taxorel_tf.audit(rows, all_edges=True, checkpoint=shipped)
    assert of_kind(findings, "doubtful_edge")["score"].count() == 1999


def test_unreadable_text_is_marked_and_not_scored(shipped):
    rows = table(GOODS + "\nx|鳥||animal\ny|鶴||x")
    edges = of_kind(taxorel_tf.audit(rows, checkpoint=shipped), "doubtful_edge").loc[["x", "y"]]
    assert edges["relation"].tolist() == ["unreadable"] * 2
    assert edges["score"].isna().all()
    placed = taxorel_tf.place(rows, terms=["درخت", "eagle"], top_k=30, checkpoint=shipped)
    assert placed.loc[0, ["verdict", "parent"]].tolist() == ["unreadable", ""]
    assert not {"x", "y"} & set(placed["parent"])

    foreign = table("x|鳥||\ny|鶴||x")
    assert taxorel_tf.audit(foreign, checkpoint=shipped)["level"].tolist() == ["warning"]
    with pytest.raises(taxorel_tf.TaxorelError, match="that the model can read"):
        taxorel_tf.place(foreign, terms=["eagle"], checkpoint=shipped)


def test_the_queue_is_limited_but_keeps_every_error(shipped):
    extra = [f"lone{n}|lone {n}||\nlost{n}|lost {n}||nowhere" for n in range(3)]
    findings = taxorel_tf.audit(table("\n".join([GOODS, *extra])), limit=1, checkpoint=shipped)
    counts = findings["kind"].value_counts()
    assert counts[["unknown_parent", "orphan", "doubtful_edge"]].tolist() == [3, 1, 1]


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


def test_fail_on_sets_the_status_and_decisions_clear_it(command, tmp_path):
    output, decisions = tmp_path / "findings.json", tmp_path / "decisions.json"
    assert command("audit", TAXONOMY).status == 0
    assert command("audit", TAXONOMY, "--fail_on=error", f"--output={output}").status == 1
    first, *others = json.loads(output.read_text())
    accepted = [first | {"verdict": "accept"}]
    decisions.write_text(json.dumps({"format_version": 1, "decisions": accepted}))

    again = command("audit", TAXONOMY, "--fail_on=error", f"--decisions={decisions}")
    assert (again.status, len(again.out.splitlines())) == (0, 1 + len(others))
    for level in ("warning", "note"):
        outcome = command("audit", TAXONOMY, f"--fail_on={level}", f"--decisions={decisions}")
        assert outcome.status == 1
    assert command("changes", decisions).out.splitlines()[1].split("\t")[1] == "harpsichord"
    assert command("changes", decisions, f"--output={tmp_path / 'c.kgcl'}").status == 0
    assert "keybord" in (tmp_path / "c.kgcl").read_text()


def test_audit_writes_a_page(command, tmp_path):
    assert command("audit", TAXONOMY, f"--output={tmp_path / 'review.html'}").status == 0
    assert "changed with a slide" in (tmp_path / "review.html").read_text()


def test_a_page_never_replaces_an_input(shipped, tmp_path):
    (file := tmp_path / "own.tsv").write_text(TAXONOMY.read_text())
    with pytest.raises(taxorel_tf.TaxorelError, match="would replace the input"):
        taxorel_tf.audit(file, report=file, checkpoint=shipped)
    assert file.read_text() == TAXONOMY.read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("audit {file} --output={file}", "would replace the input"),
        ("place {tree} --terms={file} --output={file}", "would replace the input"),
        ("rank --terms={tree} --candidates={file} --output={file}", "would replace the input"),
        ("audit {tree} --output={file}.pdf", "must end in .tsv, .csv, .json, .jsonl, .html\n"),
        ("changes {file} --output={file}.html", "must end in .tsv, .csv, .json, .jsonl, .kgcl\n"),
        ("place {tree} --terms={file} --output={file}.html", "end in .tsv, .csv, .json, .jsonl\n"),
        ("audit {tree} --limit=0", "at least 1"),
        ("audit {tree} --fail_on=always", "invalid choice"),
        ("audit {tree} --decisions={file}", "damaged"),
        ("audit {file}", "no edges"),
        ("place {tree} --terms={file} --top_k=0", "at least 1"),
    ],
)
def test_bad_usage_is_one_line(command, tmp_path, arguments, message):
    file, text = tmp_path / "own.tsv", "term\tparent\noak\t\n"
    file.write_text(text)
    outcome = command(*(word.format(file=file, tree=TAXONOMY) for word in arguments.split()))
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert message in outcome.err
    assert file.read_text() == text


def test_another_architecture_is_refused(trained):
    with pytest.raises(taxorel_tf.TaxorelError, match="need a `transformer` checkpoint"):
        taxorel_tf.audit(TAXONOMY, checkpoint=trained("paper"))


def test_place_gives_parents_and_verdicts(command, tmp_path):
    output = tmp_path / "placed.tsv"
    command("place", TAXONOMY, f"--terms={NEW_TERMS}", "--top_k=3", f"--output={output}")
    placed = read_tsv(output)
    assert placed["rank"].tolist() == ["1", "2", "3"] * 6
    best = placed[placed["rank"] == "1"].set_index("term")
    assert best["parent"][:4].tolist() == ["woodwind", "piano", "plucked", "brass"]
    assert best["verdict"].tolist() == ["placed"] * 4 + ["already_there", "no_good_parent"]
    assert best["existing"]["cymbals"] == "cymbal"


def test_a_bare_term_from_another_field_has_no_good_parent(shipped):
    placed = taxorel_tf.place(
        TAXONOMY, terms=["carrot", "steel guitar"], top_k=1, checkpoint=shipped
    )
    assert placed["verdict"].tolist() == ["no_good_parent", "placed"]


def test_a_namesake_with_another_meaning_is_not_already_there(shipped):
    term = pd.DataFrame({"term": ["horse"], "definition": ["A padded frame for gymnastic vaults."]})
    assert set(taxorel_tf.place(table(GOODS), terms=term, checkpoint=shipped)["existing"]) == {""}


def test_a_term_is_placed_alike_whatever_comes_with_it(shipped):
    alone = taxorel_tf.place(TAXONOMY, terms=["fiddle"], checkpoint=shipped)
    among = taxorel_tf.place(TAXONOMY, terms=["fiddle", "gong", "fiddle"], checkpoint=shipped)
    pd.testing.assert_frame_equal(among[20:].reset_index(drop=True), alone, atol=1e-4)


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
    terms.write_text("[Term]\nid: T:1\nname: salmon\n")
    outcome = command(
        "rank",
        f"--terms={terms}",
        f"--candidates={candidates}",
        "--language=de",
        f"--checkpoint={EXAMPLES.parent}/checkpoints/shipped",
    )
    _, row = outcome.out.splitlines()
    assert row.split("\t")[:5] == ["T:1", "salmon", "1", "urn:1", "Fisch"]


def test_a_second_model_orders_the_same_hypernyms_anew(command, trained, tmp_path):
    candidates, terms = tmp_path / "candidates.txt", tmp_path / "terms.txt"
    candidates.write_text("tool\nriver\ncity\nfish\ncolour\nbird\n")
    terms.write_text("salmon\nدرخت\nhammer\n")
    reranker, output = trained("cross_encoder"), tmp_path / "ranked.tsv"
    given = f"--terms={terms}", f"--candidates={candidates}", "--top_k=4", f"--output={output}"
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


def test_an_audit_imports_no_library_that_is_slow_to_load():
    code = "import sys, taxorel_tf; taxorel_tf.audit(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, TAXONOMY], text=True).split()
    assert not {"tensorflow", "sklearn", "scipy.optimize", "nltk", "rdflib"} & set(modules)


def test_sharing_the_work_among_threads_changes_no_placement(shipped, monkeypatch):
    whole = taxorel_tf.place(TAXONOMY, terms=NEW_TERMS, checkpoint=shipped)
    monkeypatch.setattr("taxorel_tf.curation.features.candidate_table._CHILDREN_A_THREAD", 4)
    parted = taxorel_tf.place(TAXONOMY, terms=NEW_TERMS, checkpoint=shipped)
    pd.testing.assert_frame_equal(parted, whole, atol=1e-3)


@pytest.fixture
def encoded(shipped, monkeypatch, tmp_path):
    """How many senses each call of the network has encoded, starting from an empty cache."""
    counts, encode = [], shipped.classifier.encode
    monkeypatch.setenv("TAXOREL_CACHE", str(tmp_path))
    monkeypatch.setattr(
        shipped.classifier, "encode", lambda i, *a: counts.append(len(i)) or encode(i, *a)
    )
    return counts


def test_a_second_run_encodes_only_what_was_edited(shipped, encoded):
    for text in (GOODS, GOODS, GOODS.replace("at night", "in the dark")):
        taxorel_tf.audit(table(text), checkpoint=shipped)
    # The two are the definitions of car and automobile, without their terms.
    assert encoded == [20, 2, 1]


@pytest.mark.parametrize("damage", ["header", "cut short", "values"])
def test_a_damaged_cache_is_rebuilt(shipped, encoded, tmp_path, damage):
    first = taxorel_tf.audit(table(GOODS), checkpoint=shipped)
    (file,) = tmp_path.rglob("*.sqlite")
    if damage == "values":
        with closing(sqlite3.connect(file)) as database, database:
            database.execute("UPDATE arrays SET value = zeroblob(length(value))")
    else:
        file.write_bytes(b"rubbish" * 999 if damage == "header" else file.read_bytes()[:9000])
    for _ in range(2):
        pd.testing.assert_frame_equal(taxorel_tf.audit(table(GOODS), checkpoint=shipped), first)
    assert encoded == [20, 2] * 2


def test_the_benchmark_scores_discovery_as_the_task_does():
    scores = runpy.run_path(str(EXAMPLES.parent / "benchmarks/discovery.py"))["semeval_scores"]
    assert scores(["pet", "animal"], ["animal"])["MRR"] == 0
    assert scores(["x", "b"], ["a", "b"])["MRR"] == 0.5
    assert scores(["a", "x"], ["a", "b"])["MAP"] == pytest.approx(0.5333, abs=1e-4)
