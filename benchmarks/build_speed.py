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

from taxorel_tf.formats.outputs import write_table


def measured(job: str, table: pd.DataFrame) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as folder:
        write_table(table, file := Path(folder, "input.tsv"))
        before, output = os.times(), f"--output={folder}/output.tsv"
        run = timed(*TAXOREL, job, file, output, environment={"TAXOREL_CACHE": folder})
    seconds = sum(os.times()[2:4]) - sum(before[2:4])
    return {"job": job, "terms": len(table), "CPU seconds": seconds, "peak MB": run.peak_mb}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--terms", type=int, default=10_000)
    size = parser.parse_args().terms
    rows = [measured("build", taxonomy(n).drop(columns="parent")) for n in (size // 10, size)]
    write_table(pd.DataFrame([*rows, measured("audit", taxonomy(size))]), None)
