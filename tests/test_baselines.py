import gzip
import importlib
import json
import math
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import safetensors.numpy
import spacy
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import f1_score
from sklearn.svm import SVC
from spacy.tokens import Doc

from taxorel_tf.baselines import BASELINES, parsed_counts, scoring, svm
from taxorel_tf.baselines.corpus import even_sample
from taxorel_tf.baselines.ddm_svm import distance_margin_vectors
from taxorel_tf.baselines.dependency_contexts import DEPENDENCY_CONTEXTS, dependency_contexts
from taxorel_tf.baselines.dwnn_svm import dynamic_weighting_vectors, hidden_mixtures
from taxorel_tf.baselines.hearst import hearst_pairs
from taxorel_tf.baselines.kernels import Ksim, compose
from taxorel_tf.baselines.measures import MEASURES, Profiles
from taxorel_tf.baselines.threshold import best_cut
from taxorel_tf.baselines.triples import Triple, find_triples
from taxorel_tf.definitions.dictionary import Dictionary
from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.pairs import read_pairs
from taxorel_tf.formats.vectors import WordVectors
from taxorel_tf.models.interface import Examples, Learned
from taxorel_tf.models.labels import Labels
from taxorel_tf.models.settings import Settings

KINDS = {
    "tree": ["oak", "elm", "ash", "fir", "yew", "pine"],
    "bird": ["owl", "hen", "jay", "emu", "tit", "wren"],
    "tool": ["saw", "awl", "axe", "hoe", "adze", "file"],
}
ENGLISH = spacy.blank("en")
parsed_texts = []


def parse(tree):
    """A Doc from tokens written word/POS/dependency/head, or with /lemma after that."""
    tokens = [token.split("/") for token in tree.split()]
    words, pos, deps, heads = (
        list(column) for column in zip(*(t[:4] for t in tokens), strict=True)
    )
    lemmas = [token[4] if len(token) > 4 else token[0] for token in tokens]
    heads = list(map(int, heads))
    return Doc(ENGLISH.vocab, words, pos=pos, deps=deps, heads=heads, lemmas=lemmas)


@spacy.Language.component("toy_parser")
def toy_parser(doc):
    """Parses "ADJECTIVE NOUN" and "NOUNs such as NOUNs"."""
    parsed_texts.append(doc.text)
    if len(doc) == 2:
        return parse(f"{doc[0]}/ADJ/amod/1 {doc[1]}/NOUN/ROOT/1")
    y, x = doc[0].text, doc[3].text
    return parse(f"{y}/NOUN/ROOT/0/{y[:-1]} such/ADJ/amod/2 as/ADP/prep/0 {x}/NOUN/pobj/2/{x[:-1]}")


def pairs_of(members):
    return [
        (x, y, "hyper" if y == kind else "random")
        for kind in KINDS
        for x in KINDS[kind][members]
        for y in KINDS
    ] + [(kind, x, "inverse") for kind in KINDS for x in KINDS[kind][members]]


TRAIN, VAL, TEST = pairs_of(slice(4)), pairs_of(slice(4, 5)), pairs_of(slice(5, 6))


def defined(rows):
    return Dictionary(wordnet=False).define(read_pairs(rows), max_senses=0)


def module(name):
    return importlib.import_module(f"taxorel_tf.baselines.{BASELINES[name]}")


def fit(name, settings, vectors=None, *, train=TRAIN, val=VAL, positive="hyper"):
    labels = Labels.of(read_pairs(train), positive)
    splits = (Examples(defined(rows), labels.targets(read_pairs(rows))) for rows in (train, val))
    return module(name).fit(*splits, labels, replace(settings, architecture=name), vectors)


def reloaded(name, learned):
    options, vocabulary, _ = json.loads(
        json.dumps([learned.options, learned.vocabulary, learned.report], allow_nan=False)
    )
    arrays = safetensors.numpy.load(safetensors.numpy.save(learned.arrays))
    return module(name).load(Learned(options, vocabulary, arrays))


def decisions(classifier, rows):
    return classifier.classify(defined(rows)).probabilities.argmax(axis=1).tolist()


def is_a_first(rows):
    """Two labels, of which the one that means is-a is class 0."""
    return [(x, y, "hyper" if label == "hyper" else "other") for x, y, label in rows]


def truth(rows):
    return [int(label == "hyper") for *_, label in rows]


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("baselines")
    pipeline = spacy.blank("en")
    pipeline.add_pipe("toy_parser")
    pipeline.to_disk(folder / "pipeline")
    lines = []
    for kind, members in KINDS.items():
        lines += [f"{kind}s such as {member}s" for member in members]
        lines += [f"{kind}ish{n} {kind}" for n in range(8)]
        lines += [f"{kind}ish{n + m} {x}" for n, x in enumerate(members) for m in range(2)]
    (folder / "corpus.txt").write_text("\n".join(lines))
    return Settings(corpus=(str(folder / "corpus.txt"),), spacy_pipeline=str(folder / "pipeline"))


@pytest.fixture(scope="module")
def vectors():
    random = np.random.default_rng(0)
    rows = {}
    for axis, (kind, members) in zip(np.eye(4), KINDS.items(), strict=False):
        rows[kind] = axis + np.eye(4)[3]
        rows |= {member: axis + random.normal(0, 0.05, 4) for member in members}
    return WordVectors(list(rows), np.array(list(rows.values()), np.float32))


@pytest.fixture(scope="module")
def fitted(settings, vectors):
    return {name: fit(name, settings, vectors) for name in BASELINES}


@pytest.mark.parametrize("name", BASELINES)
def test_a_reloaded_baseline_scores_any_terms_whatever_their_block(name, fitted, monkeypatch):
    classifier = reloaded(name, fitted[name])
    rows = [*TEST, ("zzz", "tree"), ("zzz", "qqq"), ("Old Oak", "TREE"), ("?", "oak")]
    together = classifier.classify(defined(rows)).probabilities
    monkeypatch.setattr(scoring, "BLOCK_PAIRS", 1)
    assert classifier.classify(defined(rows)).probabilities == pytest.approx(together, abs=1e-4)
    assert together.sum(axis=1) == pytest.approx(1)
    assert classifier.classify(defined([])).probabilities.shape == (0, 2)
    assert classifier.knows(["oak", "Old Oak", "zzz"]).tolist() == [True, True, False]
    assert classifier.max_senses == 0
    reported = fitted[name].report["validation_f1"]
    assert f1_score(truth(VAL), decisions(classifier, VAL)) == pytest.approx(reported)


@pytest.mark.parametrize("name", ["word2vec_svm", "rbf_svm", "ksim", "unsupervised"])
def test_terms_outside_the_training_pairs_are_classified(name, fitted):
    assert decisions(reloaded(name, fitted[name]), TEST) == truth(TEST)


@pytest.mark.parametrize("name", ["ddm_svm", "dwnn_svm"])
def test_learned_embeddings_classify_new_pairs_of_known_terms_by_seed(name, settings):
    new = [("oak", "bird", "random"), ("owl", "tool", "random"), ("saw", "tree", "random")]
    train = [row for row in TRAIN if row not in new]
    first, again, other = (
        fit(name, replace(settings, seed=seed), train=train, val=train) for seed in (1, 1, 2)
    )
    assert decisions(reloaded(name, first), train + new) == truth(train + new)
    assert all(np.array_equal(first.arrays[key], again.arrays[key]) for key in first.arrays)
    assert not np.array_equal(first.arrays["vectors"], other.arrays["vectors"])


@pytest.mark.parametrize("name", ["rbf_svm", "ksim"])
@pytest.mark.parametrize("classes", [2, 4])
def test_stored_svm_decides_as_scikit_learn_does(name, classes):
    random = np.random.default_rng(classes)
    matrix = random.normal(0.5, 1, (30, 6)).astype(np.float32)
    matrix *= 6**0.5 / np.linalg.norm(matrix, axis=1, keepdims=True)
    numbers = random.permutation(list(product(range(30), repeat=2)))[:300]
    targets = matrix[numbers].sum(axis=1)[:, :classes].argmax(axis=1)
    rows = [(f"w{x}", f"w{y}", f"c{n}") for (x, y), n in zip(numbers, targets, strict=True)]
    vectors = WordVectors([f"w{n}" for n in range(30)], matrix)
    learned = fit(name, Settings(), vectors, train=rows[:80], val=rows[80:120], positive=None)

    options, pairs = learned.options, matrix[numbers]
    reference = SVC(C=options["cost"], class_weight=options["class_weight"], break_ties=True)
    if name == "ksim":
        features = Ksim(**options["kernel_options"]).against(pairs[:80])(pairs)
        reference.set_params(kernel="precomputed")
    else:
        features = compose(pairs, options["kernel_options"]["composition"])
        reference.set_params(gamma=options["kernel_options"]["gamma"])
    reference.fit(features[:80], targets[:80])
    classifier = reloaded(name, learned)
    assert decisions(classifier, rows) == reference.predict(features).tolist()
    scores = classifier.scores(defined(rows))
    expected = reference.decision_function(features)
    assert (scores[:, 1] if classes == 2 else scores) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("name", ["ddm_svm", "dwnn_svm"])
@pytest.mark.parametrize("positive", ["hyper", None])
def test_validation_places_the_threshold_on_learned_embeddings(name, positive, settings):
    train, val = is_a_first(TRAIN), is_a_first(VAL)
    learned = fit(name, settings, train=train, val=val, positive=positive)
    probabilities = reloaded(name, learned).classify(defined(val)).probabilities
    is_a = probabilities[:, 1 if positive else 0]
    best = best_cut(is_a.round(4), np.array(truth(VAL), bool))
    assert f1_score(truth(VAL), is_a > 0.5) == pytest.approx(best.f1)


def test_ksim_by_hand():
    pairs = np.array([[[1, 0], [3, 4]], [[4, 3], [1, 0]], [[1, 0], [-1, 1]], [[0, 0], [1, 0]]])
    values = Ksim(0.5).against(pairs[:1])(pairs).ravel()
    assert values == pytest.approx([0.36**0.25, (0.6 * 0.8) ** 0.25 * (0.8 * 0.6) ** 0.75, 0, 0])


def test_an_svm_sees_a_capped_sample_and_says_so(vectors, monkeypatch):
    monkeypatch.setattr(svm, "MAX_PAIRS", 20)
    learned = fit("word2vec_svm", Settings(), vectors)
    assert (learned.report["training_pairs"], learned.report["svm_pairs"]) == (48, 20)
    assert len(learned.arrays["support"]) <= 20


@given(st.lists(st.integers(0, 3), min_size=1, max_size=200), st.integers(4, 100))
def test_a_stratified_sample_keeps_every_class_in_proportion(targets, limit):
    rows = svm.stratified_sample(np.array(targets), limit, seed=0)
    assert len(set(rows)) == len(rows) == min(limit, len(targets))
    kept = Counter(targets[row] for row in rows)
    for target, count in Counter(targets).items():
        assert kept[target] >= 1
        assert kept[target] == pytest.approx(count * len(rows) / len(targets), abs=4)


@given(st.lists(st.integers(1, 9)), st.integers(0, 60))
def test_an_even_sample_keeps_order_and_budget(sizes, budget):
    sample = even_sample(iter(range(len(sizes))), budget, seed=0, size=sizes.__getitem__)
    assert sample == sorted(set(sample))
    total = sum(sizes[n] for n in sample)
    assert total == sum(sizes) or budget - 9 < total <= budget


def test_an_even_sample_covers_the_whole_stream():
    assert np.mean(even_sample(range(10_000), 500, seed=0)) == pytest.approx(5_000, rel=0.1)


def test_calibration_finds_the_observed_odds():
    scores = np.tile([0, 0.5], (1_000, 1))
    sharpness = scoring.fit_sharpness(scores, np.repeat([1, 0], [800, 200]))
    assert sharpness == pytest.approx(2 * math.log(4), rel=0.01)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cosine", 4 / math.sqrt(14 * 21)),
        ("weeds_precision", 3 / 6),
        ("cos_weeds", math.sqrt(4 / math.sqrt(14 * 21) * 3 / 6)),
        ("clarke_de", 2 / 6),
        ("inv_cl", math.sqrt(2 / 6 * (1 - 2 / 7))),
        ("slqs", 1 - 1 / 4),
        ("slqs_row", 1 - 3 / 2),
    ],
)
def test_measures_by_hand(name, expected):
    ppmi = sparse.csr_array([[1.0, 2, 3, 0, 0], [2, 1, 0, 4, 0], [0, 0, 0, 0, 0]])
    profiles = Profiles(ppmi, np.array([1.0, 4, 0]), np.array([3.0, 2, 0]))
    values = MEASURES[name](profiles[np.array([0, 2, 0])], profiles[np.array([1, 1, 2])])
    assert values[0] == pytest.approx(expected)
    assert np.isfinite(values).all()


def test_ppmi_and_entropies_by_hand():
    profiles = Profiles.of_counts(sparse.csr_array([[2.0, 2, 0], [0, 2, 10]]))
    assert profiles.ppmi.toarray() == pytest.approx(np.array([[2, 1, 0], [0, 0, math.log2(4 / 3)]]))
    assert profiles.context_entropy == pytest.approx([0.5, 0])
    assert profiles.own_entropy == pytest.approx([1, math.log2(6) - 5 / 6 * math.log2(5)])


@given(st.lists(st.tuples(st.sampled_from([math.nan, -1, 0, 0.5, 1]), st.booleans())))
def test_no_threshold_beats_the_chosen_one(rows):
    values, is_a = map(np.array, zip((0.5, True), *rows, strict=True))
    cut = best_cut(values, is_a)

    def f1(accepted):
        return 2 * sum(accepted & is_a) / (sum(accepted) + sum(is_a))

    assert cut.f1 == pytest.approx(f1(values > cut.threshold))
    assert cut.f1 == pytest.approx(max(f1(values >= level) for level in (-1, 0, 0.5, 1)))


def test_unsupervised_rejects_unknown_terms_and_reads_plurals(fitted):
    classifier = reloaded("unsupervised", fitted["unsupervised"])
    assert decisions(classifier, [("pines", "trees"), ("zzz", "tree"), ("oak", "zzz")]) == [1, 0, 0]


def test_unsupervised_finds_is_a_in_either_column(settings):
    train, val = is_a_first(TRAIN), is_a_first(VAL)
    learned = fit("unsupervised", settings, train=train, val=val, positive=None)
    assert decisions(reloaded("unsupervised", learned), TEST) == [1 - n for n in truth(TEST)]


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (
            "fruit/NOUN/compound/1 trees/NOUN/ROOT/1/tree such/ADJ/amod/3 as/ADP/prep/1 "
            "figs/NOUN/pobj/3/fig and/CCONJ/cc/4 date/NOUN/compound/7 palms/NOUN/conj/4/palm",
            set(product(["fig", "date palm"], ["tree", "fruit tree"])),
        ),
        (
            "oak/NOUN/ROOT/0 elm/NOUN/conj/0 or/CCONJ/cc/1 other/ADJ/amod/4 wood/NOUN/conj/1",
            {("oak", "wood"), ("elm", "wood")},
        ),
        ("fish/NOUN/ROOT/0 including/VERB/prep/0 cod/NOUN/pobj/1", {("cod", "fish")}),
        ("fish/NOUN/ROOT/0 especially/ADV/advmod/2 cod/NOUN/appos/0", {("cod", "fish")}),
        (
            "cod/NOUN/nsubj/1 is/AUX/ROOT/1 a/DET/det/3 kind/NOUN/attr/1 of/ADP/prep/3 "
            "fish/NOUN/pobj/4",
            {("cod", "fish")},
        ),
        ("orca/NOUN/nsubj/1 is/AUX/ROOT/1 not/PART/neg/1 a/DET/det/4 fish/NOUN/attr/1", set()),
        ("it/PRON/nsubj/1 is/AUX/ROOT/1 a/DET/det/3 fish/NOUN/attr/1", set()),
        ("work/NOUN/ROOT/0 as/ADP/prep/0 cook/NOUN/pobj/1", set()),
    ],
)
def test_hearst_patterns(tree, expected):
    assert set(hearst_pairs(parse(tree))) == expected


def test_dependency_contexts_join_content_words_both_ways():
    doc = parse("The/DET/det/2 oak/NOUN/compound/2 trees/NOUN/nsubj/3/tree grew/VERB/ROOT/3/grow")
    assert sorted(dependency_contexts(doc)) == [
        ("grow", "nsubj<tree/NOUN"),
        ("oak", "compound>tree/NOUN"),
        ("oak tree", "nsubj>grow/VERB"),
        ("tree", "compound<oak/NOUN"),
        ("tree", "nsubj>grow/VERB"),
    ]


def test_ddm_puts_a_frequent_pair_closer_by_its_margin():
    counts = Counter({(x, kind): 30 for kind in KINDS for x in KINDS[kind]})
    vectors = distance_margin_vectors(counts, seed=0)
    rows = vectors.words.rows
    for x, kind in counts:
        distances = np.abs(vectors.words.matrix[rows[x]] - vectors.as_hypernym).sum(axis=1)
        nearest_wrong = min(distances[rows[other]] for other in KINDS if other != kind)
        assert nearest_wrong - distances[rows[kind]] > 0.9 * math.log(31)
    assert not vectors.as_hypernym[rows["oak"]].any()


@pytest.mark.parametrize("name", ["ddm_svm", "dwnn_svm"])
def test_held_out_pairs_teach_the_embeddings_nothing(name, settings, fitted, tmp_path):
    (tmp_path / "test.tsv").write_text("\n".join(f"{x.upper()}\t{y}" for x, y, _ in TEST))
    learned = fit(name, replace(settings, vocabulary_from=(str(tmp_path / "test.tsv"),)))
    assert reloaded(name, learned).knows(["oak", "yew", "pine"]).tolist() == [True, False, False]
    # Only DDM learns from the corpus's own "trees such as pines", when that is not held out.
    assert reloaded(name, fitted[name]).knows(["pine"]).tolist() == [name == "ddm_svm"]


def test_triples_hold_the_words_between_whole_terms():
    sentences = ["An oak tree, or any plant.", "Oak trees", "oak " + "very " * 60 + "tree"]
    assert list(find_triples(sentences, [("oak tree", "plant"), ("oak tree", "tree")])) == [
        Triple("oak tree", "plant", ["or", "any"])
    ]
    assert list(find_triples(sentences[1:], [("oak", "tree")])) == [Triple("oak", "tree", [])]


def test_dwnn_weighs_the_hyponym_as_much_as_all_its_context():
    words, mixtures = hidden_mixtures(
        [Triple("oak", "tree", ["is", "a"]), Triple("oak", "tree", [])]
    )
    assert [dict(zip(words, row, strict=True)) for row in mixtures.toarray()] == [
        {"tree": 0, "oak": 0.5, "is": 0.25, "a": 0.25},
        {"tree": 0, "oak": 1, "is": 0, "a": 0},
    ]


def test_dwnn_draws_together_terms_with_one_hypernym():
    triples = [Triple(x, kind, ["is", "a"]) for kind in KINDS for x in KINDS[kind]]
    vectors = dynamic_weighting_vectors(triples, seed=0)
    oak, elm, owl = (vectors.matrix[vectors.rows[word]] for word in ("oak", "elm", "owl"))
    assert oak @ elm > 0 > oak @ owl


def test_a_corpus_is_parsed_once_for_its_content(settings, tmp_path, monkeypatch):
    monkeypatch.setenv("TAXOREL_CACHE", str(tmp_path / "cache"))

    def parses(name, text):
        (tmp_path / name).write_text(text)
        parsed_texts.clear()
        own = replace(settings, corpus=(str(tmp_path / name),))
        counts = parsed_counts.parsed_counts(DEPENDENCY_CONTEXTS, own)
        assert counts[text.split()[1], "amod<tall/ADJ"] == 1
        return bool(parsed_texts)

    assert parses("a.txt", "tall oak")
    assert not parses("copy.txt", "tall oak")
    (cache,) = (tmp_path / "cache").rglob("*.gz")
    for damaged in (cache.read_bytes()[:-5], b"", b"junk", gzip.compress(b"[1]")):
        cache.write_bytes(damaged)
        assert parses("a.txt", "tall oak")
    assert not parses("a.txt", "tall oak")
    assert parses("a.txt", "tall elm")


def test_an_upgraded_pipeline_parses_the_corpus_again(settings, tmp_path):
    pipeline = spacy.load(settings.spacy_pipeline)

    def parses(version):
        pipeline.meta["version"] = version
        pipeline.to_disk(tmp_path)
        parsed_texts.clear()
        own = replace(settings, spacy_pipeline=str(tmp_path))
        parsed_counts.parsed_counts(DEPENDENCY_CONTEXTS, own)
        return bool(parsed_texts)

    assert [parses(version) for version in ("1.0", "1.0", "1.1")] == [True, False, True]


@pytest.mark.parametrize(
    ("name", "changes", "positive", "message"),
    [
        *((name, {}, "hyper", "--vectors") for name in ("word2vec_svm", "rbf_svm", "ksim")),
        *(
            case
            for name in ("ddm_svm", "dwnn_svm", "unsupervised")
            for case in [
                (name, {"corpus": ()}, "hyper", "--corpus"),
                (name, {"corpus": ("absent.txt",)}, "hyper", "absent.txt"),
            ]
        ),
        ("unsupervised", {}, None, "--positive"),
        ("unsupervised", {"spacy_pipeline": "absent"}, "hyper", "not installed"),
        ("unsupervised", {"spacy_pipeline": "blank:en"}, "hyper", "must tag"),
        ("ddm_svm", {}, "hyper,random,inverse", "at least two"),
    ],
)
def test_a_missing_need_is_named(name, changes, positive, message, settings):
    with pytest.raises(TaxorelError, match=message):
        fit(name, replace(settings, **changes), positive=positive)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("dwnn_svm", "tall oak", "no sentence has both terms"),
        ("unsupervised", "tall oak", "none of the is-a validation pairs"),
        ("unsupervised", "long " * 500, "too little text"),
        ("ksim", "", "no training term has a vector"),
    ],
    ids=range(4),
)
def test_text_or_vectors_about_something_else_are_refused(name, text, message, settings, tmp_path):
    (tmp_path / "other.txt").write_text(text)
    vectors = WordVectors(["zzz"], np.ones((1, 4), np.float32))
    with pytest.raises(TaxorelError, match=message):
        fit(name, replace(settings, corpus=(str(tmp_path / "other.txt"),)), vectors)


def test_baselines_import_neither_tensorflow_nor_spacy():
    imports = ", ".join(f"taxorel_tf.baselines.{name}" for name in BASELINES.values())
    code = f"import sys, {imports}; assert not {{'tensorflow', 'spacy'}} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
