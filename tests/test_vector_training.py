import gzip
import random
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.vectors import read_vectors
from taxorel_tf.language.text import words
from taxorel_tf.vectors.training import PhraseJoiner, VectorSettings, train_vectors

SMALL = {"dimensions": 12, "buckets": 500}
TOPICS = (
    ["Oak", "elm", "birch", "leaf", "bark", "X-ray"],
    ["seal", "whale", "sea lion", "fin", "wave", "سگ"],
)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Each sentence keeps to one topic."""
    draw = random.Random(0)
    path = tmp_path_factory.mktemp("corpus") / "text.txt"
    lines = [" ".join(draw.choices(draw.choice(TOPICS), k=20)) for _ in range(500)]
    path.write_text("\n".join([*lines, "hapax"]), encoding="utf-8")
    return path


@pytest.mark.parametrize("method", ["skipgram", "fasttext"])
def test_words_of_one_topic_end_up_close(corpus, tmp_path, method):
    settings = VectorSettings(method=method, epochs=40, **SMALL)
    train_vectors([corpus], tmp_path / "vectors.bin", settings)
    vectors = read_vectors(tmp_path / "vectors.bin")
    oak, elm, whale = (vectors.matrix[vectors.rows[word]] for word in ("oak", "elm", "whale"))
    assert np.linalg.norm(oak - elm) < np.linalg.norm(oak - whale) / 2


@pytest.mark.parametrize("name", ["vectors.bin", "vectors.txt.gz"])
@pytest.mark.parametrize("method", ["skipgram", "fasttext"])
def test_known_phrases_get_one_vector_and_rare_words_none(corpus, tmp_path, method, name):
    settings = VectorSettings(method=method, epochs=1, **SMALL)
    counts = train_vectors([corpus], tmp_path / name, settings, phrases=["Sea_Lion", "x-ray"])
    vectors = read_vectors(tmp_path / name)
    assert set(vectors.vocabulary) == {" ".join(words(term)) for t in TOPICS for term in t}
    assert vectors.matrix.shape == (12, 12)
    assert counts == {"sentences": 501, "tokens": 10001, "vectors": 12, "phrases": 2}
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_fasttext_has_the_papers_settings_and_knows_unseen_words(corpus, tmp_path):
    from gensim.models.fasttext import load_facebook_model

    path = tmp_path / "vectors.bin"
    train_vectors([corpus], path, VectorSettings(method="fasttext", buckets=500))
    model = load_facebook_model(str(path))
    assert (model.vector_size, model.epochs, model.wv.min_n, model.wv.max_n) == (300, 10, 3, 6)
    vectors = read_vectors(path, texts=["birches"])
    assert vectors.matrix[vectors.rows["birches"]].any()


def test_fasttext_draws_negatives_by_the_square_root_of_their_counts(corpus, tmp_path, monkeypatch):
    saved = []
    monkeypatch.setattr(
        "gensim.models.fasttext.save_facebook_model",
        lambda model, name: (saved.append(model), Path(name).touch()),
    )
    train_vectors([corpus], tmp_path / "v.bin", VectorSettings(method="fasttext", **SMALL))
    (model,) = saved
    roots = np.sqrt([model.wv.get_vecattr(word, "count") for word in model.wv.index_to_key])
    assert model.cum_table / model.cum_table[-1] == pytest.approx(roots.cumsum() / roots.sum())


def test_accents_are_written_composed_as_other_programs_expect(tmp_path):
    (tmp_path / "text.txt").write_text("Che\u0302ne vert\n" * 5, "utf-8")
    train_vectors([tmp_path / "text.txt"], tmp_path / "v.txt", VectorSettings(**SMALL))
    assert "\nch\u00eane " in (tmp_path / "v.txt").read_text("utf-8")


def test_a_compressed_fasttext_model_is_refused_before_training(tmp_path):
    with pytest.raises(TaxorelError, match="not written compressed"):
        train_vectors(["unread.txt"], tmp_path / "v.bin.gz", VectorSettings(method="fasttext"))


def test_the_seed_fixes_the_vectors(corpus, tmp_path):
    def trained(seed):
        train_vectors([corpus], tmp_path / "vectors.bin", VectorSettings(seed=seed, **SMALL))
        return (tmp_path / "vectors.bin").read_bytes()

    assert trained(1) == trained(1) != trained(2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(b"oak and elm\n" * 99)[:-12], "cut short"),
        (gzip.compress(b"too little text"), "fewer than two words occur 5 times"),
    ],
    ids=["cut", "tiny"],
)
def test_a_bad_corpus_leaves_nothing_behind(tmp_path, content, message):
    (tmp_path / "text.gz").write_bytes(content)
    with pytest.raises(TaxorelError, match=f"text.gz: .*{message}"):
        train_vectors([tmp_path / "text.gz"], tmp_path / "vectors.bin", VectorSettings())
    assert [path.name for path in tmp_path.iterdir()] == ["text.gz"]


@pytest.mark.parametrize("setting", [{"method": "glove"}, {"epochs": 0}, {"seed": -1}])
def test_impossible_settings_are_refused(setting):
    with pytest.raises(TaxorelError, match=f"{next(iter(setting))} must be"):
        VectorSettings(**setting)


def test_the_longest_phrase_wins():
    joiner = PhraseJoiner(["sea lion", "sea lion pup", "lion king"])
    assert joiner.tokens("Sea lion pup, sea lion king") == ["sea_lion_pup", ",", "sea_lion", "king"]


@given(text=st.text("ab -_"), phrases=st.lists(st.text("ab -")))
def test_joining_phrases_loses_no_word(text, phrases):
    assert words(" ".join(PhraseJoiner(phrases).tokens(text))) == words(text)


def test_the_script_learns_the_terms_of_pairs(corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pairs.tsv").write_text("sea lion\tseal\n")
    flags = ["--pairs=pairs.tsv", "--nowordnet", "--dimensions=4", "--workers=2", "--output=v.bin"]
    monkeypatch.setattr(sys, "argv", ["train_vectors", f"--corpus={corpus}", *flags])
    script = Path(__file__).parents[1] / "data_prep" / "train_vectors.py"
    with pytest.raises(SystemExit) as exit_:
        runpy.run_path(str(script), run_name="__main__")
    assert not exit_.value.code
    assert "sea lion" in read_vectors("v.bin").vocabulary
