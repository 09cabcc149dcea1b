import logging
import random

import pytest

import taxorel_tf
from taxorel_tf import Dictionary, TaxorelError
from taxorel_tf.api.loading import model_for
from taxorel_tf.checkpoint import SHIPPED
from taxorel_tf.checkpoint.languages import MULTILINGUAL
from taxorel_tf.taxonomy.concepts import Concept

GERMAN = (
    "Gartenmöbel, Sonnenschirme, Werkzeuge für den Garten, Gießkannen, Rasenmäher, Heckenscheren, "
    "Blumentöpfe und Pflanzgefäße, Zubehör für Gewächshäuser"
)
IN_OTHER_LANGUAGES = {
    "de": GERMAN,
    "fr": "Meubles de jardin, Outils de jardinage, Arrosoirs, Tondeuses à gazon, Pots de fleurs",
    "fi": "Puutarhakalusteet, Aurinkovarjot, Kastelukannut, Ruohonleikkurit, Kukkaruukut, "
    "Pensassakset, Kasvihuoneiden tarvikkeet",
    "ja": "いぬ, 動物",
    "zh": "花园家具, 园艺工具, 割草机, LED灯",
    "fa": "گربه, پستاندار",
    "ru": "собака, животное",
}
IN_ENGLISH = [
    "pain, gift",
    "rendezvous, meeting",
    "α, letter",
    "π, Ω",
    "schadenfreude, zeitgeist, angst, kindergarten",
    "crème brûlée, dessert, café au lait, drink, piñata, toy",
    "Canis lupus, Felis catus, Quercus robur, Vulpes vulpes, Bellis perennis, Rosa canina",
    "Felidae, Carnivora, Mammalia, Chordata, Rosaceae, Fagales, Asteraceae, Lepidoptera",
    "2,4-dinitrotoluene, benzaldehyde, N-acetyl-L-cysteine, toluene, xylene, butanol, pyridine",
    "ibuprofen, paracetamol, amoxicillin, omeprazole, lisinopril, metformin, diazepam",
    "garden furniture, watering cans, lawn mowers, flower pots, 盆栽",
]


def concepts(names, tag=""):
    return [Concept(name, name, language=tag) for name in names.split(", ")]


@pytest.mark.parametrize(("code", "names"), IN_OTHER_LANGUAGES.items())
def test_another_language_gets_the_multilingual_model_and_no_wordnet(code, names):
    model = model_for(concepts(names))
    assert (model.language.code, model.folder) == (code, MULTILINGUAL)
    assert model.dictionary.senses(["Gift"])["Gift"][0].source == "term"


@pytest.mark.parametrize("names", IN_ENGLISH)
def test_short_latin_chemical_and_borrowed_names_stay_english(names):
    model = model_for(concepts(names))
    assert (model.language.code, model.folder) == ("en", SHIPPED)
    assert model.dictionary.wordnet


def test_tags_come_before_the_text_and_the_option_before_both(caplog):
    caplog.set_level(logging.INFO, "taxorel_tf")
    tagged = concepts("Gift, Substanz", "de-AT")
    assert model_for(tagged).folder == MULTILINGUAL
    assert model_for(tagged, language="en").folder == SHIPPED
    assert model_for(concepts("Canis, Felis", "la")).folder == SHIPPED
    assert caplog.messages == [
        "Language: de (from the file's tags). Model: multilingual",
        "Language: en (as asked). Model: English",
        "Language: en (assumed; if it is not, pass --language). Model: English",
    ]


def test_a_named_checkpoint_is_used_but_wordnet_still_defines_no_german():
    table = taxorel_tf.predict([("Gift", "Substanz")], checkpoint=SHIPPED, language="de")
    assert table[["x_definition", "x_source"]].values.tolist() == [["Gift", "term"]]


def test_a_few_terms_follow_their_taxonomy_and_either_input_can_need_the_multilingual_model():
    model = model_for(concepts(GERMAN), concepts("Gift"))
    assert [language.code for language in model.languages] == ["de", "de"]
    model = model_for(concepts("dog, cat", "en"), concepts(GERMAN))
    assert [language.code for language in model.languages] == ["en", "de"]
    assert model.folder == MULTILINGUAL


def test_a_glossary_shows_the_language_and_stays_in_use():
    glossary = {"Gift": "ein Stoff, der Lebewesen schon in geringer Menge schadet"}
    loaded = taxorel_tf.load(dictionary=Dictionary(glossary=glossary))
    model = model_for(concepts("Gift, Substanz"), checkpoint=loaded)
    assert model.language.code == "de"
    assert model.dictionary.senses(["Gift"])["Gift"][0].source == "glossary"
    assert (loaded.folder, bool(loaded.dictionary.wordnet)) == (SHIPPED, True)


def test_the_order_of_rows_changes_no_choice():
    english = [Concept(f"e{n}", f"garden chair {n}", language="en") for n in range(500)]
    mixed = english + [Concept(f"d{n}", f"Stuhl {n}", language="de") for n in range(500)]
    shuffled = (random.Random(seed).sample(mixed, len(mixed)) for seed in range(8))
    assert len({model_for(rows).language for rows in shuffled}) == 1


def test_a_language_that_is_no_tag_is_refused():
    with pytest.raises(TaxorelError, match="tag such as en"):
        taxorel_tf.predict([("a", "b")], language="Deutsch")


def test_an_english_checkpoint_that_is_given_german_says_so(caplog):
    model_for([Concept(name, name) for name in GERMAN.split(", ")], checkpoint=SHIPPED)
    assert "was trained on English" in caplog.text
