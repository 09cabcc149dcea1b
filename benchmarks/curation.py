"""Placement, audit and hypernym discovery, beside the baselines that a user would try first.

    python benchmarks/curation.py --tasks=DIR [--validation=SEED]
    python benchmarks/curation.py --discovery=DIR/2B.music [--validation=SEED]
    python benchmarks/curation.py --rank_speed=DIR/1A.english
    python benchmarks/curation.py --scale 10000 100000

A task is a folder with place/{taxonomy,new_terms,gold}.tsv and audit/{taxonomy,gold}.tsv.
With --validation no gold or test file is opened: leaves are held out of place/taxonomy.tsv and
errors planted in it, or a fifth of discovery's training terms is held out. Tune on that only.
"""

import tempfile
from argparse import Namespace, RawDescriptionHelpFormatter
from collections.abc import Iterator, Sequence
from pathlib import Path
from timeit import timeit
from typing import NamedTuple

import numpy as np
import pandas as pd
from processes import TAXOREL, timed
from scipy import sparse
from sklearn.metrics import average_precision_score

import taxorel_tf
from taxorel_tf.checkpoint import SHIPPED
from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.graph import Graph
from taxorel_tf.curation.matrices import paired
from taxorel_tf.curation.planting import wrong_parents
from taxorel_tf.curation.search import nearest
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.formats.concepts import Concept
from taxorel_tf.formats.outputs import write_table
from taxorel_tf.formats.taxonomy import read_taxonomy, read_terms

PLACES_KEPT, HYPERNYMS_KEPT = 10, 15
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
        edges = table.loc[rows, ["id", "parent"]].map(taxonomy.places.get).to_numpy(int)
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
    child, parent = (edges[end].map(taxonomy.places).to_numpy() for end in ("id", "parent"))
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


def semeval_scores(predicted: Sequence[str], gold: Sequence[str]) -> dict[str, float]:
    """As the task's scorer has it: only as many predictions as there are gold ones can count."""
    right = {hypernym.lower() for hypernym in gold}
    hits = np.zeros(HYPERNYMS_KEPT)
    counted = list(dict.fromkeys(map(str.lower, predicted)))[: min(len(right), HYPERNYMS_KEPT)]
    hits[: len(counted)] = [hypernym in right for hypernym in counted]
    precisions = np.cumsum(hits) / np.minimum(np.arange(1, HYPERNYMS_KEPT + 1), len(right))
    reciprocal = hits.any() / (hits.argmax() + 1)
    return {"MRR": reciprocal, "MAP": precisions.mean(), "P@5": precisions[4]}


def discovery_split(prefix: str, name: str) -> list[tuple[str, list[str]]]:
    """Each term with its hypernyms."""
    terms, hypernyms = (
        [line.strip().split("\t") for line in file.read_text(encoding="utf-8").splitlines()]
        for file in (Path(f"{prefix}.{name}.{part}.txt") for part in ("data", "gold"))
    )
    return list(zip((cells[0] for cells in terms), hypernyms, strict=True))


def discovery_figures(
    prefix: str, seed: int | None, model: taxorel_tf.Model
) -> Iterator[tuple[str, pd.Series]]:
    train = discovery_split(prefix, "training")
    if seed is None:
        test = discovery_split(prefix, "test")
    else:
        train = [train[row] for row in np.random.default_rng(seed).permutation(len(train))]
        test, train = train[: len(train) // 5], train[len(train) // 5 :]
    terms = pd.DataFrame({"id": map(str, range(len(test))), "term": [term for term, _ in test]})
    pairs = [(term, hypernym) for term, hypernyms in train for hypernym in hypernyms if hypernym]

    def scored(predictions: Sequence[Sequence[str]]) -> pd.Series:
        rows = (semeval_scores(p, gold) for p, (_, gold) in zip(predictions, test, strict=True))
        return 100 * pd.DataFrame(rows).mean()

    commonest = pd.Series([hypernym for _, hypernym in pairs]).value_counts().index.tolist()
    yield "commonest hypernyms", scored([commonest] * len(test))
    for name, examples in (("taxorel, untaught", None), ("taxorel --train", pairs)):
        ranked = taxorel_tf.rank(
            terms=terms, candidates=f"{prefix}.vocabulary.txt", train=examples, checkpoint=model
        )
        yield name, scored(ranked.groupby("id", sort=False)["parent_term"].agg(list).tolist())


def rank_speed_figures(prefix: str, model: taxorel_tf.Model) -> dict[str, float]:
    """`rank` with every encoding cached, beside a matrix product and top-k of the same shape."""
    terms = [term for term, _ in discovery_split(prefix, "test")]
    candidates = f"{prefix}.vocabulary.txt"

    def seconds_to_rank(terms: list[str]) -> float:
        return timeit(
            lambda: taxorel_tf.rank(terms=terms, candidates=candidates, checkpoint=model), number=1
        )

    _, whole, start_up = map(seconds_to_rank, (terms, terms, terms[:1]))
    width, random = sentence_vectors(read_terms(terms[:1]), model).size, np.random.default_rng(0)
    queries, keys = (
        random.standard_normal((len(rows), width), np.float32)
        for rows in (terms, read_terms(candidates))
    )
    peer = timeit(lambda: np.argpartition(queries @ keys.T, -HYPERNYMS_KEPT), number=1)
    search = timeit(lambda: nearest(queries, keys, HYPERNYMS_KEPT), number=1)
    return {
        "terms": len(queries),
        "candidates": len(keys),
        "NumPy, seconds": peer,
        "rank, seconds": whole,
        "rank of one term, seconds": start_up,
        "speed of rank less that start-up, against NumPy": peer / (whole - start_up),
        "speed of its search alone, against NumPy": peer / search,
    }


def synthetic_taxonomy(size: int, vocabulary: Sequence[str]) -> pd.DataFrame:
    """A random tree with some six children an inner node, and very short texts."""
    random = np.random.default_rng(0)
    parents = (random.random(size) * np.arange(size) / 6).astype(int)
    own = random.choice([w for w in vocabulary[1000:9000] if w.isalpha()], (size, 2))
    return pd.DataFrame(
        {
            "id": np.arange(size),
            "term": [" ".join(words) for words in own],
            "definition": [" ".join(own[parent]) for parent in parents],
            "parent": ["", *map(str, parents[1:])],
        }
    )


def scaling_figures(size: int, model: taxorel_tf.Model) -> dict[str, float]:
    """The whole process of one audit, with nothing cached."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "taxonomy.tsv")
        write_table(synthetic_taxonomy(size, model.checkpoint.learned.vocabulary), file)
        flags = [f"--checkpoint={model.folder}", f"--output={folder}/findings.tsv"]
        run = timed(*TAXOREL, "audit", file, *flags, environment={"TAXOREL_CACHE": folder})
    return {"seconds": run.seconds, "peak GB": run.peak_mb / 1024}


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
