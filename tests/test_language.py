import json
import pickle
import zlib

import pytest
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st

from taxorel_tf.checkpoint import SHIPPED
from taxorel_tf.errors import TaxorelError
from taxorel_tf.language.rules import ENGLISH, Language
from taxorel_tf.models.subword_tokenizer import SubwordTokenizer


@pytest.mark.parametrize(
    ("tag", "one", "several"),
    [
        *(
            ("en", *pair.split("/"))
            for pair in (
                *("cat/cats", "box/boxes", "berry/berries", "cookie/cookies", "cache/caches"),
                *("shoe/shoes", "potato/potatoes", "virus/viruses", "house/houses", "leaf/leaves"),
                *("knife/knives", "valve/valves", "mouse/mice", "woman/women", "glass/glasses"),
                *("analysis/analyses", "disease/diseases", "ski/skis", "specimen/specimens"),
                *("Soft-Drink/soft drinks", "bus/buses", "dose/doses", "rose/roses"),
            )
        ),
        ("de", "Baum", "Bäume"),
        ("fr", "cheval de trait", "Chevaux de trait"),
        ("fi", "koira", "Koirat"),
        ("ru", "стол", "столы"),
        ("nb", "bil", "biler"),
    ],
)
def test_a_name_and_its_plural_have_one_key(tag, one, several):
    assert Language.of(tag).name_key(one) == Language.of(tag).name_key(several)


@pytest.mark.parametrize("pair", ["printing/prints", "organ/organic", "C/C++", "new/newt"])
def test_english_names_that_differ_in_more_than_number_have_two_keys(pair):
    assert len({*map(ENGLISH.name_key, pair.split("/"))}) == 2


@pytest.mark.parametrize(
    ("tag", "term", "head"),
    [
        ("en", "brain tumours of childhood", "tumour"),
        ("en", "bank (finance)", "bank"),
        ("en", "in vitro assays", "assay"),
        ("de", "Elektrische Zahnbürsten für Kinder", "Zahnbürste"),
        ("fr", "Les chaises pliantes de jardin", "chaise"),
        ("es", "Camas para perros", "cama"),
        ("fi", "Koirien ruoat", "ruoat"),
        ("ja", "猫用のおもちゃ", "おもちゃ"),
        ("zh-CN", "宠物用品配件", "配件"),
    ],
)
def test_the_head_names_the_kind(tag, term, head):
    language = Language.of(tag)
    assert language.head(term) == language.name_key(head)


def test_unspaced_text_is_split_in_any_language_and_keeps_its_voiced_marks():
    assert ENGLISH.words("DVD ベッドフレーム") == ["dvd", "ベッド", "フレーム"]


def test_stop_words_are_function_words_only():
    assert {"of", "the"} <= ENGLISH.stop_words
    assert {"für", "und"} <= Language.of("de").stop_words
    assert not {"computer", "home", "test"} & ENGLISH.stop_words


def test_spellings_of_a_tag_give_one_language():
    assert {*map(Language.of, ["en", "EN", "en_US", "en-GB", "eng"])} == {ENGLISH}
    assert Language.of("ger") is Language.of("de")
    assert pickle.loads(pickle.dumps(ENGLISH)) is ENGLISH
    with pytest.raises(TaxorelError, match="tag such as en"):
        Language.of("German")


@settings(derandomize=True, deadline=None)
@given(
    st.sampled_from(["en", "de", "fr", "ja", "th", "zu"]),
    st.text(st.characters() | st.sampled_from("猫のベッド (,ofß")),
)
def test_any_text_has_words_without_spaces_and_a_head(tag, text):
    language = Language.of(tag)
    assert all(word.split() == [word] for word in language.words(text))
    assert language.head(text) == language.head(f" {text} ")


def test_the_table_of_singular_tokens_is_the_one_that_stored_models_learned_with():
    stored = (SHIPPED / "tokenizer.json").read_text(encoding="utf-8")
    assert len(json.loads(stored)["model"]["vocab"]) == 30522
    table = SubwordTokenizer(stored, [], 48).singulars()
    assert zlib.crc32(table.astype("<i4").tobytes()) == 566211754


def test_tokens_that_differ_in_case_or_in_starting_a_word_are_spelled_alike():
    tokens = ["<s>", "</s>", "<unk>", ":", "▁Rad", "rad", "▁Stadt", "▁bike", "▁bikes"]
    tokenizer = tokenizers.Tokenizer(tokenizers.models.Unigram([(one, 0) for one in tokens], 2))
    tokenizer.post_processor = tokenizers.processors.BertProcessing(("</s>", 1), ("<s>", 0))
    table = SubwordTokenizer(tokenizer.to_str(), [], 48).spellings()
    spelled = [tokens[number - 1] for number in table[5:]]
    assert spelled == ["▁Rad", "▁Rad", "▁Stadt", "▁bike", "▁bike"]
