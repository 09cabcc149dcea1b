import os
import shutil
import subprocess

import pandas as pd
import pyoxigraph
import pytest
from hypothesis import given
from hypothesis import strategies as st

from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.curies import CurieMap, read_prefixes
from taxorel_tf.formats.mappings import write_mappings

SKOS = "http://www.w3.org/2004/02/skos/core#"
OBO = "http://purl.obolibrary.org/obo/"
MAPPINGS = pd.DataFrame(
    [
        ("7", "Dog Toys", "TOY:1", "dog toy", "skos:exactMatch", 0.98),
        ("Pets > Bälle|#2", '12" balls,\tsoft\n#1', "TOY:1", "dog toy", "skos:broadMatch", 0.7),
        ("https://example.org/a#Cat", "NA", f"{OBO}TOY_2", "=cats", "skos:broadMatch", 0.6),
    ],
    columns=["id", "term", "parent", "parent_term", "predicate", "score"],
)


def written(path, **options):
    write_mappings(MAPPINGS, path, **{"source": "shop.tsv", "target": "toys.obo"} | options)
    return path


def rows_of(path):
    header = sum(line.startswith("#") for line in path.read_text().splitlines())
    return pd.read_csv(path, sep="\t", skiprows=header, keep_default_na=False)


def test_sssom_has_a_row_a_mapping_and_declares_its_prefixes(tmp_path):
    path = written(tmp_path / "m.sssom.tsv", prefixes="shop=https://example.org/shop/")
    rows = rows_of(path)
    assert rows["subject_id"].tolist() == [
        "shop:7",
        "shop:Pets%20%3E%20B%C3%A4lle%7C%232",
        "shop2:Cat",
    ]
    assert rows["object_id"].tolist() == ["TOY:1", "TOY:1", "TOY:2"]
    assert rows["subject_label"][1] == '12" balls, soft #1'
    assert rows["confidence"].tolist() == [0.98, 0.7, 0.6]
    assert path.read_text().splitlines()[:4] == [
        "#curie_map:",
        f'#  "TOY": "{OBO}TOY_"',
        '#  "shop": "https://example.org/shop/"',
        '#  "shop2": "https://example.org/a#"',
    ]


def test_only_reviewed_mappings_claim_manual_curation(tmp_path):
    proposed = rows_of(written(tmp_path / "a.sssom.tsv"))
    reviewed = rows_of(written(tmp_path / "b.sssom.tsv", reviewed=True))
    assert set(proposed["mapping_justification"]) == {"semapv:CompositeMatching"}
    assert set(reviewed["mapping_justification"]) == {"semapv:ManualMappingCuration"}


def test_sssom_passes_the_standards_validator(tmp_path):
    if not (validator := os.environ.get("SSSOM") or shutil.which("sssom")):
        pytest.skip("needs sssom-py's command, on the PATH or named by $SSSOM")
    path, parsed = written(tmp_path / "m.sssom.tsv"), tmp_path / "parsed.tsv"
    subprocess.run([validator, "validate", path], check=True)
    # Its parser drops a row that it cannot read, and the validator then passes the rest.
    subprocess.run([validator, "parse", path, "-o", parsed], check=True)
    assert sorted(rows_of(parsed)["subject_id"]) == sorted(rows_of(path)["subject_id"])


@pytest.mark.parametrize("suffix", [".ttl", ".nt", ".rdf", ".jsonld"])
def test_skos_has_the_same_triples_in_every_syntax(tmp_path, suffix):
    path = written(tmp_path / f"m{suffix}", prefixes={"shop": "https://example.org/shop/"})
    found = {tuple(node.value for node in quad.triple) for quad in pyoxigraph.parse(path=path)}
    assert len(found) == 3
    assert ("https://example.org/shop/7", f"{SKOS}exactMatch", f"{OBO}TOY_1") in found
    assert ("https://example.org/a#Cat", f"{SKOS}broadMatch", f"{OBO}TOY_2") in found


def test_two_files_of_one_name_keep_their_ids_apart(tmp_path, caplog):
    path, same = tmp_path / "m.sssom.tsv", MAPPINGS[:1].assign(parent="7")
    write_mappings(same, path, source="old/tree.tsv", target="new/tree.tsv")
    assert rows_of(path).loc[0, ["subject_id", "object_id"]].tolist() == ["source:7", "target:7"]
    assert "--prefixes=source=IRI,target=IRI" in caplog.text


@pytest.mark.parametrize("prefixes", ["shop", "shop=here", "a b=http://a/", "skos=http://a/"])
def test_a_bad_prefix_is_refused(prefixes):
    with pytest.raises(TaxorelError, match="a prefix is"):
        read_prefixes(prefixes)


@given(st.sets(st.text(min_size=1), max_size=5))
def test_different_ids_become_different_valid_iris(keys):
    curies = CurieMap({})
    parts = [curies.split(key, "own") for key in keys]
    assert len({pyoxigraph.NamedNode(curies.used[name] + rest) for name, rest in parts}) == len(
        keys
    )
