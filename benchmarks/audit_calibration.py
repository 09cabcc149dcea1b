"""The audit's rules and thresholds, from what curators did and from scores that are held out."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from audit_examples import Example, Sample
from audit_tasks import EDGE, LEFT, among, real_shares
from scipy.special import expit, logit

from taxorel_tf.curation.audit.change_scores import judged_changes
from taxorel_tf.curation.audit.context_features import gain_features, removal_features
from taxorel_tf.curation.audit.denials import with_denials
from taxorel_tf.curation.audit.dictionary_check import DictionaryCheck
from taxorel_tf.curation.audit.edge_features import compare
from taxorel_tf.curation.audit.edge_findings import NOTES_PER_EDGE, with_levels
from taxorel_tf.curation.audit.edge_scores import judged_absent, judged_edges
from taxorel_tf.curation.audit.fault_rate import chance_of_fault, with_scores
from taxorel_tf.curation.audit.judges import Judges, Thresholds
from taxorel_tf.curation.audit.missing_edges import MISSING_PER_EDGE, proposable, worth_proposing
from taxorel_tf.curation.audit.offers import ACCEPTED
from taxorel_tf.curation.features.candidate_table import PAIR
from taxorel_tf.curation.learning.fitting import Rule, refined, yes_or_no_loss

# History is noisy, so its rules are held closer to zero than the rule for planted changes.
STIFFNESS, STIFFNESS_FOR_CHANGES = 30.0, 3.0
# One decision about a parent moves many children, so each of those counts for less.
FATE_WEIGHTS = {"kept": 1, "removed": 1, "reorganised": 0.4}
# Scores shift between taxonomies, so a threshold admits this many times its cap in each of them.
SLACK = 2
# The missing edges that are proposed for each edge, over all taxonomies.
USUAL_MISSING = 0.004
# The shares of sound edges that may be firmly denied or pass for paraphrases, and of right
# changes that may get a warning.
DENIED_SHARE, PARAPHRASE_SHARE, FALSE_ALARMS = 0.02, 0.002, 0.03
PLANTED_RATE, PLANTED_PRECISION = 0.05, 0.93
WRONG_CHANGES = 0.1
# These are chosen, not fitted.
CHOSEN = {"damaged": 0.02, "worse": 2.0, "accepted": 0.8, "offered": 0.02, "suggested": 0.2}


class Trial(NamedTuple):
    """One taxonomy's `rows`, each with `is_real` and a `weight`, and their `features`."""

    example: Example
    rows: pd.DataFrame
    features: pd.DataFrame


def calibrated(found: Sequence[Example], held_out: Mapping[str, Judges]) -> dict[str, Any]:
    """The fields of `Judges` that are not networks."""
    whole = [(example, held_out[example.source]) for example in found if example.history]
    edges, absent, changes = ([make(*one) for one in whole] for make in (_edges, _absent, _changes))
    rules = {
        "removed": _rule(edges),
        "gained": _rule(absent),
        "changed": _rule(changes, STIFFNESS_FOR_CHANGES),
    }

    sure, precision = _sure(pd.concat(_planted(*one) for one in whole))
    present = _scored(edges, "misplaced")
    open_pairs = [
        proposable(example.sound.taxonomy, example.sound.encoded, rows, sure / 2)
        for (example, _), rows in zip(whole, _scored(absent, "dropped"), strict=True)
    ]
    changed = pd.concat(
        one.rows.assign(score=expit(rules["changed"](one.features))) for one in changes
    )
    right, wrong = (changed["score"][changed["is_real"] == is_so] for is_so in (False, True))

    worst = (
        rows["score"].nlargest(int(SLACK * NOTES_PER_EDGE * len(rows)) + 1) for rows in present
    )
    best_absent = pd.concat(
        pairs["subtle"].nlargest(int(MISSING_PER_EDGE * len(rows)))
        for pairs, rows in zip(open_pairs, present, strict=True)
    )
    pooled = pd.concat(present)
    thresholds = Thresholds(
        sure=sure,
        likely=sure / 2,
        sure_missing=(1 + sure) / 2,
        doubtful=min(scores.min() for scores in worst),
        missing=best_absent.nlargest(int(USUAL_MISSING * len(pooled))).min(),
        change=right.quantile(1 - FALSE_ALARMS),
        change_note=right.quantile(1 - 2 * FALSE_ALARMS),
        denied=np.clip(pooled["is_a"].quantile(DENIED_SHARE), 0.2, 0.3),
        paraphrase=pooled["paraphrase"].quantile(1 - PARAPHRASE_SHARE),
        **CHOSEN,
    )
    counts = pd.concat(
        _listed(example, rows, pairs, thresholds)
        for (example, _), rows, pairs in zip(whole, present, open_pairs, strict=True)
    )
    shares = real_shares(counts) | {
        "planted": precision,
        "wrong changes": (wrong >= thresholds.change).mean(),
        "right changes": (right >= thresholds.change).mean(),
    }
    return rules | {
        "thresholds": Thresholds(*(round(float(value), 4) for value in thresholds)),
        "real_shares": {name: round(float(share), 2) for name, share in shares.items()},
    }


def _rule(trials: Sequence[Trial], stiffness: float = STIFFNESS) -> Rule:
    """Each taxonomy has its own rate of change, and the rule gets the median one.

    A common rate would let the weights explain which taxonomy was revised most, and not which edge.
    """
    sources = pd.Series([one.example.source for one in trials])
    slices, sizes = sources.map(sources.value_counts()), [len(one.rows) for one in trials]
    rates = logit([np.average(one.rows["is_real"], weights=one.rows["weight"]) for one in trials])
    rows = pd.concat(one.rows for one in trials)
    weights = rows["weight"].to_numpy() / np.repeat(slices.to_numpy(), sizes)
    loss = yes_or_no_loss(rows["is_real"].to_numpy(), weights, np.repeat(rates, sizes))
    rule = refined(Rule({}), pd.concat(one.features for one in trials), loss, stiffness)
    return rule._replace(bias=rule.bias + float(np.median(rates)))


def _scored(trials: Sequence[Trial], log_ratio: str) -> list[pd.DataFrame]:
    """Each taxonomy's rows, as scored by a rule that was fitted without its source."""
    scored = []
    for example, rows, features in trials:
        rule = _rule([one for one in trials if one.example.source != example.source])
        scored.append(with_scores(rows, log_ratio, rule(features), CHOSEN["damaged"]))
    return scored


def _listed(
    example: Example, edges: pd.DataFrame, absent: pd.DataFrame, thresholds: Thresholds
) -> pd.DataFrame:
    """Each finding whose fate is known: its `level`, whether it `is_real`, and its `source`."""
    taxonomy, encoded = example.sound.taxonomy, example.sound.encoded
    edges = with_denials(taxonomy, encoded, DictionaryCheck(encoded), edges, thresholds)
    edges, absent = with_levels(edges, thresholds), absent.assign(is_in_dictionary=False)
    missing = worth_proposing(absent, len(edges), thresholds).assign(level="missing")
    listed = pd.concat([edges, missing]).query("level != '' and weight > 0")
    return listed[["level", "is_real"]].assign(source=example.source)


def _edges(example: Example, judges: Judges) -> Trial:
    sound = example.sound
    present = sound.edges.loc[sound.edges["kind"] == "present", PAIR]
    scores = judges.ranker(sound.table.features)
    edges = judged_edges(sound.encoded, judges, sound.table, scores, present)
    fates = _with_ids(sound, edges).merge(example.history.edges.drop_duplicates(EDGE), how="left")
    edges = edges.assign(
        is_real=fates["fate"].isin(LEFT), weight=fates["fate"].map(FATE_WEIGHTS).fillna(0)
    )
    return Trial(example, edges, removal_features(sound.encoded, sound.patterns, edges))


def _planted(example: Example, judges: Judges) -> pd.DataFrame:
    """Present and planted edges, weighted as in a damaged copy."""
    sound = example.sound
    totals = {"present": 1 - PLANTED_RATE, "near": PLANTED_RATE / 2, "far": PLANTED_RATE / 2}
    edges = sound.edges[sound.edges["kind"].isin(totals)]
    features = compare(sound.encoded, sound.table, judges.ranker(sound.table.features), edges)
    weights = edges["kind"].map(pd.Series(totals) / edges["kind"].value_counts())
    return edges.assign(misplaced=judges.misplaced(features), weight=weights)


def _absent(example: Example, judges: Judges) -> Trial:
    sound = example.sound
    scores = judges.ranker(sound.table.features)
    absent = judged_absent(sound.encoded, judges, sound.patterns, sound.table, scores)
    is_real = among(_with_ids(sound, absent), example.history.gained)
    rows = absent.assign(is_real=is_real, weight=(absent["is_a"] >= ACCEPTED) * 1.0)
    return Trial(example, rows, gain_features(sound.encoded, absent))


def _changes(example: Example, judges: Judges) -> Trial:
    encoded, changed = example.changed
    edges, features, _ = judged_changes(encoded, judges, changed)
    is_wrong = edges["is_wrong"]
    odds = WRONG_CHANGES / (1 - WRONG_CHANGES) * (~is_wrong).sum() / is_wrong.sum()
    rows = edges.assign(is_real=is_wrong, weight=np.where(is_wrong, odds, 1))
    return Trial(example, rows, features)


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
