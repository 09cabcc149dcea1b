"""Cut a benchmark task from two releases of a taxonomy: its gold is what the curators did next.

    python data_prep/cut_history.py EARLIER LATER --output=history/mine

The folder gets the earlier release (taxonomy.tsv), the fate of each of its edges (edges.tsv), the
ancestors that its concepts gained (gained.tsv), and the terms that were added (new_terms.tsv) with
their parents (gold.tsv). docs/audit.md explains each.
"""

from argparse import Namespace, RawDescriptionHelpFormatter
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.cli.taxonomy_flags import add_language, add_read_flags, read_options
from taxorel_tf.formats.outputs import check_output, write_table
from taxorel_tf.formats.taxonomy import read_taxonomy
from taxorel_tf.taxonomy.graph import Graph
from taxorel_tf.taxonomy.releases import Releases

FILES = ("taxonomy", "edges", "gained", "new_terms", "gold")
# When this many children leave one parent, it is one decision about the parent, not many faults.
CHILDREN_PER_REORGANISATION = 5
TERMS_PER_PARENT, MAX_TERMS = 5, 400


def history_task(releases: Releases, seed: int = 0) -> dict[str, pd.DataFrame]:
    """A table for each of FILES. The ids are those of the earlier release."""
    concepts, parents = releases.earlier.concepts, releases.earlier_graph.parents
    rows = [
        (concept.id, concept.term, concept.definition, "|".join(concept.synonyms), parent)
        for concept, above in zip(concepts, parents, strict=True)
        for parent in [concepts[index].id for index in above] or [""]
    ]
    taxonomy = pd.DataFrame(rows, columns=["id", "term", "definition", "synonyms", "parent"])
    gained = pd.DataFrame(_gained(releases), columns=["id", "ancestor"])
    tables = taxonomy, _fates(releases), gained, *_new_terms(releases, seed)
    return dict(zip(FILES, tables, strict=True))


def _earlier_ids(releases: Releases, later: Iterable[int]) -> list[str]:
    indices = releases.earlier_index[list(later)]
    return sorted(releases.earlier.concepts[index].id for index in indices[indices >= 0])


def _fates(releases: Releases) -> pd.DataFrame:
    ids = np.array([concept.id for concept in releases.earlier.concepts])
    edges = releases.earlier_graph.edges
    child, parent = releases.later_index[edges].T
    is_known = (child >= 0) & (parent >= 0)
    has_left = is_known & ~releases.later_graph.is_under(child, parent)
    leavers = np.bincount(edges[:, 1], has_left)[edges[:, 1]]
    fates = np.select(
        [~is_known, ~has_left, leavers >= CHILDREN_PER_REORGANISATION],
        ["unknown", "kept", "reorganised"],
        "removed",
    )
    later_parents = [
        "|".join(_earlier_ids(releases, releases.later_graph.parents[index] if index >= 0 else []))
        for index in child.tolist()
    ]
    columns = {"id": ids[edges[:, 0]], "parent": ids[edges[:, 1]], "fate": fates}
    return pd.DataFrame(columns | {"later_parents": later_parents})


def _gained(releases: Releases) -> Iterator[tuple[str, str]]:
    concepts = releases.earlier.concepts
    for old, new in enumerate(releases.later_index.tolist()):
        if new >= 0:
            now = set(releases.earlier_index[list(_ancestors(releases.later_graph, new))].tolist())
            for ancestor in sorted(now - _ancestors(releases.earlier_graph, old) - {-1}):
                yield concepts[old].id, concepts[ancestor].id


def _ancestors(graph: Graph, node: int) -> set[int]:
    found, frontier = {node}, {node}
    while frontier := {up for low in frontier for up in graph.parents[low]} - found:
        found |= frontier
    return found - {node}


def _new_terms(releases: Releases, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A few for each parent, so that one batch of like terms does not decide the score."""
    terms, gold, counts = [], [], Counter[str]()
    new = np.random.default_rng(seed).permutation(np.flatnonzero(releases.earlier_index < 0))
    for index in new.tolist():
        concept = releases.later.concepts[index]
        parents = _earlier_ids(releases, releases.later_graph.parents[index])
        if parents and max(counts[parent] for parent in parents) < TERMS_PER_PARENT:
            counts.update(parents)
            # The later release may have given an earlier concept's id to another.
            key = concept.id + ("+" if concept.id in releases.earlier.indices else "")
            terms.append((key, concept.term, concept.definition))
            gold += [(key, parent) for parent in parents]
        if len(terms) == MAX_TERMS:
            break
    return (
        pd.DataFrame(sorted(terms), columns=["id", "term", "definition"]),
        pd.DataFrame(sorted(gold), columns=["id", "parent"]),
    )


def main(flags: Namespace) -> None:
    files = {name: Path(flags.output, f"{name}.tsv") for name in FILES}
    for file in files.values():
        check_output(file, [flags.earlier, flags.later])
    earlier, later = (
        read_taxonomy(file, **read_options(flags)) for file in (flags.earlier, flags.later)
    )
    for name, table in history_task(Releases(earlier, later), flags.seed).items():
        write_table(table, files[name])


if __name__ == "__main__":
    parser = Parser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("earlier", metavar="EARLIER", help="a release, in any format that is read")
    parser.add_argument("later", metavar="LATER", help="a later release")
    parser.add_argument("--output", required=True, metavar="DIR")
    parser.add_argument("--seed", type=int, default=0, help="by which the new terms are drawn")
    add_language(parser)
    add_read_flags(parser)
    run_main(main, parser)
