"""Random changes to the same small taxonomy, in a file of every form."""

import csv
import re
import tempfile
from pathlib import Path

import openpyxl
import pytest
from decided import FILES, Applied, edges_by_term
from hypothesis import given, settings
from hypothesis import strategies as st

from taxorel_tf import apply
from taxorel_tf.formats.taxonomy import read_taxonomy
from taxorel_tf.formats.taxonomy.rdf_triples import read_triples

NAMES = sorted(file.name for file in FILES.iterdir() if not file.name.startswith("."))
AS_WORKBOOKS = ["ids.xlsx", "levels.xlsx", "sparse_levels.xlsx"]
PARENTS = {"herb": "plant", "mint": "herb", "sage": "herb", "tree": "plant", "oak": "tree"}
PARENTS |= {"pine": "tree", "flint": "stone"}
TERMS = st.sampled_from([*PARENTS, "plant", "stone"])
EDGES = st.sampled_from([*PARENTS.items()])
NEW_TERMS = st.sampled_from(["yew", 'fir, "true"', "bäum & <co>", "a!b {c}"])
CHANGES = st.lists(
    st.builds(lambda edge, new: ("move", *edge, new), EDGES, TERMS)
    | st.builds(lambda edge: ("remove", *edge), EDGES)
    | st.tuples(st.just("add"), TERMS, TERMS)
    | st.tuples(st.just("create"), NEW_TERMS, TERMS, st.just({"definition": 'A "new" one; é.'})),
    max_size=5,
    unique_by=lambda change: change[1],
)
examples = settings(max_examples=12, deadline=None, derandomize=True, database=None)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workbooks")
    for name in AS_WORKBOOKS:
        book = openpyxl.Workbook()
        with (FILES / name).with_suffix(".csv").open(encoding="utf-8-sig") as lines:
            for row in csv.reader(lines):
                book.active.append([int(cell) if cell.isdigit() else cell or None for cell in row])
        book.save(folder / name)
    return {name: FILES / name for name in NAMES} | {name: folder / name for name in AS_WORKBOOKS}


def has_cycle(edges):
    while (
        edges
        and (above := {edge for edge in edges if edge[0] in dict(map(reversed, edges))}) != edges
    ):
        edges = above
    return bool(edges)


def other_triples(path, syntax):
    """Those between named things that are no edge and no mark of a root."""
    triples = (str(quad.triple) for quad in read_triples(path, syntax))
    return {
        one for one in triples if not re.search("_:|broader|narrower|subClassOf|opConcept", one)
    }


@pytest.mark.parametrize("name", NAMES + AS_WORKBOOKS)
@examples
@given(changes=CHANGES)
def test_exactly_the_changes_that_are_reported_are_made(files, name, changes):
    with tempfile.TemporaryDirectory() as folder:
        done = Applied(files[name], Path(folder), *changes)
        if (origin := done.before.origin).form in ("skos", "owl"):
            old, new = (other_triples(file, origin.syntax) for file in (done.source, done.output))
            assert old <= new
    edges = edges_by_term(done.before)
    for row in done.table[done.table["status"] == "made"].itertuples():
        if row.note.startswith("moved"):
            edges.remove((row.term, PARENTS[row.term]))
        edges.discard((row.term, row.parent_term))
        edges |= {(row.term, row.new_parent_term)} if row.new_parent else set()
    assert edges_by_term(done.after) == edges
    assert not has_cycle(edges)
    assert done.before.is_single_parent or "does_not_fit" not in done.statuses


@pytest.mark.parametrize("name", NAMES + AS_WORKBOOKS)
@settings(examples, max_examples=6)
@given(pair=st.lists(TERMS, min_size=2, max_size=2, unique=True), changes=CHANGES)
def test_a_merged_concept_goes_and_its_children_move(files, name, pair, changes):
    gone, kept = pair
    with tempfile.TemporaryDirectory() as folder:
        unmerged = edges_by_term(Applied(files[name], Path(folder), *changes).after)
        done = Applied(files[name], Path(folder), *changes, ("merge", gone, kept))
    edges = edges_by_term(done.after)
    assert not has_cycle(edges)
    if done.statuses[-1] == "made":
        assert gone not in {concept.term for concept in done.after.concepts}
        assert edges >= {(child, kept) for child, up in unmerged if up == gone and child != kept}
    else:
        assert done.statuses[-1] == "cycle" or "level" in done.table["note"].iloc[-1]
        assert edges == unmerged


@pytest.mark.parametrize("name", NAMES)
def test_lines_that_name_no_changed_concept_stay_byte_for_byte(tmp_path, name):
    done = Applied(
        FILES / name, tmp_path, ("move", "flint", "stone", "tree"), ("create", "yew", "tree")
    )
    assert done.statuses == ["made", "made"]
    old, new = (file.read_bytes().splitlines(keepends=True) for file in (done.source, done.output))
    untouched = [line for line in old if re.search(rb"(?i)herb|mint|sage|# |^! |<!", line)]
    if name != "narrower.ttl":  # which is one line
        rest = iter(new)
        assert all(line in rest for line in untouched)


@pytest.mark.parametrize("name", NAMES + AS_WORKBOOKS)
def test_applying_again_changes_nothing(files, tmp_path, name):
    changes = ("move", "mint", "herb", "tree"), ("create", "yew", "tree"), ("merge", "pine", "oak")
    done = Applied(files[name], tmp_path, *changes)
    again = apply(done.output, done.decisions, tmp_path / f"again-{name}")
    assert again["status"].tolist() == ["already_there"] * 3
    assert (tmp_path / f"again-{name}").read_bytes() == done.output.read_bytes()
    assert len(read_taxonomy(done.output).concepts) == len(done.before.concepts)
