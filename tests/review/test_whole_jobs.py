"""`build` and `map` from the command, through the page, to the file that `apply` writes."""

import pandas as pd
from small_models import EXAMPLES


def test_a_built_tree_is_corrected_and_written(taxorel, tab, tmp_path):
    terms, output = tmp_path / "terms.tsv", tmp_path / "taxonomy.tsv"
    terms.write_text((EXAMPLES / "glossary.tsv").read_text() + "Canoes\t\n")
    assert taxorel("build", terms, "--nowordnet", f"--output={tab.path}").status == 0
    tab.page.goto(tab.path.as_uri())
    tab.page.click("[role=treeitem]:has-text('dinghy')")
    tab.type("p", "yacht")
    tab.press("a")
    outcome = taxorel("apply", terms, tab.download("#save"), f"--output={output}")
    assert outcome.status == 0, outcome.err
    parents = pd.read_csv(output, sep="\t", keep_default_na=False).set_index("term")["parent"]
    assert parents[["dinghy", "canoe", "boat"]].tolist() == ["yacht", "boat", ""]
    assert "Canoes" not in parents


def test_an_accepted_mapping_is_written_and_not_proposed_again(taxorel, tab, tmp_path):
    source, output = EXAMPLES / "shop.txt", tmp_path / "shop.sssom.tsv"
    command = "map", source, EXAMPLES / "taxonomy.tsv", "--nowordnet"
    assert taxorel(*command, f"--output={tab.path}").status == 0
    tab.page.goto(tab.path.as_uri())
    tab.press("a")
    decisions = tab.download("#save")
    assert taxorel("apply", source, decisions, f"--output={output}").status == 0
    rows = pd.read_csv(output, sep="\t", comment="#")
    assert rows[["subject_label", "predicate_id", "object_id"]].to_numpy().tolist() == [
        ["Musical Instruments", "skos:exactMatch", "taxonomy:instrument"]
    ]
    again = taxorel(*command, "--top_k=1", f"--decisions={decisions}").out.splitlines()
    assert [line.split("\t")[1] for line in again[:2]] == ["term", "Stringed Instruments"]
