"""Comparing two releases, reading one from git, and cutting a benchmark task from them."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from git_repository import Repository
from hypothesis import given
from hypothesis import strategies as st

from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.revisions import file_at
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy
from taxorel_tf.taxonomy.releases import Releases

SHOP = "Home Home/Kitchen Home/Kitchen/Pans Home/Kitchen/Parts Home/Garden Home/Garden/Parts Toys"
EDGES = st.sets(st.tuples(st.integers(0, 7), st.integers(0, 7)), max_size=12)


def of_paths(text):
    paths = [path.rpartition("/") for path in text.split()]
    concepts = [Concept("".join(path), path[2]) for path in paths]
    return Taxonomy.of(concepts, [("".join(path), path[0]) for path in paths if path[0]])


def changes(releases):
    terms = [concept.term for concept in releases.later.concepts]
    edges = releases.changed_edges.itertuples()
    return {(terms[edge.child], terms[edge.parent], edge.change) for edge in edges}


def test_a_moved_branch_of_paths_is_one_move():
    later = SHOP.replace("Home/", "Toys/Home/").replace("Home ", "Toys/Home ")
    assert changes(Releases(of_paths(SHOP), of_paths(later))) == {("Home", "Toys", "added")}
    later = SHOP.replace("Home/Kitchen", "Toys/Kitchen")
    assert changes(Releases(of_paths(SHOP), of_paths(later))) == {("Kitchen", "Toys", "moved")}


def test_a_renamed_step_of_paths_moves_nothing():
    releases = Releases(of_paths(SHOP), of_paths(SHOP.replace("Kitchen", "Cooking")))
    assert {change for *_, change in changes(releases)} == {"reworded"}
    assert len(changes(releases)) == 3


def test_a_child_that_is_lifted_past_a_deleted_parent_was_implied():
    later = "Home Home/Pans Home/Garden Home/Garden/Parts Toys"
    (edge,) = Releases(of_paths(SHOP), of_paths(later)).changed_edges.itertuples()
    assert edge.was_implied


@given(EDGES, EDGES, st.permutations(range(8)))
def test_changes_are_the_difference_of_the_edges_however_ids_are_renumbered(first, second, ids):
    def release(edges, ids):
        concepts = [Concept(str(ids[n]), f"term {n}") for n in range(8)]
        return Taxonomy.of(concepts, [(str(ids[low]), str(ids[up])) for low, up in edges])

    releases = Releases(release(first, range(8)), release(second, ids))
    assert releases.earlier_index.tolist() == list(range(8))
    new = {(low, up) for low, up in second - first if low != up}
    assert set(map(tuple, releases.changed_edges[["child", "parent"]].to_numpy())) == new
    assert set(map(tuple, releases.lost_edges)) <= first - second


def test_a_file_is_read_at_a_revision_and_followed_through_a_renaming(tmp_path):
    repository = Repository(tmp_path)
    (folder := repository.path / "dätä").mkdir()
    (folder / "a.tsv").write_text(first := "".join(f"row {n}\n" for n in range(20)))
    repository.commit()
    (folder / "a.tsv").rename(folder / "b.tsv").write_text(first + "more\n")
    (folder / "c.tsv").write_text("new\n")
    repository.commit()
    for revision, text in (("HEAD", first + "more\n"), ("HEAD~1", first)):
        with file_at(revision, folder / "b.tsv") as copy:
            assert copy.read_text() == text
    with file_at("HEAD~1:dätä/a.tsv", folder / "c.tsv") as copy:
        assert copy.read_text() == first
    with file_at("HEAD~1", folder / "c.tsv") as copy:
        assert copy is None


@pytest.mark.parametrize("revision", ["HEAD~9", "old.tsv", "--all", "HEAD:none.tsv", ""])
def test_an_unknown_revision_is_named(tmp_path, revision):
    repository = Repository(tmp_path)
    (file := repository.path / "a.tsv").write_text("row\n")
    repository.commit()
    with pytest.raises(TaxorelError, match="neither a file nor a git"), file_at(revision, file):
        pass


def test_a_task_is_cut_from_two_releases(tmp_path):
    herbs = [f"herb{n}" for n in range(5)]
    earlier = {"tree": "plant", "bush": "plant", "oak": "tree", "elm": "bush", "fern": "tree"}
    later = {"tree": "plant", "bush": "plant", "oak": "broadleaf", "broadleaf": "tree"}
    later |= {"elm": "tree"} | dict.fromkeys(herbs, "plant") | {f"new{n}": "bush" for n in range(7)}
    for name, parents in (("1.tsv", earlier | dict.fromkeys(herbs, "tree")), ("2.tsv", later)):
        table = pd.DataFrame({"term": ["plant", *parents], "parent": ["", *parents.values()]})
        table.to_csv(tmp_path / name, sep="\t", index=False)
    script = Path(__file__).parents[1] / "data_prep/cut_history.py"
    command = [sys.executable, script, "1.tsv", "2.tsv", "--output=task"]
    subprocess.run(command, cwd=tmp_path, check=True)

    def read(name):
        return pd.read_csv(tmp_path / f"task/{name}.tsv", sep="\t", keep_default_na=False)

    edges = read("edges").set_index("id")
    fates = edges["fate"][["oak", "elm", "fern", "herb0"]].tolist()
    assert fates == ["kept", "removed", "unknown", "reorganised"]
    assert edges["later_parents"]["elm"] == "tree"
    assert read("gained").to_numpy().tolist() == [["elm", "tree"]]
    assert read("gold")["parent"].value_counts().to_dict() == {"bush": 5, "tree": 1}
    assert np.array_equal(read("new_terms")["id"], read("gold")["id"])
    assert len(read("taxonomy")) == 11
