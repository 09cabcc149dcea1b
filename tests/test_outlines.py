"""Outlines with definitions, and outlines in Markdown, from reading to `apply`."""

import pytest
from decided import FILES, Applied, edges_by_term

from taxorel_tf import TaxorelError
from taxorel_tf.formats.taxonomy import read_taxonomy, read_terms

TREE = {("tree", "plant"), ("oak", "tree")}
OAK = "a tree that bears acorns, in autumn"


@pytest.fixture
def file(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8", newline="")
        return tmp_path / name

    return write


def definitions(taxonomy):
    return {one.term: one.definition for one in taxonomy.concepts if one.definition}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.txt", f"plant\n  tree\n    oak: {OAK}\n"),
        ("t.txt", f"plant\n  tree\n    oak\xa0:\xa0{OAK}\n"),
        ("t.md", f"--- \ntags: ours \n--- \n- plant \n  - tree \n    - oak: {OAK} \n"),
        ("t.txt", f"plant:\n\ttree:\n\t\toak: {OAK}\n"),
        ("t.txt", f"- plant\n  - tree\n    - **oak:** {OAK}\n"),
        ("t.txt", f"1 plant\n  1.1 tree\n    1.1.1 oak – {OAK}\n"),
        ("t.txt", f"# Ours\n## plant\n### tree\n- oak - {OAK}\n"),
        ("t.md", f"```\nplant\n  tree\n    oak: {OAK}\n```\n"),
        (
            "t.md",
            f"Here it is:\n\n- plant\n    - *tree*\n        - **oak**: {OAK}\n\nAsk for more.\n",
        ),
        ("t.md", f"# Ours\n\n## 1. plant\n\n### 1.1 tree\n\n#### 1.1.1 oak\n\n{OAK}\n\n---\n"),
        ("t.md", "1. plant\n  - [ ] tree\n    - `oak`: a tree that bears acorns,\n      in autumn"),
        ("t.markdown", f"# Ours\n## plant\n#### [tree](https://example.org)\n- oak\n\n  {OAK}\n"),
    ],
)
def test_each_way_to_write_an_outline_gives_its_tree_and_definition(file, name, text, line_end):
    taxonomy = read_taxonomy(file(name, text.replace("\n", line_end)))
    assert (edges_by_term(taxonomy), definitions(taxonomy)) == (TREE, {"oak": OAK})


@pytest.mark.parametrize(
    "children",
    [
        ["Star Wars: The Rise of Skywalker", "Alien"],
        ["Shoes - Men", "Boots - Women"],
        ["A01: diseases of the ear", "A02: diseases of the eye"],
        ["wine: red from the south", "wine: white from the north"],
    ],
)
def test_a_name_with_a_colon_or_dash_stays_whole(file, children):
    taxonomy = read_taxonomy(file("t.txt", "\n  ".join(["top", *children])))
    assert [concept.term for concept in taxonomy.concepts] == ["top", *children]


def test_a_script_without_capitals_has_definitions_too(file):
    taxonomy = read_taxonomy(file("t.txt", "درخت\n  بلوط: درختی با میوه سخت\n"))
    assert definitions(taxonomy) == {"بلوط": "درختی با میوه سخت"}


def test_definitions_can_be_turned_off(file):
    taxonomy = read_taxonomy(file("t.txt", f"tree\n  oak: {OAK}\n"), columns="definition=")
    assert taxonomy.concepts[1].term == f"oak: {OAK}"


def test_what_markdown_has_beside_the_outline_is_named(caplog):
    caplog.set_level("INFO")
    taxonomy = read_taxonomy(FILES / "headings.md")
    assert definitions(taxonomy)["plant"] == "A living thing that stays where it grows."
    assert "as a Markdown outline: 9 concepts, 7 edges, 4 definitions" in caplog.text
    assert "left out as a title or other text: 3, such as 'tags: garden'" in caplog.text


def test_several_top_headings_are_roots_and_a_flat_list_is_terms(file):
    taxonomy = read_taxonomy(file("t.md", "# tree\n- oak\n# stone\n- flint\n"))
    assert edges_by_term(taxonomy) == {("oak", "tree"), ("flint", "stone")}
    terms = read_terms(file("t.md", f"# New\n- oak: {OAK}\n- elm\n"))
    assert [(one.term, one.definition) for one in terms] == [("oak", OAK), ("elm", "")]


def test_an_underlined_heading_is_refused(file):
    with pytest.raises(TaxorelError, match="line 3: start this heading with #"):
        read_taxonomy(file("t.md", "- stone\n\ntree\n----\n- oak\n"))


def test_a_new_term_brings_its_definition_in_the_files_own_way(tmp_path):
    change = "create", "elm", "tree", {"definition": "a tree with winged seeds"}
    assert Applied(FILES / "defined.txt", tmp_path, change).diff == [
        "+    elm: a tree with winged seeds"
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_section_that_moves_under_an_item_becomes_a_list_with_its_text(file, tmp_path, line_end):
    text = "## plant\n1. wood\n\n## stone\n### tree\n\nIt is tall.\n#### oak\n"
    source = file("t.md", text.replace("\n", line_end))
    done = Applied(source, tmp_path, ("move", "tree", "stone", "wood"))
    expected = "## plant\n1. wood\n   - tree\n\n     It is tall.\n     - oak\n\n## stone\n"
    assert done.output.read_bytes().decode() == expected.replace("\n", line_end)


def test_an_item_that_arrives_among_headings_becomes_one(file, tmp_path):
    source = file("t.md", "## 1. plant\n### 1.1 herb\n- mint\n## 2. stone\n- tree\n  - oak\n")
    done = Applied(source, tmp_path, ("move", "tree", "stone", "plant"))
    expected = "## 1. plant\n### 1.1 herb\n- mint\n### 1.2 tree\n- oak\n## 2. stone\n"
    assert done.output.read_text() == expected
