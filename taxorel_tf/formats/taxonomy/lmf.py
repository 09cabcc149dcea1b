"""A wordnet in WN-LMF. A synset is a concept."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.taxonomy.collector import Collector, relation_name
from taxorel_tf.formats.taxonomy.options import ReadOptions
from taxorel_tf.formats.taxonomy.xml import plain_xml
from taxorel_tf.language.tags import language_rank
from taxorel_tf.storage import PathLike
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy
from taxorel_tf.taxonomy.origin import Mention, Origin

_INVERSES = {
    "hyponym": "hypernym",
    "instance_hyponym": "instance_hypernym",
    "mero_part": "holo_part",
}


def read(path: PathLike, options: ReadOptions) -> Taxonomy:
    # For each synset, the written form under the id of each of its senses and entries.
    forms: dict[str, dict[str, str]] = defaultdict(dict)
    synsets: dict[str, tuple[list[str], str]] = {}
    definitions: dict[str, list[tuple[str, str]]] = defaultdict(list)
    # An extension adds to the entries and synsets of another lexicon by "External" elements.
    lemma_of_entry: dict[str, str] = {}
    external = set()
    relations = []
    lexicon_language = ""
    for event, element in _events(path, options):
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
            if element.tag == "ExternalSynset":
                external.add(key)
            elif not key or key in synsets:
                raise TaxorelError(f"{path}, synset {len(synsets) + 1}: needs an id of its own")
            else:
                synsets[key] = element.get("members", "").split(), lexicon_language
            definitions[key] += _definitions(element, lexicon_language)
            relations += [
                (key, relation.get("relType", ""), relation.get("target", ""))
                for relation in element.iter("SynsetRelation")
            ]
            element.clear()
    collector = Collector(
        path, Counter(tag for _, tag in synsets.values()), options.get("language")
    )
    collector.outside = external - synsets.keys()
    for key, (order, tag) in synsets.items():
        lemmas = [*map(forms[key].get, order), *forms[key].values()]
        term, *synonyms = dict.fromkeys(filter(None, lemmas)) or [key]
        texts = sorted(
            definitions[key], key=lambda text: language_rank(text[1], collector.language)
        )
        definition = collector.definition(text for text, _ in texts)
        collector.concepts[key] = Concept(key, term, definition, tuple(synonyms), tag)
    _add_relations(relations, collector)
    return collector.taxonomy(Origin("lmf", "xml"), is_strict=True)


def _events(path: PathLike, options: ReadOptions) -> Iterator[Any]:
    parser: XMLPullParser = XMLPullParser(("start", "end"))
    with reading(path, ParseError):
        for block in plain_xml(path, is_recoded=bool(options.get("encoding"))):
            parser.feed(block)
            yield from parser.read_events()
        parser.close()
        yield from parser.read_events()


def _definitions(synset: Element, lexicon_language: str) -> list[tuple[str, str]]:
    """Each text with its language. A synset may have only the interlingual index's."""
    return [
        (text, element.get("language", lexicon_language))
        for element in synset.findall("Definition") or synset.findall("ILIDefinition")
        if (text := (element.text or "").strip())
    ]


def _add_relations(relations: list[tuple[str, str, str]], collector: Collector) -> None:
    names = {kind: relation_name(_INVERSES.get(kind, kind)) for kind in {r[1] for r in relations}}
    for key, kind, target in relations:
        link, name = (target, key) if kind in _INVERSES else (key, target), names[kind]
        if name in ("hypernym", "instance_hypernym"):
            collector.links[link].append(Mention(via=kind))
            collector.kinds[link] = "generic" if name == "hypernym" else "instantial"
        else:
            collector.relations[name].append(link)
