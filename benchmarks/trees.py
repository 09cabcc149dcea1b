"""Real trees, and random parts of them, on which `build` and `map` are fitted and scored."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from taxorel_tf.taxonomy.concepts import Concept, Taxonomy


@dataclass(frozen=True)
class Tree:
    """`parents` has each concept's parent, which stands before it, or -1."""

    concepts: list[Concept]
    parents: list[int]

    @classmethod
    def of(cls, concepts: Sequence[Concept], parent_ids: Iterable[str]) -> "Tree":
        """Concepts in a cycle are left out."""
        ids, below = {concept.id for concept in concepts}, {}
        for concept, parent in zip(concepts, parent_ids, strict=True):
            below.setdefault(parent if parent in ids else None, []).append(concept)
        rows = [(concept, -1) for concept in below[None]]
        for index, (concept, _) in enumerate(rows):
            rows += [(child, index) for child in below.pop(concept.id, ())]
        return cls(*map(list, zip(*rows, strict=True)))

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in range(len(self.parents) + 1)]
        for child, parent in enumerate(self.parents):
            children[parent].append(child)
        return children

    @cached_property
    def sizes(self) -> np.ndarray:
        """Of each concept's subtree."""
        sizes = [1] * (len(self.parents) + 1)
        for child in reversed(range(len(self.parents))):
            sizes[self.parents[child]] += sizes[child]
        return np.array(sizes[:-1])

    @property
    def taxonomy(self) -> Taxonomy:
        edges = np.array(list(enumerate(self.parents)))
        return Taxonomy(self.concepts, edges[edges[:, 1] >= 0])

    def nearest_kept(self, is_kept: Sequence[bool]) -> list[int]:
        """For each concept, the index in `only(is_kept)` of itself or its nearest kept ancestor."""
        nearest, indices = [-1] * (len(self.parents) + 1), np.cumsum(is_kept) - 1
        for child, parent in enumerate(self.parents):
            nearest[child] = int(indices[child]) if is_kept[child] else nearest[parent]
        return nearest

    def only(self, is_kept: Sequence[bool]) -> "Tree":
        """The children of a concept that is left out go to its parent."""
        nearest, kept = self.nearest_kept(is_kept), np.flatnonzero(is_kept)
        return Tree([self.concepts[i] for i in kept], [nearest[self.parents[i]] for i in kept])

    def part(self, size: int, random: np.random.Generator) -> "Tree":
        """Up to `size` concepts that hang together, from a branch with about as many or more."""
        enough = min(size * 2 // 3, self.sizes.max())
        tops = np.flatnonzero(self.sizes >= enough)
        weights = self.sizes[tops].clip(max=4 * size) ** 0.5
        concepts, parents = [], []
        waiting = [(int(random.choice(tops, p=weights / weights.sum())), -1)]
        while waiting and len(concepts) < size:
            index, parent = waiting.pop(random.integers(len(waiting)))
            below = random.permutation(self.children[index])[: max(12, size // 4)]
            waiting += [(int(child), len(concepts)) for child in below]
            concepts.append(self.concepts[index])
            parents.append(parent)
        return Tree(concepts, parents)

    def beside(self, other: "Tree") -> "Tree":
        shifted = [parent + len(self.parents) * (parent >= 0) for parent in other.parents]
        return Tree(self.concepts + other.concepts, self.parents + shifted)

    def bare(self) -> "Tree":
        return replace(self, concepts=[Concept(one.id, one.term) for one in self.concepts])


@cache
def read_tree(data: Path, name: str, language: str = "en") -> Tree:
    """`name` is "history/train/NAME" or "corpus/NAME". A concept keeps its first parent."""
    table = _table(data, name)
    table = table[table["language"].isin([language, ""])]
    concepts = [
        Concept(key, term, definition, tuple(filter(None, synonyms.split("|"))))
        for key, term, definition, synonyms in table[
            ["id", "term", "definition", "synonyms"]
        ].to_numpy()
    ]
    return Tree.of(concepts, [parents.partition("|")[0] for parents in table["parent"]])


@cache
def _table(data: Path, name: str) -> pd.DataFrame:
    file = data / (f"{name}.tsv.gz" if name.startswith("corpus") else f"{name}/taxonomy.tsv")
    table = pd.read_csv(file, sep="\t", dtype=object, keep_default_na=False)
    table = table.rename(columns={"parents": "parent"})
    table = table.reindex(columns=["id", "term", "definition", "synonyms", "parent", "language"])
    return table.fillna("").drop_duplicates(["id", "language"])


def bansal_trees(data: Path, split: str) -> Iterator[Tree]:
    """Bansal et al.'s subtrees of WordNet, with their synsets' glosses and other lemmas."""
    (file,) = (data / "induction").glob(f"wn-bo-trees-*-{split}*.ptb")
    for line in file.read_text(encoding="utf-8").splitlines():
        terms, parents, above = [], [], [-1]
        for opens, name, closes in re.findall(r"(\(?)([^\s()]+)(\)*)", line):
            terms.append(name.replace("_$_", " "))
            parents.append(above[-1])
            above += [len(terms) - 1] * len(opens)
            del above[len(above) - len(closes) :]
        yield _with_glosses(Tree([Concept(str(n), term) for n, term in enumerate(terms)], parents))


def layer_trees(data: Path, name: str) -> Iterator[Tree]:
    """Chain-of-Layer's test trees, such as "dblp"."""
    for line in (data / "induction" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines():
        record = json.loads(line)
        parents = {child: parent for parent, child in record["relation_list"]}
        terms = record["entity_list"]
        yield Tree.of([Concept(term, term) for term in terms], map(parents.get, terms))


def _with_glosses(tree: Tree) -> Tree:
    """Each term takes the synset under which most of its subtree is found."""

    def best(index: int, synsets: list) -> dict:
        name = tree.concepts[index].term.replace(" ", "_").casefold()
        found = [{}]
        for synset in synsets:
            if name in map(str.casefold, synset.lemma_names()):
                below = sorted(synset.hyponyms() + synset.instance_hyponyms())
                found.append({index: synset})
                for child in tree.children[index]:
                    found[-1] |= best(child, below)
        return max(found, key=len)

    defined = list(tree.concepts)
    for index, synset in best(
        0, _wordnet().synsets(defined[0].term.replace(" ", "_"), "n")
    ).items():
        term = defined[index].term
        names = (name.replace("_", " ") for name in synset.lemma_names())
        synonyms = tuple(name for name in names if name != term)
        defined[index] = Concept(str(index), term, synset.definition(), synonyms)
    return replace(tree, concepts=defined)


@cache
def _wordnet():  # noqa: ANN202
    from taxorel_tf.definitions.wordnet_corpus import open_wordnet

    return open_wordnet()
