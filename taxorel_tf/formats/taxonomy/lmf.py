"""A wordnet in WN-LMF, once `taxonomy_xml` has checked it. A synset is a concept."""

from collections import defaultdict
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, iterparse

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.language.tags import language_rank
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy


def read(path: Path, language: str) -> Taxonomy:
    # For each synset, the written form under the id of each of its senses and entries.
    forms: dict[str, dict[str, str]] = defaultdict(dict)
    synsets: dict[str, tuple[list[str], str]] = {}
    definitions: dict[str, list[tuple[str, str]]] = defaultdict(list)
    # An extension adds to the entries and synsets of another lexicon by "External" elements.
    lemma_of_entry: dict[str, str] = {}
    links = []
    lexicon_language = ""
    with reading(path, ParseError), path.open("rb") as stream:
        for event, element in iterparse(stream, ("start", "end")):
            if event == "start":
                if element.tag in ("Lexicon", "LexiconExtension"):
                    lexicon_language = element.get("language", "")
            elif element.tag in ("LexicalEntry", "ExternalLexicalEntry"):
                entry, lemma = element.get("id", ""), element.find("Lemma")
                if lemma is not None:
                    lemma_of_entry[entry] = lemma.get("writtenForm", "")
                form = lemma_of_entry.get(entry, "")
                for sense in element.iter("Sense"):
                    members = (sense.get("id", form), entry or form)
                    forms[sense.get("synset", "")].update(dict.fromkeys(members, form))
                element.clear()
            elif element.tag in ("Synset", "ExternalSynset"):
                key = element.get("id", "")
                if element.tag == "Synset":
                    if not key or key in synsets:
                        number = len(synsets) + 1
                        raise TaxorelError(f"{path}, synset {number}: needs an id of its own")
                    synsets[key] = element.get("members", "").split(), lexicon_language
                definitions[key] += _definitions(element, lexicon_language)
                links += _links(key, element)
                element.clear()
    concepts = []
    for key, (order, tag) in synsets.items():
        lemmas = [*map(forms[key].get, order), *forms[key].values()]
        term, *synonyms = dict.fromkeys(filter(None, lemmas)) or [key]
        definition, _ = min(
            definitions[key], key=lambda text: language_rank(text[1], language), default=("", "")
        )
        concepts.append(Concept(key, term, definition, tuple(synonyms), tag))
    return Taxonomy.of(concepts, links, str(path))


def _definitions(synset: Element, lexicon_language: str) -> list[tuple[str, str]]:
    """Each text with its language. A synset may have only the interlingual index's."""
    return [
        (text, element.get("language", lexicon_language))
        for element in synset.findall("Definition") or synset.findall("ILIDefinition")
        if (text := (element.text or "").strip())
    ]


def _links(key: str, synset: Element) -> list[tuple[str, str]]:
    links = []
    for relation in synset.iter("SynsetRelation"):
        kind, target = relation.get("relType"), relation.get("target", "")
        if kind in ("hypernym", "instance_hypernym"):
            links.append((key, target))
        elif kind in ("hyponym", "instance_hyponym"):
            links.append((target, key))
    return links
