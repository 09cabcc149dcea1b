"""DDM + SVM (Yu et al. 2015): term embeddings from the dynamic distance-margin model."""

import math
from collections import Counter

import numpy as np

from taxorel_tf.baselines.embedding import Embedding, selecting
from taxorel_tf.baselines.hearst import HEARST_PAIRS
from taxorel_tf.baselines.kernels import rbf_kernels
from taxorel_tf.baselines.known_pairs import held_out_pairs, training_positives
from taxorel_tf.baselines.needs import require_corpus, require_every_label, require_is_a
from taxorel_tf.baselines.parsed_counts import Counts, parsed_counts
from taxorel_tf.baselines.svm import Svm, fit_svm
from taxorel_tf.baselines.term_vectors import TermVectors
from taxorel_tf.formats.vectors import WordVectors
from taxorel_tf.models.interface import Examples, Learned
from taxorel_tf.models.labels import Labels
from taxorel_tf.models.settings import Settings

# A labelled pair has no count of its own, and is surer than one match of a pattern.
LABELLED_PAIR_COUNT = 5
EPOCHS = 50
MAX_STEPS = 3_000
BATCH = 256

load = Svm


def fit(
    train: Examples, val: Examples, labels: Labels, settings: Settings, vectors: WordVectors | None
) -> Learned:
    require_corpus(settings)
    require_is_a(labels, settings)
    require_every_label(train, labels, settings)
    held_out = held_out_pairs(val, settings)
    found = parsed_counts(HEARST_PAIRS, settings)
    allowed = Counter({pair: count for pair, count in found.items() if pair not in held_out})
    labelled = Counter(dict.fromkeys(training_positives(train, labels), LABELLED_PAIR_COUNT))
    return fit_svm(
        train,
        val,
        labels,
        settings,
        distance_margin_vectors(allowed + labelled, settings.seed),
        rbf_kernels("concat+distance"),
        move_threshold=True,
        labelled_pairs=len(labelled),
        hearst_pairs=len(allowed),
        hearst_pairs_held_out=len(found) - len(allowed),
    )


def distance_margin_vectors(counts: Counts, seed: int) -> TermVectors:
    """Unit vectors for each term as hyponym and as hypernym; zero in a role it never has.

    A pair's L1 distance is trained to be less than a corrupted pair's by the difference of their
    log(count + 1). Pairs are drawn in proportion to their counts.
    """
    random = np.random.default_rng(seed)
    vocabulary, numbers = np.unique(np.array(list(counts), dtype=object), return_inverse=True)
    pairs = numbers.reshape(-1, 2)
    log_counts = {
        (x, y): np.log1p(n) for (x, y), n in zip(pairs.tolist(), counts.values(), strict=True)
    }
    roles = [np.unique(column) for column in pairs.T]
    hyponyms, hypernyms = (Embedding(len(vocabulary), random, rate=0.05) for _ in roles)
    steps = min(MAX_STEPS, EPOCHS * math.ceil(counts.total() / BATCH))
    shares = np.array(list(counts.values())) / counts.total()
    for true in random.choice(pairs, (steps, BATCH), p=shares):
        corrupted = true.copy()
        for side, terms in enumerate(roles):
            corrupted[side::2, side] = random.choice(terms, BATCH // 2)
        x, y = np.vstack([true, corrupted]).T
        offsets = hyponyms.matrix[x] - hypernyms.matrix[y]
        margins = [log_counts.get(pair, 0.0) for pair in zip(x.tolist(), y.tolist(), strict=True)]
        true_cost, corrupted_cost = np.split(np.abs(offsets).sum(axis=1) + margins, 2)
        violated = (true_cost > corrupted_cost).astype(np.float32)
        gradients = np.sign(offsets) * np.concatenate([violated, -violated])[:, None]
        for table, rows, sign in ((hyponyms, x, 1), (hypernyms, y, -1)):
            moved = table.descend(selecting(rows), sign * gradients)
            table.matrix[moved] /= np.linalg.norm(table.matrix[moved], axis=1, keepdims=True)
    for table, terms in zip((hyponyms, hypernyms), roles, strict=True):
        table.matrix[np.setdiff1d(np.arange(len(vocabulary)), terms)] = 0
    return TermVectors(WordVectors(vocabulary.tolist(), hyponyms.matrix), hypernyms.matrix)
