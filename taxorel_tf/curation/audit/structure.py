"""The faults that a taxonomy's shape and names show, without a model."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import filterfalse

import numpy as np
from numpy.typing import ArrayLike

from taxorel_tf.curation.audit.redundancy import implied_edges
from taxorel_tf.curation.audit.unknown_parents import unknown_parents
from taxorel_tf.language.text import lookup_key
from taxorel_tf.review.findings import Finding, Level
from taxorel_tf.taxonomy.concepts import Taxonomy
from taxorel_tf.taxonomy.graph import Graph

# Each round is a pass over the graph; what is left of a worse tangle shows in the next audit.
_CYCLE_ROUNDS = 10
_CYCLE_TERMS_SHOWN = 12


def structural_findings(taxonomy: Taxonomy, graph: Graph, weakness: ArrayLike) -> list[Finding]:
    """Cycles, unknown parents, duplicate terms and redundant edges.

    `weakness` has a number for each of `taxonomy.edges`. A cycle is cut where it is highest.
    """
    return [
        *_cycles(taxonomy, graph, np.nan_to_num(np.asarray(weakness, float))),
        *unknown_parents(taxonomy, graph),
        *_duplicate_terms(taxonomy, graph),
        *_redundant_edges(taxonomy, graph),
    ]


def _cycles(taxonomy: Taxonomy, graph: Graph, weakness: np.ndarray) -> Iterator[Finding]:
    """Cut the weakest edge of each tangle, and look again, as cycles may share nodes."""
    edges, concepts = taxonomy.edges, taxonomy.concepts
    uncut = edges[:, 0] != edges[:, 1]
    for node in edges[~uncut, 0].tolist():
        yield _cycle(taxonomy, [node, node])

    def order(edge: np.integer) -> tuple[float, str, str]:
        # Ids break ties, so that the order of the rows does not change what is reported.
        return weakness[edge], concepts[edges[edge, 0]].id, concepts[edges[edge, 1]].id

    for _ in range(_CYCLE_ROUNDS):
        ends = graph.components[edges]
        uncut &= ends[:, 0] == ends[:, 1]
        weakest = {ends[edge, 0]: edge for edge in sorted(np.flatnonzero(uncut), key=order)}
        if not weakest:
            return
        for edge in weakest.values():
            child, parent = edges[edge].tolist()
            yield _cycle(taxonomy, [child, *graph.path_in_cycle(parent, child)])
            uncut[edge] = False
        graph = Graph(graph.size, edges[uncut])


def _cycle(taxonomy: Taxonomy, nodes: list[int]) -> Finding:
    terms = [taxonomy.concepts[node].term for node in nodes]
    weakest = f"“{terms[0]}” under “{terms[1]}”"
    if len(terms) > _CYCLE_TERMS_SHOWN:
        terms[_CYCLE_TERMS_SHOWN - 3 : -2] = [f"({len(terms) - _CYCLE_TERMS_SHOWN + 1} more)"]
    message = f"“{terms[0]}” is under itself: {' → '.join(terms)}. The weakest edge is {weakest}."
    return Finding.about(
        taxonomy, "error", "cycle", child=nodes[0], parent=nodes[1], score=1, message=message
    )


def _duplicate_terms(taxonomy: Taxonomy, graph: Graph) -> Iterator[Finding]:
    """Compare each concept with its namesakes of lower id, which reordering does not change."""
    namesakes = defaultdict(list)
    for index, concept in enumerate(taxonomy.concepts):
        namesakes[lookup_key(concept.plain_term) or concept.term, concept.language].append(index)

    def is_filler(index: int) -> bool:
        return any(repeats_its_parent(taxonomy, graph, index, up) for up in graph.parents[index])

    for indices in namesakes.values():
        if len(indices) > 1:
            indices.sort(key=lambda index: taxonomy.concepts[index].id)
            yield from _duplicates_among([*filterfalse(is_filler, indices)], taxonomy, graph)


def _duplicates_among(indices: list[int], taxonomy: Taxonomy, graph: Graph) -> Iterator[Finding]:
    first_with: dict[Hashable, int] = {}
    for index in indices:
        concept = taxonomy.concepts[index]
        meaning = lookup_key(concept.plain_definition)
        # Sharing a parent is a sign only where no definition tells the two apart.
        traits = [meaning] if meaning else graph.parents[index]
        twins = {first_with.setdefault(trait, index) for trait in traits} - {index}
        level: Level
        if twins:
            twin = min(twins, key=lambda other: taxonomy.concepts[other].id)
            level, score = "warning", 0.9 if meaning else 0.7
            why = f"the same name and the same {'definition' if meaning else 'parent'}"
        elif index != indices[0]:
            twin, level, score = indices[0], "note", 0.1
            why = "the same name, but may mean something else"
        else:
            continue
        message = f"Another concept, “{taxonomy.concepts[twin].id}”, has {why}."
        yield Finding.about(
            taxonomy,
            level,
            "duplicate_term",
            child=index,
            parent=twin,
            score=score,
            message=message,
        )


def repeats_its_parent(taxonomy: Taxonomy, graph: Graph, child: int, parent: int) -> bool:
    """Classifications fill their levels with an only child that has its parent's name."""
    if len(graph.children[parent]) > 1:
        return False
    low, high = (lookup_key(taxonomy.concepts[index].plain_term) for index in (child, parent))
    return low == high


def _redundant_edges(taxonomy: Taxonomy, graph: Graph) -> Iterator[Finding]:
    for child, parent, through in implied_edges(graph):
        term, above, between = (taxonomy.concepts[index].term for index in (child, parent, through))
        yield Finding.about(
            taxonomy,
            "note",
            "redundant_edge",
            child=child,
            parent=parent,
            score=0.3,
            message=f"“{term}” is already under “{above}” through “{between}”.",
        )
