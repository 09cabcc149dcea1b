"""Placement tasks: a taxonomy, some new terms, and the parents that curators gave them."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.taxonomy import read_taxonomy, read_terms
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy
from taxorel_tf.taxonomy.graph import Graph

MAX_TERMS = 400


class Task(NamedTuple):
    """`gold` has the `id` of a term and of each right `parent` in the taxonomy."""

    taxonomy: Taxonomy
    terms: list[Concept]
    gold: pd.DataFrame


def task_folders(root: Path) -> dict[str, Path]:
    """Each folder with a new_terms.tsv, by its name or, if that is `place`, its parent's."""
    folders = sorted(file.parent for file in root.glob("**/new_terms.tsv"))
    if not folders:
        raise TaxorelError(f"{root}: no folder here has a new_terms.tsv")
    return {(one.parent if one.name == "place" else one).name: one for one in folders}


def read_tsv(file: Path) -> pd.DataFrame:
    return pd.read_csv(file, sep="\t", dtype=str, keep_default_na=False)


def read_task(folder: Path) -> Task:
    gold = read_tsv(folder / "gold.tsv")
    return Task(
        read_taxonomy(folder / "taxonomy.tsv", is_quiet=True),
        read_terms(folder / "new_terms.tsv"),
        gold,
    )


def leaves_held_out(taxonomy: Taxonomy, random: np.random.Generator) -> Task:
    """A fifth of the leaves become new terms."""
    leaves = np.setdiff1d(*Graph.of(taxonomy).edges.T)
    return held_out(taxonomy, random.permutation(leaves)[: min(MAX_TERMS, len(leaves) // 5)])


def share_held_out(taxonomy: Taxonomy, random: np.random.Generator, most: int = MAX_TERMS) -> Task:
    """A tenth of the concepts become new terms, whether they have children or not."""
    children = np.unique(Graph.of(taxonomy).edges[:, 0])
    return held_out(
        taxonomy, random.permutation(children)[: min(most, len(children) // 10)].tolist()
    )


def held_out(taxonomy: Taxonomy, removed: Collection[int]) -> Task:
    """Those concepts become new terms, and their children move up to the nearest that stay."""
    graph, concepts, gone = Graph.of(taxonomy), taxonomy.concepts, set(removed)

    def links(child: int) -> list[tuple[str, str]]:
        above = list(graph.parents[child])
        for parent in above:
            if parent in gone:
                above += [higher for higher in graph.parents[parent] if higher not in above]
        return [(concepts[child].id, concepts[up].id) for up in above if up not in gone]

    kept = [index for index in range(graph.size) if index not in gone]
    rest = Taxonomy.of((concepts[i] for i in kept), (link for i in kept for link in links(i)))
    gold = pd.DataFrame([link for i in removed for link in links(i)], columns=["id", "parent"])
    return Task(rest, [concepts[index] for index in removed], gold)


def branch(taxonomy: Taxonomy, members: Collection[int]) -> Taxonomy:
    concepts = taxonomy.concepts
    inside = taxonomy.edges[np.isin(taxonomy.edges, list(members)).all(axis=1)].tolist()
    links = ((concepts[child].id, concepts[parent].id) for child, parent in inside)
    return Taxonomy.of((concepts[index] for index in sorted(members)), links)


def names_only(task: Task) -> Task:
    concepts = [replace(concept, definition="") for concept in task.taxonomy.concepts]
    terms = [replace(term, definition="") for term in task.terms]
    return Task(replace(task.taxonomy, concepts=concepts), terms, task.gold)
