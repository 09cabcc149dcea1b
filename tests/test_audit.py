"""The audit of a whole taxonomy. Faults here are gross, so that no test pins a model's scores."""

import json
import subprocess
import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from audit_cases import of_kind, rejecting, serious, table
from hypothesis import given, settings
from hypothesis import strategies as st
from small_models import EXAMPLES

import taxorel_tf
from taxorel_tf.curation.audit.fault_rate import fault_rate
from taxorel_tf.formats.taxonomy import read_taxonomy
from taxorel_tf.review.findings import COLUMNS, LEVELS
from taxorel_tf.taxonomy.graph import Graph

TAXONOMY = EXAMPLES / "taxonomy.tsv"


@pytest.fixture(scope="module")
def audit(shipped):
    return partial(taxorel_tf.audit, checkpoint=shipped, language="en")


@pytest.fixture
def command(taxorel):
    return lambda *arguments: taxorel("audit", *arguments, "--nowordnet")


def test_a_sound_taxonomy_has_no_warning_and_a_damaged_one_names_the_remedy(audit):
    assert serious(audit(table())) == set()
    findings = audit(table(trout="vehicle", lorry="owl", pump="nowhere"))
    assert tuple(findings.columns) == (*COLUMNS, "replaces", "members")
    order = list(zip(findings["level"].map(LEVELS.index), -findings["score"], strict=True))
    assert order == sorted(order)
    warned = of_kind(findings, "doubtful_edge").query("level == 'warning'")
    assert warned["suggested_parent"].to_dict() == {"trout": "fish", "lorry": "vehicle"}


@pytest.mark.parametrize("rate", [0.002, 0.05, 0.3])
def test_the_rate_of_faults_is_estimated_from_the_scores(rate):
    random = np.random.default_rng(0)
    values = random.normal(size=20_000) + 4 * (np.arange(20_000) < rate * 20_000)
    assert fault_rate(4 * values - 8) == pytest.approx(rate, rel=0.15)


def test_each_of_several_parents_is_judged_and_row_order_is_not(audit):
    rows = table("trout|trout|A spotted fish of cold streams.|vehicle")
    findings = audit(rows, all_edges=True)
    edges = of_kind(findings, "doubtful_edge")
    assert len(edges) == len(rows) - 1
    levels = edges.loc["trout"].set_index("parent")["level"].to_dict()
    assert levels == {"vehicle": "warning", "fish": "note"}
    pd.testing.assert_frame_equal(audit(rows[::-1], all_edges=True), findings)


@settings(max_examples=12)
@given(st.dictionaries(*[st.sampled_from(table()["id"].tolist())] * 2, max_size=6))
def test_no_proposed_parent_is_denied_or_an_ancestor_or_closes_a_cycle(audit, shipped, moves):
    rows = table(**moves)
    taxonomy, findings = read_taxonomy(rows), audit(rows, all_edges=True)
    assert len(of_kind(findings, "doubtful_edge")) == len(taxonomy.edges)
    proposed = findings[findings["suggested_parent"] != ""]
    child, parent = (proposed[end].map(taxonomy.indices) for end in ("id", "suggested_parent"))
    graph = Graph.of(taxonomy)
    assert not (graph.is_under(child, parent) | graph.is_under(parent, child)).any()
    for low, up in zip(child, parent, strict=True):
        x, y = taxonomy.concepts[low], taxonomy.concepts[up]
        pair = {
            "x": x.term,
            "y": y.term,
            "x_definition": x.definition,
            "y_definition": y.definition,
        }
        assert shipped.predict(pd.DataFrame([pair]))["is_a"][0] >= 0.499


def test_a_nearer_parent_is_proposed_as_a_move(audit):
    findings = audit(table(snowy="bird"))
    missing = of_kind(findings, "missing_edge").loc["snowy"]
    assert missing[["parent", "suggested_parent", "replaces"]].tolist() == ["owl", "owl", "bird"]
    assert serious(findings) == set()


def test_an_edge_that_the_file_has_as_part_of_is_not_missing(audit):
    taxonomy = read_taxonomy(table(snowy="bird"))
    parts = np.array([[taxonomy.indices["snowy"], taxonomy.indices["owl"]]])
    findings = audit(replace(taxonomy, relations={"part_of": parts}))
    assert "owl" not in set(findings["suggested_parent"])


def test_a_residual_class_is_never_proposed(audit):
    rows = table(snowy="bird").replace({"term": {"owl": "owl, except snowy owl"}})
    assert "owl" not in set(audit(rows)["suggested_parent"])


def test_paths_are_offered_a_move_and_never_a_second_parent(audit):
    rows = table(
        "electric|electric vehicle|A vehicle driven by an electric motor.|vehicle",
        "tram|tram|An electric vehicle that runs on rails.|electric",
        "e-car|electric car|A car driven by an electric motor.|car",
        snowy="bird",
    )
    taxonomy = read_taxonomy(rows)
    as_paths = replace(taxonomy, origin=replace(taxonomy.origin, form="paths"))
    in_table, in_paths = (of_kind(audit(one), "missing_edge") for one in (taxonomy, as_paths))
    assert in_table["replaces"][["e-car", "snowy"]].tolist() == ["", "bird"]
    assert "snowy" in in_paths.index
    assert in_paths["replaces"].tolist() == rows.set_index("id")["parent"][in_paths.index].tolist()


def test_orphans_and_parentless_branches_get_a_parent(audit):
    findings = audit(table(cod="", owl=""))
    assert of_kind(findings, "orphan")["suggested_parent"].to_dict() == {"cod": "fish"}
    assert of_kind(findings, "parentless_branch")["suggested_parent"].to_dict() == {"owl": "bird"}


def test_a_concept_with_an_imported_parent_is_neither_an_error_nor_an_orphan(audit):
    taxonomy = read_taxonomy(table(cod=""))
    findings = audit(replace(taxonomy, outside_parents=[(taxonomy.indices["cod"], "BFO:40")]))
    assert "cod" not in set(findings["id"])


def test_a_file_that_is_upside_down_has_that_one_finding(audit, tmp_path):
    rows = table().set_index("id")
    swapped = pd.DataFrame({"term": rows["parent"].map(rows["term"]), "parent": rows["term"]})
    swapped = pd.concat([swapped.dropna(), rows[["term"]].assign(parent="")])
    assert audit(swapped)[["level", "kind", "id"]].to_numpy().tolist() == [
        ["error", "upside_down", "thing"]
    ]
    decisions = rejecting(tmp_path / "d.json", ("upside_down", "thing", ""))
    assert "upside_down" not in set(audit(swapped, decisions=decisions)["kind"])


def test_one_cause_is_one_finding_and_earlier_verdicts_still_hold(audit, tmp_path):
    rows = table(trout="fsih", cod="fsih", carp="fsih")
    (group,) = of_kind(audit(rows), "unknown_parent").itertuples()
    assert (group.members, group.suggested_parent) == ("carp|cod|trout", "fish")
    decisions = rejecting(tmp_path / "d.json", ("unknown_parent", "carp", "fsih"))
    findings = audit(rows, decisions=decisions)
    assert of_kind(findings, "unknown_parent")["members"].tolist() == ["cod|trout"]


def test_an_only_child_with_its_parents_name_is_no_finding(audit):
    assert not {"pump", "pump2"} & set(audit(table("pump2|pump||pump"))["id"])


def test_cycles_come_with_their_weakest_edge(audit):
    rows = table("animal|animal||trout", "car|car||car")
    findings = audit(rows, all_edges=True)
    assert of_kind(findings, "cycle")["parent"].to_dict() == {"animal": "trout", "car": "car"}
    assert len(of_kind(findings, "doubtful_edge")) == len(rows) - 1


@pytest.mark.parametrize("edges", [["ab"], ["aa"], ["ab", "ba"], ["ac", "bc"]], ids="+".join)
def test_the_smallest_taxonomies_have_a_row_for_each_edge(audit, edges):
    names = {"a": "oak", "b": "elm", "c": "tree"}
    rows = [(low, names[low], up) for low, up in edges] + [(up, names[up], "") for _, up in edges]
    findings = audit(pd.DataFrame(rows, columns=["id", "term", "parent"]), all_edges=True)
    assert of_kind(findings, "doubtful_edge")["score"].between(0, 1).tolist() == [True] * len(edges)


def test_a_deep_chain_is_audited_to_its_end(audit, monkeypatch):
    monkeypatch.setattr("taxorel_tf.curation.audit.edge_scores._CHILDREN_PER_BLOCK", 500)
    chain = table(*(f"{n}|link {n % 7}|A link.|{n - 1 if n else 'thing'}" for n in range(1200)))
    findings = audit(chain, all_edges=True)
    assert of_kind(findings, "doubtful_edge")["score"].count() == len(chain) - 1


def test_unreadable_text_is_marked_and_not_scored(audit):
    (group,) = (
        audit(table("x|鳥||animal", "y|鶴||x")).query("relation == 'unreadable'").itertuples()
    )
    assert (group.level, group.members, np.isnan(group.score)) == ("note", "x|y", True)
    foreign = pd.DataFrame({"term": ["鳥", "鶴"], "parent": ["", "鳥"]})
    assert audit(foreign)["level"].tolist() == ["warning"]


def test_the_queue_is_limited_but_keeps_every_error(audit):
    extra = [row for n in range(3) for row in (f"a{n}|lone {n}||", f"b{n}|lost {n}||nowhere{n}")]
    counts = audit(table(*extra, cod="car", duck="pump"), limit=1)["kind"].value_counts()
    assert counts[["unknown_parent", "orphan", "doubtful_edge"]].tolist() == [3, 1, 1]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ({"removed": {"weights": {"sibblings": 1}}}, "unknown feature 'sibblings'"),
        ({"thresholds": {"sure": 0.5}}, "audit.json is damaged"),
    ],
)
def test_the_checkpoints_weights_are_checked(audit, shipped, monkeypatch, damage, message):
    fitted = shipped.checkpoint.curation
    monkeypatch.setitem(fitted, "audit", fitted["audit"] | damage)
    with pytest.raises(taxorel_tf.TaxorelError, match=message):
        audit(table())


def test_fail_on_sets_the_status_and_decisions_clear_it(command, tmp_path):
    output = tmp_path / "findings.json"
    assert command(TAXONOMY).status == 0
    assert command(TAXONOMY, "--fail_on=error", f"--output={output}").status == 1
    first, *others = json.loads(output.read_text())
    decisions = rejecting(tmp_path / "d.json", (first["kind"], first["id"], first["parent"]))
    again = command(TAXONOMY, "--fail_on=error", f"--decisions={decisions}")
    assert (again.status, len(again.out.splitlines())) == (0, 1 + len(others))
    assert command(TAXONOMY, "--fail_on=warning", f"--decisions={decisions}").status == 1


def test_the_page_says_how_far_a_warning_can_be_trusted(command, tmp_path):
    assert command(TAXONOMY, f"--output={tmp_path / 'review.html'}").status == 0
    page = (tmp_path / "review.html").read_text()
    assert "changed with a slide" in page
    assert "curators later changed" in page


def test_a_report_never_replaces_an_input(audit, tmp_path):
    (file := tmp_path / "own.tsv").write_text(TAXONOMY.read_text())
    for inputs in ({"taxonomy": file}, {"taxonomy": TAXONOMY, "base": str(file)}):
        with pytest.raises(taxorel_tf.TaxorelError, match="would replace the input"):
            audit(**inputs, report=file)
    assert file.read_text() == TAXONOMY.read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("audit {file} --output={file}", "would replace the input"),
        ("audit {tree} --base={file} --output={file}", "would replace the input"),
        ("audit {tree} --output={file}.pdf", ".html, .md"),
        ("audit {tree} --limit=0", "at least 1"),
        ("audit {tree} --fail_on=always", "invalid choice"),
        ("audit {tree} --decisions={file}", "not a decisions file"),
        ("audit {file}", "no edges"),
        ("place {tree} --terms={file} --output={file}", "would replace the input"),
        ("rank --terms={tree} --candidates={file} --output={file}", "would replace the input"),
        ("place {tree} --terms={file} --output={file}.pdf", "must end in"),
        ("place {tree} --terms={file} --top_k=0", "at least 1"),
    ],
)
def test_bad_usage_is_one_line(taxorel, tmp_path, arguments, message):
    file, text = tmp_path / "own.tsv", "term\tparent\noak\t\n"
    file.write_text(text)
    words = f"{arguments} --nowordnet".split()
    outcome = taxorel(*(word.format(file=file, tree=TAXONOMY) for word in words))
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err.splitlines()[-1]
    assert file.read_text() == text


def test_an_audit_imports_no_library_that_is_slow_to_load():
    code = "import sys, taxorel_tf; taxorel_tf.audit(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, TAXONOMY], text=True).split()
    assert not {"tensorflow", "sklearn", "scipy.optimize", "nltk", "openai"} & set(modules)
