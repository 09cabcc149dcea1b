import contextlib
import csv
import json
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from taxorel_tf import TaxorelError
from taxorel_tf.formats.taxonomy import read_taxonomy, read_terms
from taxorel_tf.taxonomy.concepts import Concept

TABLE = """id,term,definition,parent
1,tree,A woody plant.,
2,conifer,"A tree with cones, and needles.",1
3,larch,,2
3,larch,,1
"""
OBO = r"""format-version: 1.4
import: elsewhere.obo

[Term]
id: T:1
name: tree
def: "A woody plant." [book:1]
[Term]
id: T:2
name: conifer
def: "A tree with cones, and needles." []
synonym: "\"soft\" wood ! yes" EXACT []
synonym: "plant" BROAD []

is_a: T:1 {source="x"} ! tree

[Term]
id: T:3
name: larch
is_a: T:2
is_a: T:1
relationship: part_of T:9 ! forest

[Term]
id: T:4
name: old larch
is_a: T:2
is_obsolete: true

[Typedef]
id: part_of
is_a: overlaps
"""
PREFIXES = """@prefix : <http://example.org/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
"""
SKOS = f"""{PREFIXES}
:a a skos:Concept; skos:prefLabel "Baum"@de, "tree"@en; skos:narrower :b;
   skos:definition "Eine Holzpflanze."@de, "A woody plant."@en; skos:altLabel "Gehölz"@de .
:b a skos:Concept; xl:prefLabel [ xl:literalForm "conifer"@en-GB ]; skos:broader :a;
   skos:scopeNote "A tree with cones, and needles." .
:c a skos:Concept; skos:prefLabel "larch"; skos:broader :b, :a .
:d a skos:Concept; skos:prefLabel "old larch"; skos:broader :b; owl:deprecated true .
"""
OWL = f"""{PREFIXES}
: a owl:Ontology; owl:imports <elsewhere.owl> .
:tree a owl:Class; rdfs:comment "A woody plant."; rdfs:subClassOf owl:Thing .
:b a owl:Class; rdfs:label "conifer"; rdfs:comment "A tree with cones, and needles.";
   rdfs:subClassOf :tree, [ a owl:Restriction; owl:onProperty :bears; owl:someValuesFrom :cone ] .
:c a owl:Class; rdfs:label "larch"; rdfs:subClassOf :b, :tree .
"""
RDF_ROOT = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
 xmlns:s="http://www.w3.org/2004/02/skos/core#">"""
RDF_XML = f"""<!DOCTYPE rdf:RDF [<!ENTITY ex "http://example.org/">]>
{RDF_ROOT}
<s:Concept rdf:about="&ex;a"><s:prefLabel>tree</s:prefLabel>
 <s:definition>A woody plant.</s:definition></s:Concept>
<s:Concept rdf:about="&ex;b"><s:prefLabel>conifer</s:prefLabel><s:broader rdf:resource="&ex;a"/>
 <s:definition>A tree with cones, and needles.</s:definition></s:Concept>
<s:Concept rdf:about="&ex;c"><s:prefLabel>larch</s:prefLabel>
 <s:broader rdf:resource="&ex;b"/><s:broader rdf:resource="&ex;a"/></s:Concept>
</rdf:RDF>"""
JSON_LD = """{"@context": {"@vocab": "http://www.w3.org/2004/02/skos/core#",
  "broader": {"@type": "@id"}}, "@graph": [
 {"@id": "urn:a", "prefLabel": "tree", "definition": "A woody plant."},
 {"@id": "urn:b", "prefLabel": "conifer", "definition": "A tree with cones, and needles.",
  "broader": "urn:a"},
 {"@id": "urn:c", "prefLabel": "larch", "broader": ["urn:b", "urn:a"]}]}"""
LMF = """<!DOCTYPE LexicalResource SYSTEM "absent.dtd">
<LexicalResource><Lexicon id="w" language="en">
<LexicalEntry id="e1"><Lemma writtenForm="tree"/><Sense id="s1" synset="a"/></LexicalEntry>
<LexicalEntry id="e2"><Lemma writtenForm="softwood"/><Sense id="s2" synset="b"/></LexicalEntry>
<LexicalEntry id="e3"><Lemma writtenForm="conifer"/><Sense id="s3" synset="b"/></LexicalEntry>
<LexicalEntry id="e4"><Lemma writtenForm="larch"/><Sense id="s4" synset="c"/></LexicalEntry>
<Synset id="a"><Definition>A woody plant.</Definition>
 <SynsetRelation relType="hyponym" target="b"/></Synset>
<Synset id="b" members="s3 s2"><Definition>A tree with cones, and needles.</Definition>
 <SynsetRelation relType="hypernym" target="a"/><SynsetRelation relType="similar" target="c"/>
</Synset>
<Synset id="c"><SynsetRelation relType="instance_hypernym" target="b"/>
 <SynsetRelation relType="hypernym" target="a"/></Synset>
</Lexicon></LexicalResource>"""
TREES = {
    "trees.csv": TABLE,
    "excel.csv": "\ufeffOur trees;;\r\n\r\n Parent ID ;Name;ID;Description;Title\r\n"
    ";tree;1;A woody plant.;x\r\n1;conifer;2;A tree with cones, and needles.\r\n2|1;larch;3\r\n",
    "named_parents.csv": TABLE.replace(",1\n", ",tree\n").replace(",2\n", ",conifer\n"),
    "trees.obo": OBO,
    "skos.ttl": SKOS,
    "turtle.owl": OWL,
    "skos.rdf": RDF_XML,
    "skos.jsonld": JSON_LD,
    "wordnet.xml": LMF,
}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taxonomies")

    def write(name, content):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder / name

    return write


def id_edges(taxonomy):
    return [tuple(taxonomy.concepts[place].id for place in edge) for edge in taxonomy.edges]


def assert_is_the_trees(taxonomy):
    assert [(concept.term, concept.definition) for concept in taxonomy.concepts] == [
        ("tree", "A woody plant."),
        ("conifer", "A tree with cones, and needles."),
        ("larch", ""),
    ]
    assert taxonomy.edges.tolist() == [[1, 0], [2, 1], [2, 0]]
    assert taxonomy.unknown_parents == []


@pytest.mark.parametrize("name", TREES)
def test_every_format_gives_the_same_taxonomy(file, name):
    assert_is_the_trees(read_taxonomy(file(name, TREES[name])))


def test_a_data_frame_and_a_sheet_with_numbers_for_ids(file, tmp_path):
    frame = pd.read_csv(file("trees.csv", TABLE))
    frame.to_excel(tmp_path / "trees.xlsx", index=False)
    assert_is_the_trees(read_taxonomy(frame))
    assert_is_the_trees(read_taxonomy(tmp_path / "trees.xlsx"))


@pytest.fixture(params=[".xlsx", ".csv", ".tsv", ".txt"])
def titled(request, tmp_path):
    """`titled(header)` is the trees' table under a title and that header, in each format."""
    path = tmp_path / f"titled{request.param}"

    def write(header):
        rows = [["Our trees, March"], [], header.split(","), *csv.reader(TABLE.splitlines()[1:])]
        if path.suffix == ".xlsx":
            book = openpyxl.Workbook()
            for row in rows:
                book.active.append(row)
            book.save(path)
        else:
            with path.open("w", newline="") as stream:
                csv.writer(stream, delimiter="\t" if path.suffix == ".tsv" else ";").writerows(rows)
        return path

    return write


@pytest.mark.parametrize(
    "header",
    [
        "Category ID,Category Name,Description,Parent Category",
        "term_id,term_name,term_definition,parent_term_id",
        "ConceptCode,ConceptName,ConceptDescription,ParentConceptCode",
        "conceptUri,preferredLabel,scopeNote,broaderUri",
        "Class ID,Class label,Definitions,Parents",
        "ID,Preferred term,Scope note,Broader term",
    ],
)
def test_headings_as_curators_write_them(titled, header):
    assert_is_the_trees(read_taxonomy(titled(header)))
    assert read_terms(titled(header))[0] == Concept("1", "tree", "A woody plant.")


def test_the_one_column_of_names_that_is_left_is_the_term(titled):
    path = titled("Category ID,Thing,Description,Parent Category")
    assert_is_the_trees(read_taxonomy(path))
    assert read_terms(path) == read_taxonomy(path).concepts


@pytest.mark.parametrize("titled", [".xlsx", ".csv", ".tsv"], indirect=True)
def test_a_table_under_a_title_is_no_list_though_few_headings_are_known(titled):
    assert read_terms(titled("Nummer,Name,Text,Oberbegriff"))[0] == Concept("tree", "tree")
    taxonomy = read_taxonomy(titled("Nummer,Begriff,Text,Oberbegriff"))
    assert id_edges(taxonomy) == [("2", "1"), ("3", "2"), ("3", "1")]
    assert (taxonomy.concepts[0].term, taxonomy.origin.unused_columns) == ("tree", [2])


@pytest.mark.parametrize("extra", ["class_code", "Category URI", "CategoryDescription"])
def test_a_column_about_a_terms_category_is_not_about_the_term(file, extra):
    path = file("t.csv", f"term,parent,{extra}\ntree,,plants\noak,tree,plants\n")
    expected = [Concept("tree", "tree"), Concept("oak", "oak")]
    assert read_taxonomy(path).concepts == read_terms(path) == expected


def test_a_parents_name_is_preferred_to_an_id_of_another_kind(file):
    path = file("t.csv", "id,uri,name,parent_uri,parent_name\n1,u:1,tree,,\n2,u:2,oak,u:1,tree\n")
    assert id_edges(read_taxonomy(path)) == [("2", "1")]


def test_a_scope_note_stands_in_only_where_the_definition_is_empty(file):
    rows = "tree,Not for timber.,A plant.,\noak,A tree with acorns.,,tree\n"
    path = file("t.csv", "Term,Scope note,Definition,Parent\n" + rows)
    for concepts in (read_taxonomy(path).concepts, read_terms(path)):
        assert [concept.definition for concept in concepts] == ["A plant.", "A tree with acorns."]


def test_synonyms_and_languages(file):
    german = read_taxonomy(file("skos.ttl", SKOS), language="de")
    assert german.concepts[0] == Concept(
        "http://example.org/a", "Baum", "Eine Holzpflanze.", ("Gehölz",), "de"
    )
    assert german.predicate == "skos:broader"
    assert read_taxonomy(file("skos.ttl", SKOS)).concepts[0].synonyms == ()
    assert read_taxonomy(file("t.obo", OBO)).concepts[1].synonyms == ('"soft" wood ! yes',)
    assert read_taxonomy(file("w.xml", LMF)).concepts[1].synonyms == ("softwood",)
    table = "id,term,lang,synonyms,parent\n1,Baum,de,,\n1,tree,en,a|b,\n2,oak,en,,1\n"
    assert read_taxonomy(file("t.csv", table)).concepts[0] == Concept(
        "1", "tree", "", ("a", "b"), "en"
    )


def test_obo_continued_lines_tight_comments_and_conditional_edges(file):
    obo = OBO.replace("cones, and", "cones, \\\nand").replace("is_a: T:2\n", "is_a: T:2!conifer\n")
    obo = obo.replace(
        "id: T:1\n", 'id: T:1 ! C:\\\nis_a: T:3 {gci_filler="T:9", gci_relation="r"}\n'
    )
    assert_is_the_trees(read_taxonomy(file("t.obo", obo)))


def test_a_wordnet_extension_adds_to_its_base(file):
    extension = """<LexiconExtension id="more" language="en"><Extends id="w" version="1"/>
    <ExternalLexicalEntry id="e2"><Sense id="s5" synset="d"/></ExternalLexicalEntry>
    <ExternalSynset id="c"><Definition>A conifer.</Definition>
     <SynsetRelation relType="hyponym" target="d"/></ExternalSynset>
    <Synset id="d"/></LexiconExtension></LexicalResource>"""
    taxonomy = read_taxonomy(file("w.xml", LMF.replace("</LexicalResource>", extension)))
    assert [(concept.term, concept.definition) for concept in taxonomy.concepts[2:]] == [
        ("larch", "A conifer."),
        ("softwood", ""),
    ]
    assert id_edges(taxonomy)[-1] == ("d", "c")


def test_a_synset_takes_its_definition_from_wherever_the_file_has_one(file):
    extensions = """<LexiconExtension id="de" language="de">
    <ExternalSynset id="a"><Definition>Eine Holzpflanze.</Definition></ExternalSynset>
    <Synset id="d"><ILIDefinition>A young larch.</ILIDefinition></Synset></LexiconExtension>
    <LexiconExtension id="more" language="en"><ExternalSynset id="a"/></LexiconExtension>"""
    path = file("w.xml", LMF.replace("</Lexicon>", f"</Lexicon>{extensions}"))
    english, german = (read_taxonomy(path, language=tag).concepts for tag in ("en", "de"))
    assert (english[0].definition, german[0].definition) == ("A woody plant.", "Eine Holzpflanze.")
    assert english[3].definition == "A young larch."


def test_a_thesaurus_may_have_its_own_kinds_of_skos_terms(file):
    turtle = f"""{PREFIXES}
    :generic rdfs:subPropertyOf skos:broader, :direct . :direct rdfs:subPropertyOf :generic .
    :covers rdfs:subPropertyOf skos:narrower . :gloss rdfs:subPropertyOf skos:definition .
    skos:broadMatch rdfs:subPropertyOf skos:broader . :Plant rdfs:subClassOf skos:Concept .
    :a skos:prefLabel "tree"; :covers :c; :gloss "A woody plant." .
    :b skos:prefLabel "conifer"; :direct :a; skos:broadMatch :elsewhere .
    :c skos:prefLabel "larch" .
    :d a :Plant; skos:prefLabel "moss" ."""
    taxonomy = read_taxonomy(file("t.ttl", turtle))
    assert [concept.term for concept in taxonomy.concepts] == ["tree", "conifer", "larch", "moss"]
    assert taxonomy.concepts[0].definition == "A woody plant."
    assert (taxonomy.edges.tolist(), taxonomy.unknown_parents) == ([[2, 0], [1, 0]], [])


@pytest.mark.parametrize(
    ("statements", "term", "definition"),
    [
        ('skos:altLabel "Eibe"@de, "yew"@en', "yew", ""),
        ('skos:definition "A tree."; skos:scopeNote "Not for wood."@en', "c9", "A tree."),
        ('skos:definition "A tree."@en-GB; rdfs:comment "To check."@en', "c9", "A tree."),
        ('skos:definition "Ein Baum."@de; skos:scopeNote "A tree."@en', "c9", "A tree."),
    ],
)
def test_a_lesser_text_stands_in_only_for_one_that_is_lacking(file, statements, term, definition):
    concept = read_taxonomy(file("t.ttl", f"{SKOS}:c9 skos:broader :b; {statements} .")).concepts[
        -1
    ]
    assert (concept.term, concept.definition) == (term, definition)


def test_absent_and_obsolete_parents_are_unknown(file):
    turtle = SKOS + ":c skos:broader :d, :nowhere ."
    assert read_taxonomy(file("t.ttl", turtle)).unknown_parents == [
        (2, "http://example.org/d"),
        (2, "http://example.org/nowhere"),
    ]
    assert read_taxonomy(file("t.csv", TABLE + "4,fir,,02\n")).unknown_parents == [(3, "02")]


def test_cells_are_text_and_accents_match_in_either_form(file):
    table = "term,parent\nnull,\ncaf\u00e9,null\n007,cafe\u0301\n"
    assert id_edges(read_taxonomy(file("t.csv", table))) == [("café", "null"), ("007", "café")]


def test_a_bare_edge_list_implies_its_roots(file):
    assert id_edges(read_taxonomy(file("t.csv", "child,parent\noak,tree\n"))) == [("oak", "tree")]


def test_paths_with_ids_commas_a_comment_and_a_title(file):
    paths = "# version 3\nOur shop\n1 - Food, Drink\n7 – Food, Drink > Tea, Loose > Green\n"
    paths += "4 - Food, Drink > Tea, Loose\n"
    taxonomy = read_taxonomy(file("shop.txt", paths))
    assert [concept.term for concept in taxonomy.concepts] == ["Food, Drink", "Green", "Tea, Loose"]
    assert id_edges(taxonomy) == [("7", "4"), ("4", "1")]


def test_namesakes_on_two_paths_stay_two(file):
    paths = "Home - Yard > Tools > Parts\nHome - Yard > Pumps >5 kW > Parts\n"
    taxonomy = read_taxonomy(file("shop.txt", paths))
    terms = [concept.term for concept in taxonomy.concepts]
    assert terms == ["Home - Yard", "Tools", "Parts", "Pumps >5 kW", "Parts"]
    assert taxonomy.edges.tolist() == [[1, 0], [2, 1], [3, 0], [4, 3]]


def test_a_path_column_may_end_in_the_term_or_in_its_parent(file):
    table = "id,name,path\nt,Tea,Drinks>Tea\ng,Green,Drinks>Tea\n"
    assert id_edges(read_taxonomy(file("t.csv", table))) == [("t", "Drinks"), ("g", "t")]


def rdf_with(entities, text):
    return f"<!DOCTYPE rdf:RDF [{entities}]>{RDF_ROOT}{text}</rdf:RDF>"


NESTED_ENTITIES = '<!ENTITY e0 "ha">' + "".join(
    f'<!ENTITY e{n + 1} "{f"&e{n};" * 9}">' for n in range(9)
)
BAD_FILES = {
    "empty.csv": ("", "empty"),
    "flat.csv": ("term,parent\noak,\n", "no edges"),
    "list.txt": ("oak\nelm\n", "no edges"),
    "header.csv": ("id,term,parent\n", "no edges"),
    "no_term.csv": ("id,thing,kind,parent\n1,oak,red,\n", "row 1: the column 'term'"),
    "comma.csv": ("A\nA > salt, label\nA > B\n", "row 2: 2 cells .* put quotes"),
    "blank_term.csv": (TABLE + "4,,,1\n", "row 6: 'term' is empty"),
    "one_id.csv": (TABLE + "3,fir,,2\n", "row 6: the id '3' is both"),
    "senses.csv": ("term,definition,parent\ntea,drink,\ntea,meal,\n", "row 3: .* 'id' column"),
    "which.csv": ("id,term,parent\n1,tea,\n2,tea,\n3,chai,tea\n", "row 4: several concepts"),
    "gap.txt": ("A > B\nA > > C\n", "row 2: .* empty step"),
    "long.txt": ("A > " * 3000 + "B", "row 1: .* steps"),
    "latin.obo": ("[Term]\nid: é".encode("latin-1"), "not UTF-8"),
    "no_id.obo": ("[Term]\nname: oak\n", "line 1: .* id"),
    "no_tag.obo": ("[Term]\nid: a\noak\n", "line 3"),
    "broken.ttl": (PREFIXES + ":a :b :c .\n:a :b ] .\n", "line 7: not valid Turtle"),
    "deep.ttl": (PREFIXES + ":a :b " + "[ :b " * 2000, "not valid Turtle"),
    "deep.jsonld": ('{"urn:p":' * 500_000, "nested too deeply"),
    "deep.json": ("[" * 500_000, "nested too deeply"),
    "deep.ofn": ("Ontology(SubClassOf(<a:a> " + "ObjectComplementOf(" * 999, "nested more than"),
    "deep.owx": ('<Ontology xmlns="http://www.w3.org/2002/07/owl#">' + "<a>" * 999, "nested more"),
    "cut.rdf": (RDF_XML[:-12], "line 9: not well-formed"),
    "deep.rdf": (rdf_with("", "<a>" * 6000), "nested more than"),
    "outside.rdf": (rdf_with('<!ENTITY e SYSTEM "trees.csv">', "&e;"), "nothing is fetched"),
    "laughs.rdf": (rdf_with(NESTED_ENTITIES, "&e9;"), "expands past"),
    "wide.rdf": (rdf_with(f'<!ENTITY e "{"x" * 400}">', "<a>&e;</a>" * 999), "expand the file"),
    "wide.ttl": (f"@prefix : <urn:{'x' * 99_999}> ." + ":a :b :c ." * 99, "expand the file"),
    "wide.txt": ("".join(f"{n} > " * 2000 + "B\n" for n in range(9)), "expand the file"),
    "long.ttl": (SKOS.replace('"larch"', f'"{"x" * 200_000}"'), "longer than"),
    "long.xml": (LMF.replace('"larch"', f'"{"x" * 200_000}"'), "longer than"),
    "half.jsonld": (JSON_LD.replace("larch", r"\ud83c"), "surrogate"),
    "half.json": (r'{"tree": ["\ud83c"]}', "half of a character"),
    "remote.jsonld": (json.dumps({"@context": [{}, "other.jsonld"]}), "nothing is fetched"),
    "import.jsonld": (json.dumps({"@context": {"@import": "other.jsonld"}}), "nothing is fetched"),
    "wide.ofn": (f"Prefix(:=<urn:{'x' * 99_999}>)Ontology({'SubClassOf(:a :b)' * 99})", "expand"),
    "cut.ofn": ("Prefix(:=<urn:x>)\nOntology(SubClassOf(:a", "line 2: not valid OWL functional"),
    "manchester.owl": ("Prefix: : <urn:x>\nOntology:", "robot convert"),
    "graphs.json": ('{"graphs": []}', "OBO Graphs.*robot convert"),
    "page.xml": ("<html/>", "RDF/XML, OWL/XML or WN-LMF"),
    "old.xls": ("", "save .* as .xlsx"),
    "text.xlsx": (TABLE, "damaged"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_gets_one_line_that_names_it(file, name):
    content, problem = BAD_FILES[name]
    with pytest.raises(TaxorelError, match=f"{name}.*{problem}") as caught:
        read_taxonomy(file(name, content))
    assert "\n" not in str(caught.value)


def test_size_limits_and_a_zip_that_is_no_workbook(tmp_path, monkeypatch):
    path = tmp_path / "packed.xlsx"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", " " * 2**21)
    with pytest.raises(TaxorelError, match="damaged"):
        read_taxonomy(path)
    monkeypatch.setattr("taxorel_tf.formats.workbooks.MAX_FILE_BYTES", 2**20)
    with pytest.raises(TaxorelError, match="unpacks to more than 1 MB"):
        read_taxonomy(path)
    monkeypatch.setattr("taxorel_tf.formats.taxonomy.files.MAX_FILE_BYTES", 10)
    with pytest.raises(TaxorelError, match="larger than the limit"):
        read_taxonomy(path)


@pytest.mark.parametrize("name", TREES)
@given(
    start=st.integers(0, 999), length=st.integers(0, 60), junk=st.text('<>"[]:,\n\\&a ', max_size=3)
)
def test_a_damaged_file_is_read_soundly_or_refused(file, name, start, length, junk):
    text = TREES[name]
    start %= len(text)
    with contextlib.suppress(TaxorelError):
        taxonomy = read_taxonomy(file(name, text[:start] + junk + text[start + length :]))
        assert len(taxonomy.indices) == len(taxonomy.concepts)
        assert len(set(id_edges(taxonomy))) == len(taxonomy.edges) > 0
        assert all(concept.id and concept.term for concept in taxonomy.concepts)


@pytest.mark.parametrize(
    ("content", "terms"),
    [
        (
            "1,2-diol\nname\nsalt, label\n1,2-diol\n",
            ["1,2-diol", "name", "salt, label", "1,2-diol"],
        ),
        ('"a\nb"\n', ['"a', 'b"']),
        ("name\tConcept\nterm\tConcept\nOslo\tEntity\n", ["name", "term", "Oslo"]),
        ("# to place\nTerm\noak\n", ["oak"]),
    ],
)
def test_lists_of_terms(file, content, terms):
    assert read_terms(file("terms.txt", content)) == [Concept(term, term) for term in terms]


@pytest.mark.parametrize("name", [name for name in TREES if not name.endswith(".csv")])
def test_a_taxonomys_file_gives_its_concepts_as_terms(file, name):
    path = file(name, TREES[name])
    assert read_terms(path) == read_taxonomy(path).concepts


VOCABULARIES = {
    "flat.OBO": "[Term]\nid: T:1\nname: oak\n",
    "flat.ttl": PREFIXES + ':a a skos:Concept; skos:prefLabel "oak" . :Note a owl:Class .',
    "flat.owl": PREFIXES + ':a a owl:Class; rdfs:label "oak" .',
    "flat.xml": '<LexicalResource><Lexicon><Synset id="oak"/></Lexicon></LexicalResource>',
    "flat.vocabulary": "oak\n",
}


@pytest.mark.parametrize("name", VOCABULARIES)
def test_terms_need_no_edges(file, name):
    assert [concept.term for concept in read_terms(file(name, VOCABULARIES[name]))] == ["oak"]


@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("t.obo", "there are no terms"),
        ("t.ttl", "not valid Turtle"),
        ("t.omn", "robot convert"),
        ("t.json", "not valid JSON"),
        ("t.jsonl", "not valid JSON"),
        ("t.trig", "as Turtle"),
    ],
)
def test_another_format_is_never_read_as_a_list_of_terms(file, name, problem):
    with pytest.raises(TaxorelError, match=f"{name}.*{problem}"):
        read_terms(file(name, "oak\nelm\n"))


def test_tables_of_terms(file):
    path = file("terms.csv", "id,term,definition\n7,oak,A tree.\n,elm,\n")
    expected = [Concept("7", "oak", "A tree."), Concept("elm", "elm")]
    assert read_terms(path) == read_terms(pd.read_csv(path)) == expected


@pytest.mark.parametrize(
    "content", ["oak\nterm\nelm\n", "oak\tA tree.\n", "id,thing\n1,oak\n", "term\n"]
)
def test_an_ambiguous_or_empty_list_of_terms_is_refused(file, content):
    with pytest.raises(TaxorelError, match=r"terms\.txt"):
        read_terms(file("terms.txt", content))


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("HTTPStatusCode", "HTTP Status Code"),
        ("3DModel", "3D Model"),
        ("rye_bread", "rye bread"),
        ("iPhone", "iPhone"),
        ("CDs", "CDs"),
        ("CO<sub>2</sub> laser", "CO2 laser"),
        ("<milk by source>", "<milk by source>"),
        ("<b>", "<b>"),
    ],
)
def test_the_model_sees_plain_terms(written, plain):
    assert Concept("1", written).plain_term == plain


def test_the_model_sees_plain_definitions():
    written = r'A <a href="x">shop</a>.<br/>See [[LocalBusiness]].\n\nIf a < b &amp; b > c.'
    assert Concept("1", "x", written).plain_definition == (
        "A shop. See Local Business. If a < b & b > c."
    )
