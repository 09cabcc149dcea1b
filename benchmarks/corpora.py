"""CPU time and peak memory of the corpus readers and builders, at one and ten times a size.

The text is made up, with Zipf's word frequencies. Each job runs in a process of its own.
"""

import bz2
import random
import resource
import tempfile
import time
from argparse import Namespace
from collections import deque
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from itertools import accumulate
from pathlib import Path
from string import ascii_lowercase
from xml.sax.saxutils import escape

from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.definitions.wikipedia_index import WikipediaIndex, build_index
from taxorel_tf.formats.corpora import read_sentences
from taxorel_tf.vectors.training import VectorSettings, train_vectors

_VOCABULARY = 5000


def write_sources(folder: Path, pages: int) -> None:
    """A dump with a redirect for each article, and its prose as abstracts and as plain text."""
    draw = random.Random(0)
    words = ["".join(draw.choices(ascii_lowercase, k=6)) for _ in range(_VOCABULARY)]
    weights = list(accumulate(1 / rank for rank in range(1, _VOCABULARY + 1)))

    def sentence() -> str:
        return " ".join(draw.choices(words, cum_weights=weights, k=15)).capitalize() + "."

    with (
        bz2.open(folder / "dump.xml.bz2", "wt", compresslevel=1) as dump,
        (folder / "abstracts.ttl").open("w") as abstracts,
        (folder / "text.txt").open("w") as text,
    ):
        dump.write("<mediawiki>")
        for number in range(pages):
            lead, body = (f"{sentence()} {sentence()}" for _ in range(2))
            markup = f"{{{{Box|a=b}}}}[[Topic]]: {lead}<ref>Book</ref>\n== More ==\n{body}"
            dump.write(
                f"<page><title>Topic {number}</title><ns>0</ns>"
                f"<revision><text>{escape(markup)}</text></revision></page>"
                f'<page><title>Alias {number}</title><ns>0</ns><redirect title="Topic {number}"/>'
                f"<revision><text>#REDIRECT [[Topic {number}]]</text></revision></page>"
            )
            abstracts.write(f'<x:{number}> <x:abstract> "{lead} {body}"@en .\n')
            text.write(f"{lead} {body}\n")
        dump.write("</mediawiki>")


def _train(folder: Path, method: str) -> object:
    settings = VectorSettings(method=method, epochs=1, min_count=1, buckets=50_000)
    return train_vectors([folder / "text.txt"], folder / "vectors.bin", settings)


JOBS: dict[str, Callable[[Path, int], object]] = {
    "read dump": lambda folder, _: deque(read_sentences(folder / "dump.xml.bz2"), 0),
    "read abstracts": lambda folder, _: deque(read_sentences(folder / "abstracts.ttl"), 0),
    "read text": lambda folder, _: deque(read_sentences(folder / "text.txt"), 0),
    "build index": lambda folder, _: build_index([folder / "dump.xml.bz2"], folder / "index"),
    "look up a term a page": lambda folder, pages: WikipediaIndex(folder / "index").definitions(
        [f"alias {number}" for number in range(pages)]
    ),
    "train skipgram": lambda folder, _: _train(folder, "skipgram"),
    "train fasttext": lambda folder, _: _train(folder, "fasttext"),
}


def measure(job: str, folder: Path, pages: int) -> tuple[float, float]:
    """CPU seconds, without imports, and the process's peak megabytes (as Linux counts them)."""
    if job.startswith("train"):
        import_module("gensim.models")
    start = time.process_time()
    JOBS[job](folder, pages)
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main(flags: Namespace) -> None:
    print("job\tarticles\tcpu_seconds\tpeak_mb")
    for pages in (flags.articles, 10 * flags.articles):
        with (
            tempfile.TemporaryDirectory() as folder,
            ProcessPoolExecutor(1, max_tasks_per_child=1) as processes,
        ):
            write_sources(Path(folder), pages)
            for job in JOBS:
                seconds, megabytes = processes.submit(measure, job, Path(folder), pages).result()
                print(f"{job}\t{pages}\t{seconds:.2f}\t{megabytes:.0f}", flush=True)


if __name__ == "__main__":
    parser = Parser(description=__doc__)
    parser.add_argument("--articles", type=int, default=2000, help="the smaller size")
    run_main(main, parser)
