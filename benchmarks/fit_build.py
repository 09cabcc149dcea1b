"""Fits the networks of `build` to a checkpoint's model, and writes its curation/build.json.

The examples are parts of real taxonomies, as users' lists come: with or without definitions and a
root, and at times with synonyms, strangers, several trees, or no tree at all.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import islice
from pathlib import Path

import numpy as np
from encoders import Encoders
from trees import Tree, bansal_trees, read_tree

from taxorel_tf.checkpoint.curation import write_curation
from taxorel_tf.curation.build.pairs import TermPairs
from taxorel_tf.curation.build.parents import ParentOptions
from taxorel_tf.curation.build.senses import SenseOptions, listed_senses, senses_in_context
from taxorel_tf.curation.build.synonyms import likely_synonyms
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.options import NONE, best_of
from taxorel_tf.curation.learning.rounds import fit_rounds, fit_yes_or_no
from taxorel_tf.curation.matrices import cosines
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.definitions.wordnet import WordNet
from taxorel_tf.pretraining.rewording import reworded
from taxorel_tf.taxonomy.concepts import Concept

_ONTOLOGIES = (
    *("behaviour", "cells", "environments", "epidemiology", "hymenoptera", "plant-anatomy"),
    *("worm-phenotypes", "yeast", "finance", "science"),
)
_KBPEDIA = ("animals", "facilities", "fields", "food", "people", "products", "information")
# The number of lists from each source. Those in the corpus are few, as the model has seen them.
SOURCES = {
    **{f"history/train/{name}": 5 for name in _ONTOLOGIES},
    **{f"history/train/kbpedia-{name}": 3 for name in _KBPEDIA},
    "history/train/physics": 12,
    **{f"corpus/{name}": 6 for name in ("iptc_media_topics", "shopify", "wikidata_classes")},
    **{f"corpus/{name}": 4 for name in ("bto", "uberon", "lmss", "aio", "d3fend")},
}
TRANSLATED = {
    "corpus/shopify": ("de", "fr", "ja", "fi", "zh-CN", "es"),
    "corpus/iptc_media_topics": ("de", "fr", "ar", "zh-Hans", "sv"),
    "corpus/wikidata_classes": ("de", "es", "ru", "zh"),
    "corpus/wordnet_el": ("el",),
    "corpus/wordnet_ja": ("ja",),
    "corpus/wordnet_ca": ("ca",),
}
_SHAPES = {
    "root given": 0.28,
    "tree": 0.31,
    "few terms": 0.05,
    "forest": 0.14,
    "with strangers": 0.11,
    "no top": 0.06,
    "leaves": 0.025,
    "only strangers": 0.025,
}
SETTINGS = {"units": 32, "members": 2, "epochs": 8, "decay": 0.5}
_ROUNDS, _LARGE_LISTS = 3, {"history/train/environments": 900, "history/train/kbpedia-food": 700}
# A wrong join loses a concept, where a missed one only leaves two side by side.
THRESHOLDS = {"synonym": 0.75, "synonym_margin": 0.03, "root_odds": 3}

Definitions = dict[str, list[str]]


@dataclass(frozen=True)
class Example:
    """A list, and its right tree. `synonyms` are further terms, by the concept that each names."""

    tree: Tree
    has_root: bool = False
    asks_wordnet: bool = True
    language: str = "en"
    synonyms: dict[int, Concept] = field(default_factory=dict)


def training_trees(data: Path, is_multilingual: bool) -> Iterator[tuple[Tree, str]]:
    random = np.random.default_rng(0)
    for tree in [*list(bansal_trees(data, "dev")) * 2, *islice(bansal_trees(data, "train"), 80)]:
        yield tree, "en"
    for name, count in SOURCES.items():
        for size in random.integers(15, 130, count):
            yield read_tree(data, name).part(size, random), "en"
    for name, size in _LARGE_LISTS.items():
        yield read_tree(data, name).part(size, random), "en"
    for name, languages in TRANSLATED.items() if is_multilingual else ():
        for language in languages * 5:
            yield read_tree(data, name, language).part(random.integers(15, 100), random), language


def as_users_have_them(
    trees: list[tuple[Tree, str]], definitions: Definitions
) -> Iterator[Example]:
    random = np.random.default_rng(1)
    for whole, language in trees:
        is_defined = np.mean([bool(one.definition) for one in whole.concepts]) > 0.5
        # The share of terms that keep their definitions, and whether WordNet is asked.
        ways = [(random.choice([1, 1, 1, 0.6]), True), (0, random.random() < 0.5)]
        for share, asks_wordnet in ways[not is_defined :]:
            shape = random.choice(list(_SHAPES), p=list(_SHAPES.values()))
            others = [other for other, own in trees if own == language and other is not whole]
            others = [others[index] for index in random.permutation(len(others))[:8]]
            tree = _shaped(whole, shape, others, random)
            if len(tree.parents) < 3:
                continue
            concepts = [
                Concept(one.id, one.term, one.definition if random.random() < share else "")
                for one in tree.concepts
            ]
            synonyms = _planted_synonyms(tree, concepts, definitions, random)
            tree = replace(tree, concepts=concepts)
            yield Example(
                tree, shape == "root given", asks_wordnet and language == "en", language, synonyms
            )


def _shaped(tree: Tree, shape: str, others: list[Tree], random: np.random.Generator) -> Tree:
    if random.random() < 0.25:
        tree = tree.only([True, *(random.random(len(tree.parents) - 1) < 0.8)])
    strangers = [Tree([other.concepts[-random.integers(1, 3)]], [-1]) for other in others]
    match shape:
        case "no top":
            return tree.only(np.array(tree.parents) >= 0)
        case "leaves":
            return tree.only(tree.sizes == 1)
        case "only strangers":
            return reduce(Tree.beside, strangers)
        case "with strangers":
            return reduce(Tree.beside, strangers[: random.integers(1, 5)], tree)
        case "forest":
            parts = [one.part(random.integers(3, 25), random) for one in [tree, *others[:4]]]
            return reduce(
                Tree.beside, parts[: random.integers(2, 6)] + strangers[6:][: random.integers(3)]
            )
        case "few terms":
            return tree.part(random.integers(3, 9), random)
    return tree


def _planted_synonyms(
    tree: Tree, concepts: list[Concept], others: Definitions, random: np.random.Generator
) -> dict[int, Concept]:
    """Each has another writer's definition where there is one, or else its concept's, reworded."""
    planted, names = {}, {concept.term.casefold() for concept in concepts}
    is_planted = random.random() < 0.6
    for index, (whole, listed) in enumerate(zip(tree.concepts, concepts, strict=True)):
        text = listed.definition
        retold = [other for other in others.get(whole.term, ()) if text and other != text]
        is_drawn = retold or (is_planted and random.random() < 0.25)
        if is_drawn and whole.synonyms and whole.synonyms[0].casefold() not in names:
            name = whole.synonyms[0]
            text = retold[0] if retold else text and reworded(name, text, random)
            planted[index] = Concept(name, name, text)
    return planted


def other_definitions(data: Path, trees: list[tuple[Tree, str]]) -> Definitions:
    """WordNet's and other sources' definitions of the terms that have only one sense."""
    senses = WordNet().definitions({one.term for tree, _ in trees for one in tree.concepts})
    found = {term: glosses for term, glosses in senses.items() if len(glosses) == 1}
    for name in ("wikidata_classes", "wikidata_wikc", "bto", "uberon"):
        for concept in read_tree(data, f"corpus/{name}").concepts:
            if concept.term in found and concept.definition:
                found[concept.term].append(concept.definition)
    return found


def encode_all(trees: list[tuple[Tree, str]], encoders: Encoders) -> None:
    encoders.warm_up(
        sense
        for tree, language in trees
        for senses in listed_senses(tree.concepts + tree.bare().concepts, encoders(language))
        for sense in senses
    )


def fit_senses(trees: list[Tree], encoder: Encoder) -> list[dict]:
    """The right sense is the one that is most like the definition which the tree really has."""
    examples, rights = [], []
    for tree in trees:
        concepts = [
            *tree.concepts,
            *(replace(one, term=one.synonyms[0]) for one in tree.concepts[3::6] if one.synonyms),
        ]
        bare = [Concept(one.id, one.term) for one in concepts]
        options = SenseOptions(listed_senses(bare, encoder), encoder)
        true = [Sense(one.plain_term, one.plain_definition, "given") for one in concepts]
        rows, meaning = np.arange(len(options.child)), encoder.encode(true)["meaning"]
        alike = cosines(options.encoded.encodings["meaning"], rows, options.child, meaning)
        is_defined = np.array([bool(sense.definition) for sense in true])
        has_choice = is_defined & (np.bincount(options.child) > 1)
        examples.append(options)
        rights.append((alike == best_of(alike, options.child)) & has_choice[options.child])
    return fit_rounds(examples, rights, [1.0] * len(examples), 2, units=16, members=1, epochs=20)


def weighed(example: Example, encoders: Encoders) -> tuple[ParentOptions, np.ndarray, dict]:
    """The options for parents, which of them are right, and the pairs that may be synonyms."""
    tree, encoder = example.tree, encoders(example.language, example.asks_wordnet)
    terms = [*tree.concepts, *example.synonyms.values()]
    listed = listed_senses(terms, encoder)
    pairs = TermPairs(senses_in_context(listed, encoder), encoder, 0 if example.has_root else NONE)
    stands_for = np.array([*range(len(tree.parents)), *example.synonyms])
    rows, features = likely_synonyms(listed, pairs)
    features["is right"] = stands_for[pairs.child[rows]] == stands_for[pairs.parent[rows]]
    options = ParentOptions(pairs, stands_for)
    return options, np.array(tree.parents)[options.child] == options.parent, features


def weight_of(example: Example) -> float:
    """A long list counts for more than a short one, but not in proportion."""
    return (30 / len(example.tree.parents)) ** 0.4


def fit(checkpoint: Path, data: Path) -> dict:
    encoders = Encoders(checkpoint)
    trees = list(training_trees(data, encoders.is_multilingual))
    encode_all(trees, encoders)
    same_sense = encoders.fitted["place"]["thresholds"]["same_sense"]
    fitted = encoders.fitted["build"] = {"thresholds": THRESHOLDS | {"same_sense": same_sense}}
    defined = [tree for tree, own in trees if own == "en" and tree.concepts[-1].definition]
    fitted["senses"] = fit_senses(defined, encoders())
    examples = list(as_users_have_them(trees, other_definitions(data, trees)))
    options, rights, synonyms = zip(*(weighed(one, encoders) for one in examples), strict=True)
    fitted["synonyms"] = fit_yes_or_no(synonyms, "is right").to_json()
    weights = list(map(weight_of, examples))
    return fitted | {"parents": fit_rounds(options, rights, weights, _ROUNDS, **SETTINGS)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkpoint", type=Path, required=True)
    parser.add_argument("--data", type=Path, required=True)
    flags = parser.parse_args()
    write_curation({"build": fit(flags.checkpoint, flags.data)}, flags.checkpoint)
