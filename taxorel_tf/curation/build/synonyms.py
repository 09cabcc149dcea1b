"""The terms of a list that name one concept."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from scipy.special import expit

from taxorel_tf.curation.build.pairs import TermPairs
from taxorel_tf.curation.features.options import best_of
from taxorel_tf.curation.features.text import Columns
from taxorel_tf.curation.features.tokens import numbered
from taxorel_tf.curation.learning.network import Network
from taxorel_tf.curation.learning.rounds import scores_of
from taxorel_tf.curation.matrices import cosines
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.taxonomy.concepts import Concept

# A definition of more terms than this is boilerplate, and no sign that they are one.
_MAX_SHARING = 5
# The senses of one name that each further term of that name is compared with.
_MAX_HOMONYMS = 20

Link = tuple[int, int, float]


def joined_terms(
    terms: Sequence[Concept], listed: Sequence[Sequence[Sense]], pairs: TermPairs
) -> tuple[np.ndarray, np.ndarray]:
    """For each term, the term that stands for it (most often itself), and the score of the join.

    The root stands for its synonyms, and otherwise the first in the list does. A term joins only
    one that it is itself like, so a chain of near synonyms does not become one concept.
    """
    stands_for, scores = np.arange(len(terms)), np.ones(len(terms))
    has_synonyms = np.zeros(len(terms), bool)
    fitted = pairs.encoder.fitted["build"]
    links = chain(
        _namesakes(terms, pairs, fitted["thresholds"]["same_sense"]),
        _paraphrases(
            listed, pairs, Network.from_json(fitted["synonyms"]), fitted["thresholds"]["synonym"]
        ),
    )
    for *ends, score in links:
        first, later = sorted(ends, key=lambda term: (term != pairs.root, term))
        if has_synonyms[later] and first != pairs.root:
            first, later = later, first
        is_free = stands_for[first] == first and stands_for[later] == later
        if is_free and not has_synonyms[later] and later != pairs.root:
            stands_for[later], scores[later], has_synonyms[first] = first, score, True
    return stands_for, scores


def likely_synonyms(
    listed: Sequence[Sequence[Sense]], pairs: TermPairs
) -> tuple[np.ndarray, Columns]:
    """The rows of `pairs` whose parent is nearly the child's closest term, and their features."""
    features, child, parent = pairs.features, pairs.child, pairs.parent
    meaning = features["plain meaning"]
    leads = {
        "lead in meaning": meaning - best_of(meaning, child),
        "reverse lead in meaning": meaning - best_of(meaning, parent),
    }
    margin = pairs.encoder.fitted["build"]["thresholds"]["synonym_margin"]
    rows = np.flatnonzero(leads["lead in meaning"] > -margin)
    glosses = [[one.definition for one in senses if one.source != "term"] for senses in listed]
    ends = [(glosses[child[row]], glosses[parent[row]]) for row in rows]
    chosen = numbered(sense.definition for sense in pairs.senses)
    return rows, {name: values[rows] for name, values in (features | leads).items()} | {
        "same definition": chosen[child[rows]] == chosen[parent[rows]],
        "same first sense": np.array([bool(one) and one[:1] == other[:1] for one, other in ends]),
        "shared senses": np.array([len({*a} & {*b}) / max(1, len({*a, *b})) for a, b in ends]),
    }


def _paraphrases(
    listed: Sequence[Sequence[Sense]], pairs: TermPairs, network: Network, threshold: float
) -> Iterator[Link]:
    rows, features = likely_synonyms(listed, pairs)
    scores = expit(scores_of(network, features))
    senses, names = pairs.senses, pairs.name_ids
    sharing = Counter(sense.definition for sense in senses)
    sure = np.flatnonzero(scores >= threshold)
    for at in sure[np.argsort(-scores[sure], kind="stable")]:
        one, other = pairs.child[rows[at]], pairs.parent[rows[at]]
        if names[one] != names[other] and sharing[senses[one].definition] <= _MAX_SHARING:
            yield one, other, scores[at]


def _namesakes(terms: Sequence[Concept], pairs: TermPairs, same_sense: float) -> Iterator[Link]:
    """Terms of one name, or of which one lists the other's, unless definitions tell them apart."""
    meaning, is_given = pairs.meaning, pairs.is_given
    name_key = pairs.encoder.language.name_key
    named: dict[str, list[int]] = {}
    listed: dict[str, list[int]] = {}
    for index in sorted(range(len(terms)), key=lambda term: term != pairs.root):
        key, synonyms = name_key(terms[index].plain_term), [*map(name_key, terms[index].synonyms)]
        others = [*named.get(key, ()), *listed.get(key, ())]
        others = [*others, *(other for name in synonyms for other in named.get(name, ()))]
        others = others[:_MAX_HOMONYMS] if key else []
        alike = cosines(meaning, [index] * len(others), others) if others else np.zeros(0)
        may_join = (alike >= same_sense) | ~(is_given[index] & is_given[others])
        if may_join.any():
            yield others[np.argmax(np.where(may_join, alike, -1))], index, 1.0
            continue
        named.setdefault(key, []).append(index)
        for name in synonyms:
            listed.setdefault(name, []).append(index)
