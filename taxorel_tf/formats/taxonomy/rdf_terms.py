"""The IRIs that a thesaurus or an ontology is read by. Each tuple is in order of preference."""

from taxorel_tf.formats.namespaces import OBO, OWL, RDF, RDFS, SKOS
from taxorel_tf.taxonomy.concepts import EdgeKind

SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
ISO_THES = "http://purl.org/iso25964/skos-thes#"
DC = "http://purl.org/dc/elements/1.1/"
DCTERMS = "http://purl.org/dc/terms/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"

TYPE = f"{RDF}type"
SUBCLASS_OF = f"{RDFS}subClassOf"
SUBPROPERTY_OF = f"{RDFS}subPropertyOf"
BROADER, NARROWER = f"{SKOS}broader", f"{SKOS}narrower"
CONCEPT = f"{SKOS}Concept"
CLASSES = (f"{OWL}Class", f"{RDFS}Class")
DEPRECATED = f"{OWL}deprecated"
OBO_DEFINITION = f"{OBO}IAO_0000115"

LABELS = (
    f"{SKOS}prefLabel",
    f"{SKOS_XL}prefLabel",
    f"{RDFS}label",
    f"{DCTERMS}title",
    f"{DC}title",
)
DEFINITIONS = (f"{SKOS}definition", OBO_DEFINITION, f"{DCTERMS}description", f"{DC}description")
NOTES = (f"{SKOS}scopeNote", f"{RDFS}comment")
SYNONYMS = (
    *(f"{SKOS}altLabel", f"{SKOS_XL}altLabel"),
    *(f"{OBO_IN_OWL}hasExactSynonym", f"{OBO_IN_OWL}hasRelatedSynonym"),
)
REPLACED_BY = (
    *(f"{OBO}IAO_0100001", f"{DCTERMS}isReplacedBy"),
    *("https://schema.org/supersededBy", "http://schema.org/supersededBy"),
)

_KINDS: tuple[EdgeKind, ...] = ("generic", "partitive", "instantial")
ISO_KINDS = {
    f"{ISO_THES}{direction}{kind.title()}": kind
    for direction in ("broader", "narrower")
    for kind in _KINDS
}
UPWARD = (BROADER, *(iri for iri in ISO_KINDS if "#broader" in iri))
DOWNWARD = (NARROWER, *(iri for iri in ISO_KINDS if "#narrower" in iri))

BUILT_IN = frozenset({f"{OWL}Thing", f"{OWL}Nothing", f"{RDFS}Resource", *CLASSES, CONCEPT})
