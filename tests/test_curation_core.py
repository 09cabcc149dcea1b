"""The searches, bags of words, planted edges and learners under audit, place and rank."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from taxorel_tf.curation.candidates.search import VectorIndex, WordIndex, nearest
from taxorel_tf.curation.features.wording import Wording
from taxorel_tf.curation.learning.fitting import Rule, choice_loss, refined, yes_or_no_loss
from taxorel_tf.curation.learning.network import Network, fit_network
from taxorel_tf.curation.learning.planting import wrong_parents
from taxorel_tf.curation.matrices import paired, unit
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.language.rules import Language
from taxorel_tf.taxonomy.graph import Graph


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("keys", [3, 700, 40_003])
def test_nearest_agrees_with_sorting(random, keys):
    queries, keys = random.normal(size=(9, 4)), random.normal(size=(keys, 4))
    expected = np.argsort(-queries @ keys.T)[:, :5]
    found = nearest(queries, keys, 5).indices.reshape(expected.shape)
    assert (np.sort(found) == np.sort(expected)).all()


def test_a_large_index_finds_nearly_all_matches_with_their_true_scores(random):
    topics = random.normal(size=(300, 24))
    keys = unit(topics[random.integers(300, size=20_000)] + 0.6 * random.normal(size=(20_000, 24)))
    found = VectorIndex(keys).nearest(keys[:100], 10)
    assert (found * nearest(keys[:100], keys, 10)).nnz >= 970
    rows, columns = found.tocoo().coords
    assert found.data == pytest.approx(paired(keys[rows], keys[columns]), abs=1e-5)


def test_a_large_index_of_one_repeated_vector_still_answers():
    keys = unit(np.ones((20_000, 4), np.float32))
    assert VectorIndex(keys).nearest(keys[:3], 5).sum(axis=1) == pytest.approx([5] * 3)


def test_a_word_that_nearly_every_key_has_finds_none_of_them():
    bags = np.zeros((3000, 2))
    bags[:, 0], bags[7, 1] = 1, 1
    found = WordIndex(sparse.csr_array(bags)).nearest(sparse.csr_array([[1.0, 1.0]]), 5)
    assert found.indices.tolist() == [7]


def test_wording_matches_plurals_and_phrases_within_one_text():
    texts = [
        ("fruit tree", "?"),
        ("pear", "One of the Fruit-Trees."),
        ("fruit", "Tree produce, as on a fruit"),
        ("oak", "Tree " + "that is very old " * 3 + "but no fruit tree"),
    ]
    wording = Wording([Sense(*text, "given") for text in texts], len(texts))
    name = wording.shares[[0] * 4]
    assert (paired(name, wording.in_definition) > 0.999).tolist() == [False, True, False, True]
    assert (paired(name, wording.early_in_definition) > 0.999).tolist() == [0, 1, 0, 0]
    assert paired(wording.definition, wording.definition) == pytest.approx([0, 1, 1, 1])


def test_a_near_wrong_parent_is_an_unrelated_inner_node_within_three_steps(random):
    graph = Graph(63, np.array([[node, (node - 1) // 2] for node in range(1, 63)]))
    found = wrong_parents(graph, np.array([[31, 15]] * 200), random, near=True)
    assert set(found) - {-1} == {16, 8}


def test_a_judge_is_a_logistic_regression(random):
    features = pd.DataFrame(random.normal(size=(2000, 2)) * [1, 9], columns=["a", "b"])
    is_yes = (features @ [2, -0.1] + random.logistic(size=2000) > 1).to_numpy()
    weights = random.random(2000)
    far_off = Rule({"a": -20.0})
    rule = refined(far_off, features, yes_or_no_loss(is_yes, weights, shift=0.5), penalty=1e-3)
    expected = LogisticRegression(C=1e6).fit(features, is_yes, weights).decision_function(features)
    assert rule(features) + 0.5 == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize(("children", "weight"), [(2, 1), (4000, -2)])
def test_a_ranker_departs_from_its_rule_as_far_as_its_examples_warrant(random, children, weight):
    values = random.normal(size=(children, 5))
    chosen = (-2 * values + random.gumbel(size=values.shape)).argmax(axis=1)
    loss = choice_loss(np.arange(children).repeat(5), np.eye(5, dtype=bool)[chosen].ravel())
    rule = refined(Rule({"a": 1.0}), pd.DataFrame({"a": values.ravel()}), loss, penalty=20)
    assert rule.weights["a"] == pytest.approx(weight, abs=0.3)


@pytest.mark.parametrize(
    ("tag", "term", "parent", "other"),
    [
        ("de", "Hundebetten", "Bett", "Hunde"),
        ("fi", "Koiranlelut", "Lelut", "Koirat"),
        ("fr", "Lits pour chiens", "Lit", "Chiens"),
        ("ja", "猫用のおもちゃ", "おもちゃ", "猫"),
        ("zh", "儿童玩具", "玩具", "儿童"),
    ],
)
def test_wording_finds_the_parent_and_the_head_in_other_languages(tag, term, parent, other):
    wording = Wording(
        [Sense(one, one, "term") for one in (term, parent, other)], 3, Language.of(tag)
    )
    assert paired(wording.shares[[1]], wording.in_term[[0]]) == pytest.approx([1])
    assert wording.heads[0] == wording.heads[1] != wording.heads[2]


def test_a_network_learns_what_no_linear_rule_can_and_survives_json(random):
    values = random.normal(size=(3000, 2))
    features, is_yes = pd.DataFrame(values, columns=["a", "b"]), values.prod(axis=1) > 0
    network = fit_network(
        features,
        np.arange(len(values)),
        lambda rows: yes_or_no_loss(is_yes[rows], np.ones(len(rows)), shift=0),
        members=2,
    )
    assert ((network(features) > 0) == is_yes).mean() > 0.9
    stored = Network.from_json(json.loads(json.dumps(network.to_json())))
    assert stored(features[["b", "a"]]) == pytest.approx(network(features), abs=0.02)
