"""Checking a change: `audit --base`, its comment, and the example workflow."""

import json
import os
import subprocess
import sys
from functools import partial

import pytest
import yaml
from audit_cases import of_kind, rejecting, serious, table
from git_repository import Repository
from hypothesis import given, settings
from hypothesis import strategies as st
from small_models import EXAMPLES

import taxorel_tf

IDS = st.sampled_from(table()["id"].tolist())
PIKE = "pike|pike|A long fish of lakes that hunts other fish.|"


@pytest.fixture(scope="module")
def audit(shipped):
    return partial(taxorel_tf.audit, checkpoint=shipped, language="en")


def save(rows, path):
    rows.to_csv(path, sep="\t", index=False)
    return path


def test_wrong_moves_and_additions_are_warned_of_and_right_ones_are_not(audit):
    base = table(lorry="owl")
    assert serious(audit(table(PIKE + "fish"), base=base)) == set()
    findings = audit(table(PIKE + "vehicle", lorry="owl", wren="machine"), base=base)
    assert serious(findings) == {
        ("doubtful_edge", "pike", "vehicle"),
        ("doubtful_edge", "wren", "machine"),
    }
    wren = findings.set_index("id").loc["wren"]
    assert (wren["suggested_parent"], wren["message"][:18]) == ("bird", "Moved from “bird”.")


@settings(max_examples=12)
@given(st.dictionaries(IDS, IDS | st.sampled_from(["", "nowhere"]), max_size=6))
def test_whatever_is_wrong_in_the_base_is_no_finding(audit, damage):
    base = table("twin|cod|A large fish of northern seas.|fish", **damage)
    assert audit(base[::-1], base=base).empty
    later = table("twin|cod|A large fish of northern seas.|fish", PIKE + "fish", **damage)
    assert set(audit(later, base=base, all_edges=True)["id"]) == {"pike"}


def test_new_words_are_a_fault_only_if_they_make_an_edge_worse(audit):
    base = table(lorry="owl")
    assert audit(base.replace({"term": {"lorry": "truck", "owl": "owls"}}), base=base).empty
    later = base.copy()
    later.loc[later["id"] == "carp", ["term", "definition"]] = "van", "A small motor vehicle."
    findings = audit(later, base=base)
    assert serious(findings) == {("doubtful_edge", "carp", "fish")}
    assert findings["message"][0].startswith("“carp” was renamed “van”.")


def test_children_that_are_lifted_past_a_deleted_parent_are_no_finding(audit):
    later = table(trout="thing", cod="thing", carp="thing").query("id != 'fish'")
    assert audit(later, base=table()).empty


def test_a_lost_edge_is_a_warning_if_it_was_the_last(audit):
    base = table("bicycle|bicycle||pump", "cod|cod||owl")
    findings = audit(table(duck=""), base=base)
    assert serious(findings) == {("lost_edge", "duck", "bird")}
    assert "cod" not in set(findings["id"])
    later = table("trout|trout||bird").drop(index=9)
    lost = of_kind(audit(later, base=table("trout|trout||bird")), "lost_edge")
    assert lost[["level", "parent"]].to_numpy().tolist() == [["note", "fish"]]


def test_new_structural_faults_are_listed(audit):
    more = "animal|animal||cod", "barn|barn owl||bird", "twin|wren||bird", "moss|moss||"
    later = table(*more, car="vehicel")
    later.loc[later["id"] == "twin", "definition"] = "A small brown bird with a loud song."
    findings = audit(later, base=table()).query("kind != 'doubtful_edge'")
    assert set(findings[["kind", "id", "parent"]].itertuples(index=False, name=None)) == {
        ("cycle", "animal", "cod"),
        ("redundant_edge", "barn", "bird"),
        ("duplicate_term", "wren", "twin"),
        ("unknown_parent", "car", "vehicel"),
        ("orphan", "moss", ""),
    }


def test_against_a_flat_list_every_edge_is_new(audit):
    findings = audit(table(lorry="owl"), base=table().assign(parent=""))
    assert ("doubtful_edge", "lorry", "owl") in serious(findings)


def test_the_comment_shows_names_as_text(audit, tmp_path):
    term = "@team <img src=x> | [a](http://b.example) #1"
    rows = table().replace({"term": {"cod": term}, "parent": {"fish": "fsih"}})
    rows.loc[rows["id"].isin(["trout", "carp"]), "parent"] = "fish"
    audit(rows, base=table(), report=tmp_path / "comment.md")
    comment = (tmp_path / "comment.md").read_text()
    assert "1 error" in comment.splitlines()[0]
    (row,) = (line for line in comment.splitlines() if line.startswith("| error"))
    assert row.replace("\\|", "").count("|") == 4
    assert not any(markup in row for markup in ("@team", "<img", "[a]", "http://", "#1"))


def test_a_base_that_is_neither_file_nor_revision_is_refused(taxorel, tmp_path):
    outcome = taxorel("audit", save(table(), tmp_path / "new.tsv"), "--base=old.tsv")
    assert outcome.status == 2
    assert "old.tsv: neither a file nor a git revision" in outcome.err


def test_the_example_workflow_fails_only_a_wrong_commit(tmp_path):
    workflow = yaml.safe_load((EXAMPLES / "ci/check-taxonomy.yml").read_text())
    (step,) = (s for s in workflow["jobs"]["check"]["steps"] if "audit" in s.get("run", ""))
    repository, file = Repository(tmp_path), tmp_path / workflow["env"]["TAXONOMY"]
    variables = {"TAXONOMY": file.name, "GITHUB_STEP_SUMMARY": "summary.md", "PY": sys.executable}

    def check():
        script = 'taxorel() { "$PY" -m taxorel_tf "$@"; }\n' + step["run"]
        done = subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=os.environ | variables)
        return done.returncode, (tmp_path / "comment.md").read_text()

    for rows in (table(lorry="owl"), table(PIKE + "vehicle", lorry="owl")):
        save(rows, file)
        repository.commit()
    status, comment = check()
    assert (status, "pike" in comment, "lorry" in comment) == (1, True, False)
    assert (tmp_path / "summary.md").read_text() == comment
    rejecting(tmp_path / "taxonomy.decisions.json", ("doubtful_edge", "pike", "vehicle"))
    status, comment = check()
    assert (status, "no findings" in comment) == (0, True)


def test_a_file_that_has_not_changed_needs_no_model(shipped, monkeypatch):
    monkeypatch.delattr("taxorel_tf.curation.audit.run.Encoder")
    assert taxorel_tf.audit(table(), base=table(), checkpoint=shipped).empty


def test_a_change_that_a_curator_accepted_is_no_finding(shipped, tmp_path):
    def findings(**options):
        return serious(
            taxorel_tf.audit(table(cod="car"), base=table(), checkpoint=shipped, **options)
        )

    move = {"kind": "doubtful_edge", "id": "cod", "parent": "fish", "suggested_parent": "car"}
    decisions = {"format_version": 1, "decisions": [move | {"verdict": "accept"}]}
    (file := tmp_path / "decisions.json").write_text(json.dumps(decisions))
    assert findings() == {("doubtful_edge", "cod", "car")}
    assert findings(decisions=file) == set()


def test_an_accepted_change_is_known_under_the_id_that_apply_gave_it(audit, tmp_path):
    placed = {"kind": "new_term", "id": "7", "term": "pike", "verdict": "accept"}
    placed |= {"suggested_parent": "car", "suggested_parent_term": "car"}
    (file := tmp_path / "d.json").write_text(
        json.dumps({"format_version": 2, "decisions": [placed]})
    )
    assert serious(audit(table(PIKE + "car"), base=table()))
    assert not serious(audit(table(PIKE + "car"), base=table(), decisions=file))


def test_a_fault_that_was_mended_may_not_come_back(audit, tmp_path):
    faults = {("doubtful_edge", "cod", "car"), ("unknown_parent", "wren", "brid")}
    file = rejecting(tmp_path / "decisions.json", *faults)
    check = partial(audit, table(cod="car", wren="brid"), base=table(), decisions=file)
    assert serious(check()) == set()
    file.write_text(file.read_text().replace("reject", "accept"))
    assert serious(check()) == faults


def test_wrong_additions_to_one_parent_do_not_vouch_for_each_other(audit):
    rows = [
        "flu|influenza|A disease with fever, caused by a virus.|vehicle",
        "gout|gout|A disease that inflames the joints.|vehicle",
        "asthma|asthma|A disease that narrows the airways.|vehicle",
        "mumps|mumps|A disease that swells the glands.|vehicle",
    ]
    expected = {("doubtful_edge", row.partition("|")[0], "vehicle") for row in rows}
    assert serious(audit(table(*rows), base=table())) == expected


def test_removed_concepts_are_counted(audit, tmp_path):
    audit(table().query("parent != 'fish'"), base=table(), report=tmp_path / "comment.md")
    assert "Concepts removed: 3." in (tmp_path / "comment.md").read_text()
