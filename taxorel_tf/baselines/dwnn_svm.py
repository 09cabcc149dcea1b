"""DWNN + SVM (Luu et al. 2016): term embeddings from the dynamic weighting neural network."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.special import softmax

from taxorel_tf.baselines.corpus import even_sample, sentences
from taxorel_tf.baselines.embedding import Embedding, selecting
from taxorel_tf.baselines.kernels import rbf_kernels
from taxorel_tf.baselines.known_pairs import training_positives
from taxorel_tf.baselines.needs import require_corpus, require_every_label, require_is_a
from taxorel_tf.baselines.svm import Svm, fit_svm
from taxorel_tf.baselines.term_vectors import TermVectors
from taxorel_tf.baselines.triples import Triple, find_triples
from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.vectors import WordVectors
from taxorel_tf.models.interface import Examples, Learned
from taxorel_tf.models.labels import Labels
from taxorel_tf.models.settings import Settings

MAX_TRIPLES = 100_000
EPOCHS = 20
MAX_STEPS = 1_000
BATCH = 256

load = Svm


def fit(
    train: Examples, val: Examples, labels: Labels, settings: Settings, vectors: WordVectors | None
) -> Learned:
    require_corpus(settings)
    require_is_a(labels, settings)
    require_every_label(train, labels, settings)
    positives = training_positives(train, labels)
    found = find_triples(sentences(settings), positives)
    triples = even_sample(found, MAX_TRIPLES, seed=settings.seed)
    if not triples:
        raise TaxorelError(
            f"{', '.join(settings.corpus)}: no sentence has both terms of an is-a training pair"
        )
    return fit_svm(
        train,
        val,
        labels,
        settings,
        TermVectors(dynamic_weighting_vectors(triples, settings.seed)),
        rbf_kernels("concat+diff"),
        move_threshold=True,
        labelled_pairs=len(positives),
        labelled_pairs_in_corpus=len({triple[:2] for triple in triples}),
        triples=len(triples),
    )


def dynamic_weighting_vectors(triples: Sequence[Triple], seed: int) -> WordVectors:
    """The input vectors of a network that predicts each triple's hypernym from the rest of it."""
    random = np.random.default_rng(seed)
    vocabulary, mixtures = hidden_mixtures(triples)
    hypernyms, targets = np.unique([triple.hypernym for triple in triples], return_inverse=True)
    inputs = Embedding(len(vocabulary), random, rate=0.1)
    outputs = Embedding(len(hypernyms), random, rate=0.1)
    every_output = selecting(np.arange(len(hypernyms)))
    for _ in range(min(MAX_STEPS, EPOCHS * math.ceil(len(triples) / BATCH))):
        batch = random.integers(len(triples), size=BATCH)
        mixture = mixtures[batch]
        hidden = mixture @ inputs.matrix
        errors = softmax(hidden @ outputs.matrix.T, axis=1)
        errors[np.arange(BATCH), targets[batch]] -= 1
        inputs.descend(mixture, errors @ outputs.matrix)
        outputs.descend(every_output, errors.T @ hidden)
    return WordVectors(vocabulary, inputs.matrix)


def hidden_mixtures(triples: Sequence[Triple]) -> tuple[list[str], sparse.csr_array]:
    """The words, and their weights [triples, words] in the hidden layer.

    With k words between the terms, the hyponym counts k times, so it always makes up half.
    """
    numbers: dict[str, int] = {}
    rows, columns, weights = [], [], []
    for row, (hyponym, hypernym, between) in enumerate(triples):
        numbers.setdefault(hypernym, len(numbers))
        inputs = [hyponym] * max(len(between), 1) + between
        rows += [row] * len(inputs)
        columns += [numbers.setdefault(word, len(numbers)) for word in inputs]
        weights += [1 / len(inputs)] * len(inputs)
    shape = len(triples), len(numbers)
    return list(numbers), sparse.csr_array((weights, (rows, columns)), shape, np.float32)
