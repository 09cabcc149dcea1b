"""WordNet's is-a edges, between senses and between terms. Instance edges count as is-a."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache

from nltk.corpus.reader.wordnet import Synset

from taxorel_tf.definitions.wordnet_corpus import open_wordnet
from taxorel_tf.language.text import lookup_key


def parents(sense: Synset) -> list[Synset]:
    return sense.hypernyms() + sense.instance_hypernyms()


def children(sense: Synset) -> list[Synset]:
    return sense.hyponyms() + sense.instance_hyponyms()


def ancestors(sense: Synset) -> set[Synset]:
    return _closure(sense, parents)


def descendants(sense: Synset) -> set[Synset]:
    return _closure(sense, children)


def terms_of(sense: Synset) -> list[str]:
    """The terms that have this sense, the usual one first."""
    return [name.replace("_", " ") for name in sense.lemma_names()]


def _closure(sense: Synset, step: Callable[[Synset], list[Synset]]) -> set[Synset]:
    # The verbs of WordNet 3.0 have a cycle, so a sense may be met again.
    found, frontier = {sense}, {sense}
    while frontier := {near for known in frontier for near in step(known)} - found:
        found |= frontier
    return found - {sense}


class WordNetGraph:
    """Relations between terms, in any of their senses, spellings and inflections."""

    def __init__(self) -> None:
        self.reader = open_wordnet()
        self._lemmas: dict[str, list[str]] = defaultdict(list)
        for lemma in self.reader.all_lemma_names():
            self._lemmas[lookup_key(lemma)].append(lemma)
        self.senses = cache(self._senses)
        self._ancestors = cache(ancestors)

    def entails(self, x: str, y: str) -> bool:
        """Whether y is a synonym, an ancestor or the class of x, so that (x, y) is no negative."""
        wanted = self.senses(y)
        return bool(wanted) and any(
            sense in wanted or not wanted.isdisjoint(self._ancestors(sense))
            for sense in self.senses(x)
        )

    def _senses(self, term: str) -> frozenset[Synset]:
        key = lookup_key(term)
        lemmas = {lemma for form in self._base_forms(key) for lemma in self._lemmas.get(form, ())}
        lemmas.add(key.replace(" ", "_"))
        return frozenset(sense for lemma in lemmas for sense in self.reader.synsets(lemma))

    def _base_forms(self, key: str) -> Iterator[str]:
        """The key, and the key with each word in turn uninflected: NLTK misses "field mice"."""
        yield key
        words = key.split()
        for index, word in enumerate(words):
            if base := self.reader.morphy(word):
                yield " ".join([*words[:index], base, *words[index + 1 :]])
