"""The tokenizers inside an export, against the backbones' own."""

import unicodedata
from pathlib import Path

import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

from taxorel_tf.backend import tf
from taxorel_tf.models.hub import MULTILINGUAL_BACKBONE
from taxorel_tf.models.keras_classifier import traced
from taxorel_tf.models.subword_tokenizer import SubwordTokenizer
from taxorel_tf.serving.graph_tokenizers import graph_tokenizer

STRINGS = tf.TensorSpec([None], tf.string)


def comparison(tokenizer_json):
    own = SubwordTokenizer(tokenizer_json, [], 24)
    in_graph = traced(graph_tokenizer(own).__call__, STRINGS, STRINGS)

    def compare(terms, definitions):
        composed = (
            [unicodedata.normalize("NFC", t) for t in part] for part in (terms, definitions)
        )
        expected, found = own(*composed), in_graph(terms, definitions)
        for name in ("piece_ids", "roles"):
            width = expected[name].any(axis=0).sum()
            assert found[name].numpy().tolist() == expected[name][:, :width].tolist()

    return compare


@pytest.fixture(scope="module")
def compare_small():
    scores = {"▁": -2, "a": -2, "b": -3, "é": -4, ":": -3, "aa": -3, "ab": -5, "▁a": -4, "▁bab": -6}
    vocabulary = [("<s>", 0.0), ("</s>", 0.0), ("<unk>", 0.0), *scores.items()]
    small = tokenizers.Tokenizer(tokenizers.models.Unigram(vocabulary, 2))
    small.normalizer = tokenizers.normalizers.NFKC()
    splitting = tokenizers.pre_tokenizers
    small.pre_tokenizer = splitting.Sequence([splitting.WhitespaceSplit(), splitting.Metaspace()])
    small.post_processor = tokenizers.processors.BertProcessing(("</s>", 1), ("<s>", 0))
    return comparison(small.to_str())


TEXTS = st.lists(st.sampled_from([*"aaabb ?語ａ", "é", "e\u0301"]), max_size=30).map("".join)


@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=3))
def test_unigram_breaks_ties_and_joins_unknown_characters_as_the_library(compare_small, rows):
    compare_small(*map(list, zip(*rows, strict=True)))


def test_the_multilingual_models_tokenizer_gives_its_own_ids(hub):
    from huggingface_hub import hf_hub_download

    name, _, revision = MULTILINGUAL_BACKBONE.partition("@")
    file = Path(hf_hub_download(name, "tokenizer.json", revision=revision))
    texts = [
        *("Gießkannen für Gewächshäuser", "Cre\u0300me brûlée, 1000000 g", "sängynrungot", ""),
        *("すのこベッド・ﾍﾞｯﾄﾞフレーム", "宠物用品（ＬＥＤ）" * 40, "کتاب\u200cها", "อาหารสุนัข"),
        *(unicodedata.normalize("NFD", "강아지 침대 Tiếng Việt"), "हिन्दी", "<s> 🦤🦤 x²\tⅣ"),
    ]
    comparison(file.read_text(encoding="utf-8"))(texts, texts[::-1])
