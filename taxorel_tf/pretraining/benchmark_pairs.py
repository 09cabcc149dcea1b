"""The pairs of names on which a model will be judged, gathered from the files that hold them."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.pairs import read_pairs
from taxorel_tf.formats.tables import Layout, read_table
from taxorel_tf.formats.taxonomy import read_taxonomy, read_terms

Pairs = Iterator[tuple[str, str]]

# The files of a task that hold edges, beside its taxonomy.tsv, and their column of parents.
_ANSWERS = {"gold.tsv": "parent", "gained.tsv": "ancestor", "edges.tsv": "later_parents"}


def table_pairs(files: Iterable[str]) -> Pairs:
    for table in map(read_pairs, files):
        yield from zip(table["x"], table["y"], strict=True)


def taxonomy_pairs(files: Iterable[str]) -> Pairs:
    """The edges of taxonomies, and the answers of the task that any of them belongs to."""
    for file in map(Path, files):
        taxonomy = read_taxonomy(file)
        concepts = taxonomy.concepts
        links = [(concepts[child].id, concepts[parent].id) for child, parent in taxonomy.edges]
        if file.name == "taxonomy.tsv":
            if (new_terms := file.with_name("new_terms.tsv")).exists():
                concepts = concepts + read_terms(new_terms)
            links += _answers(file.parent)
        terms = {concept.id: concept.term for concept in concepts}
        yield from ((terms[x], terms[y]) for x, y in links if x in terms and y in terms)


def _answers(task: Path) -> Pairs:
    for name, column in _ANSWERS.items():
        if (task / name).exists():
            table = read_table(task / name, Layout(required=("id",), optional=(column,)))
            for child, cell in zip(table["id"], table[column], strict=True):
                yield from ((child, parent) for parent in cell.split("|"))


def discovery_pairs(files: Iterable[str]) -> Pairs:
    """SemEval-2018 Task 9: each `*.data.txt` with the `*.gold.txt` beside it, line by line."""
    for file in files:
        gold = file.removesuffix("data.txt") + "gold.txt"
        terms, hypernyms = _lines(file), _lines(gold)
        if len(terms) != len(hypernyms):
            raise TaxorelError(f"{gold}: has {len(hypernyms)} rows for {len(terms)} terms")
        for term, line in zip(terms, hypernyms, strict=True):
            yield from ((term.split("\t")[0], hypernym) for hypernym in line.split("\t"))


def tree_pairs(files: Iterable[str]) -> Pairs:
    """Each term with all its ancestors, from a tree a line, in brackets or in JSON."""
    for file in files:
        for line in filter(None, _lines(file)):
            with reading(file, ValueError, KeyError, IndexError):
                edges = json.loads(line)["relation_list"] if line[0] == "{" else _bracketed(line)
                parents = {child: parent for parent, child in edges}
            for child in parents:
                path = [child]
                while path[-1] in parents and parents[path[-1]] not in path:
                    path.append(parents[path[-1]])
                yield from ((child, ancestor) for ancestor in path[1:])


def _bracketed(tree: str) -> Pairs:
    """(parent, child) pairs.

    >>> list(_bracketed("(tree (oak cork_$_oak) elm)"))
    [('tree', 'oak'), ('oak', 'cork oak'), ('tree', 'elm')]
    """
    path: list[str] = []
    for opens, name in re.findall(r"(\(?)([^\s()]+|\))", tree):
        if name == ")":
            path.pop()
            continue
        name = name.replace("_$_", " ")
        yield from ((parent, name) for parent in path[-1:])
        if opens:
            path.append(name)


def _lines(file: str) -> list[str]:
    with reading(file):
        return Path(file).read_text(encoding="utf-8").splitlines()
