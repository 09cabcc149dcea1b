"""The habits of databases, spreadsheets and ROBOT: how each is read, and how it is edited."""

import pytest
from decided import Applied, edges_by_term

from taxorel_tf import TaxorelError
from taxorel_tf.formats.taxonomy import read_taxonomy

TREE = {("tree", "plant"), ("oak", "tree"), ("elm", "tree"), ("herb", "plant"), ("mint", "herb")}
ROWS = "1,plant,{}\n2,tree,1\n3,oak,2\n4,elm,2\n5,herb,1\n6,mint,5\n"
FILES = {
    "numbers.csv": "id,name,under\n" + ROWS.format(0),
    "numbers_and_depths.csv": "id,name,up,tiefe\n"
    "1,plant,0,0\n2,tree,1,1\n3,oak,2,2\n4,elm,2,2\n5,herb,1,1\n6,mint,5,2\n",
    "loop.csv": "id,name,parent\n" + ROWS.format(1),
    "zeros.csv": "id,name,parent\n" + ROWS.format("000"),
    "nil.csv": "id,name,parent\n" + ROWS.format("00000000-0000-0000-0000-000000000000"),
    "heading_as_value.csv": "taxonID,scientificName,parentNameUsageID,rank,kingdom\n"
    + ROWS.replace("\n", ",kingdom,plant\n").format(""),
    "case.csv": "Level 1,Level 2,Level 3\nplant,tree,oak\nPlant,tree,elm\nplant,herb,\n"
    "plant,Herb,mint\n",
    "case.txt": "plant > tree > oak\nPlant > tree > elm\nplant > herb\nplant > Herb > mint\n",
    "item.csv": "Category,Subcategory,Item\nplant,tree,oak\nplant,tree,elm\nplant,herb,mint\n",
    "sparse.csv": "Category,Subcategory,Item\nplant,tree,oak\n,,elm\n,herb,mint\n",
    "stairs.csv": "Category,Subcategory,Item\nplant,,\n,tree,\n,,oak\n,,elm\n,herb,\n,,mint\n",
    "derived.csv": "id,name,parent,up,trail\n1,plant,,0,/1/\n2,tree,1,1,/1/2/\n3,oak,2,2,/1/2/3/\n"
    "4,elm,2,2,/1/2/4/\n5,herb,1,1,/1/5/\n6,mint,5,5,/1/5/6/\n",
    "typed.csv": "child,parent,relation\ntree,plant,is_a\noak,tree,is_a\nelm,tree,is_a\n"
    "herb,plant,is_a\nmint,elm,grows_under\nmint,herb,is_a\n",
    "numbered.txt": "1 plant\n  1.1 tree\n    1.1.1 oak\n    1.1.2 elm\n  1.2 herb\n"
    "    1.2.1 mint\n",
    "tiers.csv": "id,name,parent,Tier 1,Tier 2\n1,plant,,plant,\n2,tree,1,plant,tree\n"
    "3,oak,2,plant,tree\n4,elm,2,plant,tree\n5,herb,1,plant,herb\n6,mint,5,plant,herb\n",
    "template.tsv": "Id\tName\tParent\tLogic\nID\tLABEL\tSC %\tEC %\nX:1\tplant\t\t\n"
    "X:2\ttree\tplant\t\nX:3\toak\ttree and (bears some acorn)\t\nX:4\telm\ttree\t\n"
    "X:5\therb\tplant\t\nX:6\tmint\t\therb and ('smells of' some menthol)\n",
    "class_type.csv": "ID,LABEL,CLASS_TYPE,C %,C has some %\nX:1,plant,,,\n"
    "X:2,tree,subclass,plant,\n"
    "X:3,oak,equivalent,tree,acorn\nX:4,elm,,tree,\nX:5,herb,,plant,\nX:6,mint,,herb,\n"
    "X:7,stone,disjoint,plant,\nX:8,flora,equivalent,plant,\n",
    "export.csv": "ID,LABEL,SubClass Of [ID],SubClass Of [LABEL],Equivalent Class\nX:1,plant,,,\n"
    "X:2,tree,X:1,plant,\nX:3,oak,X:2|X:8 some X:9,tree|bears some acorn,\nX:4,elm,X:2,tree,\n"
    "X:5,herb,X:1,plant,\nX:6,mint,,,herb and 'smells of' some menthol\n",
    "service.json": '{"status": "ok", "data": {"nodes": [{"id": 1, "up": 0, "name": "plant", '
    '"parent_id": 9, "subs": [{"id": 2, "name": "tree", "subs": [{"id": 3, "name": "oak"}, '
    '{"id": 4, "name": "elm"}]}, {"id": 5, "name": "herb", '
    '"subs": [{"id": 6, "name": "mint"}]}]}]}}',
}


@pytest.fixture
def file(tmp_path):
    def write(name, text=None):
        (tmp_path / name).write_text(text or FILES[name], encoding="utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize("name", FILES)
def test_each_is_the_same_tree_and_takes_the_same_changes(file, tmp_path, name):
    changes = [("move", "oak", "tree", "herb"), ("move", "mint", "herb", "tree")]
    done = Applied(file(name), tmp_path, *changes, ("create", "ash", "tree"))
    assert edges_by_term(done.before) == TREE
    assert done.statuses == ["made"] * 3
    assert edges_by_term(done.after) - TREE == {("oak", "herb"), ("mint", "tree"), ("ash", "tree")}


@pytest.mark.parametrize(
    ("name", "change", "diff"),
    [
        ("loop.csv", ("remove", "herb", "plant"), ["-5,herb,1", "+5,herb,5"]),
        ("case.csv", ("move", "oak", "tree", "herb"), ["-plant,tree,oak", "+plant,herb,oak"]),
        (
            "derived.csv",
            ("move", "oak", "tree", "herb"),
            ["-3,oak,2,2,/1/2/3/", "+3,oak,5,5,/1/5/3/"],
        ),
        ("typed.csv", ("add", "mint", "tree"), ["+mint,tree,is_a"]),
        ("typed.csv", ("remove", "mint", "herb"), ["-mint,herb,is_a"]),
        (
            "typed.csv",
            ("merge", "elm", "oak"),
            ["-elm,tree,is_a", "-mint,elm,grows_under", "+mint,oak,grows_under"],
        ),
        ("numbered.txt", ("move", "oak", "tree", "herb"), ["-    1.1.1 oak", "+    1.2.2 oak"]),
        (
            "tiers.csv",
            ("move", "oak", "tree", "herb"),
            ["-3,oak,2,plant,tree", "+3,oak,5,plant,herb"],
        ),
        (
            "export.csv",
            ("move", "oak", "tree", "herb"),
            [
                "-X:3,oak,X:2|X:8 some X:9,tree|bears some acorn,",
                "+X:3,oak,X:5|X:8 some X:9,herb|bears some acorn,",
            ],
        ),
    ],
)
def test_the_diff_is_a_persons(file, tmp_path, name, change, diff):
    assert Applied(file(name), tmp_path, change).diff == diff


def test_a_parent_in_an_expression_is_not_removed_and_holds_up_no_other_change(file, tmp_path):
    changes = ("remove", "oak", "tree"), ("move", "elm", "tree", "herb")
    assert Applied(file("template.tsv"), tmp_path, *changes).statuses == ["does_not_fit", "made"]


def test_a_merge_says_that_it_leaves_the_only_definition_behind(file, tmp_path):
    source = file("t.csv", "term,parent,definition\ntree,,\nelm,tree,\nelms,tree,Tall trees.\n")
    [note] = Applied(source, tmp_path, ("merge", "elms", "elm")).table["note"]
    assert "has no definition" in note


def test_a_root_that_was_its_own_parent_can_gain_one(file, tmp_path):
    source = file("t.csv", FILES["loop.csv"] + "7,life,7\n")
    assert Applied(source, tmp_path, ("add", "plant", "life")).diff == ["-1,plant,1", "+1,plant,7"]


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("id,name,parent\n1,plant,\n2,tree,2\n", {("tree", "tree")}),
        ("id,name,parent\n1,plant,1\n2,tree,1\n3,oak,22\n", {("tree", "plant"), ("oak", "22")}),
        (
            "Level 1,Level 2\nword,Polish\nword,polish\n",
            {("Polish", "word"), ("polish", "word")},
        ),
        (
            "Department,Category,Subcategory\nplant,tree,oak\n,herb,mint\nrock,gem,opal\n",
            TREE - {("elm", "tree")} | {("gem", "rock"), ("opal", "gem")},
        ),
        (
            "Owner,Level 1,Level 2,Remark\nAnn,tree,oak,old\nAnn,herb,mint,new\nBo,gem,opal,odd\n",
            {("oak", "tree"), ("mint", "herb"), ("opal", "gem")},
        ),
        (
            'ID,LABEL,"SC % SPLIT=,"\nX:1,tree,\nX:2,crop,\nX:3,olive,"tree,crop"\n',
            {("olive", "tree"), ("olive", "crop")},
        ),
    ],
)
def test_the_limits_of_each_rule(file, text, edges):
    assert edges_by_term(read_taxonomy(file("t.csv", text))) == edges


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("t.csv", "id,name,item_count\n" + ROWS.format(0), "no heading names the parents"),
        ("t.csv", "id,name,n\n1,plant,0\n2,tree,1\n3,oak,2\n", "no heading names the parents"),
        ("t.txt", "plant\n└── tree\n    └── oak\n", "line 2: the tree is drawn with lines"),
        ("t.json", '{"1": {"name": "tree"}, "2": {"name": "oak", "parent": "1"}}', "in arrays"),
    ],
)
def test_what_would_be_misread_is_refused(file, name, text, problem):
    with pytest.raises(TaxorelError, match=problem):
        read_taxonomy(file(name, text))
