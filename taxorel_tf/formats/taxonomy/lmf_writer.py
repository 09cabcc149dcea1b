"""Edits a wordnet in WN-LMF. A merged synset's senses and relations pass to the one that stays."""

import re
from collections import Counter, defaultdict

from taxorel_tf.formats.patching.xml_spans import (
    Element,
    XmlSplices,
    escaped,
    in_quotes,
    parse_spans,
    tag,
)
from taxorel_tf.taxonomy.concepts import Concept
from taxorel_tf.taxonomy.edits import Edits, Link

_INVERSES = {"hypernym": "hyponym", "instance_hypernym": "instance_hyponym"}
_SYNSETS = ("Synset", "ExternalSynset")


def write(text: str, edits: Edits) -> str:
    return _Writer(text, edits).written()


class _Writer:
    def __init__(self, text: str, edits: Edits) -> None:
        self._edits, self._splices = edits, XmlSplices(text)
        self._wanted = {key for link in (*edits.lost, *edits.gained) for key in link}
        self._wanted |= {*edits.merged, *edits.merged.values(), *edits.synonyms}
        self._words = {name for names in edits.synonyms.values() for name in names}
        self._words |= {
            name for new in edits.created.values() for name in (new.term, *new.synonyms)
        }
        self._ids: set[str] = set()
        self._relation_types: Counter[str] = Counter()
        self._last: dict[tuple[Element | None, str], Element] = {}
        self._elements = [*parse_spans(text, self._is_wanted).walk()]
        self._synsets = {
            one.attributes["id"]: one for one in self._elements if one.name in _SYNSETS
        }
        self._entries = {
            (lemma.attributes.get("writtenForm"), lemma.attributes.get("partOfSpeech")): one
            for one in self._elements
            for lemma in one.named("Lemma")
        }
        self._statements: dict[tuple[str, ...], list[Element]] = defaultdict(list)
        for key, synset in self._synsets.items():
            for one in synset.named("SynsetRelation"):
                ends = (one.attributes.get(name, "") for name in ("relType", "target"))
                self._statements[key, *ends].append(one)
        self._model = next(one for (_, name), one in self._last.items() if name == "Synset")
        self._indentation = self._splices.indentation(self._model.parent or self._model)
        self._relations: dict[str, dict[str, None]] = defaultdict(dict)
        self._members: dict[str, list[str]] = defaultdict(list)

    def _is_wanted(self, element: Element) -> bool:
        """Of a whole wordnet's entries and synsets, only those that the edits touch are kept."""
        self._ids.add(element.attributes.get("id", ""))
        self._relation_types[element.attributes.get("relType", "")] += 1
        if element.name not in ("LexicalEntry", *_SYNSETS):
            return True
        self._last[element.parent, element.name] = element
        return element.attributes.get("id") in self._wanted or any(
            one.attributes.get("synset", one.attributes.get("target")) in self._edits.merged
            or one.attributes.get("writtenForm") in self._words
            for one in element.walk()
        )

    def written(self) -> str:
        edits, splices = self._edits, self._splices
        handled = {relation for link in edits.lost for relation in self._change_edge(link)}
        counts = self._relation_types
        for child, parent in edits.added:
            if 2 * counts["hypernym"] >= counts["hyponym"]:
                self._relate(child, "hypernym", parent)
            if 2 * counts["hyponym"] > counts["hypernym"]:
                self._relate(parent, "hyponym", child)
        had = self._merge(handled)
        for key, names in edits.synonyms.items():
            self._add_senses(key, [name for name in names if name not in had[key]])
        for concept in edits.created.values():
            self._add_synset(concept)
        for key in (self._relations.keys() | self._members.keys()) - edits.merged.keys():
            synset = self._synsets[key]
            if self._members[key] and "members" in synset.attributes:
                members = [synset.attributes["members"], *self._members[key]]
                splices.set_attribute(synset, "members", " ".join(members))
            earlier = [one for one in synset.children if one.name != "Example"]
            if self._relations[key] and not synset.children:
                splices.add_into(synset, [*self._relations[key]], self._indentation)
            for markup in self._relations[key] if synset.children else ():
                if earlier:
                    splices.add_after(earlier[-1], markup)
                else:
                    first = synset.children[0].start
                    splices.insert(first, markup + splices.break_before(first))
        return splices.result()

    def _relate(self, source: str, kind: str, target: str) -> None:
        attributes = {"relType": kind, "target": in_quotes(target)}
        self._relations[source][tag("SynsetRelation", attributes)] = None

    def _stated(self, source: str, kind: str, target: str) -> list[Element]:
        return self._statements.get((source, kind, target), [])

    def _change_edge(self, link: Link) -> list[Element]:
        (child, parent), new, changed = link, self._edits.moved.get(link), []
        for upward, downward in _INVERSES.items():
            for relation in (ups := self._stated(child, upward, parent)):
                if new:
                    self._splices.set_attribute(relation, "target", new)
                else:
                    self._splices.delete(relation.start, relation.end)
            for relation in (downs := self._stated(parent, downward, child)):
                self._splices.delete(relation.start, relation.end)
                if new:
                    self._relate(new, downward, child)
            changed += ups + downs
        return changed

    def _merge(self, handled: set[Element]) -> dict[str, set[str]]:
        """Returns the words that each synset gains in this way."""
        merged, splices = self._edits.merged, self._splices
        words: dict[str, set[str]] = defaultdict(set)
        for element in self._elements if merged else ():
            attributes, holder = element.attributes, element.parent
            if element in handled or not holder:
                continue
            source, target = holder.attributes.get("id", ""), attributes.get("target", "")
            if element.name == "Synset" and attributes["id"] in merged:
                splices.delete(element.start, element.end)
                self._members[merged[attributes["id"]]] += attributes.get("members", "").split()
            elif kept := merged.get(attributes.get("synset", "")):
                splices.set_attribute(element, "synset", kept)
                words[kept] |= {one.attributes["writtenForm"] for one in holder.named("Lemma")}
            elif source in merged or target in merged:
                relation = (
                    merged.get(source, source),
                    attributes.get("relType", ""),
                    merged.get(target, target),
                )
                is_new = target and relation[0] != relation[2] and not self._stated(*relation)
                if is_new and source in merged:
                    self._relate(*relation)
                elif is_new:
                    splices.set_attribute(element, "target", relation[2])
                else:
                    splices.delete(element.start, element.end)
        return words

    def _relative(self, key: str) -> Element:
        return self._synsets.get(self._edits.relative(key), self._model)

    def _new_id(self, *parts: str) -> str:
        key = re.sub(r"[^\w.-]", "_", "-".join(parts))
        while key in self._ids:
            key += "_"
        self._ids.add(key)
        return key

    def _append(self, name: str, key: str, attributes: dict[str, str], parts: list[str]) -> None:
        lexicon = self._relative(key).parent
        after = self._last.get((lexicon, name), self._model)
        line_break = self._splices.break_before(after.start)
        content = self._splices.nested(parts, line_break, self._indentation) if parts else None
        self._splices.add_after(after, tag(name, attributes, content))

    def _add_senses(self, key: str, words: list[str]) -> None:
        relative = self._relative(key)
        lexicon = relative.parent.attributes.get("id", "w") if relative.parent else "w"
        part_of_speech = relative.attributes.get("partOfSpeech", "n")
        for word in words:
            sense_id = self._new_id(lexicon, word, key.removeprefix(f"{lexicon}-"))
            sense = tag("Sense", {"id": sense_id, "synset": in_quotes(key)})
            if entry := self._entries.get((word, part_of_speech)):
                self._splices.add_after((entry.named("Sense") or entry.children)[-1], sense)
            else:
                lemma = tag(
                    "Lemma", {"writtenForm": in_quotes(word), "partOfSpeech": part_of_speech}
                )
                entry_id = self._new_id(lexicon, word, part_of_speech)
                self._append("LexicalEntry", key, {"id": entry_id}, [lemma, sense])
            self._members[key].append(sense_id)

    def _add_synset(self, concept: Concept) -> None:
        self._add_senses(concept.id, [concept.term, *concept.synonyms])
        inherited = self._relative(concept.id).attributes
        attributes = {
            "id": concept.id,
            "ili": "",
            "members": " ".join(self._members.pop(concept.id)),
        }
        attributes |= {
            name: inherited[name] for name in ("partOfSpeech", "lexfile") if name in inherited
        }
        # Without `members`, the first entry in the file gives the term.
        if "members" not in inherited and not concept.synonyms:
            del attributes["members"]
        parts = [tag("Definition", {}, escaped(concept.definition))] if concept.definition else []
        quoted = {name: in_quotes(value) for name, value in attributes.items()}
        self._append("Synset", concept.id, quoted, [*parts, *self._relations.pop(concept.id, ())])
