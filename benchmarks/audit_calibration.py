"""The audit's rules and thresholds, from what curators did and from scores that are held out."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from audit_examples import Example, Sample
from audit_tasks import EDGE, LEFT, among
from scipy.special import expit

from taxorel_tf.curation.audit.change_scores import judged_changes
from taxorel_tf.curation.audit.context_features import removal_features
from taxorel_tf.curation.audit.edge_features import compare
from taxorel_tf.curation.audit.edge_findings import (
    NOTES_AN_EDGE,
    WARNINGS_AN_EDGE,
    with_denials,
    with_levels,
)
from taxorel_tf.curation.audit.edge_scores import judged_absent, judged_edges
from taxorel_tf.curation.audit.fault_rate import chance_of_fault, either, fault_rate
from taxorel_tf.curation.audit.judges import Judges, Thresholds
from taxorel_tf.curation.audit.missing_edges import MISSING_AN_EDGE, proposable, worth_proposing
from taxorel_tf.curation.features.candidate_table import PAIR
from taxorel_tf.curation.learning.fitting import Rule, refined, yes_or_no_loss

STIFFNESS = 10.0
# One decision about a parent moves many children, so each of those counts for less.
REORGANISED_WEIGHT = 0.3
# A threshold admits this many times what its cap does, since scores shift between taxonomies.
SLACK = 3
# How many sound edges may be firmly denied, and how many right changes get a warning.
DENIED_SHARE, FALSE_ALARMS = 0.02, 0.03
PLANTED_RATE, PLANTED_PRECISION = 0.05, 0.93
WRONG_CHANGES = 0.1


def calibrated(found: Sequence[Example], held_out: Mapping[str, Judges]) -> dict[str, Any]:
    """The fields of `Judges` that are not networks."""
    whole = [(example, held_out[example.source]) for example in found if example.history]
    tables = (
        [pd.concat(tables, keys=range(len(whole))) for tables in zip(*parts, strict=True)]
        for parts in ([make(*one) for one in whole] for make in (_edges, _absent, _changes))
    )
    (edges, edge_features, planted), (absent, absent_features), (changes, change_features) = tables
    sources = pd.Series([example.source for example, _ in whole])
    slices = sources.map(sources.value_counts()).to_numpy()

    def fitted(table: pd.DataFrame, features: pd.DataFrame) -> Rule:
        weights = table["weight"].to_numpy() / slices[table.index.codes[0]]
        loss = yes_or_no_loss(table["is_real"].to_numpy(), weights, 0)
        rule = refined(Rule({}), features, loss, STIFFNESS)
        table["score"] = either(table["gross"].to_numpy(), expit(rule(features)))
        return rule

    rules = {
        "removed": fitted(edges, edge_features),
        "gained": fitted(absent, absent_features),
        "changed": fitted(changes, change_features),
    }
    right, wrong = (changes["score"][changes["is_real"] == is_so] for is_so in (False, True))
    sure, precision = _sure(planted)
    sizes = edges.groupby(level=0).size()

    def typical(table: pd.DataFrame, cap: float) -> float:
        """The lowest score within the slackened cap, in the median taxonomy."""
        counts = np.ceil(SLACK * cap * sizes).astype(int)
        return np.median([table["score"][n].nlargest(count).min() for n, count in counts.items()])

    thresholds = Thresholds(
        sure=sure,
        warning=typical(edges, WARNINGS_AN_EDGE),
        note=typical(edges, NOTES_AN_EDGE),
        missing=typical(absent, MISSING_AN_EDGE),
        change=right.quantile(1 - FALSE_ALARMS),
        denied=float(np.clip(edges["is_a"].quantile(DENIED_SHARE), 0.2, 0.3)),
        change_note=right.quantile(1 - 2 * FALSE_ALARMS),
        worse=2.0,
        accepted=0.8,
        offered=0.02,
        suggested=0.25,
    )
    sounds = [example.sound for example, _ in whole]
    listed = pd.concat(
        with_levels(with_denials(one.taxonomy, one.encoded, edges.loc[n], thresholds), thresholds)
        for n, one in enumerate(sounds)
    )
    by_level = listed[listed["weight"] > 0].groupby("level")["is_real"].mean()
    proposed = pd.concat(
        worth_proposing(absent.loc[n], one.encoded, thresholds) for n, one in enumerate(sounds)
    )
    shares = {
        "warning": by_level["warning"],
        "note": by_level["note"],
        "missing": proposed["is_real"].mean(),
        "planted": precision,
        "wrong changes": (wrong >= thresholds.change).mean(),
        "right changes": (right >= thresholds.change).mean(),
    }
    return rules | {
        "thresholds": Thresholds(*(round(float(value), 4) for value in thresholds)),
        "real_shares": {name: round(float(share), 2) for name, share in shares.items()},
    }


def _edges(example: Example, judges: Judges) -> list[pd.DataFrame]:
    """The present edges, their features, and present and planted edges as in a damaged copy."""
    sound = example.sound
    scores = judges.ranker(sound.table.features)
    features = compare(sound.encoded, sound.table, scores, sound.edges)
    tried = sound.edges.assign(misplaced=judges.misplaced(features))
    present = tried.loc[tried["kind"] == "present", PAIR]
    edges = judged_edges(sound.encoded, judges, sound.table, scores, present)
    fates = _with_ids(sound, edges).merge(example.history.edges.drop_duplicates(EDGE), how="left")
    weights = {"kept": 1, "removed": 1, "reorganised": REORGANISED_WEIGHT}
    misplaced = edges["misplaced"].to_numpy()
    edges = edges.assign(
        gross=chance_of_fault(misplaced, fault_rate(misplaced)),
        is_real=fates["fate"].isin(LEFT).to_numpy(),
        weight=fates["fate"].map(weights).fillna(0).to_numpy(),
    )
    totals = {"present": 1 - PLANTED_RATE, "near": PLANTED_RATE / 2, "far": PLANTED_RATE / 2}
    tried["weight"] = tried["kind"].map(pd.Series(totals) / tried["kind"].value_counts())
    return [edges, removal_features(sound.encoded, edges), tried.dropna()]


def _absent(example: Example, judges: Judges) -> list[pd.DataFrame]:
    sound = example.sound
    scores = judges.ranker(sound.table.features)
    absent, features = judged_absent(sound.encoded, judges, sound.patterns, sound.table, scores)
    dropped = absent["dropped"].to_numpy()
    gross = chance_of_fault(dropped, fault_rate(dropped))
    absent = proposable(sound.taxonomy, sound.encoded, absent.assign(gross=gross, score=dropped))
    is_real = among(_with_ids(sound, absent), example.history.gained)
    return [absent.assign(is_real=is_real, weight=1.0), features.loc[absent.index]]


def _changes(example: Example, judges: Judges) -> list[pd.DataFrame]:
    encoded, changed = example.changed
    edges, features, _ = judged_changes(encoded, judges, changed)
    is_wrong = edges["is_wrong"]
    odds = WRONG_CHANGES / (1 - WRONG_CHANGES) * (~is_wrong).sum() / is_wrong.sum()
    return [edges.assign(is_real=is_wrong, weight=np.where(is_wrong, odds, 1), gross=0), features]


def _with_ids(sample: Sample, edges: pd.DataFrame) -> pd.DataFrame:
    ids = np.array([concept.id for concept in sample.taxonomy.concepts])
    return pd.DataFrame(ids[edges[PAIR].to_numpy()], columns=EDGE)


def _sure(planted: pd.DataFrame) -> tuple[float, float]:
    """The lowest score, from one half on, that gives the wanted precision; and that precision."""
    planted = planted.sort_values("misplaced", ascending=False)
    weights, scores = planted["weight"], chance_of_fault(planted["misplaced"], PLANTED_RATE)
    precision = (weights * (planted["kind"] != "present")).cumsum() / weights.cumsum()
    last = np.flatnonzero((precision >= PLANTED_PRECISION) & (scores >= 0.5))[-1]
    return scores.iloc[last], precision.iloc[last]
