"""The time and memory of checking a change, and of auditing graphs of awkward shapes.

    python benchmarks/audit_speed.py --taxonomy=FILE [--shapes]

FILE is a table with `id`, `term`, `definition` and `parent`. It is audited with nothing cached, and
then again, and then checked against a copy in which 20 edges were moved. --shapes also gives its
concepts other edges: one with very many parents, and a dense graph. Each is a whole process.
"""

import tempfile
from argparse import Namespace, RawDescriptionHelpFormatter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from audit_tasks import planted_parents, read_tsv
from processes import TAXOREL, timed

from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.formats.outputs import write_table
from taxorel_tf.formats.taxonomy import read_taxonomy

CHANGED_EDGES, DENSE_CONCEPTS, DENSE_EDGES = 20, 2000, 100_000


def with_moves(table: pd.DataFrame) -> pd.DataFrame:
    random = np.random.default_rng(0)
    edges = table[table["parent"] != ""].sample(CHANGED_EDGES, random_state=random)
    moved = planted_parents(read_taxonomy(table), edges, random)
    return pd.concat([table.drop(moved.index), moved[table.columns]])


def shapes(table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    concepts = table.drop(columns="parent").drop_duplicates("id")
    ids = concepts["id"].to_numpy()

    def joined(children: np.ndarray, parents: np.ndarray) -> pd.DataFrame:
        edges = {"id": ids[np.r_[0, children]], "parent": ["", *ids[parents]]}
        return concepts.merge(pd.DataFrame(edges))

    for count in (300, 3000):
        middle = np.arange(2, count + 2)
        ends = np.r_[middle, np.ones_like(middle)], np.r_[np.zeros_like(middle), middle]
        yield f"one concept with {count} parents", joined(*ends)
    pairs = np.column_stack(np.tril_indices(DENSE_CONCEPTS, -1))
    dense = np.random.default_rng(0).permutation(pairs)[:DENSE_EDGES]
    yield f"a dense graph of {DENSE_EDGES} edges", joined(*np.r_[dense, pairs[pairs[:, 1] == 0]].T)


def main(flags: Namespace) -> None:
    table, rows = read_tsv(Path(flags.taxonomy)), []
    with tempfile.TemporaryDirectory() as folder:

        def measure(name: str, taxonomy: pd.DataFrame, *options: str) -> None:
            write_table(taxonomy, file := Path(folder, "taxonomy.tsv"))
            command = *TAXOREL, "audit", file, f"--output={folder}/findings.tsv", *options
            run = timed(*command, environment={"TAXOREL_CACHE": folder})
            rows.append((name, run.seconds, run.peak_mb))

        measure("whole, nothing cached", table)
        measure("whole, encodings cached", table)
        measure(f"{CHANGED_EDGES} moved edges", with_moves(table), f"--base={flags.taxonomy}")
        for name, taxonomy in shapes(table) if flags.shapes else ():
            measure(name, taxonomy)
    write_table(pd.DataFrame(rows, columns=["audit", "seconds", "peak MB"]), None)


if __name__ == "__main__":
    parser = Parser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("--taxonomy", required=True, metavar="FILE")
    parser.add_argument("--shapes", action="store_true")
    run_main(main, parser)
