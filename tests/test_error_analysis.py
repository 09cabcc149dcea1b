"""Error analysis, on a stand-in classifier whose every answer is known in advance."""

import numpy as np
import pytest

import taxorel_tf
from taxorel_tf.models.interface import Classified


class SaysIsAWhenMentioned:
    max_senses = 1

    def classify(self, pairs):
        senses = pairs.senses
        says = [
            senses[y].term in senses[x].definition for x, y in zip(pairs.x, pairs.y, strict=True)
        ]
        # The example's labels: has_kind, is_a, sibling, unrelated.
        return Classified(np.array([[0, 0.9, 0, 0.1] if yes else [0, 0.2, 0, 0.8] for yes in says]))


@pytest.fixture
def model(trained, wordnet):
    glossary = {"grove": "a cluster of oak trunks", "wood": "a place with oak and pine"}
    model = taxorel_tf.load(
        trained("siamese").folder, dictionary=taxorel_tf.Dictionary(glossary=glossary)
    )
    model.classifier = SaysIsAWhenMentioned()
    return model


PAIRS = [
    ("oak", "tree", "hyper"),
    ("paw", "cat", "mero"),
    ("bat", "club", "hyper"),
    ("zorble", "tree", "hyper"),
    ("grove", "oak", "random"),
    ("wood", "pine", "random"),
    ("cat", "animal", "hyper"),
    ("curb", "hinder", "hyper"),
    ("hinder", "curb", "random"),
]


def test_errors_are_grouped_by_kind_commonest_first(model):
    errors = taxorel_tf.analyze(PAIRS, checkpoint=model, positive="hyper")
    assert list(zip(errors["kind"], errors["x"], strict=True)) == [
        ("misleading_phrase", "grove"),
        ("misleading_phrase", "wood"),
        ("no_definition", "zorble"),
        ("other_relation", "paw"),
        ("reversed", "hinder"),
        ("unexplained", "cat"),
        ("wrong_sense", "bat"),
    ]
    assert errors["phrase"][:2].tolist() == ["of oak trunks", "and pine"]
    assert errors["better_definition"][6] == "a club for hitting a ball"


def test_a_right_answer_shows_the_phrase_that_it_rests_on(model):
    assert taxorel_tf.analyze(PAIRS[:1], checkpoint=model, positive="hyper").empty
    [row] = taxorel_tf.analyze(
        PAIRS[:1], checkpoint=model, positive="hyper", all_pairs=True
    ).itertuples()
    assert (row.kind, row.phrase, row.phrase_side) == ("correct", "a tree", "x")
    assert row.change_without_phrase == pytest.approx(-0.7)
