"""Names with no definition are checked against the hypernyms of the miniature WordNet."""

import numpy as np
import pandas as pd
import pytest

import taxorel_tf
from taxorel_tf.checkpoint import SHIPPED
from taxorel_tf.curation.encodings import Encoder

KINDS = {
    "organism": "animal plant",
    "animal": "mammal bird fish",
    "mammal": "cat dog bat",
    "bird": "owl wren",
    "fish": "trout carp",
    "plant": "oak tulip",
}


@pytest.fixture
def audit(wordnet, monkeypatch):
    def audit(*more, is_a=0.9, kinds=KINDS, base=False):
        monkeypatch.setattr(Encoder, "is_a_by_name", lambda _, *, x, y: np.full(len(x), is_a))
        rows = [("organism", "", "")]
        rows += [(low, up, "") for up, lows in kinds.items() for low in lows.split()]
        earlier, later = (
            pd.DataFrame(part, columns=["term", "parent", "definition"])
            for part in (rows, [*rows, *((*row, "")[:3] for row in more)])
        )
        findings = taxorel_tf.audit(
            later, base=earlier if base else None, checkpoint=SHIPPED, language="en"
        )
        return findings.set_index("term")

    return audit


def by_wordnet(findings):
    found = findings[findings["message"].str.contains("WordNet")]
    return found["suggested_parent"].to_dict()


FULL = {**KINDS, "bird": "owl wren owls"}


@pytest.mark.parametrize("base", [False, True])
def test_a_kind_of_a_neighbouring_class_is_listed_with_that_class(audit, base):
    findings = audit(("mouse (raw)", "bird"), kinds=FULL, base=base)
    assert by_wordnet(findings) == {"mouse (raw)": "mammal"}


def test_a_class_of_few_known_kinds_is_not_held_to_the_dictionary(audit):
    assert by_wordnet(audit(("mouse", "bird"))) == {}


def test_neither_is_a_concept_with_a_definition_nor_a_parent_that_the_model_denies(audit):
    assert by_wordnet(audit(("mouse", "bird", "A small grey bird."), kinds=FULL)) == {}
    assert by_wordnet(audit(("mouse", "bird"), kinds=FULL, is_a=0.1)) == {}


@pytest.mark.parametrize("term", ["mouse", "flowermouse"])
def test_a_parent_that_is_too_general_gets_the_lower_class(audit, term):
    kinds = {**KINDS, "mammal": "cat dog bat" + " mouse" * (term != "mouse")}
    findings = audit((term, "organism"), kinds=kinds)
    missing = findings[findings["kind"] == "missing_edge"]
    assert missing["replaces"][term] == "organism"
    assert missing["parent"][term] in ("mammal", "mouse", "cat")
