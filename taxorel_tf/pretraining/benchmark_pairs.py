"""The word pairs on which a model will be judged, gathered from the files that hold them."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.pairs import read_pairs
from taxorel_tf.formats.tables import Layout, read_table

_EDGES = Layout(required=("term",), optional=("id", "parent"))
_GOLD_PARENTS = Layout(required=("id", "parent"))


def table_pairs(files: Iterable[str]) -> Iterator[tuple[str, str]]:
    for table in map(read_pairs, files):
        yield from zip(table["x"], table["y"], strict=True)


def taxonomy_pairs(files: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The edges of taxonomy tables, and of the `new_terms.tsv` and `gold.tsv` beside each."""
    for file in map(Path, files):
        edges = read_table(file, _EDGES)
        ids = edges.get("id", edges["term"])
        terms = dict(zip(ids, edges["term"], strict=True))
        pairs = list(zip(ids, edges["parent"], strict=True))
        if (new_terms := file.with_name("new_terms.tsv")).exists():
            new, gold = (
                read_table(new_terms, _EDGES),
                read_table(file.with_name("gold.tsv"), _GOLD_PARENTS),
            )
            terms |= dict(zip(new["id"], new["term"], strict=True))
            pairs += zip(gold["id"], gold["parent"], strict=True)
        yield from ((terms[child], terms[parent]) for child, parent in pairs if parent in terms)


def discovery_pairs(files: Iterable[str]) -> Iterator[tuple[str, str]]:
    """SemEval-2018 Task 9: each `*.data.txt` with the `*.gold.txt` beside it, line by line."""
    for file in files:
        gold = file.removesuffix("data.txt") + "gold.txt"
        with reading(file):
            terms, hypernyms = (
                Path(f).read_text(encoding="utf-8").splitlines() for f in (file, gold)
            )
        if len(terms) != len(hypernyms):
            raise TaxorelError(f"{gold}: has {len(hypernyms)} rows for {len(terms)} terms")
        for term, line in zip(terms, hypernyms, strict=True):
            yield from ((term.split("\t")[0], hypernym) for hypernym in line.split("\t"))
