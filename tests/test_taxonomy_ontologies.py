"""What thesauri and ontologies say beyond plain edges, in each of their syntaxes."""

import gzip

import pytest

from taxorel_tf import TaxorelError
from taxorel_tf.formats.taxonomy import read_taxonomy
from taxorel_tf.taxonomy.concepts import Obsolete

PREFIXES = """@prefix : <http://example.org/> . @prefix obo: <http://purl.obolibrary.org/obo/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix iso: <http://purl.org/iso25964/skos-thes#> .
"""
THESAURUS = PREFIXES + "".join(
    f':{name} a skos:Concept; skos:prefLabel "{name}"@en-GB, "{other}"@de .\n'
    for name, other in {"plant": "Pflanze", "tree": "Baum", "oak": "Eiche"}.items()
)
TURTLE = f"""{PREFIXES}: a owl:Ontology; owl:imports obo:bfo.owl . obo:BFO_0000040 a owl:Class .
:organ a owl:Class; rdfs:label "organ"; rdfs:subClassOf obo:BFO_0000040 .
:stem a owl:Class; rdfs:label "stem"; rdfs:subClassOf :organ .
:bark a owl:Class; rdfs:label "bark"; owl:equivalentClass [ owl:intersectionOf (
  :organ [ owl:onProperty obo:BFO_0000050; owl:someValuesFrom :stem ] ) ] .
:rind a owl:Class; rdfs:label "rind"; owl:deprecated true; obo:IAO_0100001 :bark .
"""
FUNCTIONAL = """# A comment (with a bracket
Prefix(:=<http://example.org/>)
Prefix(obo:=<http://purl.obolibrary.org/obo/>)
Ontology(<http://example.org/> Import(<http://purl.obolibrary.org/obo/bfo.owl>)
SubClassOf(:organ obo:BFO_0000040) SubClassOf(Annotation(rdfs:comment ":-(") :stem :organ)
EquivalentClasses(:bark ObjectIntersectionOf(:organ ObjectSomeValuesFrom(obo:BFO_0000050 :stem)))
AnnotationAssertion(owl:deprecated :rind "true"^^xsd:boolean)
AnnotationAssertion(obo:IAO_0100001 :rind :bark)
{})""".format(
    "".join(
        f'Declaration(Class(:{name})) AnnotationAssertion(rdfs:label :{name} "{name}")'
        for name in ("organ", "stem", "bark", "rind")
    )
)
OWL_XML = """<!DOCTYPE Ontology [<!ENTITY obo 'http://purl.obolibrary.org/obo/'>]>
<Ontology xmlns="http://www.w3.org/2002/07/owl#" ontologyIRI="http://example.org/">
<Prefix name="" IRI="http://example.org/"/><Prefix name="owl" IRI="http://www.w3.org/2002/07/owl#"/>
<Prefix name="rdfs" IRI="http://www.w3.org/2000/01/rdf-schema#"/><Import>&obo;bfo.owl</Import>
<SubClassOf><Class abbreviatedIRI=":organ"/><Class IRI="&obo;BFO_0000040"/></SubClassOf>
<SubClassOf><Class abbreviatedIRI=":stem"/><Class abbreviatedIRI=":organ"/></SubClassOf>
<EquivalentClasses><Class abbreviatedIRI=":bark"/><ObjectIntersectionOf>
 <Class abbreviatedIRI=":organ"/><ObjectSomeValuesFrom><ObjectProperty IRI="&obo;BFO_0000050"/>
 <Class abbreviatedIRI=":stem"/></ObjectSomeValuesFrom></ObjectIntersectionOf></EquivalentClasses>
<AnnotationAssertion><AnnotationProperty abbreviatedIRI="owl:deprecated"/>
 <AbbreviatedIRI>:rind</AbbreviatedIRI><Literal>true</Literal></AnnotationAssertion>
<AnnotationAssertion><AnnotationProperty IRI="&obo;IAO_0100001"/>
 <AbbreviatedIRI>:rind</AbbreviatedIRI><IRI>http://example.org/bark</IRI></AnnotationAssertion>
{}</Ontology>""".format(
    "".join(
        f'<Declaration><Class abbreviatedIRI=":{name}"/></Declaration><AnnotationAssertion>'
        f'<AnnotationProperty abbreviatedIRI="rdfs:label"/><AbbreviatedIRI>:{name}</AbbreviatedIRI>'
        f"<Literal>{name}</Literal></AnnotationAssertion>"
        for name in ("organ", "stem", "bark", "rind")
    )
)
OBO = """import: bfo.obo
[Term]\nid: X:organ\nname: organ\nis_a: BFO:0000040
[Term]\nid: X:stem\nname: stem {source="a"} ! stalk\nis_a: X:organ
[Term]\nid: X:bark\nname: bark\nintersection_of: X:organ\nintersection_of: R:1 X:stem ! stem
[Term]\nid: X:rind\nname: rind\nis_obsolete: true\nreplaced_by: X:bark
[Typedef]\nid: R:1\nname: part of
"""
ONTOLOGIES = {
    "o.ttl": TURTLE,
    "o.ofn": FUNCTIONAL,
    "functional.owl": FUNCTIONAL,
    "o.owx": OWL_XML,
    "xml.owl": OWL_XML,
    "o.obo": OBO,
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, name="t.ttl", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_taxonomy(tmp_path / name, **options)

    return write_and_read


def terms(taxonomy, pairs=None):
    pairs = taxonomy.edges if pairs is None else pairs
    return {tuple(taxonomy.concepts[index].term for index in pair) for pair in pairs}


@pytest.mark.parametrize("name", ONTOLOGIES)
def test_genus_parts_imports_and_replacements_in_every_syntax(read, name):
    taxonomy = read(gzip.compress(ONTOLOGIES[name].encode()), f"{name}.gz")
    ids = {concept.term: concept.id for concept in taxonomy.concepts}
    assert (sorted(ids), taxonomy.is_strict) == (["bark", "organ", "stem"], True)
    assert terms(taxonomy) == {("stem", "organ"), ("bark", "organ")}
    assert terms(taxonomy, taxonomy.relations["part_of"]) == {("bark", "stem")}
    assert list(taxonomy.obsolete.values()) == [Obsolete("rind", (ids["bark"],))]
    [(child, parent)] = taxonomy.outside_parents
    assert (taxonomy.concepts[child].term, parent[-7:]) == ("organ", "0000040")
    assert taxonomy.unknown_parents == []


@pytest.mark.parametrize(
    ("name", "addition"),
    [
        ("o.ttl", ":bark rdfs:subClassOf :stem, :stme ."),
        ("o.obo", "[Term]\nid: X:bark\nis_a: X:stem\nis_a: X:stme\n"),
    ],
)
def test_a_genus_above_a_parent_adds_no_edge_and_an_import_hides_no_slip(read, name, addition):
    taxonomy = read(ONTOLOGIES[name] + addition, name)
    assert terms(taxonomy) == {("stem", "organ"), ("bark", "stem")}
    assert [parent[-4:] for _, parent in taxonomy.unknown_parents] == ["stme"]


def test_functional_syntax_gives_one_order_every_time(read):
    orders = {tuple(c.id for c in read(FUNCTIONAL, "o.ofn").concepts) for _ in range(5)}
    assert len(orders) == 1


def test_a_circular_list_ends(read):
    first, rest = (f"<http://www.w3.org/1999/02/22-rdf-syntax-ns#{p}>" for p in ("first", "rest"))
    loop = f":stem rdfs:subClassOf [ owl:intersectionOf _:a ] . _:a {first} :bark; {rest} _:a ."
    assert ("stem", "bark") in terms(read(TURTLE + loop))


@pytest.mark.parametrize(
    "statements",
    [
        ":tree iso:broaderGeneric :plant; iso:narrowerGeneric :oak .",
        ':tree skos:broader "http://example.org/plant" . :oak skos:broader "tree"@en .',
        ":tree skos:broaderTransitive :plant . :oak skos:broaderTransitive :tree, :plant .",
        ":tree skos:broader :plant; skos:narrowerTransitive :oak .",
    ],
)
def test_other_ways_to_state_broader(read, statements):
    taxonomy = read(THESAURUS + statements)
    assert terms(taxonomy) == {("tree", "plant"), ("oak", "tree")}
    assert (taxonomy.is_strict, taxonomy.unknown_parents) == (False, [])


def test_kinds_of_broader_and_every_statement_of_an_edge(read):
    statements = ":tree iso:broaderPartitive :plant; skos:narrower :oak . :oak skos:broader :tree ."
    taxonomy = read(THESAURUS + statements + ":oak skos:related :plant .")
    assert taxonomy.edge_kinds == {(1, 0): "partitive"}
    assert taxonomy.relations["related"].tolist() == [[2, 0]]
    mentions = taxonomy.origin.edges["http://example.org/oak", "http://example.org/tree"]
    assert [(one.via.partition("#")[2], one.text) for one in mentions] == [
        ("narrower", "inverse"),
        ("broader", ""),
    ]


def test_no_edge_is_left_out_without_a_word(read):
    statements = """:tree skos:broader :plant; skos:narrower :oak, :elm; rdfs:subClassOf :plant .
    :oak skos:broader [], "shrub"; skos:broaderTransitive :plant ."""
    taxonomy = read(THESAURUS + statements)
    assert taxonomy.unknown_parents == [(2, "shrub")]
    notes = "\n".join(taxonomy.origin.notes)
    for words in ("subClassOf left out: 1", "no IRI: 1", "inferred: 1", "the child: 1"):
        assert words in notes


@pytest.mark.parametrize("language", [None, "en", "en_US", "eng", "EN-gb"])
def test_english_however_it_is_typed(read, language):
    taxonomy = read(THESAURUS + ":oak skos:broader :tree .", language=language)
    assert (terms(taxonomy), taxonomy.language) == ({("oak", "tree")}, "en-GB")


def test_the_main_language_where_there_is_no_english_and_none_that_is_lacking(read):
    text = (
        THESAURUS.replace("en-GB", "it").replace(', "Pflanze"@de', "") + ":oak skos:broader :tree ."
    )
    assert (read(text).language, read(text, language="ger").language) == ("it", "de")
    with pytest.raises(TaxorelError, match="no label is in the language 'en'; the file has de, it"):
        read(text, language="en")


RDF_XML = """<?xml version="1.0" encoding="{}"?>
<!DOCTYPE r:RDF [<!ENTITY ex 'urn:x:'> <!-- <!ENTITY ex "urn:other:"> -->]>
<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
 xmlns="http://www.w3.org/2004/02/skos/core#"><Concept r:about="&ex;a?b&amp;c">
<prefLabel>café <![CDATA[<"A" & B>]]>&#33;</prefLabel>
<broader><Concept r:about='&ex;shop'><prefLabel>shop</prefLabel></Concept></broader>
</Concept></r:RDF>"""


@pytest.mark.parametrize(
    ("declared", "real", "given"),
    [("ISO-8859-1", "latin-1", None), ("UTF-16", "utf-16", None), ("UTF-8", "cp1252", "cp1252")],
)
def test_rdf_xml_as_any_program_writes_it(read, declared, real, given):
    taxonomy = read(RDF_XML.format(declared).encode(real), "t.rdf", encoding=given)
    assert (taxonomy.concepts[0].id, terms(taxonomy)) == (
        "urn:x:a?b&c",
        {('café <"A" & B>!', "shop")},
    )
