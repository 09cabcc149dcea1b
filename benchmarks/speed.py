"""Time the shipped model through each interface and beside its peers; print Markdown tables.

Nothing is cached but the index of WordNet and the multilingual backbone. Let nothing else run.
"""

import json
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import inputs
import numpy as np
import pandas as pd
from processes import INTERFACES, PEER, TAXOREL, Run, timed
from tables import show

import taxorel_tf
from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.formats.outputs import write_table
from taxorel_tf.models.encoder_inputs import EncoderInputs
from taxorel_tf.storage import cache_folder

TEXTS = 4000
# A small and a large input of each kind.
PAIRS, CONCEPTS = (100, 10_000), (200, 3000)

Row = list[str]
Flags = dict[str, object]


class Bench:
    def __init__(self, scratch: Path, peer_python: str, translated: str | None) -> None:
        self.scratch, self.peer_python, self.translated = scratch, peer_python, translated
        taxorel_tf.predict([("oak", "tree")])  # makes the index

    def file(self, name: str, table: pd.DataFrame) -> Path:
        write_table(table, self.scratch / f"{name}.tsv")
        return self.scratch / f"{name}.tsv"

    def uncached(self, *command: object) -> Run:
        cache = tempfile.mkdtemp(dir=self.scratch)
        for kept in (*cache_folder().glob("wordnet-*"), *cache_folder().glob("backbones")):
            Path(cache, kept.name).symlink_to(kept)
        return timed(*command, environment={"TAXOREL_CACHE": cache, "TAXOREL_STATE_CACHE": ""})

    def peer(self, terms: pd.DataFrame, back_end: str = "defaults") -> Run:
        file = self.scratch / "texts.json"
        file.write_text(json.dumps((terms["term"] + ": " + terms["definition"]).tolist()))
        return timed(self.peer_python, PEER, file, back_end)


def start(bench: Bench) -> None:
    commands = {
        "`import tensorflow`": (sys.executable, "-c", "import tensorflow"),
        "`taxorel predict oak tree`": (*TAXOREL, "predict", "oak", "tree"),
        "`taxorel --help`": (*TAXOREL, "--help"),
    }
    runs = {name: min(timed(*command) for _ in range(3)) for name, command in commands.items()}
    peer = next(iter(runs.values())).seconds
    show(
        "Starting: the whole process, best of three",
        ["", "Seconds", "Ratio", "MB"],
        (
            [name, f"{run.seconds:.2f}", f"{peer / run.seconds:.1f}×", f"{run.peak_mb:.0f}"]
            for name, run in runs.items()
        ),
    )


def peak_gflops() -> float:
    matrix = np.ones((3000, 3000), np.float32)
    matrix @ matrix
    started = time.perf_counter()
    matrix @ matrix
    return 2 * len(matrix) ** 3 / (time.perf_counter() - started) / 1e9


def encoding(bench: Bench) -> None:
    terms = inputs.taxonomy(80_000).sample(TEXTS, random_state=0)
    texts = list(zip(terms["term"], terms["definition"], strict=True))
    usual, *rounded = (
        bench.peer(terms, back_end).reported["seconds"]
        for back_end in ("defaults", "avx2", "avx512_vnni")
    )
    seconds = {"sentence-transformers": usual, "the same, on ONNX in 8 bits": min(rounded)}
    model = taxorel_tf.load()
    classifier = model.classifier
    classifier.encode(EncoderInputs(classifier.tokenizer, texts[:1]))
    started = time.perf_counter()
    classifier.encode(tokens := EncoderInputs(classifier.tokenizer, texts))
    seconds["taxorel"] = time.perf_counter() - started

    sides = {side: terms[number::2].to_numpy().T[1:3] for number, side in enumerate("xy")}
    columns = {
        f"{side}{c}": sides[side][n] for side in "xy" for n, c in enumerate(("", "_definition"))
    }
    served = timed(*INTERFACES, "served", export(bench), bench.file("texts", pd.DataFrame(columns)))
    seconds["taxorel's SavedModel"] = served.reported["seconds"]

    arrays = model.checkpoint.learned.arrays.items()
    weights = sum(v.size for name, v in arrays if name.startswith("backbone/") and "kernel" in name)
    work, peer = 2 * weights * tokens.lengths.sum() / 1e9, next(iter(seconds.values()))
    show(
        f"Encoding {TEXTS:,} definitions; NumPy multiplies matrices at {peak_gflops():.0f} GFLOP/s",
        ["", "Texts a second", "Ratio", "GFLOP/s in the backbone's weights"],
        (
            [name, f"{TEXTS / taken:.0f}", f"{peer / taken:.2f}×", f"{work / taken:.0f}"]
            for name, taken in seconds.items()
        ),
    )


def export(bench: Bench) -> Path:
    if not (bench.scratch / "export").exists():
        timed(*TAXOREL, "export", f"--output={bench.scratch / 'export'}")
    return bench.scratch / "export/1"


def job_row(bench: Bench, job: str, what: str, operands: Flags, flags: Flags) -> Row:
    """The command finds the input's language by itself. Python is told, to load the model first."""
    as_operands, as_flags = (
        [f"--{name}={value}" for name, value in given.items()] for given in (operands, flags)
    )
    told = [flag for flag in as_flags if not flag.startswith("--language")]
    command = bench.uncached(*TAXOREL, job, *operands.values(), *told)
    python = bench.uncached(*INTERFACES, "python", job, *as_operands, *as_flags)
    return [f"`{job}`", what, cell(command), cell(python, python.reported["seconds"])]


def pairs(bench: Bench) -> None:
    def rows(count: int, size: int) -> Iterator[Row]:
        file = bench.file("pairs", inputs.labelled_pairs(count, terms=size))
        val = bench.file("val", inputs.labelled_pairs(count // 10, terms=size, seed=1))
        what = f"{count:,} pairs of {size:,} terms"
        served = timed(*INTERFACES, "served", export(bench), file)
        predicted = job_row(bench, "predict", what, {}, {"pairs": file})
        yield [*predicted, cell(served, served.reported["seconds"])]
        trained = {"train": file, "val": val, "checkpoint": bench.scratch / "model", "epochs": 1}
        for job, flags in (("evaluate", {"pairs": file, "positive": "is_a"}), ("train", trained)):
            yield [*job_row(bench, job, what, {}, flags), ""]

    show(
        "Jobs on pairs: seconds (peak MB)",
        ["Job", "Input", "Command, whole process", "Python", "SavedModel"],
        [row for count, size in zip(PAIRS, CONCEPTS, strict=True) for row in rows(count, size)],
    )


def taxonomies(bench: Bench) -> None:
    def rows(concepts: pd.DataFrame, size: int, language: str) -> Iterator[Row]:
        flat, new, what = concepts.drop(columns="parent"), size // 10, f"{size:,} terms"
        tree, glossary = bench.file("tree", concepts[:size]), bench.file("glossary", flat[:size])
        terms = bench.file("terms", flat[size : size + new])
        source = bench.file("source", concepts[: size // 3].drop(columns="definition"))
        jobs: list[tuple[str, str, Flags, Flags]] = [
            ("audit", what, {"taxonomy": tree}, {}),
            ("place", f"{new:,} into {what}", {"taxonomy": tree}, {"terms": terms}),
            ("rank", f"{new:,} against {what}", {}, {"terms": terms, "candidates": glossary}),
            ("map", f"{size // 3:,} names onto {what}", {"source": source, "target": tree}, {}),
            ("build", what, {"terms": glossary}, {}),
        ]
        for job, title, operands, flags in jobs:
            yield [language, *job_row(bench, job, title, operands, flags | {"language": language})]

    languages = {"en": inputs.taxonomy(2 * max(CONCEPTS))}
    if bench.translated:
        language, _, file = bench.translated.partition("=")
        languages[language] = inputs.concepts_of(file, language)
        taxorel_tf.load(language=language).predict([("a", "b")])  # gets the backbone
    show(
        "Jobs on taxonomies: seconds (peak MB)",
        ["Language", "Job", "Input", "Command, whole process", "Python"],
        [row for tag, table in languages.items() for n in CONCEPTS for row in rows(table, n, tag)],
    )


def cell(run: Run, seconds: float | None = None) -> str:
    return f"{seconds or run.seconds:.1f} ({run.peak_mb:,.0f})"


def audit(bench: Bench) -> None:
    def row(size: int) -> Row:
        taxonomy = inputs.taxonomy(size)
        peer, own = (
            bench.peer(taxonomy),
            bench.uncached(*TAXOREL, "audit", bench.file("t", taxonomy)),
        )
        return [f"{size:,}", cell(peer), cell(own), f"{peer.seconds / own.seconds:.1f}×"]

    show(
        "A whole audit against only encoding, whole processes: seconds (peak MB)",
        ["Terms", "sentence-transformers", "`taxorel audit`", "Ratio"],
        [row(size) for size in (3000, 10_000)],
    )


def bulk(bench: Bench) -> None:
    glossary = bench.file("glossary", inputs.taxonomy(3000).drop_duplicates("term"))

    def row(count: int) -> Row:
        pairs = bench.file("pairs", inputs.labelled_pairs(count, terms=3000)[["x", "y"]])
        flags = f"--pairs={pairs}", f"--glossary={glossary}", f"--output={bench.scratch}/out.tsv"
        return [f"{count:,}", cell(timed(*TAXOREL, "predict", *flags))]

    show(
        "`predict --pairs` over a glossary of 3,000 terms",
        ["Rows", "Seconds (peak MB)"],
        [row(count) for count in (10**6, 10**7)],
    )


PARTS = {part.__name__: part for part in (start, encoding, pairs, taxonomies, audit, bulk)}


def main(flags: Namespace) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), flags.peer_python, flags.translated)
        for name in flags.parts:
            PARTS[name](bench)


if __name__ == "__main__":
    parser = Parser(description=__doc__)
    parser.add_argument("--peer_python", required=True, help="a Python with sentence-transformers")
    parser.add_argument("--translated", metavar="TAG=FILE", help="a taxonomy in another language")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    run_main(main, parser)
