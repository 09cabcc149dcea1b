"""The second paper's word pairs. A label says what y is to x: (oak, tree) is `hypernym`."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product

import pandas as pd
from nltk.corpus.reader.wordnet import Synset, WordNetError

from taxorel_tf.datasets.wordnet_graph import terms_of
from taxorel_tf.definitions.wordnet_corpus import open_wordnet
from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.pairs import read_pairs
from taxorel_tf.formats.tables import Layout, read_table, row_error
from taxorel_tf.language.text import lookup_key, words
from taxorel_tf.storage import PathLike

Relations = Mapping[str, Callable[[Synset], list[Synset]]]

_TAXONOMIC: Relations = {
    "hypernym": Synset.hypernyms,
    "hyponym": Synset.hyponyms,
    "instance_hypernym": Synset.instance_hypernyms,
    "instance_hyponym": Synset.instance_hyponyms,
}
_ENGLISH: Relations = {
    **_TAXONOMIC,
    "entailment": Synset.entailments,
    "cause": Synset.causes,
    "member": Synset.member_meronyms,
    "holonym": Synset.member_holonyms,
    "attribute": Synset.attributes,
}
# FarsNet's instrument, location and patient have no counterpart in WordNet.
_PERSIAN: Relations = {
    **_TAXONOMIC,
    "antonym": lambda sense: [
        opposite.synset() for lemma in sense.lemmas() for opposite in lemma.antonyms()
    ],
    "domain": lambda sense: sense.topic_domains() + sense.region_domains() + sense.usage_domains(),
}

# The first line is a comment of four cells; a definition or an example has four too.
_TAB_COLUMNS = ("synset", "kind", "text", "more")
_TAB_LAYOUT = Layout(("synset",), ("kind", "text"), without_header=lambda cells: _TAB_COLUMNS)


def wordnet_pairs() -> pd.DataFrame:
    """Every pair of single words that one of the paper's relations joins in WordNet 3.1."""
    reader = open_wordnet("3.1")
    with reading("WordNet 3.1", WordNetError, StopIteration, AttributeError):
        senses = {
            sense: [term for term in terms_of(sense) if len(words(term)) == 1]
            for sense in reader.all_synsets()
        }
        return _related(senses, _ENGLISH)


def persian_stand_in_pairs(path: PathLike) -> pd.DataFrame:
    """WordNet 3.0's relations between the lemmas of an Open Multilingual Wordnet tab file."""
    table = read_table(path, _TAB_LAYOUT)
    rows = table[~table["synset"].str.startswith("#")]
    by_id = {
        f"{sense.offset():08d}-{sense.pos().replace('s', 'a')}": sense
        for sense in open_wordnet("3.0").all_synsets()
    }
    senses: dict[Synset, list[str]] = {}
    for row, synset, kind, text in rows[["synset", "kind", "text"]].itertuples():
        if not (text and re.fullmatch(r"\d{8}-[nvasr]", synset)):
            raise row_error(table, row, "expected a synset such as 02121620-n, 'lemma' and a word")
        if (sense := by_id.get(synset.replace("s", "a"))) is None:
            raise row_error(table, row, f"WordNet 3.0 has no synset {synset}")
        if kind.endswith("lemma"):
            senses.setdefault(sense, []).append(text)
    pairs = _related(senses, _PERSIAN)
    if pairs.empty:
        raise TaxorelError(f"{path}: WordNet relates none of its lemmas to another")
    return pairs


def pooled_pairs(paths: Iterable[PathLike]) -> pd.DataFrame:
    """The labelled pairs of several tables, such as the parts of a published split."""
    tables = [read_pairs(path, labelled=True)[["x", "y", "label"]] for path in paths]
    return pd.concat(tables, ignore_index=True)


def _related(senses: Mapping[Synset, Sequence[str]], relations: Relations) -> pd.DataFrame:
    """One row for each pair of different terms and each relation that joins senses of theirs."""
    spellings: dict[str, str] = {}
    terms = {
        sense: [spellings.setdefault(lookup_key(term), term) for term in listed]
        for sense, listed in senses.items()
        if listed
    }
    rows = {
        (x, y, label)
        for sense in terms
        for label, related in relations.items()
        for other in related(sense)
        for x, y in product(terms[sense], terms.get(other, ()))
        if x != y
    }
    return pd.DataFrame(sorted(rows), columns=["x", "y", "label"])
