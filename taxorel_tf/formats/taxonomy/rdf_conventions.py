"""How a thesaurus or an ontology describes its concepts, so that a new one can be like the rest."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import count
from urllib.parse import unquote

from taxorel_tf.formats.namespaces import RDFS, SKOS
from taxorel_tf.formats.patching.statements import (
    TRUE,
    Pair,
    Statement,
    Text,
    Triple,
    Value,
    split_iri,
)
from taxorel_tf.formats.taxonomy import rdf_terms as terms
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy

_LITERAL_FORM = f"{terms.SKOS_XL}literalForm"
_OBO_ID = f"{terms.OBO_IN_OWL}id"
_INHERITED = (
    *(f"{SKOS}inScheme", f"{RDFS}isDefinedBy"),
    f"{terms.OBO_IN_OWL}hasOBONamespace",
)
_SAMPLE = 200


class Conventions:
    def __init__(self, taxonomy: Taxonomy, statements: list[Statement]) -> None:
        self._taxonomy = taxonomy
        self.about: dict[str, list[Statement]] = defaultdict(list)
        # How often the file's concepts have each predicate, and an example of it.
        self._uses: Counter[str] = Counter()
        self._examples: dict[str, Value] = {}
        for one in statements:
            self.about[one.subject].append(one)
            if one.subject in taxonomy.indices or one.subject in taxonomy.obsolete:
                self._uses[one.predicate] += 1
                self._examples[one.predicate] = one.value
        self._is_skos = taxonomy.origin.form == "skos"
        self._is_obo = terms.OBO_DEFINITION in self._uses

    def values(self, subject: str, predicate: str) -> list[Value]:
        return [one.value for one in self.about.get(subject, ()) if one.predicate == predicate]

    def is_labelled(self, key: str) -> bool:
        """If not, its term is the end of its IRI, and a synonym would take the term's place."""
        concept = self._taxonomy.concepts[self._taxonomy.indices[key]]
        return split_iri(unquote(key).rstrip("#/"))[1] != concept.term or any(
            one.predicate in terms.LABELS for one in self.about.get(key, ())
        )

    @cached_property
    def type(self) -> str:
        concepts = self._taxonomy.concepts
        sample = concepts[:: len(concepts) // _SAMPLE + 1]
        types = Counter(str(kind) for one in sample for kind in self.values(one.id, terms.TYPE))
        standard = (terms.CONCEPT,) if self._is_skos else terms.CLASSES
        return max([*standard, *types], key=types.__getitem__)

    def description(self, concept: Concept, relative: str) -> list[Triple]:
        """A new concept, in the scheme of its `relative` in the file."""
        key, language = concept.id, concept.language
        triples: list[Triple] = [(key, terms.TYPE, self.type)]
        label = terms.LABELS[0] if self._is_skos else f"{RDFS}label"
        triples += self._texts(key, self._usual(terms.LABELS, label), [concept.term], language)
        triples += self.synonyms(key, concept.synonyms, language)
        if concept.definition:
            note = self._usual(
                terms.NOTES, terms.DEFINITIONS[0] if self._is_skos else terms.NOTES[1]
            )
            predicate = self._usual(terms.DEFINITIONS, note)
            triples += self._texts(key, predicate, [concept.definition], language)
        pairs: list[Pair] = [
            (one, value) for one in _INHERITED for value in self.values(relative, one)
        ]
        if _OBO_ID in self._uses:
            pairs.append((_OBO_ID, Text(split_iri(key)[1].replace("_", ":", 1))))
        return triples + [(key, *pair) for pair in pairs]

    def synonyms(self, key: str, names: Sequence[str], language: str) -> list[Triple]:
        exact = terms.SYNONYMS[:3]
        plain = exact[1] if terms.LABELS[1] in self._uses else exact[2 if self._is_obo else 0]
        return self._texts(key, self._usual(exact, plain), names, language)

    def obsoletion(self, gone: str, kept: str) -> list[Triple]:
        replaced_by = self._usual(terms.REPLACED_BY, terms.REPLACED_BY[0 if self._is_obo else 1])
        return [(gone, terms.DEPRECATED, TRUE), (gone, replaced_by, kept)]

    def _usual(self, predicates: Sequence[str], default: str) -> str:
        return max([default, *predicates], key=self._uses.__getitem__)

    def _texts(self, key: str, predicate: str, texts: Sequence[str], language: str) -> list[Triple]:
        example = self._examples.get(predicate)
        is_tagged = (
            bool(example.language) if isinstance(example, Text) else self._taxonomy.is_tagged
        )
        language = (language or self._taxonomy.language) * is_tagged
        if not predicate.startswith(terms.SKOS_XL):
            return [(key, predicate, Text(text, language)) for text in texts]
        # In SKOS-XL a label is a resource of its own.
        triples: list[Triple] = []
        labels = (f"{key}-{split_iri(predicate)[1]}-{number}" for number in count(1))
        for text in texts:
            label = next(one for one in labels if one not in self.about)
            triples += [(key, predicate, label), (label, terms.TYPE, f"{terms.SKOS_XL}Label")]
            triples.append((label, _LITERAL_FORM, Text(text, language)))
        return triples
