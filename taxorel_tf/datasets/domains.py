"""The first paper's Animal and Plant tasks, from WebIsA or, as a stand-in, from WordNet."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from random import Random

import pandas as pd

from taxorel_tf.datasets.frequent_edges import FrequentEdges
from taxorel_tf.datasets.negatives import Entails, one_to_eight, positives_in, unrelated_pairs
from taxorel_tf.datasets.wordnet_graph import WordNetGraph, ancestors, descendants, terms_of
from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.counted_pairs import read_webisa
from taxorel_tf.language.text import lookup_key
from taxorel_tf.storage import PathLike

# A noisy domain has too many pairs to list, so this many are drawn for each one needed.
_DRAWS_PER_PAIR = 20


def webisa_pairs(
    paths: Sequence[PathLike],
    *,
    domain: str | None,
    size: int,
    seed: int,
    min_count: int,
    depth: int,
) -> pd.DataFrame:
    """Pairs among the terms at most `depth` frequent edges below `domain`, or among all terms."""
    wordnet = WordNetGraph()
    source = f"{paths[0]}" + (f" and {len(paths) - 1} more" if paths[1:] else "")
    frequent = FrequentEdges(
        ((x, y) for path in paths for x, y, count in read_webisa(path) if count >= min_count),
        source,
    )
    if domain is not None and domain not in frequent:
        raise TaxorelError(f"{source}: '{domain}' is in no pair seen {min_count} times or more")
    terms = frequent.terms if domain is None else frequent.domain(domain, depth)
    return _domain_pairs(
        terms,
        # What noise puts above the root is no part of the domain's taxonomy.
        lambda term: (
            [] if domain is not None and term == terms[0] else frequent.broader(term, depth)
        ),
        [frequent.entails, wordnet.entails],
        size=size,
        seed=seed,
        source=source,
    )


def wordnet_domain_pairs(domain: str, *, size: int, seed: int) -> pd.DataFrame:
    """Pairs among the usual names of the senses under `domain`."""
    wordnet = WordNetGraph()
    # The first sense of "plant" is a factory; the one meant is the one with the most kinds.
    senses = max(
        ({root, *descendants(root)} for root in sorted(wordnet.senses(domain))),
        key=len,
        default=None,
    )
    if senses is None:
        raise TaxorelError(f"WordNet has no term '{domain}'")
    broader: dict[str, set[str]] = defaultdict(set)
    for sense in senses:
        broader[terms_of(sense)[0]].update(
            terms_of(above)[0] for above in ancestors(sense) & senses
        )
    return _domain_pairs(
        sorted(broader),
        lambda term: sorted(broader[term]),
        [wordnet.entails],
        size=size,
        seed=seed,
        source=f"WordNet's '{domain}'",
    )


def _domain_pairs(
    terms: Sequence[str],
    broader: Callable[[str], Iterable[str]],
    authorities: Sequence[Entails],
    *,
    size: int,
    seed: int,
    source: str,
) -> pd.DataFrame:
    """Direct and indirect edges as positives, and random pairs of their terms as negatives."""
    random, inside = Random(seed), set(terms)
    edges = (
        (x, y)
        for x in random.sample(terms, len(terms))
        for y in broader(x)
        if y in inside and lookup_key(x) != lookup_key(y)
    )
    drawn = list(islice(edges, size * _DRAWS_PER_PAIR))
    positives = random.sample(drawn, min(len(drawn), positives_in(size)))
    used = sorted({term for pair in positives for term in pair})
    negatives = unrelated_pairs(used, authorities, draws=size * _DRAWS_PER_PAIR, random=random)
    return one_to_eight(positives, negatives, size=size, source=source)
