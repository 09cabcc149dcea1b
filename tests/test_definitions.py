import shutil

import nltk
import pytest
from hypothesis import given
from hypothesis import strategies as st

from taxorel_tf import Dictionary, TaxorelError
from taxorel_tf.definitions import wordnet_corpus
from taxorel_tf.formats.pairs import read_pairs
from taxorel_tf.language.text import lookup_key, phrase
from taxorel_tf.storage import cache_folder


def first_sense(term, **sources):
    return Dictionary(**sources).senses([term])[term][0]


def test_sources_are_asked_in_order(wordnet):
    pairs = [{"x": "cat", "x_definition": "my own", "y": "cat"}, {"x": "dog", "y": "zorble"}]
    defined = Dictionary(glossary={"cat": "a tracked vehicle"}).with_definitions(read_pairs(pairs))
    assert defined[
        ["x_definition", "x_source", "y_definition", "y_source"]
    ].to_numpy().tolist() == [
        ["my own", "given", "a tracked vehicle", "glossary"],
        ["a mammal that barks", "wordnet", "zorble", "term"],
    ]


@pytest.mark.parametrize(
    ("term", "definition"),
    [
        ("CATS", "a small mammal that purrs"),
        ("Oak-Trees", "a tree that bears acorns"),
        ("oak_tree", "a tree that bears acorns"),
        ("field mice", "a mouse that lives in meadows"),
        ("european countries", "a country that lies in Europe"),
        ("Pórtugal", "a European country west of Spain"),
        ("ran", "move fast on foot"),
        ("bat", "a mammal that flies at night"),
    ],
)
def test_spellings_find_wordnets_first_sense(wordnet, term, definition):
    assert first_sense(term) == (term, definition, "wordnet")


def test_a_glossary_prefers_the_exact_spelling_and_knows_plurals():
    glossary = {"Apple": "a company", "apple": "a fruit", "berry": "a small fruit", "fig": ""}
    found = [first_sense(t, glossary=glossary, wordnet=False) for t in ("apple", "Berries", "fig")]
    assert [sense.definition for sense in found] == ["a fruit", "a small fruit", "fig"]


@pytest.mark.parametrize(
    ("term", "plural"), [("field mouse", "field mice"), ("analysis", "analyses")]
)
def test_a_glossary_knows_irregular_plurals(term, plural):
    assert first_sense(plural, glossary={term: "mine"}, wordnet=False).definition == "mine"


@pytest.mark.parametrize("header", ["term,gloss", "Name,Description", "prefLabel,scopeNote"])
def test_a_glossary_takes_the_headings_of_a_taxonomy(tmp_path, header):
    (tmp_path / "glossary.csv").write_text(f"id,{header}\n7,oak,a tree\n")
    assert first_sense("oak", glossary=tmp_path / "glossary.csv").definition == "a tree"


def test_a_glossary_without_definitions_is_refused():
    with pytest.raises(TaxorelError, match="no row has a definition"):
        Dictionary(glossary={"oak": ""})


def test_missing_wordnet_is_an_error_with_a_remedy(no_wordnet):
    with pytest.raises(TaxorelError, match=r"not known.*nltk\.downloader wordnet.*NLTK_DATA"):
        first_sense("cat")


def test_a_proxy_that_nltk_refuses_is_given_as_the_reason(no_wordnet, monkeypatch):
    def refuse(package, **options):
        raise ValueError("Refusing a proxied fetch. Opt in via NLTK_ALLOW_PROXIED_URLOPEN=1.")

    monkeypatch.setattr(nltk, "download", refuse)
    with pytest.raises(TaxorelError, match="trust it by setting NLTK_ALLOW_PROXIED_URLOPEN=1"):
        Dictionary().senses(["oak"])


def test_a_cache_that_cannot_be_written_is_named_before_wordnet_is_sought(
    no_wordnet, tmp_path, monkeypatch
):
    (tmp_path / "file").touch()
    monkeypatch.setenv("TAXOREL_CACHE", str(tmp_path / "file/cache"))
    with pytest.raises(TaxorelError, match=r"folder .*file/cache \(TAXOREL_CACHE.*cannot write"):
        Dictionary().senses(["oak"])


def test_own_definitions_need_no_wordnet(no_wordnet):
    pairs = read_pairs([{"x": "oak", "x_definition": "a tree", "y": "tree"}])
    defined = Dictionary(glossary={"tree": "a plant"}).define(pairs)
    assert [sense.source for sense in defined.senses] == ["given", "glossary"]


@pytest.mark.parametrize("how", ["download", "debian", "conda"])
def test_wordnet_is_taken_however_it_was_installed(no_wordnet, wordnet_folder, monkeypatch, how):
    corpora = wordnet_folder / "nltk_data/corpora"
    home = cache_folder().parent / "nltk_data/corpora"
    if how == "download":
        archive = str(home / "wordnet")
        monkeypatch.setattr(
            nltk,
            "download",
            lambda *_, **__: shutil.make_archive(archive, "zip", corpora, "wordnet"),
        )
    elif how == "debian":
        monkeypatch.setattr(wordnet_corpus, "DEBIAN_FOLDER", corpora / "wordnet")
    else:  # group-writable, and hard-linked from a package store
        shutil.copytree(corpora / "wordnet", home / "wordnet")
        for file in (home / "wordnet").iterdir():
            file.chmod(0o664)
            (home / file.name).hardlink_to(file)
    assert first_sense("dog").definition == "a mammal that barks"


def test_a_damaged_index_is_rebuilt(wordnet):
    first_sense("dog")
    [index] = cache_folder().glob("wordnet*.sqlite")
    index.write_bytes(index.read_bytes()[:5000])
    assert first_sense("cat").source == "wordnet"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("café", "cafe\u0301"),
        ("كتاب علي", "کتاب علی"),
        ("کتاب\u200cها", "کتابها"),
        ("a\u00a0b", "A b"),
    ],
)
def test_forms_of_one_word_are_one_word(one, other):
    assert phrase(one) == phrase(other)


@given(st.text(max_size=20))
def test_folding_twice_changes_nothing_more(text):
    assert phrase(phrase(text)) == phrase(text)
    assert lookup_key(lookup_key(text)) == lookup_key(text)
