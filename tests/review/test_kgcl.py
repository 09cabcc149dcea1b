"""KGCL, by its text and by what OAK makes of it."""

import re
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from taxorel_tf.formats.taxonomy import read_taxonomy
from taxorel_tf.review.changes import Change
from taxorel_tf.review.findings import Named
from taxorel_tf.review.kgcl import kgcl

IS_A = "rdfs:subClassOf"
TREES = {
    1: ("tree",),
    2: ("conifer", 1),
    3: ("palm", 1),
    4: ("larch", 3),
    5: ("fir",),
    6: ("conifer", 1),
    7: ("spruce", 6),
    8: ("pine", 2, 6),
    9: ("date palm", 6),
}
CHANGES = [
    Change("merge", "T:6", "conifer", "T:2", "conifer"),
    Change("move", "T:4", "larch", "T:3", "palm", "T:6", "conifer"),
    Change("move", "T:9", "date palm", "T:6", "conifer", "T:3", "palm"),
    Change("create", "T:11", "yew", new_parent="T:10", parent_is_new=True, is_new=True),
    Change("create", "T:10", "taxad", new_parent="T:2", is_new=True, definition="Has arils."),
    Change("add", "T:5", "fir", new_parent="T:2"),
    Change("merge", "1", "Abies", "T:5", "fir", is_new=True),
]


@pytest.fixture
def trees(tmp_path):
    stanzas = (
        f"\n[Term]\nid: T:{key}\nname: {name}\n" + "".join(f"is_a: T:{up}\n" for up in parents)
        for key, (name, *parents) in TREES.items()
    )
    (path := tmp_path / "trees.obo").write_text(
        "format-version: 1.2\nontology: t\n" + "".join(stanzas)
    )
    return path


def test_concepts_are_created_first_and_merged_last(trees):
    script = kgcl(CHANGES, "is:a", read_taxonomy(trees))
    assert script.omissions == []
    assert script.text.splitlines() == [
        "create node T:11 'yew'",
        "create node T:10 'taxad'",
        "add definition 'Has arils.' to T:10",
        "delete edge T:4 is:a T:3",
        "create edge T:4 is:a T:2",
        "delete edge T:9 is:a T:6",
        "create edge T:9 is:a T:3",
        "create edge T:11 is:a T:10",
        "create edge T:10 is:a T:2",
        "create edge T:5 is:a T:2",
        "create exact synonym 'Abies' for T:5",
        "delete edge T:7 is:a T:6",
        "create edge T:7 is:a T:2",
        "delete edge T:8 is:a T:6",
        "obsolete T:6 with replacement T:2",
    ]


@pytest.mark.skipif(not shutil.which("runoak"), reason="needs OAK's runoak on PATH")
def test_oak_makes_exactly_the_changes(trees, tmp_path):
    (commands := tmp_path / "c.kgcl").write_text(kgcl(CHANGES, IS_A, read_taxonomy(trees)).text)
    arguments = ["apply", "--changes-input", commands, "--changes-format=kgcl", "-O", "obo"]
    output = tmp_path / "new.obo"
    subprocess.run(["runoak", "-i", f"simpleobo:{trees}", *arguments, "-o", output], check=True)
    changed = read_taxonomy(output)
    terms = [concept.term for concept in changed.concepts]
    assert {(terms[child], terms[parent]) for child, parent in changed.edges} == {
        *((name, "conifer") for name in ("larch", "fir", "spruce", "pine", "taxad")),
        *[("conifer", "tree"), ("palm", "tree"), ("date palm", "palm"), ("yew", "taxad")],
    }
    assert "T:6" not in changed.indices
    assert changed.concepts[changed.indices["T:5"]].synonyms == ("Abies",)
    assert changed.concepts[changed.indices["T:10"]].definition == "Has arils."


def test_a_concept_merged_into_its_child_leaves_it_its_place(trees):
    script = kgcl([Change("merge", "T:3", parent="T:4")], "is:a", read_taxonomy(trees))
    assert [*script.commands][:2] == ["delete edge T:4 is:a T:3", "create edge T:4 is:a T:1"]


def test_without_the_taxonomy_a_merge_moves_the_children_on_record_or_says_that_it_cannot():
    known = kgcl([Change("merge", "T:6", parent="T:2", children=(Named("T:7"),))], IS_A)
    assert (known.omissions, len(known.commands)) == ([], 3)
    assert "give --taxonomy" in kgcl([CHANGES[0]], IS_A).omissions[0]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (Change("create", "7", "yew", new_parent="T:2", is_new=True), "needs a CURIE or IRI"),
        (Change("create", "T:12", "Hick's yew", new_parent="T:2", is_new=True), "cannot quote"),
        (Change("move", "T:4", "", "T:3", "", "7", parent_is_new=True), "is not created"),
        (Change("merge", "T:2", parent="T:6"), "an earlier merge rules it out"),
        (Change("add", "T:6", new_parent="T:3"), "merged away"),
        (Change("map", "T:4", new_parent="X:1"), "no such command"),
    ],
)
def test_what_kgcl_cannot_say_is_named_and_leaves_no_half_change(change, reason):
    script = kgcl([Change("merge", "T:6", parent="T:2", children=()), change], IS_A)
    assert script.text == "obsolete T:6 with replacement T:2\n"
    (omission,) = script.omissions
    assert reason in omission


@pytest.mark.parametrize(
    ("predicate", "written"), [("http://x.org/p", "<http://x.org/p>"), ("is a\n", "<is%20a%0A>")]
)
def test_a_predicate_is_one_word_of_its_command(predicate, written):
    assert (
        kgcl([Change("remove", "T:4", "", "T:3")], predicate).text
        == f"delete edge T:4 {written} T:3\n"
    )


@given(st.text("a '\"<>\\\n\r\x85\u2028:", min_size=1))
def test_no_name_breaks_out_of_a_command(name):
    (line,) = kgcl([Change("remove", name, name, "T:1")], IS_A).text.splitlines()
    node = line.removeprefix("delete edge ").removesuffix(f" {IS_A} T:1")
    is_label = node == f"'{name}'" and "'" not in name
    assert is_label or re.fullmatch(r'<[^\s"<>]+>|a+:a+', node)


def test_one_id_is_not_given_to_two_new_terms():
    yew, elm = (
        Change("create", "T:10", term, new_parent="T:2", is_new=True) for term in ("yew", "elm")
    )
    under_elm = Change("add", "T:3", new_parent="T:10", new_parent_term="elm", parent_is_new=True)
    script = kgcl([yew, elm, under_elm], "is_a")
    assert (script.text, len(script.omissions)) == (kgcl([yew], "is_a").text, 2)
