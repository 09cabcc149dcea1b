import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import taxorel_tf
from taxorel_tf.curation.descriptions import describe
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy
from taxorel_tf.taxonomy.graph import Graph


def described(links, with_paths=True):
    names = dict.fromkeys(name for link in links for name in link)
    taxonomy = Taxonomy.of([Concept(name, name) for name in names], links)
    dictionary, graph = taxorel_tf.Dictionary(wordnet=False), Graph.of(taxonomy)
    return taxonomy, describe(taxonomy.concepts, dictionary, graph, with_paths=with_paths)


def test_a_name_is_read_with_its_path_as_a_parent_and_without_it_as_a_child():
    links = [("Game", "Meat"), ("Meat", "Food"), ("Venison", "Game"), ("Darts", "Toys")]
    for with_paths, expected in (
        (True, "under Meat, Food; such as Venison"),
        (False, "such as Venison"),
    ):
        taxonomy, descriptions = described(links, with_paths)
        game, darts = (np.array([taxonomy.indices[name]]) for name in ("Game", "Darts"))
        (row,) = descriptions.rows(children=darts, parents=game)
        assert descriptions.senses[row].definition == expected
        assert descriptions.senses[game[0]].definition == "such as Venison"


@given(st.sets(st.tuples(st.integers(0, 12), st.integers(1, 4)), min_size=1))
def test_neither_end_of_an_edge_names_the_other(steps):
    taxonomy, descriptions = described([(f"n{low:02}", f"n{low + up:02}") for low, up in steps])
    children, parents = taxonomy.edges.T
    rows = descriptions.rows(children=children, parents=parents)
    for child, row in zip(children, rows, strict=True):
        lower, upper = descriptions.senses[child], descriptions.senses[row]
        assert lower.term not in upper.definition
        assert upper.term not in lower.definition
