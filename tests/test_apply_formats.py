"""The diffs that `apply` makes in tables, trees, OBO, RDF and wordnets."""

import pytest
from decided import FILES, Applied, edges_by_term

MOVE = "move", "mint", "herb", "tree"
SKOS = "@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/> .\n"
OWL = """@prefix : <http://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""


@pytest.fixture
def applied(tmp_path):
    def apply(name, text, *changes):
        (tmp_path / name).write_text(text, encoding="utf-8", newline="")
        return Applied(tmp_path / name, tmp_path, *changes)

    return apply


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("both_ends.csv", "c3;mint;c2;herb", "c3;mint;c5;tree"),
        (
            "robot.tsv",
            "EX:003\tmint\therb\tOf mint.\towl:Class",
            "EX:003\tmint\ttree\tOf mint.\towl:Class",
        ),
        ("several_parents.csv", '"x:3","mint","x:2","false"', '"x:3","mint","x:5","false"'),
        ("paths.txt", "21 - plant > herb > mint", "21 - plant > tree > mint"),
        (
            "records.json",
            '  {"id": 3, "name": "mint", "parent": 2},',
            '  {"id": 3, "name": "mint", "parent": 5},',
        ),
        ("terms.obo", 'is_a: EX:0002 {source="book"} ! herb', "is_a: EX:0005 ! tree"),
        (
            "edit.ofn",
            'SubClassOf(Annotation(rdfs:comment "From (a) book.") obo:EX_0003 obo:EX_0002)',
            "SubClassOf(obo:EX_0003 obo:EX_0005)",
        ),
        ("protege.owx", '        <Class IRI="#Herb"/>', '        <Class IRI="#Tree"/>'),
    ],
)
def test_a_move_is_one_line(tmp_path, name, old, new):
    assert Applied(FILES / name, tmp_path, MOVE).diff == [f"-{old}", f"+{new}"]


def test_a_second_parent_goes_where_the_table_puts_them(tmp_path):
    change = "add", "mint", "tree"
    assert Applied(FILES / "row_per_edge.tsv", tmp_path, change).diff == ["+n3\tmint\tOf mint.\tn5"]
    assert (
        Applied(FILES / "several_parents.csv", tmp_path, change).diff[1]
        == '+"x:3","mint","x:2, x:5","false"'
    )
    assert Applied(FILES / "robot.tsv", tmp_path, change).diff[1].split("\t")[2] == "herb|tree"


def test_a_dropped_row_leaves_its_definition_to_the_next(tmp_path):
    done = Applied(FILES / "row_per_edge.tsv", tmp_path, ("remove", "sage", "herb"))
    assert done.diff == ["-n4\tsage\tOf sage.\tn2", "-n4\tsage\t\tn5", "+n4\tsage\tOf sage.\tn5"]


def test_columns_that_follow_from_the_parents_are_kept_true(applied):
    text = "id,name,parent_id,depth,trail,sort\n1,a,,0,1,1\n"
    text += "2,b,1,1,1/2,2\n3,c,2,2,1/2/3,3\n4,d,1,1,1/4,5\n"
    done = applied("t.csv", text, ("move", "b", "a", "d"))
    assert done.diff[2:] == ["+2,b,4,2,1/4/2,2", "+3,c,2,3,1/4/2/3,3"]


def test_a_new_term_is_no_formula_in_csv(tmp_path):
    assert Applied(FILES / "ids.csv", tmp_path, ("create", "=1+1", "tree")).diff == [
        "+10,'=1+1,,5,"
    ]


def test_paths_stay_in_alphabetical_order_and_a_branch_moves_whole(applied):
    text = "A\nA > Ash\nA > Oak\nA > Oak > Red\nB\nB > Elm\nB > Elm > Wych\n"
    done = applied("t.txt", text, ("move", "Elm", "B", "A"), ("create", "Alder", "A"))
    expected = "A\nA > Alder\nA > Ash\nA > Elm\nA > Elm > Wych\nA > Oak\nA > Oak > Red\nB\n"
    assert done.output.read_text() == expected


def test_paths_in_another_order_are_edited_where_they_stand(applied):
    text = "1 - A\n2 - B\n3 - A > C\n4 - B > D\n5 - A > E\n"
    done = applied("t.txt", text, ("move", "C", "A", "B"), ("create", "F", "A"))
    assert done.output.read_text() == text.replace("A > C", "B > C") + "6 - A > F\n"


def test_paths_keep_their_own_spelling(applied):
    text = "name,path\nPlants,plants\nTrees,plants > trees\nOak,plants > trees > oak\n"
    done = applied("t.csv", text, ("create", "Red Oak", "Oak"), ("move", "Oak", "Trees", "Plants"))
    assert done.diff[1:] == ["+Oak,plants > oak", "+Red Oak,plants > oak > red oak"]


def test_a_tree_takes_a_nearer_parent_but_no_second_one_and_no_namesake(applied):
    text = "Food\nFood > Bread\nFood > Rye\nFood > Other\nDrink\nDrink > Tea\n"
    changes = ("add", "Rye", "Bread"), ("add", "Tea", "Food"), ("create", "A > B", "Food")
    done = applied(
        "t.txt",
        text,
        *changes,
        ("create", "Other", "Drink", {"id": "Other"}),
        ("move", "Other", "Food", "Drink"),
    )
    assert done.statuses == ["made", "does_not_fit", "does_not_fit", "made", "does_not_fit"]
    assert ("Rye", "Bread") in edges_by_term(done.after)


def test_levels_gain_a_column_when_they_must(tmp_path):
    lines = (
        Applied(FILES / "levels.csv", tmp_path, ("create", "red oak", "oak"))
        .output.read_text()
        .splitlines()
    )
    assert lines[0] == "Level 1,Level 2,Level 3,Level 4,Definition"
    assert lines[6:8] == ["plant,tree,oak,,Of oak.", "plant,tree,oak,red oak,"]


def test_sparse_levels_pass_on_the_names_that_a_moved_row_began(applied):
    text = "Level 1,Level 2,Level 3\nFood,Dairy,Tea\n,,Milk\nDrink,Hot,Cocoa\n"
    done = applied("t.csv", text, ("move", "Tea", "Dairy", "Hot"))
    assert done.output.read_text().splitlines()[1:] == [
        "Food,Dairy,Milk",
        "Drink,Hot,Cocoa",
        ",,Tea",
    ]


def test_a_json_tree_with_one_root_can_have_two(applied):
    text = '{"name": "Plants", "children": [{"name": "Trees", "children": ["Oak", "Elm"]}]}'
    done = applied("t.json", text, ("remove", "Trees", "Plants"), ("move", "Elm", "Trees", "Oak"))
    assert done.output.read_text() == (
        '[{"name": "Plants"}, {"name": "Trees", '
        '"children": [{"name": "Oak", "children": ["Elm"]}]}]'
    )


def test_an_obo_merge_obsoletes_the_term_and_redirects_what_points_at_it(tmp_path):
    done = Applied(FILES / "terms.obo", tmp_path, ("merge", "stone", "herb"))
    assert sorted(done.diff) == [
        "+is_a: EX:0002 ! herb",
        "+is_obsolete: true",
        "+name: obsolete stone",
        "+relationship: part_of EX:0002 ! herb",
        "+replaced_by: EX:0002",
        '+synonym: "stone" EXACT []',
        "-is_a: EX:0008 ! stone",
        "-name: stone",
        "-relationship: part_of EX:0008 ! stone",
    ]


def test_after_the_merge_of_a_duplicate_parent_its_child_is_under_the_other(applied):
    stanzas = ["T:1\nname: tree", "T:2\nname: conifer\nis_a: T:1", "T:6\nname: conifer\nis_a: T:1"]
    text = "".join(f"[Term]\nid: {one}\n\n" for one in [*stanzas, "T:7\nname: spruce\nis_a: T:6"])
    done = applied("t.obo", text, ("merge", "conifer", "conifer", {"id": "T:6", "parent": "T:2"}))
    assert done.after.origin.edges.keys() == {("T:2", "T:1"), ("T:7", "T:2")}


GENUS_OBO = "".join(
    f"[Term]\nid: X:{at}\nname: {name}\n\n" for at, name in enumerate(("pizza", "pie"))
)
GENUS_OBO += "[Term]\nid: X:2\nname: calzone\nintersection_of: X:0\nintersection_of: shape X:9\n"
GENUS_TURTLE = f"""{OWL}:pizza a owl:Class . :pie a owl:Class .
:calzone a owl:Class ; owl:equivalentClass [ owl:intersectionOf ( :pizza
    [ a owl:Restriction ; owl:onProperty :shape ; owl:someValuesFrom :fold ] ) ] .
"""
GENUS_OFN = """Prefix(:=<http://example.org/>)
Ontology(Declaration(Class(:pizza)) Declaration(Class(:pie)) Declaration(Class(:calzone))
EquivalentClasses(:calzone ObjectIntersectionOf(:pizza ObjectSomeValuesFrom(:shape :fold))))
"""


@pytest.mark.parametrize(
    ("name", "text"), [("t.obo", GENUS_OBO), ("t.ttl", GENUS_TURTLE), ("t.ofn", GENUS_OFN)]
)
def test_a_genus_can_be_changed_but_not_removed(applied, name, text):
    done = applied(name, text, ("move", "calzone", "pizza", "pie"))
    assert (edges_by_term(done.after), len(done.diff)) == ({("calzone", "pie")}, 2)
    assert "logical definition" in done.table["note"][0]
    assert applied(name, text, ("remove", "calzone", "pizza")).statuses == ["does_not_fit"]


def test_a_skos_edge_goes_in_both_directions(applied):
    text = f"""{SKOS}:animal skos:prefLabel "animal"; skos:narrower :dog, :oak .
:tree skos:prefLabel "tree"; skos:narrower :pine .
:dog skos:prefLabel "dog" . :oak skos:prefLabel "oak"; skos:broader :animal .
:pine skos:prefLabel "pine" .
"""
    done = applied("t.ttl", text, ("move", "oak", "animal", "tree"))
    expected = text.replace(":dog, :oak", ":dog").replace(":pine .", ":pine, :oak .")
    assert done.output.read_text() == expected.replace("broader :animal", "broader :tree")


def test_a_new_skos_concept_is_like_the_others_and_a_top_concept_can_stop_being_one(tmp_path):
    changes = ("create", "yew", "tree", {"definition": "A tree."}), ("add", "stone", "plant")
    text = Applied(FILES / "skos.ttl", tmp_path, *changes).output.read_text()
    assert (
        '\n\n:yew a skos:Concept ;\n    skos:prefLabel "yew"@en ;\n'
        '    skos:definition "A tree."@en ;\n'
        "    skos:inScheme :scheme ;\n    skos:broader :tree .\n"
    ) in text
    assert (text.count("topConceptOf"), "hasTopConcept :plant ." in text) == (1, True)


def test_skos_xl_labels_and_edges_written_as_text(applied):
    text = f"""{SKOS}@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
:c1 a skos:Concept ; xl:prefLabel [ xl:literalForm "tree"@en ] .
:c2 a skos:Concept ; xl:prefLabel [ xl:literalForm "oak"@en ] ; skos:broader :c1 .
:c3 a skos:Concept ; xl:prefLabel [ xl:literalForm "red oak"@en ] ; skos:broader "tree" .
"""
    done = applied("t.ttl", text, ("move", "red oak", "tree", "oak"), ("create", "elm", "tree"))
    assert edges_by_term(done.after) == {("oak", "tree"), ("red oak", "oak"), ("elm", "tree")}
    assert 'xl:literalForm "elm"@en' in done.output.read_text()


@pytest.mark.parametrize("name", ["protege.ttl", "protege.owl", "edit.ofn"])
def test_an_edge_s_annotation_goes_with_it_but_outlives_a_merge(tmp_path, name):
    assert "book" not in Applied(FILES / name, tmp_path, MOVE).output.read_text()
    merged = Applied(FILES / name, tmp_path, ("merge", "herb", "tree"))
    assert "book" in merged.output.read_text()
    [obsolete] = merged.after.obsolete.values()
    assert merged.after.concepts[merged.after.indices[obsolete.replaced_by[0]]].term == "tree"


def test_a_merged_synset_hands_over_its_words_and_relations(tmp_path):
    after = Applied(FILES / "wordnet.xml", tmp_path, ("merge", "oak", "pine")).after
    [(part, whole)] = after.relations["part_of"]
    assert (after.concepts[part].term, after.concepts[whole].term) == ("flint", "pine")
    assert after.concepts[whole].synonyms == ("oak",)


def test_inferred_ancestors_are_kept_true(applied):
    text = f"""{SKOS}:plant a skos:Concept . :stone a skos:Concept .
:tree a skos:Concept ; skos:broader :stone ; skos:broaderTransitive :stone .
:oak a skos:Concept ; skos:broader :tree ; skos:broaderTransitive :tree, :stone .
"""
    done = applied("t.ttl", text, ("move", "tree", "stone", "plant"))
    assert done.output.read_text() == text.replace(":stone ;", ":plant ;").replace(
        ":stone .", ":plant ."
    )


RDF_STAR = f"""{SKOS}:a skos:prefLabel "tree" . :b skos:prefLabel "oak" ; skos:broader :a .
:c skos:prefLabel "red oak" {{| :source "book" |}} ; skos:broader :a .
"""
NESTED_PROPERTIES = """{
"@context": {"@vocab": "http://www.w3.org/2004/02/skos/core#", "x": "@nest"},
"@graph": [{"@id": "x:a", "prefLabel": "tree"}, {"@id": "x:b", "prefLabel": "oak", "note": "book"},
{"@id": "x:c", "prefLabel": "red oak", "x": {"broader": {"@id": "x:a"}}},
{"@id": "x:b", "broader": {"@id": "x:a"}}]}""".replace('"x:', '"urn:x:')


@pytest.mark.parametrize(("name", "text"), [("t.ttl", RDF_STAR), ("t.jsonld", NESTED_PROPERTIES)])
def test_rdf_that_cannot_be_patched_is_written_anew(applied, caplog, name, text):
    done = applied(name, text, ("move", "red oak", "tree", "oak"), ("create", "elm", "tree"))
    assert edges_by_term(done.after) == {("oak", "tree"), ("red oak", "oak"), ("elm", "tree")}
    assert "book" in done.output.read_text()
    assert "written anew" in caplog.text
