"""Fits the networks of `build` to a checkpoint's model, and writes its curation/build.json.

With --languages, the model keeps the English model's networks, which build better trees than any
fitted to lists in those languages. It gets one more round, which is fitted to such lists.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from build_examples import (
    Example,
    ambiguous_lists,
    as_users_have_them,
    field_lists,
    other_definitions,
    training_trees,
    trees_in,
)
from encoders import Encoders
from trees import Tree

from taxorel_tf.checkpoint import SHIPPED
from taxorel_tf.checkpoint.curation import read_curation, write_curation
from taxorel_tf.curation.build.pairs import TermPairs
from taxorel_tf.curation.build.parents import ParentOptions
from taxorel_tf.curation.build.senses import SenseOptions, listed_senses, senses_in_context
from taxorel_tf.curation.build.synonyms import likely_synonyms
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.options import NONE, best_of
from taxorel_tf.curation.features.text import as_table
from taxorel_tf.curation.learning.fitting import Rule, choice_loss, refined
from taxorel_tf.curation.learning.rounds import choose, features_after, fit_rounds, fit_yes_or_no
from taxorel_tf.curation.matrices import cosines
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.taxonomy.concepts import Concept

SETTINGS = {"units": 32, "members": 2, "epochs": 8, "decay": 0.5}
SENSE_SETTINGS = {"units": 16, "members": 2, "epochs": 20, "decay": 0.5}
LAST_SETTINGS = {"units": 16, "members": 2, "epochs": 8, "decay": 2}
_ROUNDS, _AMBIGUOUS_LISTS = 3, 140
_RULE_PENALTY, _DEPTH_COST = 100, 0.15
# A wrong join loses a concept, where a missed one only leaves two side by side.
THRESHOLDS = {"synonym": 0.75, "synonym_margin": 0.03, "root_odds": 3}
THRESHOLDS |= {"weak_score": 0.4, "weak_fit": 0.5}


def encode_all(trees: list[tuple[Tree, str]], encoders: Encoders) -> None:
    encoders.warm_up(
        sense
        for tree, language in trees
        for senses in listed_senses(tree.concepts + tree.bare().concepts, encoders(language))
        for sense in senses
    )


def sense_options(tree: Tree, encoder: Encoder) -> tuple[SenseOptions, np.ndarray]:
    """The right sense is the one that is most like the definition which the tree really has."""
    concepts = [
        *tree.concepts,
        *(replace(one, term=one.synonyms[0]) for one in tree.concepts[3::6] if one.synonyms),
    ]
    bare = [Concept(one.id, one.term) for one in concepts]
    options = SenseOptions(listed_senses(bare, encoder), encoder)
    true = [Sense(one.plain_term, one.plain_definition, "given") for one in concepts]
    rows, meaning = np.arange(len(options.child)), encoder.encode(true)["meaning"]
    alike = cosines(options.encoded.encodings["meaning"], rows, options.child, meaning)
    is_defined = np.array([bool(sense.definition) for sense in true])
    has_choice = is_defined & (np.bincount(options.child) > 1)
    return options, (alike == best_of(alike, options.child)) & has_choice[options.child]


def fit_senses(trees: list[Tree], encoder: Encoder) -> list[dict]:
    """Every second list gains a stranger, whose sense is right although it suits nothing."""
    trees, random = list(trees), np.random.default_rng(0)
    for index, other in list(enumerate(random.permutation(len(trees))))[::2]:
        trees[index] = trees[index].beside(Tree([trees[other].concepts[2]], [NONE]))
    examples, rights = zip(*(sense_options(tree, encoder) for tree in trees), strict=True)
    return fit_rounds(examples, rights, [1.0] * len(examples), _ROUNDS, **SENSE_SETTINGS)


def weighed(example: Example, encoders: Encoders) -> tuple[ParentOptions, np.ndarray, dict]:
    """The options for parents, which of them are right, and the pairs that may be synonyms."""
    tree, encoder = example.tree, encoders(example.language, example.asks_wordnet)
    terms = [*tree.concepts, *example.synonyms.values()]
    listed = listed_senses(terms, encoder)
    senses, root = senses_in_context(listed, encoder), 0 if example.has_root else NONE
    pairs = TermPairs(senses, [()] * len(terms), encoder, root)
    stands_for = np.array([*range(len(tree.parents)), *example.synonyms])
    rows, features = likely_synonyms(listed, pairs)
    features["is right"] = stands_for[pairs.child[rows]] == stands_for[pairs.parent[rows]]
    options = ParentOptions(pairs, stands_for)
    return options, np.array(tree.parents)[options.child] == options.parent, features


def weight_of(example: Example) -> float:
    """A long list counts for more than a short one, but not in proportion."""
    return (30 / len(example.tree.parents)) ** 0.4


def fit_rooted(data: Path, encoders: Encoders) -> dict:
    tables, children, rights = [], [], []
    for number, example in enumerate(field_lists(data)):
        options, is_right, _ = weighed(example, encoders)
        shares = choose(options, encoders.fitted["build"]["parents"])
        rows = np.isin(options.child, options.child[is_right])
        tables.append(as_table(features_after(options, shares))[rows])
        children.append(number << 32 | options.child[rows])
        rights.append(is_right[rows])
    loss = choice_loss(np.concatenate(children), np.concatenate(rights))
    rule = refined(Rule({"share": 1}), pd.concat(tables), loss, _RULE_PENALTY)
    weights = {name: round(weight, 4) for name, weight in rule.weights.items()}
    return {"bare_terms": {"weights": weights}, "depth_cost": _DEPTH_COST}


def thresholds_of(encoders: Encoders) -> dict[str, float]:
    return THRESHOLDS | {"same_sense": encoders.fitted["place"]["thresholds"]["same_sense"]}


def fit(checkpoint: Path, data: Path) -> dict:
    encoders = Encoders(checkpoint)
    trees = training_trees(data)
    ambiguous = list(ambiguous_lists(data, _AMBIGUOUS_LISTS))
    encode_all(trees + [(tree, "en") for tree in ambiguous], encoders)
    fitted = encoders.fitted["build"] = {"thresholds": thresholds_of(encoders)}
    defined = {id(one): one for one, own in trees if own == "en" and one.concepts[-1].definition}
    fitted["senses"] = fit_senses([*defined.values(), *ambiguous], encoders())
    examples = list(as_users_have_them(trees, other_definitions(data, trees)))
    options, rights, synonyms = zip(*(weighed(one, encoders) for one in examples), strict=True)
    fitted["synonyms"] = fit_yes_or_no(synonyms, "is right").to_json()
    weights = list(map(weight_of, examples))
    fitted["parents"] = fit_rounds(options, rights, weights, _ROUNDS, **SETTINGS)
    return fitted | {"rooted": fit_rooted(data, encoders)}


def adapt(checkpoint: Path, data: Path, languages: list[str]) -> dict:
    encoders, trees = Encoders(checkpoint), trees_in(data, languages)
    fitted = read_curation(SHIPPED)["build"] | {"thresholds": thresholds_of(encoders)}
    del fitted["rooted"]
    encoders.fitted["build"] = fitted
    encode_all(trees, encoders)
    examples = list(as_users_have_them(trees, {}))
    options, rights, _ = zip(*(weighed(one, encoders) for one in examples), strict=True)
    weights = list(map(weight_of, examples))
    rounds = fit_rounds(options, rights, weights, 1, after=fitted["parents"], **LAST_SETTINGS)
    return fitted | {"parents": rounds}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkpoint", type=Path, required=True)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--languages", nargs="+", metavar="TAG", help="of corpus/")
    flags = parser.parse_args()
    if flags.languages:
        fitted = adapt(flags.checkpoint, flags.data, flags.languages)
    else:
        fitted = fit(flags.checkpoint, flags.data)
    write_curation({"build": fitted}, flags.checkpoint)
