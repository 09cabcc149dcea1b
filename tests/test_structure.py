from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path

from taxorel_tf.curation.audit.structure import structural_findings
from taxorel_tf.taxonomy.concepts import Concept, Obsolete, Taxonomy
from taxorel_tf.taxonomy.graph import Graph

SIZE = 12
NODES = st.integers(0, SIZE - 1)
ANY_EDGES = st.lists(st.tuples(NODES, NODES), unique=True, max_size=18)
ACYCLIC_EDGES = st.lists(st.tuples(NODES, NODES), min_size=15, max_size=30).map(
    lambda pairs: sorted({(max(pair), min(pair)) for pair in pairs if pair[0] != pair[1]})
)


def numbered(edges, size=SIZE):
    concepts = [Concept(str(n), f"term {n}") for n in range(size)]
    return Taxonomy.of(concepts, [(str(child), str(parent)) for child, parent in edges])


def audit(taxonomy, kind, weakness=None):
    findings = structural_findings(
        taxonomy, Graph.of(taxonomy), weakness or [0] * len(taxonomy.edges)
    )
    return [finding for finding in findings if finding.kind == kind]


def ends(findings):
    return {(int(finding.id), int(finding.parent)) for finding in findings}


def closure(edges):
    matrix = np.zeros((SIZE, SIZE))
    for edge in edges:
        matrix[edge] = 1
    return np.isfinite(shortest_path(matrix)) & ~np.eye(SIZE, dtype=bool)


@given(ANY_EDGES | ACYCLIC_EDGES)
def test_ancestry_agrees_with_the_full_closure(edges):
    graph, expected, nodes = Graph.of(numbered(edges)), closure(edges), np.arange(SIZE)
    assert (graph.is_under(nodes[:, None], nodes) == expected).all()
    for node in range(SIZE):
        assert graph.descendants(node) == set(np.flatnonzero(expected[:, node]))


@given(ACYCLIC_EDGES)
def test_an_edge_is_redundant_if_the_others_imply_it(edges):
    expected = {edge for edge in edges if closure(set(edges) - {edge})[edge]}
    assert ends(audit(numbered(edges), "redundant_edge")) == expected


@given(ANY_EDGES)
def test_cutting_the_named_edges_leaves_no_cycle_in_any_row_order(edges):
    cut = ends(audit(numbered(edges), "cycle"))
    assert all(child == parent or closure(edges)[parent, child] for child, parent in cut)
    assert audit(numbered(set(edges) - cut), "cycle") == []
    assert ends(audit(numbered(edges[::-1]), "cycle")) == cut


def test_a_cycle_is_printed_with_its_weakest_edge():
    (cycle,) = audit(numbered([(0, 1), (1, 2), (2, 0), (3, 0)]), "cycle", [0.1, 0.6, 0.2, 0.9])
    assert (cycle.level, cycle.id, cycle.parent) == ("error", "1", "2")
    assert "term 1 → term 2 → term 0 → term 1" in cycle.message


def test_a_deep_chain_and_a_long_cycle():
    chain = [(n + 1, n) for n in range(2000)]
    assert Graph.of(numbered(chain, 2001)).levels[2000] == 2000
    assert ends(audit(numbered([*chain, (2000, 0)], 2001), "redundant_edge")) == {(2000, 0)}
    (cycle,) = audit(numbered([*chain, (0, 2000)], 2001), "cycle")
    assert len(cycle.message) < 300


@pytest.mark.parametrize(
    ("definitions", "second_parent", "level"),
    [
        (("A drink.", "a drink."), "food", "warning"),
        (("", ""), "drink", "warning"),
        (("", ""), "food", "note"),
        (("A drink.", "A meal."), "drink", "note"),
    ],
)
def test_namesakes_are_a_warning_only_if_nothing_tells_them_apart(
    definitions, second_parent, level
):
    concepts = [Concept("drink", "drink"), Concept("food", "food")]
    concepts += [Concept("b", "High-Tea", definitions[1]), Concept("a", "high tea", definitions[0])]
    taxonomy = Taxonomy.of(concepts, [("a", "drink"), ("b", second_parent)])
    (duplicate,) = audit(taxonomy, "duplicate_term")
    assert (duplicate.level, duplicate.id, duplicate.parent) == (level, "b", "a")


def test_an_only_child_may_repeat_its_parents_name():
    names = {"01": "Crops", "01.3": "Seeds", "01.30": "Seeds", "01.300": "Seeds", "01.4": "Nuts"}
    concepts = [Concept(*pair) for pair in names.items()]
    links = [("01.3", "01"), ("01.30", "01.3"), ("01.300", "01.30")]
    assert audit(Taxonomy.of(concepts, [*links, ("01.4", "01")]), "duplicate_term") == []
    (duplicate,) = audit(Taxonomy.of(concepts, [*links, ("01.4", "01.3")]), "duplicate_term")
    assert duplicate.id == "01.30"


def test_redundant_edges_are_found_across_passes(monkeypatch):
    monkeypatch.setattr("taxorel_tf.curation.audit.redundancy._BITS_PER_PASS", 3)
    edges = {(low, up) for low in range(SIZE) for up in range(low)}
    assert ends(audit(numbered(edges), "redundant_edge")) == {(a, b) for a, b in edges if a - b > 1}


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Tree", "T:1"),
        ("conifre", "T:2"),
        ("softwood", "T:2"),
        ("t:2", "T:2"),
        ("T:9", ""),  # another number is another concept
        ("free", ""),  # as near to "fret" as to "tree"
        ("larch", ""),  # would close a cycle
        ("T:7", "T:2"),
        ("T:8", "T:2"),
    ],
)
def test_an_unknown_parent_gets_its_near_spelling_or_its_replacement(written, meant):
    concepts = [Concept("T:1", "tree"), Concept("T:2", "conifer", synonyms=("softwood",))]
    concepts += [Concept("T:3", "pine"), Concept("T:4", "Larch"), Concept("T:5", "fret")]
    taxonomy = Taxonomy.of(concepts, [("T:2", "T:1"), ("T:3", written), ("T:4", "T:3")])
    obsolete = {"T:7": Obsolete("gymnosperm", ("T:2",)), "T:8": Obsolete("fir tree", ("T:7",))}
    (finding,) = audit(replace(taxonomy, obsolete=obsolete), "unknown_parent")
    assert (finding.id, finding.parent, finding.suggested_parent) == ("T:3", written, meant)
    assert ("obsolete" in finding.message) == (written in obsolete)
