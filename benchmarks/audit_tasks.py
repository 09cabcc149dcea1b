"""The audit's tasks: a release with its later fate, and changes to it that are right or wrong."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from taxorel_tf.curation.learning.planting import wrong_parents
from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.taxonomy import read_taxonomy
from taxorel_tf.taxonomy.concepts import Taxonomy
from taxorel_tf.taxonomy.graph import Graph

EDGE = ["id", "parent"]
LEFT = ("removed", "reorganised")
# Of a release's edges, so that the changes leave its shape as it was.
WRONG_MOVES, MAX_NEW_TERMS = 0.025, 0.15
PRIOR_FINDINGS = 4


class History(NamedTuple):
    """The tables that data_prep/cut_history.py writes."""

    taxonomy: pd.DataFrame
    edges: pd.DataFrame
    gained: pd.DataFrame
    new_terms: pd.DataFrame
    gold: pd.DataFrame


def read_tsv(file: Path) -> pd.DataFrame:
    return pd.read_csv(file, sep="\t", dtype=str, keep_default_na=False)


def read_history(folder: Path) -> History:
    return History(*(read_tsv(folder / f"{name}.tsv") for name in History._fields))


def among(pairs: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    """Whether each row of `pairs` is one of `others`, whatever their columns are called."""
    return pd.MultiIndex.from_frame(pairs).isin(list(others.itertuples(index=False, name=None)))


def real_shares(listed: pd.DataFrame) -> dict[str, float]:
    """How far each level can be trusted, from findings with `level`, `source` and `is_real`.

    A source has few findings of a level, so its share is drawn towards that of all it has.
    """
    counts = listed.groupby(["level", "source"])["is_real"].agg(["sum", "size"])
    overall = listed.groupby("source")["is_real"].mean().reindex(counts.index, level="source")
    shares = (counts["sum"] + PRIOR_FINDINGS * overall) / (counts["size"] + PRIOR_FINDINGS)
    table = shares.groupby("level").agg(median="median", least="min", most="max")
    table["pooled"] = listed.groupby("level")["is_real"].mean()
    return {" ".join(names): share for names, share in table.stack().items()}


def task_folders(folder: str, file: str) -> list[Path]:
    """`folder` if it has `file`, or else the folders in it that do."""
    top = Path(folder)
    if found := [one for one in (top, *sorted(top.glob("*"))) if (one / file).exists()]:
        return found
    raise TaxorelError(f"{folder}: neither it nor a folder in it holds {file}")


def planted_parents(
    taxonomy: Taxonomy, edges: pd.DataFrame, random: np.random.Generator
) -> pd.DataFrame:
    """`edges` under wrong parents: half within three steps of the right one, and half anywhere."""
    graph, ids = Graph.of(taxonomy), np.array([concept.id for concept in taxonomy.concepts])
    indices = edges[EDGE].map(taxonomy.indices.get).to_numpy(int)
    near, far = (wrong_parents(graph, indices, random, near=near) for near in (True, False))
    parents = np.where(np.arange(len(edges)) % 2, near, far)
    return edges.assign(former=edges["parent"], parent=ids[parents])[parents >= 0]


def mixed_changes(history: History, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The release after right and wrong changes, and each change: its edge, kind and `is_wrong`.

    The right ones are the curators' moves and half of their new terms. The wrong ones are planted:
    moves of edges that they kept, and the other new terms. No concept is changed twice.
    """
    random, table = np.random.default_rng(seed), history.taxonomy
    edges = history.edges.sample(frac=1, random_state=random)
    moves = edges.assign(new=edges["later_parents"].str.split("|")).explode("new")
    is_edge = among(moves[["id", "new"]], table[EDGE])
    moves = moves[moves["fate"].isin(LEFT) & moves["new"].isin(table["id"]) & ~is_edge]
    moves = moves.drop_duplicates("id")
    moves = moves.assign(former=moves["parent"], parent=moves["new"])

    terms = history.new_terms.sample(frac=1, random_state=random)[: int(MAX_NEW_TERMS * len(edges))]
    additions = terms[["id"]].merge(history.gold).drop_duplicates("id")
    concepts = pd.concat([table.drop(columns="parent"), terms]).drop_duplicates("id").fillna("")
    right = _applied(table, concepts, pd.concat([moves, additions]))

    kept = edges[(edges["fate"] == "kept") & ~edges["id"].isin(moves["id"])].drop_duplicates("id")
    taxonomy = read_taxonomy(right)
    wrong_moves = planted_parents(taxonomy, kept[: int(WRONG_MOVES * len(edges)) + 1], random)
    wrong_additions = planted_parents(taxonomy, additions[1::2], random).drop(columns="former")
    changes = pd.concat(
        [
            moves.assign(kind="move", is_wrong=False),
            additions[::2].assign(kind="addition", is_wrong=False),
            wrong_moves.assign(kind="move", is_wrong=True),
            wrong_additions.assign(kind="addition", is_wrong=True),
        ]
    )[[*EDGE, "former", "kind", "is_wrong"]]
    return _applied(table, concepts, changes), changes


def _applied(table: pd.DataFrame, concepts: pd.DataFrame, changes: pd.DataFrame) -> pd.DataFrame:
    is_left = among(table[EDGE], changes[["id", "former"]])
    return concepts.merge(pd.concat([table.loc[~is_left, EDGE], changes[EDGE]]))
