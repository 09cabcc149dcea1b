from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import taxorel_tf
from taxorel_tf import Dictionary, TaxorelError
from taxorel_tf.checkpoint import SHIPPED
from taxorel_tf.curation.build.arborescence import maximum_arborescence
from taxorel_tf.curation.build.mentions import mentioned_terms
from taxorel_tf.curation.build.senses import listed_senses, senses_in_context
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.encoded_senses import EncodedSenses
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.formats.taxonomy import read_taxonomy
from taxorel_tf.taxonomy.concepts import Concept

GLOSSARY = {
    "vehicle": "A machine that carries people or goods.",
    "boat": "A vehicle that travels on water.",
    "sailing boat": "A boat that is driven by the wind.",
    "catamaran": "A sailing boat with two hulls.",
    "ferry": "A boat that carries people across a river.",
    "car": "A road vehicle with four wheels and an engine.",
    "sports car": "A low, fast car with two seats.",
    "taxi": "A car that is hired with its driver.",
    "cheese": "A food made from the curds of milk.",
    "brie": "A soft French cheese with a white rind.",
    "cheddar": "A hard English cheese.",
    "sonnet": "A poem of fourteen lines.",
}
PARENTS = {
    **dict.fromkeys(["vehicle", "cheese", "sonnet"], ""),
    **dict.fromkeys(["boat", "car"], "vehicle"),
    **dict.fromkeys(["sailing boat", "ferry"], "boat"),
    **dict.fromkeys(["sports car", "taxi"], "car"),
    **dict.fromkeys(["brie", "cheddar"], "cheese"),
    "catamaran": "sailing boat",
}


@pytest.fixture(scope="module")
def model():
    return taxorel_tf.load(SHIPPED, dictionary=Dictionary(wordnet=False), language="en")


def glossary(*more):
    return pd.DataFrame([*GLOSSARY.items(), *more], columns=["term", "definition"])


def parents_in(table):
    return dict(zip(table["id"], table["parent"], strict=True))


def is_forest(parents, top):
    def height(node, steps):
        return steps if node == top or steps > len(parents) else height(parents[node], steps + 1)

    return all(height(node, 0) <= len(parents) for node in parents)


def test_a_glossary_gets_direct_parents_and_its_roots_and_a_stranger_gets_none(model):
    table = taxorel_tf.build(glossary(), checkpoint=model)
    assert parents_in(table) == PARENTS
    verdicts = table.set_index("id")["verdict"]
    assert verdicts[["vehicle", "taxi", "sonnet"]].tolist() == ["root", "placed", "unattached"]
    assert table["score"].between(0, 1).tolist() == (table["parent"] != "").tolist()
    assert len(read_taxonomy(table).edges) == 9


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".ttl", ".obo"])
def test_the_output_reads_back_as_the_same_taxonomy(model, tmp_path, suffix):
    taxorel_tf.build(glossary(("Boats", "")), output=tmp_path / f"new{suffix}", checkpoint=model)
    tree = read_taxonomy(tmp_path / f"new{suffix}")
    edges = {tree.concepts[child].term: tree.concepts[up].term for child, up in tree.edges}
    assert edges == {child: parent for child, parent in PARENTS.items() if parent}
    assert [one.synonyms for one in tree.concepts if one.synonyms] == [("Boats",)]


def test_a_leaf_that_fits_far_worse_than_the_rest_is_attached_only_under_a_given_root(model):
    trees = ["tree", "oak", "maple", "red oak", "conifer", "pine", "Scots pine", "spanner"]
    assert parents_in(taxorel_tf.build(trees, checkpoint=model))["spanner"] == ""
    assert parents_in(taxorel_tf.build(trees, root="tree", checkpoint=model))["spanner"] != ""


def test_the_order_of_the_rows_changes_no_edge(model):
    assert parents_in(taxorel_tf.build(glossary()[::-1], checkpoint=model)) == PARENTS


@pytest.mark.parametrize("root", ["vehicle", "Vehicles", "taxi"])
def test_everything_goes_under_a_given_root(model, root):
    table = taxorel_tf.build(glossary(), root=root, checkpoint=model)
    assert table.loc[table["parent"] == "", "id"].tolist() == [root.lower().removesuffix("s")]
    assert is_forest(parents_in(table), "")


def test_synonyms_are_joined_and_homonyms_are_not(model):
    terms = glossary(
        ("Ferries", ""),
        ("automobile", ""),
        ("brie", "A region of northern France, east of Paris."),
        ("taxi", GLOSSARY["taxi"]),
    )
    terms["synonyms"] = np.where(terms["term"] == "car", "automobile", "")
    table = taxorel_tf.build(terms, checkpoint=model).set_index("id")
    assert set(table.index) == {*GLOSSARY, "brie (2)"}
    assert table.loc[["ferry", "car"], "joined"].tolist() == ["Ferries", "automobile"]
    assert table.loc[["ferry", "car"], "synonyms"].tolist() == ["Ferries", "automobile"]


def test_terms_that_share_a_stock_definition_stay_apart(model):
    terms = pd.DataFrame({"term": list(GLOSSARY), "definition": "See the printed catalogue."})
    assert len(taxorel_tf.build(terms, checkpoint=model)) == len(GLOSSARY)


def test_the_list_decides_among_a_words_senses():
    class Senses:
        name = "wordnet"

        def definitions(self, terms):
            senses = ["a tall machine that lifts heavy loads", "a tall wading bird of marshes"]
            return {"crane": senses} if "crane" in terms else {}

    dictionary = Dictionary(wordnet=False, wikipedia=[Senses()])
    model = taxorel_tf.load(SHIPPED, dictionary=dictionary, language="en")
    birds = ["bird", "wading bird", "heron", "stork", "crane", "parrot"]
    table = taxorel_tf.build(birds, root="bird", checkpoint=model)
    assert parents_in(table)["crane"] == "wading bird"
    assert [*filter(None, table["read_as"])] == ["a tall wading bird of marshes"]


def test_an_unreadable_term_is_kept_and_left_unattached(model):
    table = taxorel_tf.build(["犬", *GLOSSARY], root="vehicle", checkpoint=model)
    assert table.loc[0, ["term", "parent", "verdict"]].tolist() == ["犬", "", "unreadable"]
    assert table.loc[1, "verdict"] == "root"


@pytest.mark.parametrize(
    ("terms", "root", "message"),
    [
        ([], None, "no terms"),
        (["boat"], None, "two terms or more"),
        (["boat", "ferry"], "baot", "not among the ids or terms; did you mean 'boat'"),
        (["boat", "ferry", "犬"], "犬", "cannot read the root"),
        (pd.DataFrame({"id": [1, 1], "term": ["boat", "car"]}), None, "id"),
        (
            pd.DataFrame({"id": [1, 2], "term": ["tea"] * 2, "definition": ["a drink", "a meal"]}),
            "tea",
            "several terms are 'tea'; give one's id: 1, 2",
        ),
    ],
)
def test_bad_input_gets_a_message(model, terms, root, message):
    with pytest.raises(TaxorelError, match=message):
        taxorel_tf.build(terms, root=root, checkpoint=model)


@settings(max_examples=15)
@given(
    st.lists(
        st.sampled_from(["boat", "Boats", "BOAT", "car", "car car", "a", "7", "of"]),
        min_size=2,
        max_size=6,
        unique=True,
    ),
    st.booleans(),
)
def test_any_list_gives_a_forest_and_loses_no_term(model, terms, has_root):
    table = taxorel_tf.build(terms, root=terms[-1] if has_root else None, checkpoint=model)
    assert is_forest(parents_in(table), "")
    assert sorted(filter(None, "|".join([*table["id"], *table["joined"]]).split("|"))) == sorted(
        terms
    )


@given(st.integers(1, 5), st.integers(0, 999))
def test_the_arborescence_is_the_best_of_all_forests(size, seed):
    random = np.random.default_rng(seed)
    scores = random.integers(0, 9, (size, size + 1)).astype(float)
    scores[:, -1] -= 6
    child, parent = np.array(list(product(range(size), range(-1, size)))).T
    rows = maximum_arborescence(child, parent, scores[child, parent])
    forests = (
        p for p in product(range(-1, size), repeat=size) if is_forest(dict(enumerate(p)), -1)
    )
    assert child[rows].tolist() == list(range(size))
    assert is_forest(dict(enumerate(parent[rows])), -1)
    assert scores[child, parent][rows].sum() == max(scores[range(size), p].sum() for p in forests)


def mentions_among(senses, model, synonyms=None):
    encoded = EncodedSenses(senses, Encoder(model))
    found = mentioned_terms(encoded, synonyms or [()] * len(senses))
    found = found[found["feature"] == "loosely named early in definition"]
    return {(senses[row.child].term, senses[row.parent].term) for row in found.itertuples()}


def test_a_definition_mentions_a_term_by_its_synonym_or_a_related_word(model):
    senses = [
        Sense("ferry", "A watercraft that crosses rivers.", "given"),
        Sense("boat", "It floats.", "given"),
        Sense("snub", "A discourteous act.", "given"),
        Sense("discourtesy", "Bad manners.", "given"),
    ]
    assert mentions_among(senses, model) == {("snub", "discourtesy")}
    assert ("ferry", "boat") in mentions_among(senses, model, [(), ("watercraft",), (), ()])


@pytest.mark.usefixtures("wordnet")
def test_wordnets_synonyms_count_as_mentions_and_no_other_source_sees_a_definition():
    class Remote:
        name = "wikipedia"

        def definitions(self, terms):
            raise AssertionError(f"{terms} were sent")

    model = taxorel_tf.load(SHIPPED, dictionary=Dictionary(wikipedia=[Remote()]), language="en")
    senses = [
        Sense("yak", "A shaggy beast of Tibet.", "given"),
        Sense("animal", "an organism that moves about and eats", "wordnet"),
    ]
    assert mentions_among(senses, model) == {("yak", "animal")}


@pytest.mark.parametrize(("top", "word"), [("tree", "tree"), ("timber", "wood")])
def test_terms_that_share_two_senses_take_the_one_under_a_listed_term(top, word):
    senses = {
        "oak": ["the hard wood of oaks, a timber for floors", "a tree that bears acorns"],
        "ash": ["the springy wood of ashes, a timber for handles", "a tree with winged seeds"],
        "maple": ["the pale wood of maples, a timber for tables", "a tree with sweet sap"],
        "tree": ["a tall plant with a trunk and branches"],
        "timber": ["wood that is sawn for building"],
    }

    class Senses:
        name = "wordnet"

        def definitions(self, terms):
            return {term: senses[term] for term in terms if term in senses}

    dictionary = Dictionary(wordnet=False, wikipedia=[Senses()])
    encoder = Encoder(taxorel_tf.load(SHIPPED, dictionary=dictionary, language="en"))
    terms = [Concept(term, term) for term in ("oak", "ash", "maple", top)]
    chosen = senses_in_context(listed_senses(terms, encoder), encoder)
    assert [word in sense.definition.split() for sense in chosen[:3]] == [True] * 3
