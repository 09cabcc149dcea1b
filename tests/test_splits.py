from random import Random

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from taxorel_tf import TaxorelError
from taxorel_tf.datasets.frequent_edges import FrequentEdges
from taxorel_tf.datasets.negatives import may_be_negative, one_to_eight, unrelated_pairs
from taxorel_tf.datasets.splits import (
    lexical_split,
    random_split,
    sample_with_inverses,
    sized_lexical_split,
)
from taxorel_tf.language.text import lookup_key

TERMS = st.sampled_from(["oak tree", "Oak_Tree", "كتاب", "کتاب", "nan", *"abcdefgh"])
TABLES = st.lists(st.tuples(TERMS, TERMS, st.sampled_from(["yes", "no"])), min_size=1, max_size=60)
SEEDS = st.integers(0, 1000)
LETTERS = "abcdefghijkl"
EDGES = st.lists(st.permutations(LETTERS).map(lambda order: order[:2]), min_size=1, max_size=25)


def table(rows):
    return pd.DataFrame(rows, columns=["x", "y", "label"])


def keys(part):
    return list(zip(map(lookup_key, part["x"]), map(lookup_key, part["y"]), strict=True))


def are_disjoint(sets):
    return sum(map(len, sets)) == len(set().union(*sets))


def reachable(edges):
    paths = {(x, y) for x, y in edges}
    for middle in LETTERS:
        paths |= {(x, y) for x, a in paths if a == middle for b, y in paths if b == middle}
    return paths


@given(TABLES, SEEDS, st.booleans())
def test_random_split_puts_each_row_and_each_pair_on_one_side(rows, seed, together):
    split = random_split(table(rows), seed=seed, inverses_together=together)
    assert sorted(row for part in split.values() for row in part.index) == list(range(len(rows)))
    group = frozenset if together else tuple
    assert are_disjoint([set(map(group, keys(part))) for part in split.values()])


@given(TABLES, SEEDS)
def test_lexical_split_shares_no_term_however_it_is_spelt(rows, seed):
    split = lexical_split(table(rows), seed=seed)
    assert are_disjoint([{term for pair in keys(part) for term in pair} for part in split.values()])


@pytest.mark.parametrize("split", [random_split, lexical_split])
def test_the_seed_decides_a_split(split):
    pairs = table([(f"x{n}", f"y{n % 40}", "yes") for n in range(400)])
    first, again, other = (split(pairs, seed=seed)["test"] for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


def test_random_split_is_14_to_5_to_1():
    split = random_split(table([(f"x{n}", "y", "yes") for n in range(200)]), seed=0)
    assert {name: len(part) for name, part in split.items()} == {
        "train": 140,
        "test": 50,
        "val": 10,
    }


@pytest.mark.parametrize("seed", range(5))
def test_lexical_split_leaves_both_classes_everywhere_when_five_terms_hold_all_positives(seed):
    rows = [(f"t{n}", f"hub{n % 5}", "yes") for n in range(200)]
    rows += [(f"t{n}", f"t{(n + step) % 200}", "no") for n in range(200) for step in range(1, 9)]
    for part in lexical_split(table(rows), seed=seed).values():
        assert set(part["label"]) == {"yes", "no"}


@given(SEEDS, st.integers(1, 120))
def test_a_sample_keeps_inverses(seed, size):
    rows = [(f"x{n}", "y", "hypernym") for n in range(50)]
    pairs = table(rows + [(y, x, "hyponym") for x, y, _ in rows])
    sample = set(keys(sample_with_inverses(pairs, size=size, seed=seed)))
    assert abs(len(sample) - min(size, 100)) <= 1
    assert sample == {(y, x) for x, y in sample}


@given(EDGES)
def test_frequent_edges_entail_exactly_their_transitive_closure(edges):
    graph = FrequentEdges(edges, "edges")
    found = {(x, y) for x in LETTERS for y in LETTERS if x != y and graph.entails(x, y)}
    assert found == {(x, y) for x, y in reachable(edges) if x != y}


@given(EDGES, SEEDS)
def test_random_negatives_are_the_pairs_with_no_path_either_way(edges, seed):
    authorities, paths = [FrequentEdges(edges, "edges").entails], reachable(edges)
    drawn = unrelated_pairs(LETTERS, authorities, draws=1000, random=Random(seed))
    assert sorted(drawn) == [
        (x, y) for x in LETTERS for y in LETTERS if x != y and not {(x, y), (y, x)} & paths
    ]


@given(st.integers(1, 20), st.integers(8, 200), st.integers(9, 300))
def test_the_mix_is_one_to_eight_whichever_kind_runs_short(positives, negatives, size):
    pairs = one_to_eight(
        [(spell(f"p{n}"), "y") for n in range(positives) for spell in (str.lower, str.upper)],
        [(f"n{n}", "y") for n in range(negatives)],
        size=size,
        source="pairs",
    )
    count = min(positives, negatives // 8, size // 9)
    assert pairs["label"].value_counts().to_dict() == {"is_a": count, "not_is_a": 8 * count}
    assert len(set(keys(pairs))) == len(pairs)


@pytest.mark.parametrize(
    ("x", "y", "allowed"),
    [("Oak", "oak", False), ("oak tree", "tree", False), ("cloak", "oak", True), ("_", "a", False)],
)
def test_spelling_alone_rules_out_some_negatives(x, y, allowed):
    assert may_be_negative(x, y, []) is allowed


def test_a_lexical_split_of_given_sizes_has_them_or_is_refused():
    pairs = table([(f"x{x}", f"y{y}", "ab"[x % 2]) for x in range(60) for y in range(60)])
    split = sized_lexical_split(pairs, seed=0, sizes=(150, 130, 20))
    assert {name: len(part) for name, part in split.items()} == {
        "train": 150,
        "test": 130,
        "val": 20,
    }
    terms = [{*part["x"], *part["y"]} for part in split.values()]
    assert len(set.union(*terms)) == sum(map(len, terms))
    with pytest.raises(TaxorelError, match=r"leaves \d+ pairs for train, not 1500"):
        sized_lexical_split(pairs, seed=0, sizes=(1500, 1300, 200))
