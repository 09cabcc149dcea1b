"""The tasks and synonyms that benchmarks/fit_place.py learns from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from placement_tasks import Task, branch, held_out, names_only, read_task, read_tsv

from taxorel_tf.taxonomy.concepts import Concept, Taxonomy
from taxorel_tf.taxonomy.graph import Graph

TASKS_PER_FAMILY, TASKS_BY_NAME_ONLY, BRANCHES_PER_TASK = 3, 3, 2
BRANCH_SIZES = range(15, 400)
FOREIGN_TERMS, LEAVES_REFINED = 24, 0.3
# Corpus taxonomies with names only, of a kind that the histories lack.
CATALOGUE, CATALOGUE_BRANCHES, CATALOGUE_SIZE = "shopify", 10, 1200
WITH_SYNONYMS = ("wikidata_wikc", "wikidata_classes", "lmss", "maxo", "chmo", "zfa", "cco", "obi")
SYNONYMS_PER_SOURCE = 250


class Lesson(NamedTuple):
    """`foreign` terms belong nowhere in the task's taxonomy. A family is held out as a whole."""

    name: str
    family: str
    task: Task
    foreign: list[Concept]
    weight: float
    language: str = "en"


History = tuple[str, str, Task]


def histories(data: Path) -> Iterator[History]:
    """The name, family and task of each training history whose answers the model has not seen."""
    sources = read_tsv(data / "history/SOURCES.tsv")
    sources = sources[(sources["part"] == "train") & (sources["later release in the corpus"] == "")]
    folders = [data / "history/train" / name for name in sources["name"]]
    sources = sources.assign(size=[(one / "taxonomy.tsv").stat().st_size for one in folders])
    chosen = sources.sort_values("size").groupby("repository").head(TASKS_PER_FAMILY)
    for name, family in chosen[["name", "repository"]].to_numpy():
        yield name, family, read_task(data / "history/train" / name)


def lessons(
    tasks: Sequence[History], data: Path, languages: Sequence[str], random: np.random.Generator
) -> Iterator[Lesson]:
    defined = [name for name, _, task in tasks if any(term.definition for term in task.terms)]
    for name, family, task in tasks:
        others = [term for _, other, one in tasks if other != family for term in one.terms]
        foreign = [replace(one, id=f"foreign {n}") for n, one in enumerate(sample(others, random))]
        bare = [replace(term, definition="") for term in foreign]
        weight = 1.0 if name in defined else 0.5
        yield Lesson(name, family, task, foreign if name in defined else bare, weight)
        if name in defined[:TASKS_BY_NAME_ONLY]:
            yield Lesson(f"{name}, names only", family, names_only(task), bare, 0.5)
        for small, outside in branches(task.taxonomy, BRANCHES_PER_TASK, random):
            yield Lesson("branches", family, small, outside, weight)
    for language in languages:
        catalogue = corpus_taxonomy(data, CATALOGUE, language)
        graph, members = Graph.of(catalogue), set[int]()
        for root in random.permutation(np.setdiff1d(*graph.edges.T[::-1])).tolist():
            if len(members) < CATALOGUE_SIZE / len(languages) ** 0.5:
                members |= graph.descendants(root) | {root}
        grown = before_growth(branch(catalogue, members), random, LEAVES_REFINED / 3)
        yield Lesson(f"catalogue, {language}", CATALOGUE, grown, [], 1.0, language)
        for small, outside in branches(catalogue, -(-CATALOGUE_BRANCHES // len(languages)), random):
            yield Lesson("catalogue branches", CATALOGUE, small, outside, 0.5, language)


def branches(
    taxonomy: Taxonomy, count: int, random: np.random.Generator
) -> Iterator[tuple[Task, list[Concept]]]:
    """Small taxonomies that have lost some leaves, each with concepts from far outside it."""
    graph, everything = Graph.of(taxonomy), np.arange(len(taxonomy.concepts))
    below = {root: graph.descendants(root) for root in np.unique(graph.edges[:, 1]).tolist()}
    roots = [root for root, members in below.items() if len(members) in BRANCH_SIZES]
    odds = np.sqrt([len(below[root]) for root in roots])
    for root in random.choice(roots, min(count, len(roots)), False, odds / odds.sum()).tolist():
        # The parent's other branches are too close, unless they are most of the taxonomy.
        near = [up for up in graph.parents[root] if len(below[up]) < graph.size / 2]
        inside = {root}.union(*(below[top] | {top} for top in (root, *near)))
        is_far = ~np.isin(everything, list(inside)) & ~graph.is_under(root, everything)
        outside = [taxonomy.concepts[index] for index in everything[is_far]]
        small = branch(taxonomy, below[root] | {root})
        yield (
            before_growth(small, random, LEAVES_REFINED),
            sample(outside, random, FOREIGN_TERMS // 2),
        )


def before_growth(taxonomy: Taxonomy, random: np.random.Generator, refined: float) -> Task:
    """Leaves are held out, and a share of the parents lose all: real terms often refine a leaf."""
    graph = Graph.of(taxonomy)
    leaves = set(np.setdiff1d(*graph.edges.T).tolist())
    asked, gone = set(sample(sorted(leaves), random, len(leaves) // 5)), set[int]()
    for parent, children in enumerate(graph.children):
        is_last_level = children and graph.parents[parent] and leaves.issuperset(children)
        if is_last_level and random.random() < refined:
            gone.update(children)
            asked = asked.difference(children).union(sample(children, random, 2))
    rest, _, gold = held_out(taxonomy, sorted(asked | gone))
    terms = [taxonomy.concepts[index] for index in sorted(asked)]
    return Task(rest, terms, gold[gold["id"].isin([term.id for term in terms])])


def corpus_taxonomy(data: Path, source: str, language: str) -> Taxonomy:
    rows = read_tsv(data / f"corpus/{source}.tsv.gz").query("language == @language")
    texts = rows[["id", "term", "definition", "synonyms"]].to_numpy()
    concepts = [Concept(*text, tuple(filter(None, names.split("|")))) for *text, names in texts]
    parents = rows[["id", "parents"]].to_numpy()
    return Taxonomy.of(concepts, ((id_, up) for id_, ups in parents for up in ups.split("|")))


def name_pairs(data: Path, random: np.random.Generator) -> pd.DataFrame:
    """A `name`, an `other`, and whether they are synonyms; if not, they are near relatives."""
    rows = []
    for source in WITH_SYNONYMS:
        taxonomy = corpus_taxonomy(data, source, "en")
        graph, concepts = Graph.of(taxonomy), taxonomy.concepts
        usable = [n for n, one in enumerate(concepts) if one.synonyms and graph.parents[n]]
        for index in sample(usable, random, SYNONYMS_PER_SOURCE):
            concept, parent = concepts[index], graph.parents[index][0]
            relatives = {parent, *graph.children[parent][:20], *graph.children[index][:20]} - {
                index
            }
            words = set(concept.term.split())
            nearest = max(
                sorted(relatives), key=lambda n: len(words & set(concepts[n].term.split()))
            )
            rows.append((source, concept.term, sample(concept.synonyms, random, 1)[0], True))
            rows.append((source, concept.term, concepts[nearest].term, False))
    return pd.DataFrame(rows, columns=["family", "name", "other", "is_same"])


def sample(items: Sequence, random: np.random.Generator, count: int = FOREIGN_TERMS) -> list:
    return [items[index] for index in random.permutation(len(items))[:count]]
