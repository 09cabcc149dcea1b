"""Fits all that `place` keeps in a checkpoint, and writes it to its curation/place.json.

    python benchmarks/fit_place.py --checkpoint=DIR --data=DIR [--languages en de ja] [--largest=N]

DIR has history/train, history/SOURCES.tsv and corpus/. No test data is read. The figures that are
printed come from networks that never saw the taxonomy that they are measured on.
"""

import logging
from argparse import Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
from place_examples import histories, lessons, name_pairs
from place_rows import (
    Rows,
    Tables,
    answerable,
    as_rows,
    candidate_tables,
    nesting_rows,
    ranking_rows,
)
from scipy.special import expit

import taxorel_tf
from taxorel_tf.checkpoint.curation import general_curation, write_curation
from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.synonymy import synonymy_features
from taxorel_tf.curation.learning.fitting import (
    Rule,
    choice_loss,
    log_shares,
    refined,
    yes_or_no_loss,
)
from taxorel_tf.curation.learning.network import Network, fit_network
from taxorel_tf.curation.place.ranking import SURE, blend_features, summary
from taxorel_tf.formats.outputs import write_table

FOLDS, RULE_PENALTY, FOREIGN_PENALTY = 3, 100, 10
# Of the first parents above SURE, this share must be right in every history that is held out.
SURE_PRECISION, FEWEST_SURE = 0.92, 15
# No higher, because histories with too few sure placements to count do worse than the others.
CEILINGS = (0.94, 0.93)
# The shares of real new terms that may be called foreign, or the same as a concept, by mistake.
FALSE_FOREIGN, FALSE_SAME, NESTING_PRECISION = 0.025, 0.02, 0.85
# Where the cosines of 0.2.0 lie among those of real new terms with their nearest concepts.
COSINE_QUANTILES = {"same_sense": 0.55, "synonymous": 0.9}
# Names that their context makes equal need only this share of the usual threshold.
IN_CONTEXT = 0.3
FIRST_BLEND = Rule({"network score": 0.75, "local log share": 0.25})

Scorer = TypeVar("Scorer", Network, Rule)

log = logging.getLogger("taxorel_tf")


def fit_linear_choice(rows: Rows, start: Rule) -> Rule:
    rows = answerable(rows)
    loss = choice_loss(*(rows.about[key].to_numpy() for key in ("group", "is_right", "weight")))
    return rounded(refined(start, rows.features, loss, RULE_PENALTY))


def fit_rule(lessons: Sequence[Tables]) -> Rule:
    """What each taxonomy's own ranker starts from."""
    rows = as_rows((one.present.pairs, one.present.features) for one in lessons)
    return fit_linear_choice(rows, Rule({}))


def fit_choice(rows: Rows, members: int) -> Network:
    rows = answerable(rows)
    group, is_right, weight = (
        rows.about[key].to_numpy() for key in ("group", "is_right", "weight")
    )
    return fit_network(
        rows.features,
        group,
        lambda some: choice_loss(group[some], is_right[some], weight[some]),
        members=members,
        units=48,
        epochs=8,
        decay=1.0,
    )


def fit_yes_or_no(rows: Rows, members: int) -> Network:
    is_right, weight = rows.about["is_right"].to_numpy(bool), rows.about["weight"].to_numpy()
    return fit_network(
        rows.features,
        np.arange(len(weight)),
        lambda some: yes_or_no_loss(is_right[some], weight[some], shift=0),
        units=8,
        members=members,
        decay=2.0,
    )


def fit_logistic(rows: Rows, _members: int) -> Rule:
    """With so few taxonomies to learn from, a network does worse on the next one."""
    loss = yes_or_no_loss(rows.about["is_right"].to_numpy(bool), np.ones(len(rows.about)), shift=0)
    return rounded(refined(Rule({}), rows.features, loss, FOREIGN_PENALTY))


def rounded(rule: Rule) -> Rule:
    return Rule(
        {name: round(value, 3) for name, value in rule.weights.items()}, round(rule.bias, 3)
    )


def cross_fitted(fit: Callable[[Rows, int], Scorer], rows: Rows) -> tuple[Scorer, np.ndarray]:
    """One fitted on all rows, and each row's score from one that never saw its family."""
    folds, scores = pd.factorize(rows.about["family"])[0] % FOLDS, np.zeros(len(rows.about))
    for fold in range(FOLDS):
        scores[folds == fold] = fit(rows[folds != fold], 1)(rows.features[folds == fold])
    return fit(rows, 3), scores


def fit_ranking(rows: Rows) -> tuple[Network, Rule, Rows]:
    """The network, the blend, and for each term its first parent and a summary of the others."""
    network, scores = cross_fitted(fit_choice, rows)
    is_asked = (rows.about["kind"] != "present").to_numpy()
    about, features = rows.about[is_asked], rows.features[is_asked]
    parts = Rows(about, blend_features(scores[is_asked], features))
    blend = fit_linear_choice(parts, FIRST_BLEND)
    group, scores = about["group"].to_numpy(), blend(parts.features)
    ranks = pd.Series(scores, about.index).groupby(group).rank("first", ascending=False)
    reciprocal = (about["is_right"] * (ranks <= 10) / ranks).groupby(group).transform("max")
    about = about.assign(reciprocal=reciprocal, share=np.exp(log_shares(scores, group)))
    return network, blend, Rows(about[ranks == 1], summary(group, features, scores))


def chances(first: pd.DataFrame, ceiling: float) -> pd.Series:
    return (ceiling * first["share"]).clip(upper=first["reliability"])


def fit_ceiling(first: pd.DataFrame) -> float:
    """The highest at which the sure placements are right often enough in every history."""
    for ceiling in CEILINGS:
        sure = first[(chances(first, ceiling) > SURE) & (first["kind"] == "new")]
        right = sure.groupby("name")["is_right"].agg(["mean", "size"])
        if (right["mean"] >= SURE_PRECISION)[right["size"] >= FEWEST_SURE].all():
            break
    return ceiling


def fit_foreign(terms: Rows) -> tuple[Rule, float, np.ndarray]:
    """The rule, its threshold, and whether each term is called foreign."""
    is_foreign = (terms.about["kind"] == "foreign").to_numpy()
    rule, odds = cross_fitted(
        fit_logistic, Rows(terms.about.assign(is_right=is_foreign), terms.features)
    )
    threshold = np.quantile(expit(odds[~is_foreign]), 1 - FALSE_FOREIGN)
    return rule, threshold, expit(odds) >= threshold


def fit_same_name(
    synonyms: pd.DataFrame, ranked: pd.DataFrame, encoder: Encoder
) -> tuple[Network, float]:
    """The real new terms' nearest concepts are counter-examples, and set the threshold."""
    near = ranked[ranked["kind"] == "new"].dropna(subset="near_term")
    near = near[near["group"] % 3 == 0].assign(name=near["term"], other=near["near_term"])
    about = pd.concat(
        [synonyms.rename(columns={"is_same": "is_right"}), near.assign(is_right=False)],
        ignore_index=True,
    )
    # Half are judged without WordNet, as defined terms and those of other languages are.
    may_look_up = pd.factorize(about["name"])[0] % 2 == 0
    features = synonymy_features(*about[["name", "other"]].T.to_numpy(), encoder, may_look_up)
    network, scores = cross_fitted(fit_yes_or_no, Rows(about.assign(weight=1.0), features))
    same = pd.Series(expit(scores))
    threshold = same.groupby(about["group"]).max().quantile(1 - FALSE_SAME)
    log.info("Synonyms found: %.2f", (same[about["is_right"]] >= threshold).mean())
    return network, threshold


def fit_nesting(rows: Rows) -> tuple[Network, float]:
    """The threshold is the lowest at which proposals are right often enough."""
    network, scores = cross_fitted(fit_yes_or_no, rows)
    order = np.argsort(-scores)
    hits = np.cumsum(rows.about["is_right"].to_numpy()[order])
    last = np.flatnonzero(hits / np.arange(1, len(hits) + 1) >= NESTING_PRECISION).max(initial=0)
    log.info("Children found for new parents: %d of %d", hits[last], hits[-1])
    return network, max(0.5, expit(scores[order[last]]))


def measures(outcomes: pd.DataFrame) -> pd.DataFrame:
    new, foreign = (outcomes[outcomes["kind"] == kind] for kind in ("new", "foreign"))
    is_sure, by_name = new["chance"] > SURE, new.groupby("name")
    columns = {
        "MRR@10": by_name["reciprocal"].mean(),
        "first right": by_name["is_right"].mean(),
        "mean score": by_name["chance"].mean(),
        "sure": is_sure.groupby(new["name"]).mean(),
        "sure and right": new[is_sure].groupby("name")["is_right"].mean(),
        "called foreign": by_name["is_foreign"].mean(),
        "foreign found": foreign.groupby("name")["is_foreign"].mean(),
    }
    return pd.DataFrame(columns).round(3).reset_index(names="task")


def main(flags: Namespace) -> None:
    model, released = taxorel_tf.load(flags.checkpoint), general_curation()["place"]
    encoders = {tag: Encoder(model.for_inputs(language=tag)) for tag in {"en", *flags.languages}}
    encoder = encoders["en"]
    tasks = [one for one in histories(flags.data) if len(one[2].taxonomy.concepts) <= flags.largest]
    random, thresholds = np.random.default_rng(0), dict(released["thresholds"])
    tables = [
        candidate_tables(one, encoders[one.language])
        for one in lessons(tasks, flags.data, flags.languages, random)
    ]
    rule = Rule(**released["ranker"]) if flags.as_released else fit_rule(tables)
    rows = ranking_rows(tables, rule)
    del tables
    network, blend, terms = fit_ranking(rows)
    thresholds["ceiling"] = fit_ceiling(terms.about)
    foreign, thresholds["foreign"], is_foreign = fit_foreign(terms)
    synonyms = name_pairs(flags.data, random)
    same_name, thresholds["same_name"] = fit_same_name(synonyms, rows.about, encoder)
    thresholds["same_in_context"] = IN_CONTEXT * thresholds["same_name"]
    nesting, thresholds["nested"] = fit_nesting(nesting_rows(tasks, encoder, random))
    if not flags.as_released:
        is_real = (terms.about["kind"] == "new").to_numpy()
        nearest = terms.features["highest cosine"][
            is_real & (terms.features["term has a definition"] > 0)
        ]
        thresholds |= {name: nearest.quantile(share) for name, share in COSINE_QUANTILES.items()}
    fitted = {
        "thresholds": {name: round(float(value), 3) for name, value in thresholds.items()},
        "ranker": rule._asdict(),
        "network": network.to_json(),
        "blend": blend._asdict(),
        "foreign": foreign._asdict(),
        "same_name": same_name.to_json(),
        "nesting": nesting.to_json(),
    }
    write_curation({"place": fitted}, flags.output or flags.checkpoint)
    chance = chances(terms.about, thresholds["ceiling"])
    write_table(measures(terms.about.assign(chance=chance, is_foreign=is_foreign)), None)


if __name__ == "__main__":
    parser = Parser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("--checkpoint", required=True, type=Path, metavar="DIR")
    parser.add_argument("--data", required=True, type=Path, metavar="DIR")
    parser.add_argument("--languages", nargs="+", default=["en"], metavar="TAG", help="of corpus/")
    parser.add_argument(
        "--largest", type=int, default=10**6, metavar="N", help="skip histories of more concepts"
    )
    parser.add_argument("--output", type=Path, metavar="DIR", help="gets curation/ instead")
    parser.add_argument(
        "--as_released",
        action="store_true",
        help="keep the starting rule and cosines of 0.2.0, as checkpoint/format_1/place.json does",
    )
    run_main(main, parser)
