"""Names such as "cod food product" and "fish food product" are read without their common frame.

The frame would make all such names look alike, and hide their words from the dictionary.
"""

import logging
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import takewhile

import numpy as np

from taxorel_tf.curation.audit.offers import ACCEPTED
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.taxonomy.concepts import Taxonomy

Words = tuple[str, ...]

_MIN_EDGES, _MIN_PARENTS, _FRAMES_TRIED, _EDGES_READ = 8, 3, 5, 40
# Of a frame's names, the share whose parent must have it too, and the share that may be another
# concept's once it is left out.
_MIN_INHERITED, _MAX_CLASHES = 0.75, 0.1

log = logging.getLogger(__name__)


def without_frames(taxonomy: Taxonomy, encoder: Encoder) -> Taxonomy:
    """A frame is left out if the edges between the bare names still read as is-a, on average.

    They do not in "lung cancer" under "chest cancer". Defined concepts keep their names.
    """
    concepts = list(taxonomy.concepts)
    names = [[] if one.plain_definition else one.plain_term.split() for one in concepts]
    uses = Counter(one.plain_term.casefold() for one in concepts)
    for frame in _frames(names, taxonomy.edges):
        bare = {
            index: " ".join(name[: -len(frame)])
            for index, name in enumerate(names)
            if len(name) > len(frame) and _folded(name[-len(frame) :]) == frame
        }
        edges = taxonomy.edges[np.isin(taxonomy.edges, list(bare)).all(axis=1)]
        pairs = sorted((bare[child], bare[parent]) for child, parent in edges.tolist())
        clashes = sum(name.casefold() in uses for name in bare.values())
        if len(pairs) <= _MIN_INHERITED * len(bare) or clashes > _MAX_CLASHES * len(bare):
            continue
        # In all their senses, since the first of "cod" is a husk.
        x, y = zip(*pairs[:: len(pairs) // _EDGES_READ + 1], strict=True)
        if encoder.is_a_by_name(x=x, y=y).mean() >= ACCEPTED:
            log.info("%d names are read without “%s”", len(bare), " ".join(frame))
            for index, name in bare.items():
                concepts[index], names[index] = replace(concepts[index], term=name), []
    return replace(taxonomy, concepts=concepts)


def _frames(names: list[list[str]], edges: np.ndarray) -> list[Words]:
    """The commonest endings that the two names of an edge share."""
    parents = defaultdict(list)
    for child, parent in edges.tolist():
        low, up = _folded(names[child]), _folded(names[parent])
        backwards = zip(reversed(low), reversed(up), strict=False)
        shared = len(list(takewhile(lambda words: words[0] == words[1], backwards)))
        if 0 < shared < min(len(low), len(up)):
            parents[up[-shared:]].append(parent)
    common = [
        (-len(found), frame)
        for frame, found in parents.items()
        if len(found) >= _MIN_EDGES and len(set(found)) >= _MIN_PARENTS
    ]
    return [frame for _, frame in sorted(common)[:_FRAMES_TRIED]]


def _folded(words: list[str]) -> Words:
    return tuple(word.casefold() for word in words)
