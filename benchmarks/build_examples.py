"""Lists whose right tree is known, on which `build` is fitted.

They are parts of real taxonomies, as users' lists come: with or without definitions and a root, and
at times with synonyms, strangers, several trees, or no tree at all.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import islice
from pathlib import Path

import numpy as np
from audit_tasks import read_tsv
from trees import Tree, bansal_trees, read_tree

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
# The number of lists from each source whose terms are topics or the jargon of one field.
_FIELDS = {
    **{f"history/train/{name}": 6 for name in ("physics", "kbpedia-fields")},
    **{f"history/train/{name}": 3 for name in ("science", "behaviour", "kbpedia-information")},
    **{f"corpus/{name}": 3 for name in ("aio", "iptc_media_topics", "lmss", "naics")},
}
_FIELD_TERMS = 100
_SHAPES = {
    "root given": 0.28,
    "tree": 0.25,
    "few terms": 0.05,
    "forest": 0.14,
    "with strangers": 0.17,
    "no top": 0.06,
    "leaves": 0.025,
    "only strangers": 0.025,
}
_LARGE_LISTS = {"history/train/environments": 900, "history/train/kbpedia-food": 700}

Definitions = dict[str, list[str]]


@dataclass(frozen=True)
class Example:
    """A list, and its right tree. `synonyms` are further terms, by the concept that each names."""

    tree: Tree
    has_root: bool = False
    asks_wordnet: bool = True
    language: str = "en"
    synonyms: dict[int, Concept] = field(default_factory=dict)


def training_trees(data: Path) -> list[tuple[Tree, str]]:
    """Each tree with its language."""
    random, unseen = np.random.default_rng(0), list(bansal_trees(data, "dev"))
    english = [*unseen, *unseen, *islice(bansal_trees(data, "train"), 80)]
    for name, count in SOURCES.items():
        english += [read_tree(data, name).part(n, random) for n in random.integers(15, 130, count)]
    english += [read_tree(data, name).part(n, random) for name, n in _LARGE_LISTS.items()]
    return [(tree, "en") for tree in english]


def field_lists(data: Path) -> Iterator[Example]:
    """Names alone, under a given root."""
    random = np.random.default_rng(9)
    for name, count in _FIELDS.items():
        for _ in range(count):
            yield Example(read_tree(data, name).part(_FIELD_TERMS, random).bare(), has_root=True)


def trees_in(data: Path, languages: Sequence[str]) -> list[tuple[Tree, str]]:
    """Parts of each source in the corpus that has one of those languages."""
    random, listed = np.random.default_rng(3), read_tsv(data / "corpus/SOURCES.tsv")
    return [
        (read_tree(data, f"corpus/{name}", language).part(size, random), language)
        for language in languages
        for name, tags in listed[["name", "languages"]].to_numpy()
        if language in tags.split("|")
        # Wordnets and Wikidata have the everyday words, which are the hardest with no definition.
        for size in random.integers(10, 60, 9 if name.startswith(("wordnet", "wikidata")) else 3)
    ]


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


def ambiguous_lists(data: Path, count: int) -> Iterator[Tree]:
    """Short lists of a class and its ambiguous kinds, which often agree on another sense too.

    The names of trees also name woods, those of fish name foods, and those of peoples languages.
    """
    whole, random = read_tree(data, "corpus/oewn"), np.random.default_rng(2)
    counts = Counter(concept.term for concept in whole.concepts)
    tops = np.flatnonzero((whole.sizes > 8) & (whole.sizes < 1500))
    for top in random.permutation(tops):
        below = [one for child in whole.children[top] for one in [child, *whole.children[child]]]
        kinds = [whole.concepts[one] for one in below if 1 < counts[whole.concepts[one].term] < 6]
        if len(kinds) >= 5 and (count := count - 1) >= 0:
            kinds = [kinds[at] for at in random.permutation(len(kinds))[: random.integers(2, 9)]]
            yield Tree([whole.concepts[top], *kinds], [-1] + [0] * len(kinds))
