"""The terms of a list that each term's name or definition mentions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from taxorel_tf.curation.features.encoded_senses import EncodedSenses
from taxorel_tf.curation.features.named_concepts import FEATURES, NameFinder
from taxorel_tf.curation.features.tokens import MAX_CHARACTERS, Tokens
from taxorel_tf.curation.matrices import blocks
from taxorel_tf.definitions.senses import Sense

# A loose mention is by a synonym or a related word, as "discourteous" mentions "discourtesy".
_LOOSE = {
    name: f"loosely {name}"
    for name in ("ends term", "longest name in term", "named early in definition", "head of genus")
}
MENTION = pd.CategoricalDtype([*FEATURES, *_LOOSE.values()])

_STEM_LETTERS = 7
_MENTIONS_KEPT, _LOOSE_MENTIONS_KEPT, _TERMS_PER_BLOCK = 8, 4, 2000
_WORDS_LOOKED_UP, _PHRASE_WORDS, _PHRASE_SENSES = 10, 2, 4


def mentioned_terms(encoded: EncodedSenses, synonyms: Sequence[Sequence[str]]) -> pd.DataFrame:
    """A row for each `child`, `parent` that it mentions, and `feature`, with the `value`."""
    senses, language, rows = encoded.senses, encoded.encoder.language, np.arange(encoded.size)
    other_names = [(index, name) for index, own in enumerate(synonyms) for name in own]
    other_names += sorted(set(_dictionary_synonyms(encoded)))
    texts = [sense.term for sense in senses] + [sense.definition for sense in senses]
    texts += [name for _, name in other_names]
    stems = Tokens(
        texts, np.ones(len(texts), bool), language, lambda word: language.stem(word)[:_STEM_LETTERS]
    )
    loose = NameFinder(
        stems,
        np.r_[rows, 2 * len(rows) : len(texts)],
        np.array([*rows, *(index for index, _ in other_names)]),
    )
    exact = NameFinder(encoded.wording.tokens, rows, rows)
    return pd.concat(
        [
            *_prominent(exact, rows, {name: name for name in FEATURES}, _MENTIONS_KEPT),
            *_prominent(loose, rows, _LOOSE, _LOOSE_MENTIONS_KEPT),
        ]
    )


def _prominent(
    finder: NameFinder, rows: np.ndarray, features: dict[str, str], count: int
) -> Iterator[pd.DataFrame]:
    """Only each term's `count` best mentions, since in a dictionary nearly every word is a term."""
    for block in blocks(len(rows), _TERMS_PER_BLOCK):
        found = finder.find(rows[block], terms=rows[block], definitions=len(rows) + rows[block])
        pair = found["child"].to_numpy() * len(rows) + found["parent"].to_numpy()
        pairs, pair = np.unique(pair, return_inverse=True)
        weights = pd.Series(np.bincount(pair, found["value"].to_numpy(float)))
        ranks = weights.groupby(pairs // len(rows)).rank(method="min", ascending=False).to_numpy()
        found["feature"] = found["feature"].map(features).astype(MENTION)
        yield found[(ranks[pair] <= count) & found["feature"].notna()]


def _dictionary_synonyms(encoded: EncodedSenses) -> Iterator[tuple[int, str]]:
    """Each term with the phrases of the list's texts that WordNet gives the same definition.

    No other source is asked, because it might send the texts over the network.
    """
    owners = defaultdict(list)
    for index, sense in enumerate(encoded.senses):
        if sense.source == "wordnet":
            owners[sense.definition].append(index)
    wordnet = encoded.encoder.dictionary.wordnet
    if not (owners and wordnet):
        return
    phrases = {phrase for sense in encoded.senses for phrase in _opening_phrases(sense, encoded)}
    for phrase, glosses in wordnet.definitions(phrases).items():
        for gloss in glosses[:_PHRASE_SENSES]:
            yield from ((index, phrase) for index in owners.get(gloss, ()))


def _opening_phrases(sense: Sense, encoded: EncodedSenses) -> Iterator[str]:
    language = encoded.encoder.language
    for text in (sense.term, sense.definition):
        phrase: list[str] = []
        for word in language.words(text[:MAX_CHARACTERS])[:_WORDS_LOOKED_UP]:
            is_content = word.isalpha() and word not in language.stop_words
            phrase = [*phrase, word][-_PHRASE_WORDS:] if is_content else []
            yield from (" ".join(phrase[start:]) for start in range(len(phrase)))
