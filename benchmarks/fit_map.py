"""Fits the networks of `map` to a checkpoint's model, and writes its curation/map.json.

An example is two copies of a part of a real taxonomy, each pruned, flattened, reworded and
rearranged in its own way. A concept's right target is its copy, or that of its nearest ancestor.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from encoders import Encoders
from trees import Tree, read_tree

from taxorel_tf.checkpoint.curation import write_curation
from taxorel_tf.curation.features.options import NONE
from taxorel_tf.curation.learning.rounds import fit_rounds, fit_yes_or_no
from taxorel_tf.curation.map.options import TargetOptions
from taxorel_tf.curation.map.pairs import BothSides, readings
from taxorel_tf.pretraining.rewording import reworded
from taxorel_tf.taxonomy.concepts import Concept

# The number of examples from each source. Those of the corpus have synonyms to reword with.
SOURCES = {
    **{"corpus/shopify": 24, "corpus/oewn": 12, "corpus/wikidata_classes": 6},
    **{
        f"corpus/{name}": 3
        for name in ("iptc_media_topics", "naics", "osm_presets", "uberon", "bto")
    },
    **{f"history/train/{name}": 2 for name in ("cells", "environments", "behaviour", "physics")},
    **{f"history/train/kbpedia-{name}": 3 for name in ("food", "products", "facilities")},
}
# A source in each of these languages is mapped onto English, or onto its own language.
TRANSLATED = {
    "corpus/shopify": ("de", "fr", "ja", "fi", "zh-CN", "es", "nl", "pl", "it", "sv") * 3,
    "corpus/iptc_media_topics": ("de", "fr", "ar", "zh-Hans"),
    "corpus/wikidata_classes": ("de", "es", "ru", "zh"),
    "corpus/osm_presets": ("de", "fa", "ja"),
}
SETTINGS = {"units": 32, "members": 3, "epochs": 12, "decay": 0.5}
_ROUNDS = 3
THRESHOLDS = {"exact": 0.5, "no_match": 0.5, "in_common": 0.5}


@dataclass(frozen=True)
class Example:
    """`right` has each source concept's index in the target, or -1."""

    source: Tree
    target: Tree
    right: np.ndarray
    is_exact: np.ndarray
    language: str = "en"


def examples_from(data: Path, sources: dict[str, int], translated: dict) -> Iterator[Example]:
    random = np.random.default_rng(0)
    own = [(name, "en") for name, count in sources.items() for _ in range(count)]
    for name, language in own + [(n, tag) for n, tags in translated.items() for tag in tags]:
        whole = read_tree(data, name, language)
        tree, wanted = Tree([], []), random.integers(60, 240)
        for _ in range(12):
            part = whole.part(random.integers(10, max(11, wanted - len(tree.parents))), random)
            taken = {concept.id for concept in tree.concepts}
            if len(taken) < wanted - 10 and taken.isdisjoint(one.id for one in part.concepts):
                tree = tree.beside(part)
        onto = read_tree(data, name) if random.random() < 0.8 else whole
        translations = {concept.id: concept for concept in onto.concepts}
        other = replace(tree, concepts=[translations.get(one.id, one) for one in tree.concepts])
        stranger = str(random.choice([source for source in sources if source != name]))
        strangers = read_tree(data, stranger).part(25, random)
        example = _example(tree, other, strangers, _look_alikes(other, onto, random), random)
        yield replace(example, language=language)


def _look_alikes(part: Tree, whole: Tree, random: np.random.Generator) -> Tree:
    """Concepts of other branches whose names end in the same word, with their parents."""

    def last_word(concept: Concept) -> str:
        return concept.term.casefold().rpartition(" ")[2]

    ids, words = {one.id for one in part.concepts}, set(map(last_word, part.concepts))
    # The part's own ancestors and descendants could be right targets.
    is_inside = [one.id in ids for one in whole.concepts]
    is_related = np.array(whole.nearest_kept(is_inside)) >= 0
    for child in reversed(np.flatnonzero(is_related).tolist()):
        while (child := whole.parents[child]) >= 0 and not is_related[child]:
            is_related[child] = True
    alike = [
        n for n, one in enumerate(whole.concepts) if last_word(one) in words and not is_related[n]
    ]
    # A short name is the more tempting, since it seems broader.
    alike.sort(key=lambda n: whole.concepts[n].term.count(" ") + 2 * random.random())
    chosen = alike[: len(ids) // 4]
    is_kept = np.zeros(len(is_related), bool)
    is_kept[[*chosen, *(whole.parents[n] for n in chosen)]] = True
    return whole.only((is_kept & ~is_related)[:-1])


def _example(
    one: Tree, other: Tree, strangers: Tree, look_alikes: Tree, random: np.random.Generator
) -> Example:
    """`distance` is near 0 for two releases of one taxonomy, and near 1 for unrelated ones."""
    distance = random.random()
    in_source = _kept(one, random.uniform(0, 0.25), distance * 0.35, random)
    in_target = _kept(other, random.uniform(0.1, 0.7), distance * 0.35, random)
    if random.random() < 0.06:
        in_source &= one.only(in_source).sizes[np.cumsum(in_source) - 1] == 1
    right = np.array(other.nearest_kept(in_target)[:-1])[in_source]
    source = _reworded(one.only(in_source), distance * 0.5, random)
    target = _rearranged(_reworded(other.only(in_target), distance * 0.7, random), distance, random)
    is_exact = in_target[in_source]
    if random.random() < 0.35:
        source = source.beside(_reworded(strangers, 0, random))
    target = target.beside(
        look_alikes if any(c.definition for c in target.concepts) else look_alikes.bare()
    )
    more = (0, len(source.parents) - len(right))
    return Example(source, target, np.pad(right, more, constant_values=-1), np.pad(is_exact, more))


def _kept(tree: Tree, pruned: float, flattened: float, random: np.random.Generator) -> np.ndarray:
    """Some concepts lose all their children, some branches go, and some levels are skipped."""
    draws = random.random((3, len(tree.parents)))
    is_small = tree.sizes < max(12, len(tree.parents) / 4)
    is_cut, is_there = (draws[0] < pruned) & is_small, (draws[1] > pruned / 3) | ~is_small
    for child, parent in enumerate(tree.parents):
        is_there[child] &= parent < 0 or (is_there[parent] and not is_cut[parent])
    is_kept = is_there & ((draws[2] > flattened) | (tree.sizes == 1))
    return is_kept if is_kept.sum() > 3 else np.ones(len(is_kept), bool)


def _reworded(tree: Tree, share: float, random: np.random.Generator) -> Tree:
    has_definitions, has_synonyms = random.random(2) < (0.55, 0.25)
    concepts = []
    for concept, parent in zip(tree.concepts, tree.parents, strict=True):
        name = concept.term
        if random.random() < share:
            name = _renamed(concept, tree.concepts[parent].term if parent >= 0 else "", random)
        text = concept.definition if has_definitions else ""
        text = reworded(name, text, random) if text and random.random() < 2 * share else text
        concepts.append(Concept(concept.id, name, text, concept.synonyms * int(has_synonyms)))
    return replace(tree, concepts=concepts)


def _renamed(concept: Concept, parent: str, random: np.random.Generator) -> str:
    """A synonym; or else the name with fewer, or more, of the words that its path implies."""
    if concept.synonyms:
        return str(random.choice(concept.synonyms[:3]))
    words, above = concept.term.split(), parent.split()
    own = [word for word in words if word not in above]
    if " & " in concept.term:
        return " and ".join(concept.term.split(" & ")[::-1][: random.integers(1, 3)])
    if own and own != words:
        return " ".join(own)
    return " ".join([*above[:1], *words]) if len(above) > 1 and own == words else concept.term


def _rearranged(tree: Tree, distance: float, random: np.random.Generator) -> Tree:
    """Some concepts move to an uncle."""
    parents = list(tree.parents)
    for child in np.flatnonzero(random.random(len(parents)) < 0.12 * distance):
        if (parent := tree.parents[child]) >= 0:
            uncles = [one for one in tree.children[tree.parents[parent]] if one < child]
            parents[child] = int(random.choice(uncles))
    return replace(tree, parents=parents)


def weighed(example: Example, encoders: Encoders) -> tuple[TargetOptions, np.ndarray]:
    """The options, and which of them are right."""
    encoder = encoders(example.language)
    options = TargetOptions(
        BothSides(example.source.taxonomy, example.target.taxonomy, encoder), 10
    )
    right = np.where(example.right < 0, NONE, example.right + len(example.right))
    return options, right[options.child] == options.parent


def encode_all(examples: list[Example], encoders: Encoders) -> None:
    encoders.warm_up(
        sense
        for one in examples
        for tree in (one.source, one.target)
        for senses in readings(tree.taxonomy, encoders(one.language), is_target=tree is one.target)
        for sense in senses
    )


def fit_to(examples: list[Example], options: list[TargetOptions], rights: list) -> dict:
    tables = []
    for example, own, is_right in zip(examples, options, rights, strict=True):
        rows = np.flatnonzero(is_right & (own.parent != NONE))
        tables.append({name: values[rows] for name, values in own.features.items()})
        tables[-1]["exact"] = example.is_exact[own.child[rows]]
    equality = fit_yes_or_no(tables, "exact")
    for own in options:
        own.weigh_equality(equality)
    targets = fit_rounds(options, rights, [1.0] * len(options), _ROUNDS, **SETTINGS)
    return {"thresholds": THRESHOLDS, "equality": equality.to_json(), "targets": targets}


def fit(checkpoint: Path, data: Path) -> dict:
    encoders = Encoders(checkpoint)
    examples = list(examples_from(data, SOURCES, TRANSLATED if encoders.is_multilingual else {}))
    encode_all(examples, encoders)
    options, rights = zip(*(weighed(example, encoders) for example in examples), strict=True)
    return fit_to(examples, list(options), list(rights))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkpoint", type=Path, required=True)
    parser.add_argument("--data", type=Path, required=True)
    flags = parser.parse_args()
    write_curation({"map": fit(flags.checkpoint, flags.data)}, flags.checkpoint)
