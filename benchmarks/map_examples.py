"""Pairs of taxonomies whose right mapping is known, on which `map` is fitted.

Most are two copies of a part of a real taxonomy, each pruned, flattened, reworded and rearranged in
its own way, or in its own language. A concept's right target is its copy, or that of its nearest
ancestor. The others are parts of two unrelated taxonomies, matched by the names that they share.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from trees import Tree, read_tree

from taxorel_tf.curation.features.options import NONE
from taxorel_tf.pretraining.rewording import reworded
from taxorel_tf.taxonomy.concepts import Concept

UNKNOWN = -2
_STRANGERS = ("corpus/shopify", "corpus/naics", "history/train/cells", "history/train/physics")
# A target is pruned in several ways, which gives more examples for few more texts to encode.
_PRUNINGS, _LARGE_TARGET = 2, 1200


@dataclass(frozen=True)
class Example:
    """`right` has each source concept's index in the target, or NONE, or UNKNOWN."""

    source: Tree
    target: Tree
    right: np.ndarray
    is_exact: np.ndarray
    language: str = "en"
    target_language: str = "en"


def copies(
    data: Path, name: str, languages: tuple[str, str], size: int, random: np.random.Generator
) -> Iterator[Example]:
    """`languages` are the source's and the target's. The other wordnets have the English ids."""
    tree = _branches(read_tree(data, name, languages[0]), size, random)
    if languages[0] != languages[1]:
        tree = _deepened(tree)
    onto = read_tree(data, "corpus/oewn" if "wordnet" in name else name, languages[1])
    translations = {concept.id: concept for concept in onto.concepts}
    other = replace(tree, concepts=[translations.get(one.id, one) for one in tree.concepts])

    # This is near 0 for two releases of one taxonomy, and near 1 for two that differ in all ways.
    distance = random.random() ** (1 if languages[0] == languages[1] else 3)
    in_source = _kept(tree, random.uniform(0, 0.25), distance * 0.4, random)
    if random.random() < 0.06:
        in_source &= tree.only(in_source).sizes[np.cumsum(in_source) - 1] == 1
    source = _reworded(tree.only(in_source), distance * 0.5, random)
    if random.random() < 0.35 and languages[0] == "en":
        stranger = random.choice([one for one in _STRANGERS if one != name])
        source = source.beside(_reworded(read_tree(data, stranger).part(25, random), 0, random))
    whole_target = _reworded(other, distance * 0.7, random)
    look_alikes, is_level_kept = (
        _look_alikes(other, onto, random),
        _kept(other, 0, distance * 0.35, random),
    )
    if not _has_definitions(whole_target):
        look_alikes = look_alikes.bare()
    more = 0, len(source.parents) - in_source.sum()
    for _ in range(_PRUNINGS):
        in_target = _kept(other, random.uniform(0.1, 0.9), 0, random) & is_level_kept
        target = _rearranged(whole_target.only(in_target), distance, random).beside(look_alikes)
        right = np.array(other.nearest_kept(in_target)[:-1])[in_source]
        right, is_exact = (
            np.pad(right, more, constant_values=NONE),
            np.pad(in_target[in_source], more),
        )
        yield Example(source, target, right, is_exact, *languages)


def unrelated(whole: Tree, onto: Tree, size: int, random: np.random.Generator) -> Iterator[Example]:
    """A concept whose namesake was pruned goes where the target's own curators had put that."""
    sources, targets = _by_name(whole), _by_name(onto)
    names = {onto.concepts[targets[name]].id: name for name in sources.keys() & targets.keys()}
    parts = [onto.part(size, random) for _ in range(5)]
    part = max(parts, key=lambda part: sum(one.id in names for one in part.concepts))
    rights = np.full(len(whole.parents), UNKNOWN)
    for index, concept in enumerate(part.concepts):
        if concept.id in names:
            rights[sources[names[concept.id]]] = index
    if (rights != UNKNOWN).sum() < 5:
        return
    in_source = np.r_[rights != UNKNOWN, False]
    for _ in range(2):
        in_source[np.array(whole.parents)[in_source[:-1]]] = True
    source, rights = _reworded(whole.only(in_source[:-1]), 0.2, random), rights[in_source[:-1]]
    part, is_known = _reworded(part, 0, random), rights != UNKNOWN
    for _ in range(_PRUNINGS):
        in_target = _kept(part, random.uniform(0.1, 0.5), 0, random)
        in_target &= (part.sizes > 1) | (random.random(len(in_target)) < 0.6)
        right = np.where(is_known, np.array(part.nearest_kept(in_target))[rights], UNKNOWN)
        yield Example(source, part.only(in_target), right, is_known & in_target[rights])


def _branches(whole: Tree, size: int, random: np.random.Generator) -> Tree:
    """About `size` concepts: a part of a tree, or a run of a forest's small trees."""
    if whole.sizes.max() > 200 or (whole.sizes.max() > size and random.random() < 0.3):
        return whole.part(size, random)
    roots = np.roll(whole.children[NONE], random.integers(len(whole.children[NONE])))
    is_kept = np.zeros(len(whole.parents) + 1, bool)
    is_kept[roots[: np.searchsorted(np.cumsum(whole.sizes[roots]), size) + 1]] = True
    for child, parent in enumerate(whole.parents):
        is_kept[child] |= is_kept[parent]
    return whole.only(is_kept[:-1])


def _deepened(tree: Tree) -> Tree:
    """Of every few roots, the first takes the others as children, until few are left.

    The corpus keeps only the lowest levels of a shop's tree. With no levels above names that the
    model cannot translate, the networks would not learn to trust a tree's shape.
    """
    parents = list(tree.parents)
    while len(roots := [one for one, parent in enumerate(parents) if parent == NONE]) > 6:
        for index, root in enumerate(roots):
            parents[root] = roots[index - index % 7] if index % 7 else NONE
    return replace(tree, parents=parents)


def in_larger_targets(examples: list[Example], random: np.random.Generator) -> Iterator[Example]:
    """Each second target gains the targets of other examples, as a real one covers other fields."""
    for index, example in enumerate(examples):
        target, has_definitions = example.target, _has_definitions(example.target)
        taken = {one.term for one in (*example.source.concepts, *target.concepts)}
        for at in random.permutation(len(examples)) if index % 2 else ():
            other = examples[at]
            names = {one.term for one in other.target.concepts}
            is_alike = _has_definitions(other.target) == has_definitions
            is_alike &= other.target_language == example.target_language
            if is_alike and len(target.parents) < _LARGE_TARGET and taken.isdisjoint(names):
                target, taken = target.beside(other.target), taken | names
        yield replace(example, target=target)


def _has_definitions(tree: Tree) -> bool:
    return any(concept.definition for concept in tree.concepts)


def _by_name(tree: Tree) -> dict[str, int]:
    """The index of each concept whose name no other has."""
    names = [concept.term.casefold().removesuffix("s") for concept in tree.concepts]
    counts = Counter(names)
    return {name: index for index, name in enumerate(names) if counts[name] == 1}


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
