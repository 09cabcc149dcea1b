"""The faults that a taxonomy's shape and names show, without a model."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from taxorel_tf.language.text import lookup_key
from taxorel_tf.review.findings import Finding, Level
from taxorel_tf.taxonomy.concepts import Taxonomy
from taxorel_tf.taxonomy.graph import Graph

# Each round is a pass over the graph; what is left of a worse tangle shows in the next audit.
_CYCLE_ROUNDS = 10
_CYCLE_TERMS_SHOWN = 12


def structural_findings(taxonomy: Taxonomy, doubt: ArrayLike) -> list[Finding]:
    """Cycles, unknown parents, duplicate terms, orphans and redundant edges.

    `doubt` has a figure for each of `taxonomy.edges`, higher for a more doubtful one.
    """
    graph = Graph.of(taxonomy)
    return [
        *_cycles(taxonomy, graph, np.nan_to_num(np.asarray(doubt, float))),
        *_unknown_parents(taxonomy),
        *_duplicate_terms(taxonomy, graph),
        *_orphans(taxonomy),
        *_redundant_edges(taxonomy, graph),
    ]


def _cycles(taxonomy: Taxonomy, graph: Graph, doubt: np.ndarray) -> Iterator[Finding]:
    """Cut the weakest edge of each tangle, and look again, as cycles may share nodes."""
    edges, concepts = taxonomy.edges, taxonomy.concepts
    uncut = edges[:, 0] != edges[:, 1]
    for node in edges[~uncut, 0].tolist():
        yield _cycle(taxonomy, [node, node])

    def weakness(edge: np.integer) -> tuple[float, str, str]:
        # Ids break ties, so that the order of the rows does not change what is reported.
        return doubt[edge], concepts[edges[edge, 0]].id, concepts[edges[edge, 1]].id

    for _ in range(_CYCLE_ROUNDS):
        ends = graph.components[edges]
        uncut &= ends[:, 0] == ends[:, 1]
        weakest = {ends[edge, 0]: edge for edge in sorted(np.flatnonzero(uncut), key=weakness)}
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


def _unknown_parents(taxonomy: Taxonomy) -> Iterator[Finding]:
    if not taxonomy.unknown_parents:
        return
    spelled_alike = defaultdict(set)
    for concept in taxonomy.concepts:
        for name in (concept.id, concept.term):
            spelled_alike[lookup_key(name)].add(concept)
    for place, parent in taxonomy.unknown_parents:
        child = taxonomy.concepts[place]
        message = f"The parent “{parent}” is not in the file, or is obsolete."
        alike = spelled_alike[lookup_key(parent)]
        meant_id = meant_term = ""
        if len(alike) == 1 and child not in alike:
            (meant,) = alike
            meant_id, meant_term = meant.id, meant.term
            message += f" It may mean “{meant.term}”, whose id is “{meant.id}”."
        yield Finding(
            "error",
            "unknown_parent",
            child.id,
            child.term,
            parent,
            score=1.0,
            suggested_parent=meant_id,
            suggested_parent_term=meant_term,
            message=message,
        )


def _duplicate_terms(taxonomy: Taxonomy, graph: Graph) -> Iterator[Finding]:
    """Compare each concept with its namesakes of lower id, which reordering does not change."""
    namesakes = defaultdict(list)
    for place, concept in enumerate(taxonomy.concepts):
        namesakes[lookup_key(concept.plain_term) or concept.term, concept.language].append(place)
    for places in namesakes.values():
        if len(places) > 1:
            places.sort(key=lambda place: taxonomy.concepts[place].id)
            yield from _duplicates_among(places, taxonomy, graph)


def _duplicates_among(places: list[int], taxonomy: Taxonomy, graph: Graph) -> Iterator[Finding]:
    first_with: dict[Hashable, int] = {}
    for place in places:
        concept = taxonomy.concepts[place]
        meaning = lookup_key(concept.plain_definition)
        # Sharing a parent is a sign only where no definition tells the two apart.
        traits = [meaning] if meaning else graph.parents[place]
        twins = {first_with.setdefault(trait, place) for trait in traits} - {place}
        level: Level
        if twins:
            twin = min(twins, key=lambda other: taxonomy.concepts[other].id)
            level, score = "warning", 0.9 if meaning else 0.7
            why = f"the same name and the same {'definition' if meaning else 'parent'}"
        elif place != places[0]:
            twin, level, score = places[0], "note", 0.1
            why = "the same name, but may mean something else"
        else:
            continue
        message = f"Another concept, “{taxonomy.concepts[twin].id}”, has {why}."
        yield Finding.about(
            taxonomy,
            level,
            "duplicate_term",
            child=place,
            parent=twin,
            score=score,
            message=message,
        )


def _orphans(taxonomy: Taxonomy) -> Iterator[Finding]:
    linked = [*taxonomy.edges.ravel(), *(child for child, _ in taxonomy.unknown_parents)]
    for place in np.setdiff1d(np.arange(len(taxonomy.concepts)), linked).tolist():
        message = f"“{taxonomy.concepts[place].term}” has no parent and no children."
        yield Finding.about(taxonomy, "warning", "orphan", child=place, score=0.5, message=message)


def _redundant_edges(taxonomy: Taxonomy, graph: Graph) -> Iterator[Finding]:
    """Edges that another parent implies. A path round a cycle does not count."""
    component = graph.components
    for child, all_parents in enumerate(graph.parents):
        if len(all_parents) < 2:
            continue
        parents = np.array([up for up in all_parents if component[up] != component[child]], int)
        for parent in parents.tolist():
            if len(graph.children[parent]) < 2:
                continue
            deeper = parents[graph.levels[parents] > graph.levels[parent]]
            if len(deeper) and (is_between := graph.is_under(deeper, parent)).any():
                term, above, between = (
                    taxonomy.concepts[place].term
                    for place in (child, parent, deeper[is_between.argmax()])
                )
                yield Finding.about(
                    taxonomy,
                    "note",
                    "redundant_edge",
                    child=child,
                    parent=parent,
                    score=0.3,
                    message=f"“{term}” is already under “{above}” through “{between}”.",
                )
