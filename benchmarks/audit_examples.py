"""What the audit's judges learn from: real taxonomies, parts of them, and edges planted in both."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from audit_tasks import EDGE, History, mixed_changes, read_history, read_tsv

from taxorel_tf.curation.audit.edge_scores import BREADTH
from taxorel_tf.curation.audit.name_patterns import NamePatterns
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.candidate_table import PAIR, CandidateTable, candidate_table
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.learning.planting import wrong_parents
from taxorel_tf.formats.taxonomy import read_taxonomy
from taxorel_tf.taxonomy.concepts import Taxonomy
from taxorel_tf.taxonomy.graph import Graph
from taxorel_tf.taxonomy.releases import Releases

# Slices of one source teach much the same, so the smallest are taken, up to this many edges.
EDGES_PER_SOURCE = 5000
CHILDREN_PLANTED, DROPPED_SHARE, LIFTED_TOGETHER = 1200, 0.12, 0.3
BRANCHES_PER_TAXONOMY, BRANCH_SIZES = 6, (15, 120)
LOOSE_BRANCH_SIZE, SIBLINGS_KEPT = 350, 10


@dataclass
class Sample:
    """A taxonomy, the candidates of some of its children, and `edges` that are of interest."""

    taxonomy: Taxonomy
    encoded: EncodedTaxonomy
    patterns: NamePatterns
    table: CandidateTable
    edges: pd.DataFrame


@dataclass
class Example:
    """`sound` has edges to judge, present and planted, and `damaged` those that were dropped.

    Only a whole release has a `history`, and a copy that is `changed` by right and wrong edges.
    """

    source: str
    sound: Sample
    damaged: Sample
    history: History | None = None
    changed: tuple[EncodedTaxonomy, pd.DataFrame] | None = None


def training_histories(data: Path) -> Iterator[tuple[str, History]]:
    """Each with its source. A model has seen the answers of those that are in its corpus."""
    listed = read_tsv(data / "history/SOURCES.tsv")
    listed = listed[(listed["part"] == "train") & (listed["later release in the corpus"] == "")]
    for source, names in listed.groupby("repository")["name"]:
        histories = [read_history(data / "history/train" / name) for name in names]
        histories.sort(key=lambda history: len(history.edges))
        sizes = np.cumsum([len(history.edges) for history in histories])
        for history in histories[: max(1, np.count_nonzero(sizes <= EDGES_PER_SOURCE))]:
            yield source, history


def loose_taxonomies(data: Path, language: str) -> Iterator[tuple[str, Taxonomy]]:
    """The corpus's thesauri and product trees, of which history has none."""
    listed = read_tsv(data / "corpus/SOURCES.tsv")
    has_language = listed["languages"].str.split("|").map(lambda tags: language in tags)
    for name in listed["name"][listed["edge_kind"].str.startswith("loose") & has_language]:
        table = read_tsv(data / f"corpus/{name}.tsv.gz")
        table = table[table["language"] == language]
        table = table.assign(parent=table["parents"].str.split("|")).explode("parent")
        yield name, read_taxonomy(table[["id", "term", "definition", "parent"]])


def examples(data: Path, encoders: Mapping[str, Encoder]) -> Iterator[Example]:
    """`encoders` has one for "en", which is the language of all histories, and any for others."""
    random = np.random.default_rng(0)

    def samples(taxonomy: Taxonomy, language: str = "en") -> tuple[Sample, Sample]:
        encoder = encoders[language]
        return _sound(taxonomy, encoder, random), _damaged(taxonomy, encoder, random)

    def small_branch(taxonomy: Taxonomy) -> Taxonomy:
        return _branch(taxonomy, int(np.exp(random.uniform(*np.log(BRANCH_SIZES)))), random)

    for source, history in training_histories(data):
        taxonomy = read_taxonomy(history.taxonomy)
        changed = _changed(taxonomy, history, encoders["en"])
        yield Example(source, *samples(taxonomy), history, changed)
        for number in range(BRANCHES_PER_TAXONOMY):
            branch = small_branch(taxonomy)
            if number % 2:
                names = [replace(concept, definition="") for concept in branch.concepts]
                branch = replace(branch, concepts=names)
            yield Example(source, *samples(branch))
    for language in encoders:
        for source, taxonomy in loose_taxonomies(data, language):
            # In another language, one small branch is all that a source gives.
            branches = [small_branch(taxonomy)]
            if language == "en":
                branches += [small_branch(taxonomy), _branch(taxonomy, LOOSE_BRANCH_SIZE, random)]
            yield from (Example(source, *samples(branch, language)) for branch in branches)


def _sample(
    taxonomy: Taxonomy, encoded: EncodedTaxonomy, children: np.ndarray, edges: pd.DataFrame
) -> Sample:
    patterns = NamePatterns(encoded)
    also = patterns.pairs[patterns.pairs["is_open"]]
    if "kind" in edges:
        also = pd.concat([also, edges])
    children = encoded.graph.in_tree_order(np.unique(children))
    table = candidate_table(encoded, children, breadth=BREADTH, also=also[PAIR])
    return Sample(taxonomy, encoded, patterns, table, edges)


def _sound(taxonomy: Taxonomy, encoder: Encoder, random: np.random.Generator) -> Sample:
    encoded = EncodedTaxonomy(taxonomy, encoder)
    child, parent = encoded.up.tocoo().coords
    present = pd.DataFrame({"child": child, "parent": parent, "stands_for": parent})
    chosen = random.permutation(encoded.children)[:CHILDREN_PLANTED]
    planted = _planted(encoded, present[present["child"].isin(chosen)], random)
    sample = _sample(taxonomy, encoded, encoded.children, planted)
    # People are misled by a like name or topic, into a wrong parent or a wrong second one.
    pairs = sample.table.pairs
    alike = pairs[pairs["is_candidate"] & pairs["child"].isin(chosen)]
    alike = alike[~encoded.graph.is_under(alike["child"], alike["parent"])][PAIR]
    alike = alike.sample(frac=1, random_state=random)
    features = sample.table.features.loc[alike.index]
    is_named = features["whole parent in term"] > 0
    is_mentioned = features["whole parent in definition"] > 0

    def drawn(is_so: pd.Series | slice) -> pd.DataFrame:
        chosen = alike[is_so].drop_duplicates("child")
        return present.drop(columns="parent").merge(chosen).drop_duplicates("child")

    edges = [
        present.assign(kind="present"),
        planted,
        drawn(slice(None))[::2].assign(kind="alike"),
        drawn(slice(None))[1::2].assign(kind="second", stands_for=-1),
        drawn(is_mentioned & ~is_named)[::2].assign(kind="mentioned", stands_for=-1),
    ]
    return replace(sample, edges=pd.concat(edges, ignore_index=True))


def _damaged(taxonomy: Taxonomy, encoder: Encoder, random: np.random.Generator) -> Sample:
    """Some children lose one of several parents, or are lifted from their only one.

    They are lifted by one level or two, and often with some siblings, which then vouch for them.
    """
    graph, edges, dropped = Graph.of(taxonomy), set(map(tuple, taxonomy.edges.tolist())), {}
    for child, parent in random.permutation(graph.edges).tolist():
        group, above = [child], []
        if len(graph.parents[child]) == 1:
            if not (above := graph.parents[parent]):
                continue
            if random.random() < 0.5:
                above = graph.parents[above[0]] or above
            if random.random() < LIFTED_TOGETHER:
                siblings = [one for one in graph.children[parent] if len(graph.parents[one]) == 1]
                group += random.permutation(siblings)[: min(3, len(siblings) // 2)].tolist()
        for one in sorted(set(group).difference(dropped)):
            dropped[one] = parent
            edges.remove((one, parent))
            edges.update((one, higher) for higher in above)
        if len(dropped) >= DROPPED_SHARE * len(graph.edges):
            break
    damaged = replace(taxonomy, edges=np.array(sorted(edges)))
    lost = pd.DataFrame(dropped.items(), columns=PAIR, dtype=int)
    children = np.array([*dropped] or graph.edges[:1, 0])
    return _sample(damaged, EncodedTaxonomy(damaged, encoder), children, lost)


def _changed(
    taxonomy: Taxonomy, history: History, encoder: Encoder
) -> tuple[EncodedTaxonomy, pd.DataFrame]:
    table, changes = mixed_changes(history, seed=0)
    later = read_taxonomy(table)
    known = changes[EDGE].map(later.indices.get).set_axis(PAIR, axis=1)
    known["is_wrong"] = changes["is_wrong"].to_numpy()
    releases = Releases(taxonomy, later)
    encoded = EncodedTaxonomy(later, encoder, withheld=releases.is_added_together)
    edges = releases.changed_edges
    return encoded, edges[encoded.readable[edges[PAIR].to_numpy()].all(axis=1)].merge(known)


def _planted(
    encoded: EncodedTaxonomy, present: pd.DataFrame, random: np.random.Generator
) -> pd.DataFrame:
    edges = present[PAIR].to_numpy()
    planted = [
        present.assign(
            parent=wrong_parents(encoded.graph, edges, random, near=kind == "near"), kind=kind
        )
        for kind in ("near", "near", "far")
    ]
    trials = pd.concat(planted)
    return trials[(trials["parent"] >= 0) & encoded.readable[trials["parent"]]]


def _branch(taxonomy: Taxonomy, size: int, random: np.random.Generator) -> Taxonomy:
    """Some concepts under one node, with all that lies between; or else under the largest roots."""
    graph = Graph.of(taxonomy)
    inner = random.permutation(np.unique(graph.edges[:, 1])).tolist()
    sizes = {node: len(graph.descendants(node)) for node in inner}
    tops = [node for node in inner if sizes[node] >= size][:1]
    if not tops:
        roots = sorted((node for node in inner if not graph.parents[node]), key=sizes.get)[::-1]
        tops = roots[: 1 + np.searchsorted(np.cumsum([sizes[root] for root in roots]), size)]
    kept, frontier = set(tops), [child for top in tops for child in graph.children[top]]
    while frontier and len(kept) < size:
        if (node := frontier.pop(random.integers(len(frontier)))) not in kept:
            kept.add(node)
            frontier += random.permutation(graph.children[node])[:SIBLINGS_KEPT].tolist()
    ids = [concept.id for concept in taxonomy.concepts]
    links = [(ids[low], ids[up]) for low in sorted(kept) for up in graph.parents[low] if up in kept]
    return Taxonomy.of([taxonomy.concepts[node] for node in sorted(kept)], links)
