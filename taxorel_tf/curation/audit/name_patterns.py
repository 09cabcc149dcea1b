"""Consistency among names: if car is under vehicle, so is electric car under electric vehicle."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from taxorel_tf.curation.audit.pair_rows import rows_of
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.features.text import Columns
from taxorel_tf.curation.features.tokens import bags_of
from taxorel_tf.curation.matrices import paired, strongest

Words = frozenset[str]

_MAX_WORDS, _MAX_SPAN, _REWRITES_PER_SPAN = 12, 4, 8
_GENERATIONS, _PARENTS_FOLLOWED = 5, 3


class NamePatterns:
    """Each edge gives a *rewrite*: the words that its child's name loses, and those that it gains.

    `pairs` has every (`child`, `parent`) whose names differ by some edge's rewrite, with whether
    the taxonomy `holds` it, and how many other pairs of that rewrite it holds and lacks.
    """

    def __init__(self, encoded: EncodedTaxonomy) -> None:
        name_key, senses = encoded.encoder.language.name_key, encoded.senses[: encoded.size]
        names = [name_key(sense.term).split()[:_MAX_WORDS] for sense in senses]
        found = np.array(list(_rewritten(names, encoded.graph.edges)), int).reshape(-1, 4)
        child, parent, rewrite, is_stated = found.T
        holds = encoded.graph.is_under(child, parent)
        is_reversed = encoded.graph.is_under(parent, child)

        def elsewhere(is_so: np.ndarray) -> np.ndarray:
            return np.bincount(rewrite, is_so)[rewrite] - is_so

        self.pairs = pd.DataFrame(
            {
                "child": child,
                "parent": parent,
                "holds": holds,
                "is_open": ~holds & ~is_reversed,
                "held": elsewhere(holds),
                "lacked": elsewhere(~holds),
                "reversed": elsewhere(is_reversed),
                "is_stated": is_stated,
            }
        ).drop_duplicates(["child", "parent"], ignore_index=True)

        self._words = bags_of([*names, *[()] * (len(encoded.senses) - encoded.size)])
        self._lineage, up = self._words, strongest(encoded.up, _PARENTS_FOLLOWED)
        for _ in range(_GENERATIONS):
            self._lineage = (self._words + up @ self._lineage).sign()

    def features(self, child: np.ndarray, parent: np.ndarray) -> Columns:
        """What the other pairs of each pair's rewrite say of it."""
        rows = rows_of(self.pairs, child, parent)
        held, lacked, turned, is_stated = (
            np.pad(self.pairs[name].to_numpy(), (0, 1))[rows]
            for name in ("held", "lacked", "reversed", "is_stated")
        )
        length = self._words[parent].sum(axis=1).clip(1)
        in_name = paired(self._words[parent], self._words[child]) / length
        return {
            "has a rewrite": rows >= 0,
            "rewrite is stated": is_stated,
            "rewrite held": np.log1p(held),
            "rewrite lacked": np.log1p(lacked),
            "rewrite reversed": np.log1p(turned),
            "rewrite consistency": (held + is_stated) / (held + lacked + 2),
            "words in name": in_name,
            "all words in name": in_name == 1,
        }

    def lineage_features(self, child: np.ndarray, parent: np.ndarray) -> Columns:
        """How much of a parent's name is in the names of the child and its present ancestors."""
        length = self._words[parent].sum(axis=1).clip(1)
        found = paired(self._words[parent], self._lineage[child])
        return {
            "words in lineage": found / length,
            "all words in lineage": found == length,
            "words not in lineage": np.log1p(length - found),
        }


def _rewritten(names: list[list[str]], edges: np.ndarray) -> Iterator[tuple[int, int, int, bool]]:
    """Child, parent, the rewrite's number, and whether an edge between whole names states it."""
    bags = list(map(frozenset, names))
    counts: dict[Words, Counter[Words]] = defaultdict(Counter)
    stated = set()
    for child, parent in edges.tolist():
        lost, gained = bags[child] - bags[parent], bags[parent] - bags[child]
        counts[lost][gained] += 1
        if lost == bags[child]:
            stated.add((lost, gained))
    numbers: dict[tuple[Words, Words], int] = {}
    rewrites = {lost: list(dict(by.most_common(_REWRITES_PER_SPAN))) for lost, by in counts.items()}
    # A name that several concepts have could mean any of them.
    uses = Counter(bags)
    named = {bag: index for index, bag in enumerate(bags) if uses[bag] == 1}
    for child, name in enumerate(names):
        for start in range(len(name)):
            for end in range(start + 1, min(start + _MAX_SPAN, len(name)) + 1):
                lost = frozenset(name[start:end])
                if lost not in rewrites or not (kept := bags[child] - lost):
                    continue
                for gained in rewrites[lost]:
                    if (parent := named.get(kept | gained, child)) != child:
                        number = numbers.setdefault((lost, gained), len(numbers))
                        yield child, parent, number, (lost, gained) in stated
