"""Concepts' ids as CURIEs and IRIs, which SSSOM and RDF need and a table's ids are not."""

import re
from collections.abc import Mapping
from itertools import chain, count
from pathlib import PurePath
from unicodedata import normalize
from urllib.parse import quote

from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.namespaces import OBO, OWL, RDF, RDFS, SKOS
from taxorel_tf.language.text import ACCENTS

# SSSOM's own namespace for a prefix whose IRI is not known.
PLACEHOLDER = "http://w3id.org/sssom/unknown_prefix/"
BUILT_IN = {
    "owl": OWL,
    "rdf": RDF,
    "rdfs": RDFS,
    "semapv": "https://w3id.org/semapv/vocab/",
    "skos": SKOS,
    "sssom": "https://w3id.org/sssom/",
}
_NAME = r"[A-Za-z][A-Za-z0-9_]*"
_CURIE = re.compile(rf"({_NAME}):([^\s:]+)")
_OBO_IRI = re.compile(rf"{re.escape(OBO)}([A-Za-z]+)_(\w+)")
_IRI = re.compile(r"((?:[A-Za-z][A-Za-z0-9+.-]*://|urn:)(?:\S*[/#:])?)(\S+)")
_NOT_IN_AN_IRI = re.compile(r'[\x00-\x20"<>\\^`{|}\[\]]|%(?![0-9A-Fa-f]{2})')

Prefixes = str | Mapping[str, str] | None


def read_prefixes(prefixes: Prefixes) -> dict[str, str]:
    """The IRI of each prefix, from a mapping or from "NAME=IRI,NAME=IRI"."""
    if isinstance(prefixes, str):
        parts = (part.partition("=") for part in re.split(rf",\s*(?={_NAME}=)", prefixes))
        prefixes = {name.strip(): iri.strip() for name, _, iri in parts}
    for name, iri in (prefixes or {}).items():
        is_iri = _IRI.fullmatch(f"{iri}1") and not _NOT_IN_AN_IRI.search(iri)
        if not is_iri or not re.fullmatch(_NAME, name) or name in BUILT_IN:
            raise TaxorelError(
                "a prefix is a name of your own and an IRI, such as "
                f"shop=https://example.org/shop/, not {name}={iri}"
            )
    return dict(prefixes or {})


def prefixes_of(source: str, target: str) -> tuple[str, str]:
    """The prefixes for two files' plain ids: their names, if those are usable and differ.

    >>> prefixes_of("data/möbel.tsv", "google-products.txt")
    ('mobel', 'google_products')
    """
    names = (PurePath(file).name.partition(".")[0] for file in (source, target))
    stems = (re.sub(ACCENTS, "", normalize("NFKD", name)) for name in names)
    first, second = (re.sub(r"\W+", "_", stem, flags=re.ASCII).strip("_") for stem in stems)
    is_usable = all(re.fullmatch(_NAME, name) and name not in BUILT_IN for name in (first, second))
    return (first, second) if is_usable and first != second else ("source", "target")


class CurieMap:
    """Gives ids their prefixes. `used` has the IRI of each prefix that it has given out.

    >>> curies = CurieMap({"shop": "https://example.org/shop/"})
    >>> curies.split("Dog Toys", "shop"), curies.split("https://schema.org/Pet", "schema")
    (('shop', 'Dog%20Toys'), ('schema', 'Pet'))
    """

    def __init__(self, given: Mapping[str, str]) -> None:
        self.used: dict[str, str] = {}
        self._given = {**given, **BUILT_IN}
        self._names = {iri: name for name, iri in self._given.items()}

    def split(self, key: str, own_prefix: str, *, is_obo: bool = False) -> tuple[str, str]:
        """The prefix and the local part of an id, of a file whose plain ids take `own_prefix`."""
        if match := _OBO_IRI.fullmatch(key):
            return self._named(f"{OBO}{match[1]}_", match[1]), match[2]
        if match := _IRI.fullmatch(key):
            return self._named(_escaped(match[1]), own_prefix), _escaped(match[2])
        match = _CURIE.fullmatch(key)
        name, local = match.groups() if match else (own_prefix, key)
        default = f"{OBO}{name}_" if is_obo and match else f"{PLACEHOLDER}{name}/"
        return self._named(self._given.get(name, default), name), quote(local, safe="")

    def _named(self, iri: str, wanted: str) -> str:
        if iri not in self._names:
            names = chain([wanted], (f"{wanted}{number}" for number in count(2)))
            taken = set(self._names.values())
            self._names[iri] = next(name for name in names if name not in taken)
        self.used[self._names[iri]] = iri
        return self._names[iri]


def _escaped(part: str) -> str:
    return _NOT_IN_AN_IRI.sub(lambda match: quote(match[0], safe=""), part)
