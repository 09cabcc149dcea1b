"""Defaults that both the API and `--help` show. This module imports nothing, so help is quick."""

FINDINGS_PER_KIND = 50
PARENTS_PER_TERM = 10
HYPERNYMS_PER_TERM = 15
SUBCLASS_OF = "rdfs:subClassOf"
