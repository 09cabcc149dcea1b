"""Best unsupervised (Shwartz et al. 2017): a threshold on a measure over dependency contexts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from taxorel_tf.baselines.dependency_contexts import DEPENDENCY_CONTEXTS
from taxorel_tf.baselines.measures import MEASURES, Profiles
from taxorel_tf.baselines.needs import require_binary, require_corpus
from taxorel_tf.baselines.parsed_counts import Counts, parsed_counts
from taxorel_tf.baselines.plurals import with_plurals
from taxorel_tf.baselines.scoring import Baseline, blocks, fit_sharpness, sides
from taxorel_tf.baselines.threshold import best_cut
from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.vectors import WordVectors
from taxorel_tf.language.text import words
from taxorel_tf.models.interface import Examples, Learned
from taxorel_tf.models.labels import Labels
from taxorel_tf.models.settings import Settings

MAX_TERMS = 100_000
_UNKNOWN = -1


class Space:
    """The corpus's terms, and the measures between them."""

    def __init__(self, vocabulary: list[str], profiles: Profiles) -> None:
        self.profiles = profiles
        self._rows = with_plurals(vocabulary)

    def rows(self, terms: Sequence[str] | np.ndarray) -> np.ndarray:
        """Each term's row, or that of its longest known ending: "tree" for "old oak tree"."""
        return np.array([self._row(words(term)) for term in terms], int)

    def measure(self, name: str, x_rows: np.ndarray, y_rows: np.ndarray) -> np.ndarray:
        """The measure of each pair, or NaN where a term is unknown."""
        values = np.empty(len(x_rows))
        for block in blocks(len(values)):
            values[block] = MEASURES[name](
                self.profiles[x_rows[block]], self.profiles[y_rows[block]]
            )
        return np.where((x_rows == _UNKNOWN) | (y_rows == _UNKNOWN), np.nan, values)

    def _row(self, parts: list[str]) -> int:
        endings = (" ".join(parts[start:]) for start in range(len(parts)))
        return next((self._rows[ending] for ending in endings if ending in self._rows), _UNKNOWN)


class Unsupervised(Baseline):
    def __init__(self, learned: Learned) -> None:
        super().__init__(2, learned.options["sharpness"])
        self.options = learned.options
        self.space = Space(learned.vocabulary, Profiles.from_arrays(learned.arrays))

    def block_scores(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        values = self.space.measure(self.options["measure"], self.space.rows(x), self.space.rows(y))
        values = np.nan_to_num(values, nan=self.options["unknown_value"])
        return np.outer(values - self.options["threshold"], self.options["is_a"])

    def knows(self, terms: Sequence[str]) -> np.ndarray:
        return self.space.rows(terms) != _UNKNOWN


load = Unsupervised


def fit(
    train: Examples, val: Examples, labels: Labels, settings: Settings, vectors: WordVectors | None
) -> Learned:
    require_corpus(settings)
    require_binary(labels, settings)
    corpus = ", ".join(settings.corpus)
    vocabulary, counts = _count_matrix(parsed_counts(DEPENDENCY_CONTEXTS, settings))
    if not vocabulary or not (profiles := Profiles.of_counts(counts)).ppmi.nnz:
        raise TaxorelError(f"{corpus}: too little text to give any word a context")
    space = Space(vocabulary, profiles)
    x_rows, y_rows = map(space.rows, sides(val.pairs))
    is_a = labels.is_a[val.targets] > 0
    covered = (x_rows != _UNKNOWN) & (y_rows != _UNKNOWN)
    if not (covered & is_a).any():
        raise TaxorelError(f"{corpus}: has both terms of none of the is-a validation pairs")
    values = {name: space.measure(name, x_rows, y_rows) for name in MEASURES}
    cuts = {name: best_cut(values[name], is_a) for name in MEASURES}
    best = max(cuts, key=lambda name: cuts[name].f1)
    threshold, seen = cuts[best].threshold, values[best][covered]
    learned = Learned(
        options={
            "measure": best,
            "threshold": threshold,
            "unknown_value": float(min(seen.min(), threshold) - (seen.std() or 1)),
            "is_a": labels.is_a.tolist(),
            "sharpness": 1.0,
        },
        vocabulary=vocabulary,
        arrays=profiles.arrays(),
        report={
            "terms": len(vocabulary),
            "validation_pairs_known": float(covered.mean()),
            "validation_f1": cuts[best].f1,
            "validation_f1_by_measure": {name: cut.f1 for name, cut in cuts.items()},
        },
    )
    sharpness = fit_sharpness(Unsupervised(learned).scores(val.pairs), val.targets)
    return replace(learned, options=learned.options | {"sharpness": sharpness})


def _count_matrix(counts: Counts) -> tuple[list[str], sparse.csr_array]:
    """The commonest terms, and their counts [terms, contexts]."""
    totals: Counter[str] = Counter()
    for (term, _), count in counts.items():
        totals[term] += count
    rows = {term: row for row, (term, _) in enumerate(totals.most_common(MAX_TERMS))}
    columns: dict[str, int] = {}
    cells = [
        (rows[term], columns.setdefault(context, len(columns)), count)
        for (term, context), count in counts.items()
        if term in rows
    ]
    row, column, found = np.array(cells, np.int32).reshape(-1, 3).T
    return list(rows), sparse.csr_array((found, (row, column)), (len(rows), len(columns)), float)
