"""What `apply` makes of decisions, whatever the format."""

import bz2
import gzip
import json
import sys
import zipfile

import pandas as pd
import pytest
from decided import FILES, Applied, edges_by_term, write_decisions

import taxorel_tf
from taxorel_tf import TaxorelError
from taxorel_tf.cli.main import run
from taxorel_tf.formats.taxonomy import obo_writer, read_taxonomy
from taxorel_tf.formats.taxonomy.new_writer import write_new
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy
from taxorel_tf.taxonomy.id_patterns import IdPattern

OBO, TABLE, PATHS = FILES / "terms.obo", FILES / "ids.csv", FILES / "paths.txt"


def saved(path, text):
    path.write_text(text, encoding="utf-8", newline="")
    return path


def test_changes_that_are_there_do_not_fit_or_make_a_cycle_are_named(tmp_path, caplog):
    done = Applied(
        OBO,
        tmp_path,
        ("add", "oak", "tree"),
        ("move", "mint", "stone", "tree"),
        ("move", "sage", "herb", "moss"),
        ("add", "plant", "oak"),
        ("merge", "plant", "oak"),
    )
    assert done.statuses == ["already_there", "does_not_fit", "does_not_fit", "cycle", "cycle"]
    assert "Not made: Move “mint” from “stone” to “tree”: it is no longer under" in caplog.text
    assert done.output.read_bytes() == OBO.read_bytes()


@pytest.mark.parametrize("order", [1, -1])
def test_a_change_may_clear_the_way_for_an_earlier_one(tmp_path, order):
    changes = [("move", "tree", "plant", "oak"), ("move", "oak", "tree", "plant")][::order]
    done = Applied(TABLE, tmp_path, *changes)
    assert edges_by_term(done.after) >= {("tree", "oak"), ("oak", "plant")}


@pytest.mark.parametrize("file", [OBO, PATHS, FILES / "nested.json", FILES / "skos.ttl"])
def test_new_terms_go_under_one_another_and_above_existing_children(tmp_path, file):
    done = Applied(
        file,
        tmp_path,
        ("create", "yew", "conifer tree", {"under_new": True}),
        ("create", "conifer tree", "tree", {"children": ["pine"]}),
        ("create", "dwarf fir", "fir", {"under_new": True}),
    )
    gained = edges_by_term(done.after) - edges_by_term(done.before)
    assert gained == {("yew", "conifer tree"), ("pine", "conifer tree"), ("conifer tree", "tree")}
    assert ("pine", "tree") not in edges_by_term(done.after)
    assert done.table["note"].iloc[-1] == "the new term “fir” was not added"


def test_a_known_term_becomes_a_synonym_where_the_file_has_a_place(tmp_path):
    done = Applied(OBO, tmp_path, ("synonym", "oak tree", "oak"), ("synonym", "Conifer", "pine"))
    assert (done.statuses, done.diff) == (
        ["made", "already_there"],
        ['+synonym: "oak tree" EXACT []'],
    )
    assert Applied(PATHS, tmp_path, ("synonym", "oak tree", "oak")).statuses == ["does_not_fit"]


def test_a_new_term_keeps_its_own_id_only_if_it_is_free_and_like_the_others(tmp_path):
    def new_ids(*given):
        changes = (("create", f"term {key}", "tree", {"id": key}) for key in given)
        return Applied(OBO, tmp_path, *changes).table["new_id"].tolist()

    assert new_ids("EX:0500", "new-1") == ["EX:0500", "EX:0011"]
    assert new_ids("EX:0002", "EX:0500") == ["EX:0011", "EX:0012"]


def test_new_terms_of_two_lists_may_have_the_same_row_numbers(tmp_path):
    source = saved(tmp_path / "slugs.csv", "id,term,parent\ntree,tree,\nred-oak,red oak,tree\n")
    under_yew = {"id": "2", "choice": {"id": "1", "term": "yew", "is_new": True}}
    done = Applied(
        source,
        tmp_path,
        ("create", "yew", "tree", {"id": "1"}),
        ("create", "elm", "tree", {"id": "1"}),
        ("create", "ash", "tree", {"id": "2"}),
        ("create", "Irish yew", "yew", under_yew),
    )
    assert done.table["new_id"].tolist() == ["yew", "elm", "ash", "irish-yew"]
    gained = edges_by_term(done.after) - edges_by_term(done.before)
    assert gained == {("yew", "tree"), ("elm", "tree"), ("ash", "tree"), ("Irish yew", "yew")}
    alone = Applied(source, tmp_path, ("create", "yew", "tree", {"id": "1"}))
    assert alone.table["new_id"].tolist() == ["yew"]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("7 tree|12 oak|9 ash", "13"),
        ("DOID:162 tree|DOID:0050458 oak|BFO:9999999 ash", "DOID:0050459"),
        ("wn-001-n tree|wn-009-v oak|wn-004-v ash", "wn-010-n"),
        ("01 tree|01.1 oak|01.2 ash", "01.3"),
        ("aa-1 tree|aa-1-9 oak|aa-1-10 ash", "aa-1-11"),
        ("http://a.org/Tree tree|http://a.org/RedOak red oak", "http://a.org/SilverFir"),
        ("x:tree tree|x:red-oak red oak|x:silver-fir Abies", "x:silver-fir2"),
        ("tree tree|oak oak", "silver fir"),
    ],
)
def test_new_ids_follow_the_pattern(rows, expected):
    root, *others = concepts = [Concept(*row.split(" ", 1)) for row in rows.split("|")]
    taxonomy = Taxonomy.of(concepts, [(other.id, root.id) for other in others])
    assert IdPattern(taxonomy).new_id("silver fir", root.id) == expected


def test_random_ids_give_a_random_one_of_the_same_length():
    concepts = [Concept("c_1f3a9b20", "tree"), Concept("c_e07d44a1", "oak")]
    made = IdPattern(Taxonomy.of(concepts, [])).new_id("fir")
    assert (made[:2], len(made)) == ("c_", 10)
    assert made not in ("c_1f3a9b21", "c_e07d44a2")


def test_a_parent_that_is_merged_into_its_child_hands_over_its_place(tmp_path):
    edges = edges_by_term(Applied(PATHS, tmp_path, ("merge", "tree", "oak")).after)
    assert edges >= {("oak", "plant"), ("pine", "oak")}


def test_a_merge_names_the_parents_that_are_left_behind(tmp_path):
    done = Applied(TABLE, tmp_path, ("merge", "herb", "flint"))
    assert done.table["note"][0] == "2 children moved; it was under “plant”, which “flint” is not"


def test_decisions_on_another_file_with_the_same_ids_are_not_made(tmp_path):
    other = saved(tmp_path / "other.csv", "id,term,parent\n1,car,\n2,van,1\n3,bus,1\n")
    decisions = write_decisions(tmp_path / "d.json", read_taxonomy(other), [("add", "bus", "car")])
    table = taxorel_tf.apply(TABLE, decisions, tmp_path / "new.csv")
    assert table[["status", "note"]].to_numpy().tolist() == [
        ["does_not_fit", "in this file 3 is “mint”"]
    ]


def test_nothing_is_written_if_the_file_reads_back_otherwise(tmp_path, monkeypatch):
    write = obo_writer.write
    monkeypatch.setattr(
        obo_writer, "write", lambda *given: write(*given).replace("is_a: EX:0008", "!")
    )
    output = saved(tmp_path / "new-terms.obo", "earlier")
    with pytest.raises(
        TaxorelError, match=r"nothing was written.*EX:0009 would not be under EX:0008"
    ):
        Applied(OBO, tmp_path, ("move", "mint", "herb", "tree"))
    assert output.read_text() == "earlier"
    assert not [*tmp_path.glob(".draft*")]


def test_an_input_is_never_the_output_and_the_format_stays(tmp_path):
    source = saved(tmp_path / "terms.obo", OBO.read_text())
    with pytest.raises(TaxorelError, match="would replace the input"):
        Applied(source, tmp_path, name="terms.obo")
    with pytest.raises(TaxorelError, match=r"its name must end in \.obo"):
        Applied(source, tmp_path, name="new.ttl")


@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2", ".zip"])
def test_the_output_is_compressed_as_its_name_says(tmp_path, suffix):
    (source := tmp_path / "terms.obo.gz").write_bytes(gzip.compress(OBO.read_bytes()))
    change = "move", "oak", "tree", "herb"
    output = Applied(source, tmp_path, change, name=f"packed.obo{suffix}").output
    unpack = {".gz": gzip.decompress, ".bz2": bz2.decompress}.get(suffix, bytes)
    data = (
        zipfile.ZipFile(output).read("packed.obo")
        if suffix == ".zip"
        else unpack(output.read_bytes())
    )
    assert data == Applied(OBO, tmp_path, change).output.read_bytes()


def test_an_archive_needs_no_second_extension(tmp_path):
    with zipfile.ZipFile(source := tmp_path / "terms.zip", "w") as archive:
        archive.write(OBO, "terms.obo")
    done = Applied(source, tmp_path, ("move", "oak", "tree", "herb"), name="revised.zip")
    assert zipfile.ZipFile(done.output).namelist() == ["revised.obo"]
    assert ("oak", "herb") in edges_by_term(done.after)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_the_encoding_stays(tmp_path, encoding):
    text = "term,parent\r\ntree,\r\nmélèze,tree\r\n"
    (source := tmp_path / "trees.csv").write_bytes(text.encode(encoding))
    done = Applied(source, tmp_path, ("create", "épicéa", "tree"), encoding=encoding)
    assert done.output.read_bytes() == f"{text}épicéa,tree\r\n".encode(encoding)


def test_the_file_is_read_as_it_was_for_the_review(tmp_path):
    source = saved(tmp_path / "t.csv", "Wort,Oben,Neben\ntree,,\noak,tree,elm\nelm,tree,oak\n")
    reading = {"columns": "term=Wort,parent=Oben"}
    changes = [("move", "elm", "tree", "oak")]
    decisions = write_decisions(
        tmp_path / "d.json", read_taxonomy(source, **reading), changes, reading=reading
    )
    taxorel_tf.apply(source, decisions, tmp_path / "new.csv")
    assert (tmp_path / "new.csv").read_text().endswith("elm,oak,oak\n")


def test_a_data_frame_becomes_a_table(tmp_path):
    frame = pd.DataFrame({"id": [1, 2, 3], "term": ["tree", "oak", "elm"], "parent": [None, 1, 1]})
    decisions = write_decisions(
        tmp_path / "d.json", read_taxonomy(frame), [("move", "elm", "tree", "oak")]
    )
    taxorel_tf.apply(frame, decisions, tmp_path / "new.csv")
    assert (tmp_path / "new.csv").read_text() == "id,term,parent\n1,tree,\n2,oak,1\n3,elm,2\n"


BUILT = ("add", "oak", "tree"), ("add", "elm", "tree"), ("merge", "oak tree", "oak")


def test_a_glossary_gains_columns_for_what_was_built(tmp_path):
    text = "term,definition,source\ntree,A plant.,a\noak,A tree.,b\noak tree,,c\nelm,,d\n"
    done = Applied(saved(tmp_path / "g.csv", text), tmp_path, *BUILT, job="build")
    assert done.output.read_text().splitlines() == [
        "term,definition,source,parent,synonyms",
        "tree,A plant.,a,,",
        "oak,A tree.,b,tree,oak tree",
        "elm,,d,tree,",
    ]


@pytest.mark.parametrize("suffix", ["tsv", "csv", "json", "xlsx", "ttl", "rdf", "obo"])
def test_a_bare_list_is_written_anew_in_any_format(tmp_path, suffix, caplog):
    caplog.set_level("INFO")
    source = saved(tmp_path / "terms.txt", "tree\noak\noak tree\nelm\n=rock\n")
    done = Applied(source, tmp_path, *BUILT, name=f"built.{suffix}", job="build")
    assert edges_by_term(done.after) == {("oak", "tree"), ("elm", "tree")}
    assert sorted(one.synonyms for one in done.after.concepts) == [(), (), (), ("oak tree",)]
    assert "written anew" in caplog.text


def built(tmp_path, text, *verdicts):
    """The lines of the new file, from (id, built parent, verdict, further fields)."""
    records = [
        {
            "kind": "built_edge",
            "id": key,
            "term": key.split(" (")[0],
            "parent": up,
            "verdict": verdict,
        }
        | fields
        for key, up, verdict, fields in verdicts
    ]
    document = json.dumps({"format_version": 2, "job": "build", "decisions": records})
    source, decisions = saved(tmp_path / "t.csv", text), saved(tmp_path / "d.json", document)
    taxorel_tf.apply(source, decisions, tmp_path / "new.csv")
    return (tmp_path / "new.csv").read_text().splitlines()


@pytest.mark.parametrize(("other", "verdict"), [("joined", ""), ("owner", "placed")])
def test_only_builds_own_verdict_goes_with_its_edge(tmp_path, other, verdict):
    text = f"id,term,parent,score,{other},verdict\ntree,tree,,,,root\n"
    text += "oak,oak,tree,0.9,,placed\nrock,rock,tree,0.5,,placed\n"
    lines = built(tmp_path, text, ("rock", "tree", "reject", {}))
    assert lines[2:] == ["oak,oak,tree,0.9,,placed", f"rock,rock,,,,{verdict}"]


def test_a_built_table_is_corrected(tmp_path):
    text = "id,term,parent,score,synonyms\ntree,tree,,,bush\noak,oak,tree,0.9,\n"
    lines = built(
        tmp_path,
        text + "red oak,red oak,tree,0.6,\nrock,rock,tree,0.5,\n",
        ("oak", "tree", "skip", {}),
        ("red oak", "tree", "accept", {"choice": {"id": "oak"}}),
        ("rock", "tree", "reject", {}),
        ("bush", "tree", "reject", {"relation": "synonym"}),
    )
    assert lines[2:] == [
        "oak,oak,tree,0.9,",
        "red oak,red oak,oak,,",
        "rock,rock,,,",
        "bush,bush,,,",
    ]


def test_homonyms_in_a_glossary_stay_two_concepts(tmp_path):
    text = "term,definition\ntea,A drink.\ntea,A meal.\ndrink,\nmeal,\n"
    lines = built(tmp_path, text, ("tea", "drink", "skip", {}), ("tea (2)", "meal", "skip", {}))
    assert lines[1:3] == ["tea,tea,A drink.,drink,", "tea (2),tea,A meal.,meal,"]


def test_mappings_are_written_as_sssom(tmp_path):
    records = [
        {"kind": "mapping", "verdict": "accept", "id": key, "term": "oak"}
        | {"choice": {"id": "T:7", "term": "oak tree", "predicate": "skos:exactMatch"}}
        for key in ("EX:0006", "EX:0777")
    ]
    document = {"format_version": 2, "job": "map", "taxonomy": "t.obo", "decisions": records}
    output = tmp_path / "map.sssom.tsv"
    table = taxorel_tf.apply(OBO, saved(tmp_path / "d.json", json.dumps(document)), output)
    assert table["status"].tolist() == ["made", "does_not_fit"]
    assert output.read_text().splitlines()[-1].startswith("EX:0006\toak\tskos:exactMatch\tT:7")


def test_a_mapped_source_is_read_as_it_was_for_the_review(tmp_path):
    (source := tmp_path / "s.csv").write_bytes("Nr,Wort\n7,Käse\n".encode("cp1252"))
    record = {"kind": "mapping", "verdict": "accept", "id": "7", "choice": {"id": "cheese"}}
    reading = {"columns": "id=Nr,term=Wort", "encoding": "cp1252"}
    document = {"format_version": 2, "job": "map", "reading": reading, "decisions": [record]}
    decisions = saved(tmp_path / "d.json", json.dumps(document))
    assert taxorel_tf.apply(source, decisions, tmp_path / "m.tsv")["status"].tolist() == ["made"]


@pytest.mark.parametrize(("given", "written"), [("en_GB", "en-GB"), ("Old Norse", "")])
def test_new_skos_has_only_standard_language_tags(tmp_path, given, written):
    write_new([Concept("1", "oak", language=given)], [], tmp_path / "new.ttl")
    (concept,) = read_taxonomy(tmp_path / "new.ttl", needs_edges=False).concepts
    assert (concept.term, concept.language) == ("oak", written)


@pytest.mark.parametrize(
    ("job", "kind"), [("audit", "missing_edge"), ("build", "built_edge"), ("map", "mapping")]
)
def test_another_file_than_the_reviewed_one_is_refused(tmp_path, job, kind):
    record = {"kind": kind, "verdict": "accept", "id": "cello", "choice": {"id": "instrument"}}
    document = {"format_version": 2, "job": job, "decisions": [record]}
    decisions, output = saved(tmp_path / "d.json", json.dumps(document)), tmp_path / "new.csv"
    with pytest.raises(TaxorelError, match="give the file that was reviewed"):
        taxorel_tf.apply(TABLE, decisions, output)
    assert not output.exists()


def test_swapped_files_are_named_as_such(tmp_path):
    with pytest.raises(TaxorelError, match=r"terms\.obo: not a decisions file"):
        taxorel_tf.apply("examples/trees.decisions.json", OBO, tmp_path / "new.obo")


def test_the_command_lists_the_changes(tmp_path, monkeypatch, capsys):
    inputs = ["examples/trees.obo", "examples/trees.decisions.json"]
    monkeypatch.setattr(sys, "argv", ["taxorel", "apply", *inputs, f"--output={tmp_path}/new.obo"])
    with pytest.raises(SystemExit) as stop:
        run()
    assert not stop.value.code
    assert [line.split("\t")[0] for line in capsys.readouterr().out.splitlines()] == [
        "status",
        "made",
        "made",
    ]
    assert ("yew", "conifer") in edges_by_term(read_taxonomy(tmp_path / "new.obo"))


@pytest.mark.parametrize("parent", ["oak", "yew"])
def test_a_new_parent_may_be_named_by_id_alone_even_if_it_is_there_already(tmp_path, parent):
    source = saved(tmp_path / "slugs.csv", "id,term,parent\ntree,tree,\noak,oak,tree\n")
    by_id = {"choice": {"id": "n1", "is_new": True}}
    changes = ("create", parent, "tree", {"id": "n1"}), ("create", "dwarf", parent, by_id)
    assert ("dwarf", parent) in edges_by_term(Applied(source, tmp_path, *changes).after)
