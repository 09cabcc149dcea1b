"""Placement, audit and hypernym discovery, beside the baselines that a user would try first.

    python benchmarks/curation.py --tasks=DIR [--validation=SEED]
    python benchmarks/curation.py --discovery=DIR/2B.music [--validation=SEED]
    python benchmarks/curation.py --rank_speed=DIR/1A.english
    python benchmarks/curation.py --scale 10000 100000

A task is a folder with place/{taxonomy,new_terms,gold}.tsv and audit/{taxonomy,gold}.tsv.
With --validation no gold or test file is opened: leaves are held out of place/taxonomy.tsv and
errors planted in it, or a fifth of discovery's training terms is held out. Tune on that only.
"""

from argparse import Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from curation_speed import rank_speed_figures, scaling_figures
from discovery import discovery_figures
from scipy import sparse
from sklearn.metrics import average_precision_score

import taxorel_tf
from taxorel_tf.checkpoint import SHIPPED
from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.learning.planting import wrong_parents
from taxorel_tf.curation.matrices import paired
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.formats.outputs import write_table
from taxorel_tf.formats.taxonomy import read_taxonomy, read_terms
from taxorel_tf.taxonomy.concepts import Concept
from taxorel_tf.taxonomy.graph import Graph

PLACES_KEPT = 10
VOTE_TEMPERATURE = 0.05


class Task(NamedTuple):
    """`gold` has `id` and `parent`: the new terms' parents, or else the wrong edges."""

    taxonomy: pd.DataFrame
    gold: pd.DataFrame
    new_terms: pd.DataFrame | None = None


def read_tsv(file: Path) -> pd.DataFrame:
    return pd.read_csv(file, sep="\t", dtype=str, keep_default_na=False)


def read_tasks(folder: Path, seed: int | None) -> tuple[Task, Task]:
    taxonomy = read_tsv(folder / "place/taxonomy.tsv")
    if seed is not None:
        random = np.random.default_rng(seed)
        return with_leaves_held_out(taxonomy, random), with_errors(taxonomy, random)
    return (
        Task(taxonomy, *(read_tsv(folder / f"place/{name}.tsv") for name in ("gold", "new_terms"))),
        Task(*(read_tsv(folder / f"audit/{name}.tsv") for name in ("taxonomy", "gold"))),
    )


def with_leaves_held_out(table: pd.DataFrame, random: np.random.Generator) -> Task:
    leaves = table["id"][~table["id"].isin(table["parent"]) & (table["parent"] != "")].unique()
    is_held = table["id"].isin(random.permutation(leaves)[: min(400, len(leaves) // 5)])
    held = table[is_held]
    return Task(table[~is_held], held, held.drop(columns="parent").drop_duplicates("id"))


def with_errors(table: pd.DataFrame, random: np.random.Generator) -> Task:
    """Move one edge in twenty, half of them near and half anywhere."""
    taxonomy = read_taxonomy(table)
    graph, ids = Graph.of(taxonomy), [concept.id for concept in taxonomy.concepts]
    table = table.reset_index(drop=True)
    moved = random.permutation(np.flatnonzero(table["parent"].isin(ids)))[: len(graph.edges) // 20]
    gold: list[int] = []
    for rows, near in zip(np.array_split(moved, 2), (True, False), strict=True):
        edges = table.loc[rows, ["id", "parent"]].map(taxonomy.indices.get).to_numpy(int)
        parents = wrong_parents(graph, edges, random, near=near)
        table.loc[rows[parents >= 0], "parent"] = [ids[place] for place in parents[parents >= 0]]
        gold.extend(rows[parents >= 0])
    return Task(table, table.loc[gold])


def sentence_vectors(concepts: Sequence[Concept], model: taxorel_tf.Model) -> np.ndarray:
    """The backbone's own vectors of "term: definition"."""
    senses = [Sense(c.plain_term, c.plain_definition or c.plain_term, "given") for c in concepts]
    return Encoder(model).encode(senses)["meaning"].astype(np.float32)


def reciprocal_rank(placements: pd.DataFrame, gold: pd.DataFrame) -> float:
    """The mean over gold's terms of 1 / the rank of the first right parent, or 0 if none is."""
    right = placements.merge(gold[["id", "parent"]])
    return (1 / right.groupby("id")["rank"].min()).sum() / gold["id"].nunique()


def placement_figures(task: Task, model: taxorel_tf.Model) -> dict[str, float]:
    taxonomy, terms = read_taxonomy(task.taxonomy), read_terms(task.new_terms)
    cosines = sentence_vectors(terms, model) @ sentence_vectors(taxonomy.concepts, model).T
    up = sparse.csr_array((np.ones(len(taxonomy.edges)), taxonomy.edges.T), cosines.shape[1:] * 2)

    def ranked(scores: np.ndarray) -> pd.DataFrame:
        rows = [
            (term.id, rank, taxonomy.concepts[place].id)
            for term, places in zip(terms, np.argsort(-scores)[:, :PLACES_KEPT], strict=True)
            for rank, place in enumerate(places, 1)
        ]
        return pd.DataFrame(rows, columns=["id", "rank", "parent"])

    own = taxorel_tf.place(task.taxonomy, terms=task.new_terms, top_k=PLACES_KEPT, checkpoint=model)
    verdicts = own.drop_duplicates("id")["verdict"]
    return {
        "place cosine": reciprocal_rank(ranked(cosines), task.gold),
        "place vote": reciprocal_rank(ranked(np.exp(cosines / VOTE_TEMPERATURE) @ up), task.gold),
        "place taxorel": reciprocal_rank(own, task.gold),
        "called no_good_parent": (verdicts == "no_good_parent").mean(),
        "called already_there": (verdicts == "already_there").mean(),
    }


def audit_figures(task: Task, model: taxorel_tf.Model) -> dict[str, float]:
    taxonomy = read_taxonomy(task.taxonomy)
    findings = taxorel_tf.audit(task.taxonomy, all_edges=True, checkpoint=model)
    edges = findings[findings["kind"] == "doubtful_edge"]
    wrong = set(zip(task.gold["id"], task.gold["parent"], strict=True))
    is_wrong = np.array([edge in wrong for edge in zip(edges["id"], edges["parent"], strict=True)])
    vectors = sentence_vectors(taxonomy.concepts, model)
    child, parent = (edges[end].map(taxonomy.indices).to_numpy() for end in ("id", "parent"))
    # A small parent is suspect only because errors are planted under inner nodes alike.
    family_sizes = np.bincount(parent)[parent]
    is_warned = (edges["level"] == "warning").to_numpy()
    return {
        "audit cosine": average_precision_score(is_wrong, -paired(vectors[child], vectors[parent])),
        "audit few siblings": average_precision_score(is_wrong, -family_sizes),
        "audit taxorel": average_precision_score(is_wrong, edges["score"].fillna(0)),
        "warnings' precision": is_wrong[is_warned].sum() / max(1, is_warned.sum()),
        "warnings' recall": is_warned[is_wrong].mean(),
    }


def task_figures(folder: Path, seed: int | None, model: taxorel_tf.Model) -> dict[str, float]:
    placement, audit = read_tasks(folder, seed)
    return placement_figures(placement, model) | audit_figures(audit, model)


def main(flags: Namespace) -> None:
    model, seed = taxorel_tf.load(flags.checkpoint), flags.validation
    if flags.tasks:
        folders = sorted(file.parents[1] for file in Path(flags.tasks).glob("*/place/taxonomy.tsv"))
        if not folders:
            raise taxorel_tf.TaxorelError(f"{flags.tasks}: holds no */place/taxonomy.tsv")
        columns = {folder.name: task_figures(folder, seed, model) for folder in folders}
    elif flags.discovery:
        columns = dict(discovery_figures(flags.discovery, seed, model))
    elif flags.rank_speed:
        columns = {"value": rank_speed_figures(flags.rank_speed, model)}
    else:
        columns = {str(size): scaling_figures(size, model) for size in flags.scale}
    write_table(pd.DataFrame(columns).round(3).reset_index(names="measure"), None)


if __name__ == "__main__":
    parser = Parser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    jobs = parser.add_mutually_exclusive_group(required=True)
    jobs.add_argument("--tasks", metavar="DIR", help="holds a folder for each taxonomy")
    jobs.add_argument("--discovery", metavar="PREFIX", help="of one SemEval-2018 Task 9 set")
    jobs.add_argument("--rank_speed", metavar="PREFIX", help="of such a set, to time `rank` on")
    jobs.add_argument("--scale", type=int, nargs="+", metavar="TERMS", help="sizes to audit")
    parser.add_argument("--validation", type=int, metavar="SEED", help="use no test data")
    parser.add_argument("--checkpoint", default=SHIPPED, metavar="DIR")
    run_main(main, parser)
