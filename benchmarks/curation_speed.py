"""The time and memory of `rank` and `audit` on large inputs."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from timeit import timeit

import numpy as np
import pandas as pd
from discovery import HYPERNYMS_KEPT, discovery_split
from processes import TAXOREL, timed

import taxorel_tf
from taxorel_tf.curation.candidates.search import nearest
from taxorel_tf.formats.outputs import write_table
from taxorel_tf.formats.taxonomy import read_terms


def rank_speed_measures(prefix: str, model: taxorel_tf.Model) -> dict[str, float]:
    """`rank` with every encoding cached, beside a matrix product and top-k of the same shape."""
    terms = [term for term, _ in discovery_split(prefix, "test")]
    candidates = f"{prefix}.vocabulary.txt"

    def seconds_to_rank(terms: list[str]) -> float:
        return timeit(
            lambda: taxorel_tf.rank(terms=terms, candidates=candidates, checkpoint=model), number=1
        )

    _, whole, start_up = map(seconds_to_rank, (terms, terms, terms[:1]))
    width, random = model.classifier.layout["child"].shape[0], np.random.default_rng(0)
    queries, keys = (
        random.standard_normal((len(rows), width), np.float32)
        for rows in (terms, read_terms(candidates))
    )
    peer = timeit(lambda: np.argpartition(queries @ keys.T, -HYPERNYMS_KEPT), number=1)
    search = timeit(lambda: nearest(queries, keys, HYPERNYMS_KEPT), number=1)
    return {
        "terms": len(queries),
        "candidates": len(keys),
        "NumPy, seconds": peer,
        "rank, seconds": whole,
        "rank of one term, seconds": start_up,
        "speed of rank less that start-up, against NumPy": peer / (whole - start_up),
        "speed of its search alone, against NumPy": peer / search,
    }


def synthetic_taxonomy(size: int, vocabulary: Sequence[str]) -> pd.DataFrame:
    """A random tree with some six children an inner node, and very short texts."""
    random = np.random.default_rng(0)
    parents = (random.random(size) * np.arange(size) / 6).astype(int)
    own = random.choice([w for w in vocabulary[1000:9000] if w.isalpha()], (size, 2))
    return pd.DataFrame(
        {
            "id": np.arange(size),
            "term": [" ".join(words) for words in own],
            "definition": [" ".join(own[parent]) for parent in parents],
            "parent": ["", *map(str, parents[1:])],
        }
    )


def scaling_measures(size: int, model: taxorel_tf.Model) -> dict[str, float]:
    """The whole process of one audit, with nothing cached."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "taxonomy.tsv")
        write_table(synthetic_taxonomy(size, model.checkpoint.learned.vocabulary), file)
        flags = [f"--checkpoint={model.folder}", f"--output={folder}/findings.tsv"]
        run = timed(*TAXOREL, "audit", file, *flags, environment={"TAXOREL_CACHE": folder})
    return {"seconds": run.seconds, "peak GB": run.peak_mb / 1024}
