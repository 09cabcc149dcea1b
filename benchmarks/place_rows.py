"""The tables of features that benchmarks/fit_place.py learns from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from place_examples import History, Lesson
from placement_tasks import share_held_out
from scipy import sparse

from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.candidate_table import CandidateTable
from taxorel_tf.curation.features.text import OF_ANY_MODEL
from taxorel_tf.curation.learning.fitting import Rule
from taxorel_tf.curation.place.candidates import Candidates
from taxorel_tf.curation.place.duplicates import closest, namesakes
from taxorel_tf.curation.place.nesting import nesting_features, triples
from taxorel_tf.curation.place.ranking import LocalRanker
from taxorel_tf.curation.place.run import without_namesakes
from taxorel_tf.taxonomy.graph import Graph

PRESENT_EDGES, PRESENT_WEIGHT, NESTING_TERMS = 800, 0.5, 120


@dataclass(frozen=True)
class Rows:
    """`about` has `family`, `group`, `is_right` and `weight` for each row of `features`."""

    about: pd.DataFrame
    features: pd.DataFrame

    def __getitem__(self, is_kept: Any) -> "Rows":
        return Rows(self.about[is_kept], self.features[np.asarray(is_kept)])


def joined(parts: Sequence[Rows]) -> Rows:
    about = pd.concat([part.about for part in parts], ignore_index=True)
    return Rows(about, pd.concat([part.features for part in parts], ignore_index=True))


class Tables(NamedTuple):
    """A lesson's candidates: of its new and foreign terms, and of some of its present concepts."""

    new: CandidateTable
    present: CandidateTable
    up: sparse.csr_array


def candidate_tables(lesson: Lesson, encoder: Encoder) -> Tables:
    (taxonomy, terms, gold), asked = lesson.task, [*lesson.task.terms, *lesson.foreign]
    candidates = Candidates(taxonomy, asked, encoder)
    encoded = candidates.encoded
    table = candidates.table(encoded.new_rows[encoded.readable[encoded.new_rows]])
    table = without_namesakes(table, namesakes(encoded, taxonomy.concepts, asked))
    row_of = {term.id: row for term, row in zip(terms, encoded.new_rows, strict=False)}
    right = {(row_of[term], taxonomy.indices[up]) for term, up in gold[["id", "parent"]].to_numpy()}
    child, parent = table.pairs["child"], table.pairs["parent"]
    new = table.pairs.assign(
        is_edge=[pair in right for pair in zip(child, parent, strict=True)],
        kind=np.where(child.isin(row_of.values()), "new", "foreign"),
        weight=lesson.weight,
    )
    nearest = closest(table.pairs, table.features)
    for column, side in (("term", "child"), ("near_term", "parent")):
        new[column] = nearest[side].map(lambda row: encoded.senses[row].term)
    present = candidates.table(encoded.sample_of_children(PRESENT_EDGES))
    old = present.pairs.assign(kind="present", weight=lesson.weight * PRESENT_WEIGHT)
    both = (
        CandidateTable(
            pairs.assign(name=lesson.name, family=lesson.family),
            features.filter(regex=OF_ANY_MODEL),
        )
        for pairs, features in ((new, table.features), (old, present.features))
    )
    return Tables(*both, encoded.relatives["grandparent"])


def as_rows(tables: Iterable[tuple[pd.DataFrame, pd.DataFrame]]) -> Rows:
    rows = joined(
        [Rows(pairs.rename(columns={"is_edge": "is_right"}), values) for pairs, values in tables]
    )
    rows.about["group"] = (rows.about["child"].diff() != 0).cumsum()
    return rows


def ranking_rows(lessons: Iterable[Tables], rule: Rule) -> Rows:
    parts = []
    for new, present, up in lessons:
        ranker = LocalRanker(present, up, rule)
        parts.append((new.pairs.assign(reliability=ranker.reliability), ranker.features(new)))
        parts.append((present.pairs, ranker.features(present, are_new=False)))
    return as_rows(parts)


def answerable(rows: Rows) -> Rows:
    return rows[rows.about.groupby("group")["is_right"].transform("any")]


def nesting_rows(tasks: Sequence[History], encoder: Encoder, random: np.random.Generator) -> Rows:
    """Concepts of all depths are held out, so some were parents of those that are left."""
    parts = []
    for _, family, (whole, *_) in tasks:
        graph = Graph.of(whole)
        taxonomy, terms, gold = share_held_out(whole, random, NESTING_TERMS)
        candidates = Candidates(taxonomy, terms, encoder)
        ids = dict(enumerate(one.id for one in taxonomy.concepts))
        ids |= dict(zip(candidates.encoded.new_rows, (term.id for term in terms), strict=True))
        pairs = gold.set_axis(["child", "parent"], axis=1).map({v: k for k, v in ids.items()}.get)
        tried = triples(candidates.encoded, pairs.drop_duplicates("child"), pairs)
        ends = tried[["child", "middle"]].map(ids.get).map(whole.indices.get).to_numpy().T
        about = tried.assign(family=family, is_right=graph.is_under(*ends), weight=1.0)
        parts.append(Rows(about, nesting_features(candidates, tried)))
    return joined(parts)
