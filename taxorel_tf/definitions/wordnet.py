"""WordNet's definitions, from an index that is built through NLTK once and then cached.

NLTK takes seconds to open WordNet; the index answers at once, and lists every spelling that it
knows, which lets an export carry the same dictionary.
"""

import json
import logging
import sqlite3
from collections import defaultdict
from collections.abc import Collection
from contextlib import closing
from functools import cache
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from taxorel_tf.errors import reading, writing
from taxorel_tf.language.english import CONJUGATION, PLURAL, Rules, inflections
from taxorel_tf.language.text import lookup_key
from taxorel_tf.storage import cache_folder, replacing

# Rename the index when its layout or `lookup_key` changes.
_INDEX_NAME = "wordnet-3.0-index-2.sqlite"
# Tag, file name, inflections, and the gap at which its senses take their turn among the others.
PARTS_OF_SPEECH: tuple[tuple[str, str, Rules, int], ...] = (
    ("n", "noun", PLURAL, 1),
    ("v", "verb", CONJUGATION, 2),
    ("a", "adj", (), 2),
    ("r", "adv", (), 4),
)
_SENSES = "senses JOIN glosses ON synset = id"


class WordNet:
    """The first sense is WordNet's: the commonest noun, else verb, adjective or adverb.

    After it the parts of speech take turns, so that the first few senses of "run" include a verb.
    """

    name = "wordnet"

    def definitions(self, terms: Collection[str]) -> dict[str, list[str]]:
        return self._look_up("gloss", terms)

    def lineages(self, terms: Collection[str]) -> dict[str, list[list[int]]]:
        """For each noun sense of each term: its number, and then those of all its hypernyms."""
        found = self._look_up("lineage", terms).items()
        return {term: [json.loads(one) for one in senses if one] for term, senses in found}

    def entries(self, max_senses: int) -> dict[str, list[str]]:
        """The whole dictionary, by `text.lookup_key`."""
        return self._select("gloss", "rank < ?", max_senses)

    @staticmethod
    def is_installed() -> bool:
        """Whether definitions can be had without a download."""
        from taxorel_tf.definitions.wordnet_corpus import installed_root

        return (cache_folder() / _INDEX_NAME).exists() or installed_root() is not None

    def _look_up(self, column: str, terms: Collection[str]) -> dict[str, list[str]]:
        keys = {term: lookup_key(term) for term in terms}
        among = "key IN (SELECT value FROM json_each(?))"
        found = self._select(column, among, json.dumps(list(keys.values())))
        return {term: found[key] for term, key in keys.items() if key in found}

    def _select(self, column: str, condition: str, parameter: object) -> dict[str, list[str]]:
        query = f"SELECT key, {column} FROM {_SENSES} WHERE {condition} ORDER BY key, rank"
        index = cache_folder() / _INDEX_NAME
        try:
            return _grouped(index, query, parameter)
        except sqlite3.DatabaseError:  # missing or damaged
            _build_index(index)
            return _grouped(index, query, parameter)


def _grouped(index: Path, query: str, parameter: object) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    with closing(sqlite3.connect(f"{index.absolute().as_uri()}?mode=ro", uri=True)) as database:
        for key, gloss in database.execute(query, [parameter]):
            found.setdefault(key, []).append(gloss)
    return found


def _build_index(index: Path) -> None:
    from taxorel_tf.definitions.wordnet_corpus import WordNetError, open_wordnet

    with writing(f"the cache folder {index.parent} (TAXOREL_CACHE names another)"):
        index.parent.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=index.parent).close()
    reader = open_wordnet()
    logging.getLogger(__name__).info("Indexing WordNet, once, into %s", index)
    with reading(reader.root, WordNetError, StopIteration, AttributeError):
        glosses, senses = glosses_and_senses(reader)
        rows = list(zip_longest(range(len(glosses)), glosses, _noun_lineages(reader)))
    with replacing(index) as draft, closing(sqlite3.connect(draft)) as database:
        try:
            database.executescript(
                "PRAGMA journal_mode = OFF;"
                "CREATE TABLE glosses (id INTEGER PRIMARY KEY, gloss, lineage);"
                "CREATE TABLE senses (key, rank, synset, PRIMARY KEY (key, rank)) WITHOUT ROWID;"
            )
            database.executemany("INSERT INTO glosses VALUES (?, ?, ?)", rows)
            database.executemany(
                "INSERT INTO senses VALUES (?, ?, ?)",
                ((key, *sense) for key in sorted(senses) for sense in enumerate(senses[key])),
            )
            database.commit()
        except sqlite3.OperationalError as error:
            raise OSError(str(error)) from error


def _noun_lineages(reader: Any) -> list[str]:
    """As `WordNet.lineages` has them, in JSON. The nouns are the first of the glosses."""
    numbers = {synset: number for number, synset in enumerate(reader.all_synsets("n"))}

    @cache
    def lineage(synset: Any) -> tuple[int, ...]:
        above = map(lineage, synset.hypernyms() + synset.instance_hypernyms())
        return numbers[synset], *sorted(set[int]().union(*above))

    return [json.dumps(lineage(synset), separators=(",", ":")) for synset in numbers]


def glosses_and_senses(reader: Any) -> tuple[list[str], dict[str, list[int]]]:
    """All glosses, in the order of `all_synsets`, and for each spelling its glosses' indices."""
    glosses: list[str] = []
    turns: dict[str, dict[int, int]] = defaultdict(dict)
    for pos, file, rules, gap in PARTS_OF_SPEECH:
        indices = {}
        for synset in reader.all_synsets(pos):
            indices[synset.offset()] = len(glosses)
            glosses.append(synset.definition())
        irregular = defaultdict(list)
        with reader.open(f"{file}.exc") as lines:
            for form, *bases in map(str.split, lines):
                for base in bases:
                    irregular[lookup_key(base)].append(lookup_key(form))
        # NLTK's public `synsets` would mix in other lemmas by its own guesses at inflection.
        lemmas = [
            (lookup_key(lemma), dict.fromkeys(indices[offset] for offset in offsets[pos]))
            for lemma, offsets in reader._lemma_pos_offset_map.items()
            if pos in offsets
        ]
        senses: dict[str, dict[int, None]] = defaultdict(dict)
        for key, synsets in lemmas:
            senses[key].update(synsets)
        for key, synsets in lemmas:
            for form in inflections(key, rules, irregular):
                senses[form].update(synsets)
        for key, synsets in senses.items():
            turns[key].update((synset, gap * rank) for rank, synset in enumerate(synsets, 1))
    return glosses, {key: sorted(turn, key=turn.__getitem__) for key, turn in turns.items()}
