"""The CPU time and memory of `build` on WordNet's nouns, beside an audit of the same concepts.

Each is a whole process with nothing cached.
"""

import argparse
import os
import tempfile
from pathlib import Path

import pandas as pd
from inputs import taxonomy
from processes import TAXOREL, timed

from taxorel_tf.definitions.wordnet_corpus import open_wordnet
from taxorel_tf.formats.outputs import write_table


def measured(job: str, table: pd.DataFrame, *flags: str) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as folder:
        write_table(table, file := Path(folder, "input.tsv"))
        before, output = os.times(), f"--output={folder}/output.tsv"
        run = timed(*TAXOREL, job, file, output, *flags, environment={"TAXOREL_CACHE": folder})
    seconds = sum(os.times()[2:4]) - sum(before[2:4])
    return {"job": job, "terms": len(table), "CPU seconds": seconds, "peak MB": run.peak_mb}


def noun_names(size: int) -> pd.DataFrame:
    """WordNet has too few concepts for a list of 100,000, but enough names."""
    names = sorted(open_wordnet().all_lemma_names("n"))
    terms = pd.Series(names).str.replace("_", " ").sample(size, random_state=0)
    return terms.to_frame("term")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--terms", type=int, default=10_000)
    parser.add_argument("--names", action="store_true", help="with no definitions, and no audit")
    flags = parser.parse_args()
    sizes = flags.terms // 10, flags.terms
    if flags.names:
        rows = [measured("build", noun_names(size), "--nowordnet") for size in sizes]
    else:
        rows = [measured("build", taxonomy(size).drop(columns="parent")) for size in sizes]
        rows.append(measured("audit", taxonomy(flags.terms)))
    write_table(pd.DataFrame(rows), None)
