import gzip
import lzma
import os
import pickle
import threading

import numpy as np
import pytest

from taxorel_tf import TaxorelError
from taxorel_tf.formats.vectors import read_vectors, write_vectors
from taxorel_tf.language.text import phrase

ROWS = "the 1 0\nOak 0 1\noak 0.5 2\nnew york -1 3\nelm 4 4\n"
EXPECTED = {"the": [1, 0], "oak": [0.5, 2], "new york": [-1, 3], "elm": [4, 4]}


def as_dict(vectors):
    return dict(zip(vectors.vocabulary, vectors.matrix.tolist(), strict=True))


@pytest.mark.parametrize("name", ["glove.txt", "word2vec.vec", "glove.txt.gz", "word2vec.bin"])
def test_every_format_gives_the_same_vectors(tmp_path, name):
    file = tmp_path / name
    if name.endswith(".bin"):
        write_vectors(list(EXPECTED), np.array(list(EXPECTED.values())), file)
    else:
        text = (ROWS if "glove" in name else f"5 2\n\n{ROWS}").encode()
        file.write_bytes(gzip.compress(text) if name.endswith(".gz") else text)
    assert as_dict(read_vectors(file)) == EXPECTED


def test_the_commonest_words_and_those_of_the_texts_are_kept(tmp_path):
    (tmp_path / "v.txt").write_text(ROWS)
    kept = read_vectors(tmp_path / "v.txt", commonest=1, texts=["in New York today"])
    assert kept.vocabulary == ["the", "new york"]


def test_gloves_header_does_not_count_its_row_for_unknown_words(tmp_path):
    (tmp_path / "v.txt").write_text(f"5 2\n{ROWS}<unk> 0 0\n")
    assert as_dict(read_vectors(tmp_path / "v.txt")).items() >= EXPECTED.items()


def test_word2vecs_own_binary_has_a_line_break_after_each_vector(tmp_path):
    rows = (
        f"{word.replace(' ', '_')} ".encode() + np.float32(row).tobytes() + b"\n"
        for word, row in EXPECTED.items()
    )
    (tmp_path / "v.bin").write_bytes(b"4 2\n" + b"".join(rows))
    assert as_dict(read_vectors(tmp_path / "v.bin")) == EXPECTED


@pytest.mark.parametrize("name", ["v.bin", "v.txt", "v.bin.gz"])
def test_gensim_reads_what_is_written_and_writes_what_is_read(tmp_path, name):
    from gensim.models import KeyedVectors

    words = [f"w{number}" for number in range(3000)] + ["درخت"]  # more than one block of the reader
    matrix = np.random.default_rng(0).normal(size=(len(words), 100)).astype(np.float32)
    file, is_binary = str(tmp_path / name), ".bin" in name
    write_vectors(words, matrix, file)
    keyed = KeyedVectors.load_word2vec_format(file, binary=is_binary)
    keyed.save_word2vec_format(file, binary=is_binary)
    found = read_vectors(file)
    assert keyed.index_to_key == found.vocabulary == words
    np.testing.assert_array_equal(found.matrix, matrix)


def test_an_odd_character_in_a_word_does_not_make_text_binary(tmp_path):
    (tmp_path / "v.txt").write_text(
        "2 2\noak 0.500000 2.000000\n\x01\ufffd 1.000000 1.000000\n", "utf-8"
    )
    assert as_dict(read_vectors(tmp_path / "v.txt"))["oak"] == [0.5, 2]


def test_a_pipe_loses_no_vector(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_text, args=[ROWS], daemon=True).start()
    assert as_dict(read_vectors(tmp_path / "pipe")) == EXPECTED


@pytest.fixture(scope="module")
def fasttext(tmp_path_factory):
    from gensim.models.fasttext import FastText, save_facebook_model

    model = FastText([["oak", "tree"]] * 5, vector_size=4, min_count=1, bucket=50, epochs=1)
    file = tmp_path_factory.mktemp("fasttext") / "model.bin"
    save_facebook_model(model, str(file))
    return model, file


@pytest.mark.parametrize("word", ["oak", "oaks", "ch\u00eane", "참나무"])
def test_fasttext_composes_words_that_it_does_not_list(fasttext, word):
    model, file = fasttext
    found = as_dict(read_vectors(file, texts=[word]))
    np.testing.assert_allclose(found[phrase(word)], model.wv[word], atol=1e-6)


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("in_the_words.bin", lambda model: model[: model.index(b"oak") + 2], "cut short"),
        ("in_the_matrix.bin", lambda model: model[:900], "cut short"),
        ("classifier.bin", lambda model: model[:72] + b"\2" + model[73:], "classifier is not read"),
        ("model.bin.gz", gzip.compress, "unpack"),
        ("model.bin.xz", lzma.compress, "unpack"),
    ],
)
def test_a_fasttext_model_that_gensim_cannot_read_is_refused(
    fasttext, tmp_path, name, spoil, message
):
    (tmp_path / name).write_bytes(spoil(fasttext[1].read_bytes()))
    with pytest.raises(TaxorelError, match=f"{name}: .*{message}"):
        read_vectors(tmp_path / name)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a 1 2\nb 1\n", "row 2: expected a word and 2 numbers"),
        (b"3 2\na 1 2\n", "holds 1 vectors, not 3"),
        (b"2 2\na 0,5 0,25\nb 1,5 2,25\n", "row 2: expected a word and 2 numbers"),
        (b"2 1\na 0.5 0.25\nb 1.5 2.25\n", "most rows are wider"),
        (b"\xba\x16O/\x0c", "cut short"),
        (b"a nan 2\n", "finite"),
        (b"3 2\na \x00\x00\x80\x3f", "cut short"),
        (b"1 2\na 1 2\nb 1 2\n", "holds 2 vectors, not 1"),
        (b"2 2\ncaf\xe9 0.5000 0.2500\nb 1.5000 2.2500\n", "not UTF-8"),
        (pickle.dumps({"oak": [1, 2]}), "use gensim's save_word2vec_format"),
        (b"", "holds 0 vectors"),
    ],
)
def test_bad_vectors_are_refused(tmp_path, content, message):
    (tmp_path / "bad.vec").write_bytes(content)
    with pytest.raises(TaxorelError, match=f"bad.vec.*{message}"):
        read_vectors(tmp_path / "bad.vec")
