"""Tables, levels, outlines and JSON as curators keep them: each is read rightly or refused."""

import bz2
import contextlib
import csv
import gzip
import io
import json
import lzma
import re
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from taxorel_tf import TaxorelError
from taxorel_tf.formats.taxonomy import read_taxonomy, read_terms
from taxorel_tf.taxonomy.concepts import Concept, Obsolete
from taxorel_tf.taxonomy.origin import Mention


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def write(content, name="t.csv"):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder / name

    return write


def edges(taxonomy, field="term"):
    return {tuple(getattr(taxonomy.concepts[at], field) for at in edge) for edge in taxonomy.edges}


def workbook(path, merged=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, text in sheets.items():
        sheet = book.create_sheet(name)
        for row in csv.reader(text.splitlines()):
            sheet.append([int(cell) if cell.isdigit() else cell or None for cell in row])
    for cells in merged:
        sheet.merge_cells(cells)
    book.save(path)
    return path


PLANTS = {("tree", "plant"), ("oak", "tree"), ("elm", "tree"), ("herb", "plant")}
NUMBERS = ["1", "2", "3", "4", "5"]
NAMES = ["plant", "tree", "oak", "elm", "herb"]
PATHS = ["plant", "plant > tree", "plant > tree > oak", "plant > tree > elm", "plant > herb"]
CODES = ["A", "01", "01.1", "01.2", "02"]
ROWS = "1,plant,{}\n2,tree,1\n3,oak,2\n4,elm,2\n5,herb,1\n"
FILLED = "plant,,\nplant,tree,\nplant,tree,oak\nplant,tree,elm\nplant,herb,\n"
SPARSE = "plant,,\n,tree,\n,,oak\n,,elm\n,herb,\n"
NESTED = {
    "name": "plant",
    "children": [{"name": "tree", "children": [{"name": "oak"}, "elm"]}, {"name": "herb"}],
}
# Each is the same tree, with the ids that it must get.
FORMS = {
    "node_id.csv": ("node_id,name,parent_id\n" + ROWS.format(0), NUMBERS),
    "unique_id.csv": ("Unique ID,Name,Parent\n" + ROWS.format("NULL"), NUMBERS),
    "unknown_id.csv": ("tid,name,parent\n" + ROWS.format(-1), NUMBERS),
    "unknown_headings.csv": ("Nr,Begriff,Oben\n" + ROWS.format(""), NUMBERS),
    "no_header.csv": (ROWS.format(""), NUMBERS),
    "cover_rows.csv": ("Title,Plants\nVersion,2\nid,term,parent\n" + ROWS.format("\\N"), NUMBERS),
    "pandas.csv": ("id,term,parent\n" + ROWS.format("").replace(",2\n", ",2.0\n"), NUMBERS),
    "parent_code.csv": (
        "id,code,name,parent_code\n1,3,plant,\n2,1,tree,3\n3,2,oak,1\n4,5,elm,1\n5,4,herb,3\n",
        ["3", "1", "2", "5", "4"],
    ),
    "position.csv": (
        "sort_no,id,name,parent,parent_root_id\n2,1,plant,,\n1,2,tree,1,1\n3,3,oak,2,1\n"
        "4,4,elm,2,1\n5,5,herb,1,1\n",
        NUMBERS,
    ),
    "names_beside_ids.csv": (
        "node_id,name,parent\n1,plant,none\n2,tree,plant\n3,oak,tree\n4,elm,tree\n5,herb,plant\n",
        NAMES,
    ),
    "both_ends.csv": (
        "child_id,child_name,parent_id,parent_name\n"
        "2,tree,1,plant\n3,oak,2,tree\n4,elm,2,tree\n5,herb,1,plant\n",
        NUMBERS,
    ),
    "unknown_ends.csv": ("from,to\ntree,plant\noak,tree\nelm,tree\nherb,plant\n", NAMES),
    "parent_paths.csv": (
        "name,parent\nplant,\ntree,plant\noak,plant > tree\nelm,plant > tree\nherb,plant\n",
        PATHS,
    ),
    "arrows.txt": ("\n".join(PATHS).replace(">", "->"), PATHS),
    "slashes.csv": ("path\n" + "\n".join(PATHS).replace(" > ", "/"), PATHS),
    "cased_paths.csv": (
        "name,path\n" + "".join(f"{n},{p.upper()}\n" for n, p in zip(NAMES, PATHS, strict=True)),
        [path.upper() for path in PATHS],
    ),
    "id_paths.csv": (
        "id,name,path\n1,plant,1\n2,tree,1/2\n3,oak,1/2/3\n4,elm,1/2/4\n5,herb,1/5\n",
        NUMBERS,
    ),
    "levels.csv": ("Level 1,Level 2,Level 3\n" + FILLED, PATHS),
    "pasted.txt": ("```csv\nL1,L2,L3\n" + FILLED + "```\n", PATHS),
    "leaves.csv": ("L1,L2,L3\nplant,tree,oak\nplant,tree,elm\nplant,herb,N/A\n", PATHS),
    "carried.csv": (
        "Category,Sub-category,Sub-sub-category\nplant,tree,oak\n,,elm\n,herb,\n",
        PATHS,
    ),
    "sparse.csv": ("Reich,Gruppe,Art\n" + SPARSE, PATHS),
    "filled.csv": ("Reich,Gruppe,Art\n" + FILLED, PATHS),
    "bare_sparse.csv": (SPARSE, PATHS),
    "bare_filled.csv": (
        "".join(f"{n},{row}\n" for n, row in enumerate(FILLED.splitlines(), 1)),
        NUMBERS,
    ),
    "tiers_and_name.csv": (
        "Name,Tier 1,Tier 2\nplant,,\ntree,plant,\noak,plant,tree\nelm,plant,tree\nherb,plant,\n",
        PATHS,
    ),
    "sparse_codes.csv": (
        "Section,Division,Group,Activity\nA,,,plant\n,01,,tree\n,,01.1,oak\n,,01.2,elm\n,02,,herb\n",
        CODES,
    ),
    "filled_codes.csv": (
        "Section,Division,Group,Title\nA,,,plant\nA,01,,tree\nA,01,01.1,oak\nA,01,01.2,elm\n"
        "A,02,,herb\n",
        CODES,
    ),
    "codes_and_names.csv": (
        "Segment,Segment Title,Family,Family Title,Class,Class Title\n"
        "A,plant,01,tree,01.1,oak\nA,plant,01,tree,01.2,elm\nA,plant,02,herb,,\n",
        CODES,
    ),
    "class_among_levels.csv": (
        "Segment Code,Segment Title,Class Code,Class Title,Brick Code,Brick Title\n"
        "A,plant,01,tree,01.1,oak\nA,plant,01,tree,01.2,elm\nA,plant,02,herb,,\n",
        CODES,
    ),
    "described.csv": (
        "Order,Level,Code,Parent,Description\n1,1,A,,plant\n2,2,01,A,tree\n3,3,01.1,01,oak\n"
        "4,3,01.2,01,elm\n5,2,02,A,herb\n",
        CODES,
    ),
    "local_codes.csv": (
        "L1 code,L1 name,L2 code,L2 name,L3 code,L3 name\n"
        "1,plant,1,tree,1,oak\n1,plant,1,tree,2,elm\n1,plant,2,herb,,\n",
        ["1", "1 > 1", "1 > 1 > 1", "1 > 1 > 2", "1 > 2"],
    ),
    "tabs.txt": ("plant\n\ttree\n\t\toak\n\t\telm\n\therb\n", PATHS),
    "bullets.txt": ("# Ours\n- plant\n  - tree\n    - oak\n\n    - elm\n  - herb\n", PATHS),
    "nested.json": (json.dumps(NESTED), PATHS),
    "wrapped.json": (json.dumps({"version": 2, "categories": [NESTED]}), PATHS),
    "own_keys.json": (
        json.dumps([NESTED])
        .replace('"elm"', '{"name": "elm"}')
        .replace("children", "unten")
        .replace("name", "Titel"),
        PATHS,
    ),
    "keys.json": ('{"plant": {"tree": ["oak", "elm"], "herb": {}}}', PATHS),
    "records.jsonl": (
        "".join(
            json.dumps({"id": int(key), "name": name, "parent_id": int(up) or None}) + "\n"
            for key, name, up in csv.reader(ROWS.format(0).splitlines())
        ),
        NUMBERS,
    ),
    "template.csv": (
        "Ontology ID,name,under\nID,LABEL,SC %\n1,plant,owl:Thing\n2,tree,plant\n3,oak,2\n"
        "4,elm,'tree'\n5,herb,plant and (lives some year)\n",
        NUMBERS,
    ),
    "export.csv": (
        "ID,LABEL,SubClass Of\n1,plant,Thing\n2,tree,plant\n3,oak,tree|'part of' some plant\n"
        "4,elm,tree\n5,herb,plant|color only green\n",
        NUMBERS,
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_tree(file, name):
    content, ids = FORMS[name]
    taxonomy = read_taxonomy(path := file(content, name))
    assert edges(taxonomy) == PLANTS
    assert {c.term: c.id for c in taxonomy.concepts} == dict(zip(NAMES, ids, strict=True))
    assert taxonomy.unknown_parents == taxonomy.outside_parents == []
    assert read_terms(path) == taxonomy.concepts


@pytest.mark.parametrize("name", [name for name in FORMS if name.endswith(".csv")])
def test_every_table_reads_the_same_from_a_sheet(tmp_path, name):
    assert edges(read_taxonomy(workbook(tmp_path / "t.xlsx", Data=FORMS[name][0]))) == PLANTS


@given(
    name=st.sampled_from(list(FORMS)),
    start=st.integers(0, 999),
    length=st.integers(0, 20),
    junk=st.text('>"[{,\t\n1a -', max_size=3),
)
@settings(max_examples=300)
def test_a_damaged_form_is_read_soundly_or_refused(file, name, start, length, junk):
    text = FORMS[name][0]
    start %= len(text)
    path = file(text[:start] + junk + text[start + length :], name)
    with contextlib.suppress(TaxorelError):
        taxonomy = read_taxonomy(path)
        assert len(taxonomy.indices) == len(taxonomy.concepts)
        assert edges(taxonomy, "id") <= taxonomy.origin.edges.keys()
    with contextlib.suppress(TaxorelError):
        assert all(concept.id and concept.term for concept in read_terms(path))


@given(
    st.lists(st.integers(0, 99), min_size=2, max_size=12), st.permutations(range(4)), st.randoms()
)
def test_the_order_of_rows_and_columns_changes_no_edge(file, choices, order, random):
    parents = {child: choice % child + 1 for child, choice in enumerate(choices, 1)}
    rows = [[0, 1, "root", "x"]] + [[up, n + 1, f"kind {n}", "x"] for n, up in parents.items()]
    random.shuffle(rows)
    rows.insert(0, ["parent_id", "node_id", "name", "owner"])
    text = "".join(",".join(str(row[at]) for at in order) + "\n" for row in rows)
    expected = {(str(child + 1), str(up)) for child, up in parents.items()}
    assert edges(read_taxonomy(file(text)), "id") == expected


AMBIGUOUS = {
    "two_keys": ("id,code,name,parent\n1,2,tree,\n2,1,bird,\n3,3,oak,1\n", "'id' or at 'code'"),
    "id_twice": ("node_id,name,parent_id\n1,tree,\n2,oak,1\n2,Oak,1\n", "--columns=id=node_id"),
    "no_key": ("name,parent_id\noak,7\nelm,7\n", "look like ids, but no column has them"),
    "depths": ("id,name,depth\n1,plant,0\n2,tree,1\n3,oak,2\n", "--columns=parent=depth"),
    "two_names": ("Nr,Eins,Zwei,parent\n1,tree,Baum,\n2,oak,Eiche,1\n", "'term' is missing"),
    "only_codes": ("Level 1,Level 2\nA,01\nA,02\n", "'term' is missing"),
    "footer": (
        "Section,Group,Activity\nA,,Farming\n,01,Crops\nFrom the 2008 list\n",
        "'term' is missing",
    ),
    "synonyms": ("Wort,Auch\ncar,auto\ncar,motor\nbike,cycle\n", "'term' is missing"),
    "a_property": ("term,pos\noak,noun\nelm,noun\nrun,verb\n", "no edges"),
    "properties": ("source,pos,term\nwn,noun,oak\nwn,noun,elm\nwn,verb,run\n", "no edges"),
    "narrower": ("term,narrower\nplant,tree\ntree,oak\noak,\n", "no edges"),
    "one_sign": ("dog\nsmall dog\ndog >25 kg\nmastiff\n", "no edges"),
    "no_top": ("Level 1,Level 2\n,oak\ntree,elm\n", "row 2: the first level is empty"),
    "dedent.txt": ("plant\n    tree\n  herb\n", "line 3: the indentation matches no line"),
    "twice.json": ('{"tree": ["oak"], "tree": ["elm"]}', "has the key 'tree' twice"),
    "by_id.json": (
        '[{"id": "a", "name": "x", "children": ["b"]}, {"id": "b", "name": "y"}]',
        "by id",
    ),
    "nameless.json": ('{"name": "tree", "children": [{"id": 3}]}', "at '/children/0': 'term'"),
}


@pytest.mark.parametrize("name", AMBIGUOUS)
def test_what_stays_ambiguous_is_refused(file, name):
    content, problem = AMBIGUOUS[name]
    with pytest.raises(TaxorelError, match=problem):
        read_taxonomy(file(content, name if "." in name else "t.csv"))


@pytest.mark.parametrize(
    ("name", "columns", "edge"),
    [
        ("two_keys", "id=code", ("oak", "bird")),
        ("two_keys", {"id": "id"}, ("oak", "tree")),
        ("two_names", "term=zwei", ("Eiche", "Baum")),
        ("two_names", "term=2, parent=4", ("oak", "tree")),
        ("synonyms", {"level": ["Wort", "Auch"]}, ("auto", "car")),
        ("a_property", "parent=pos", ("run", "verb")),
    ],
)
def test_columns_settle_it(file, name, columns, edge):
    path = file(AMBIGUOUS[name][0])
    assert edge in edges(read_taxonomy(path, columns=columns))
    assert edge in edges(read_taxonomy(pd.read_csv(path), columns=columns))


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"columns": "name"}, "ROLE=HEADING"),
        ({"columns": "term=Titel"}, "'Titel', which is no column; it has .*'node_id'"),
        ({"sheet": "A"}, "only an .xlsx"),
        ({"encoding": "klingon"}, "no encoding"),
        ({"encoding": "utf-32"}, "not utf-32 text"),
        ({"language": "english!"}, "no language tag"),
    ],
)
def test_an_option_that_does_not_fit_is_refused(file, options, problem):
    with pytest.raises(TaxorelError, match=problem):
        read_taxonomy(file(FORMS["node_id.csv"][0]), **options)


def test_placeholders_are_nothing_unless_a_concept_is_so_called(file):
    rows = "term,definition,synonyms,parent\nvalue,N/A,NULL,NULL\nnull,TODO,Na,value\nnil,-,,null\n"
    taxonomy = read_taxonomy(file(rows + "void,Nothing.,,valeu\n"))
    assert edges(taxonomy) == {("null", "value"), ("nil", "null")}
    assert [c.definition for c in taxonomy.concepts] == ["", "", "", "Nothing."]
    assert [c.synonyms for c in taxonomy.concepts[:2]] == [(), ("Na",)]
    assert taxonomy.unknown_parents == [(3, "valeu")]
    assert edges(read_taxonomy(file("id,term,parent\n0,tree,-1\n1,oak,0\n"))) == {("oak", "tree")}


@pytest.mark.parametrize(
    ("text", "parents"),
    [
        ("term,parent\noak,tree|shrub\n", {"tree", "shrub"}),
        ("term,parent\noak,tree; shrub\nelm,tree\n", {"tree", "shrub"}),
        ("term,parent 1,parent 2\noak,tree,shrub\n", {"tree", "shrub"}),
        ('id,term,subTypeOf\nx:t,tree,\nx:s,shrub,\nx:o,oak,"x:t, x:s"\n', {"tree", "shrub"}),
        ('term,parent\ntree,"tree, shrub"\noak,"tree, shrub"\n', {"tree, shrub"}),
    ],
)
def test_several_parents(file, text, parents):
    assert {up for child, up in edges(read_taxonomy(file(text))) if child == "oak"} == parents


@pytest.mark.parametrize("mark", ["t", "Y", "x", "1.0", "TRUE"])
def test_an_obsolete_row_keeps_its_replacement(file, mark):
    rows = f"1,tree,,f,\n2,oak,tree,,\n3,old oak,tree,{mark},oak\n4,cork oak,old oak,0,\n"
    taxonomy = read_taxonomy(file("id,term,parent,obsolete,replaced by\n" + rows))
    assert taxonomy.obsolete == {"3": Obsolete("old oak", ("2",))}
    assert (edges(taxonomy), taxonomy.unknown_parents) == ({("oak", "tree")}, [(2, "3")])


def test_a_template_has_relations_outside_parents_and_other_entities(file):
    text = "ID\tAL rdfs:label@en\tTYPE\tSC % SPLIT=|\tSC 'part of' some %\n"
    text += "X:1\ttree\t\tBFO:0000040\t\nX:2\tbark\tclass\t\ttree\nX:3\toak\t\ttree\t\n"
    taxonomy = read_taxonomy(file(text + "X:4\tgrows\tobject property\t\t\n", "t.tsv"))
    assert taxonomy.relations["part_of"].tolist() == [[1, 0]]
    assert (taxonomy.outside_parents, taxonomy.unknown_parents) == ([(0, "BFO:0000040")], [])
    assert (len(taxonomy.concepts), taxonomy.is_strict, taxonomy.language) == (3, True, "en")


@pytest.mark.parametrize(
    "text",
    [
        "id,lang,term,definition,parent\n1,de,Baum,Holz.,\n1,en,tree,Wood.,\n2,de,Eiche,,1\n",
        "id,label_de,label_en,Definition (de),Definition (en),parent\n1,Baum,tree,Holz.,Wood.,\n"
        "2,Eiche,,,,Baum\n",
    ],
)
def test_languages_in_rows_or_in_columns(file, text):
    english = read_taxonomy(path := file(text), language="eng")
    assert english.concepts == [
        Concept("1", "tree", "Wood.", (), "en"),
        Concept("2", "Eiche", "", (), "de"),
    ]
    assert (english.language, english.is_tagged, english.languages) == ("en", True, ("de", "en"))
    assert read_taxonomy(path, language="de_AT").concepts[0].definition == "Holz."
    with pytest.raises(TaxorelError, match="no label is in the language 'fr'; the file has de, en"):
        read_taxonomy(path, language="fr")


def test_an_untagged_file_is_in_the_language_that_is_given(file):
    path = file(FORMS["node_id.csv"][0])
    plain, german = read_taxonomy(path), read_taxonomy(path, language="ger")
    assert (plain.language, german.language, german.is_tagged) == ("", "de", False)


@pytest.mark.parametrize("heading", ["meaning", "desc", "Definition (en)", "skos:definition"])
def test_headings_of_definitions_in_a_table_of_terms(file, heading):
    assert read_terms(file(f"term,{heading}\noak,A tree.\n"))[0].definition == "A tree."


@pytest.mark.parametrize(
    ("name", "text", "terms"),
    [
        ("t.csv", "term,parent\noak,tree\nelm,tree\noak,tree\n", ["oak", "elm", "oak"]),
        ("t.csv", "name,category,subcategory\noak,plant,tree\nelm,,\n", ["oak", "elm"]),
        ("t.txt", "oak\nlanguage, code\nelm\n", ["oak", "language, code", "elm"]),
        ("t.txt", "oak\n elm\nfir\n ash\n", ["oak", "elm", "fir", "ash"]),
        ("t.txt", "age\nage > 65\nelm\n", ["age", "age > 65", "elm"]),
        ("t.txt", "a > b\n", ["a > b"]),
        ("t.json", '["oak", "elm"]', ["oak", "elm"]),
    ],
)
def test_new_terms_are_not_taken_for_a_taxonomy(file, name, text, terms):
    assert read_terms(file(text, name)) == [Concept(term, term) for term in terms]


def test_a_rank_that_divides_nothing_is_a_level_only_above_one_that_does(file):
    rows = "Plantae,Pinopsida,Pinales,Larix,Al\nPlantae,Pinopsida,Pinales,Abies,Bo\n"
    rows += "Plantae,Liliopsida,Poales,Zea,Cy\nFungi,Agaricomycetes,Boletales,Boletus,Di\n"
    taxonomy = read_taxonomy(file("Kingdom,Class,Order,Genus,Editor\n" + rows))
    assert taxonomy.origin.level_columns == [0, 1, 2, 3]


def test_columns_can_say_that_there_is_none(file):
    path = file("term,parent,desc\ntree,,A plant.\noak,tree,\noak,shrub,\n")
    terms = read_terms(path, columns="parent=,path=,level=,definition=")
    assert terms == [Concept(term, term) for term in ("tree", "oak", "oak")]


def test_sheets(tmp_path, caplog):
    caplog.set_level("INFO")
    about, tools = "Name,Description\nid,The key\n", "term,parent\nsaw,tool\n"
    path = workbook(tmp_path / "t.xlsx", About=about, Plants=FORMS["levels.csv"][0], Tools=tools)
    assert edges(read_taxonomy(path)) == PLANTS
    assert "sheet 'Plants'" in caplog.text
    assert "(see --sheet): 'About', 'Tools'" in caplog.text
    assert edges(read_taxonomy(path, sheet="tools")) == {("saw", "tool")}
    with pytest.raises(TaxorelError, match=r"no sheet is named 'Toys'.*'Tools'"):
        read_taxonomy(path, sheet="Toys")


def test_merged_cells_fill_down_and_an_unsaved_formula_is_refused(tmp_path):
    text = "Plants\nid,term,parent,n\n1,plant,,=1\n2,tree,1\n5,herb\n3,oak,2\n4,elm\n6,rock\n"
    path = workbook(tmp_path / "t.xlsx", ["A1:C1", "C4:C5", "C6:C7"], Data=text)
    assert edges(read_taxonomy(path)) == PLANTS
    with pytest.raises(TaxorelError, match="row 9: a formula has no saved value"):
        read_taxonomy(workbook(path, Data=text + "7,fir,=A4\n"))


def zipped(data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("release/t.csv", data)
    return buffer.getvalue()


PACKERS = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress, ".zip": zipped}


@pytest.mark.parametrize("suffix", PACKERS)
def test_compressed_files_in_any_encoding(file, suffix):
    data = PACKERS[suffix]("term,parent\ncafé,shop\n".encode("cp1252"))
    taxonomy = read_taxonomy(path := file(data, f"t.csv{suffix}"), encoding="cp1252")
    assert (edges(taxonomy), taxonomy.source) == ({("café", "shop")}, str(path))
    with pytest.raises(TaxorelError, match=rf"t.csv{suffix}: not UTF-8.*--encoding"):
        read_taxonomy(path)
    with pytest.raises(TaxorelError, match=rf"t.csv{suffix}: damaged or cut short"):
        read_taxonomy(file(data[:-12], f"t.csv{suffix}"))


def test_each_concept_and_edge_knows_where_it_stands(file):
    text = 'Ours\n\nname;note;node_id;parent_id\ntree;"two\nlines";1;0\nshrub;;2;0\noak;;3;1|2\n'
    origin = read_taxonomy(file(text)).origin
    assert (origin.form, origin.separator, origin.header_row) == ("table", ";", 3)
    assert (origin.columns, origin.parent_key) == ({"term": 0, "id": 2, "parent": 3}, "id")
    assert (origin.no_parent, origin.value_separator) == ("0", "|")
    assert origin.concepts["2"] == [Mention(6, 0)]
    assert origin.edges["3", "2"] == [Mention(7, 3, "2")]
    nested = read_taxonomy(file(FORMS["nested.json"][0], "t.json"))
    assert nested.origin.concepts[PATHS[2]][0].text == "/children/0/children/0"
    assert nested.is_single_parent


def test_the_manuals_examples_are_one_tree(file):
    page = (Path(__file__).parents[1] / "docs/taxonomies.md").read_text()
    examples = re.findall(
        r"^```(csv|txt|md|json|ttl|obo|ofn)\n(.*?)^```", page, re.MULTILINE | re.DOTALL
    )
    assert len(examples) > 8
    for suffix, text in examples:
        taxonomy = read_taxonomy(file(text, f"manual.{suffix}"))
        assert edges(taxonomy) == {("conifer", "tree"), ("larch", "conifer")}, text


def test_a_read_says_how_it_went(file, caplog):
    caplog.set_level("INFO")
    path = file("node_id,name,owner,desc,parent_id\n1,tree,Al,A plant.,0\n2,oak,Al,,1\n")
    read_taxonomy(path)
    assert caplog.messages == [
        f"Read {path} as a table (id: 'node_id', term: 'name', definition: 'desc', parent: "
        "'parent_id'): 2 concepts, 1 edge, 1 definition; language not stated.\n"
        "  Columns not used (see --columns): 'owner'; "
        "placeholders taken as no parent: 1, such as '0'."
    ]


@pytest.mark.parametrize("space", ["\xa0", "  ", "\u202f"])
@pytest.mark.parametrize(
    "text",
    [
        "term,parent\nfruit tree,\napple,fruit tree\npear,fruit_tree\n",
        "child,parent\nfruit_tree,plant\napple,fruit tree\npear,fruit tree\n",
        "path\nfruit tree\nfruit tree > apple\nfruit_tree > pear\n",
        "Level 1,Level 2\nfruit tree,\nfruit tree,apple\nfruit_tree,pear\n",
    ],
)
def test_unseen_spaces_do_not_make_a_second_parent(file, text, space):
    taxonomy = read_taxonomy(file(text.replace("_", space)))
    parents = {child: parent for child, parent in edges(taxonomy, "id") if "tree" in parent}
    assert (len(parents), len({*parents.values()}), taxonomy.unknown_parents) == (2, 1, [])
