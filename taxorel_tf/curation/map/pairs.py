"""The target's concepts that are worth weighing for each of the source's, with their features."""

import numpy as np
from scipy import sparse

from taxorel_tf.curation.candidates.search import VectorIndex, WordIndex
from taxorel_tf.curation.features.options import best_of, log_chance, text_columns
from taxorel_tf.curation.features.text import Columns
from taxorel_tf.curation.map.alignment import Alignment
from taxorel_tf.curation.map.sides import MAX_RELATIVES, BothSides
from taxorel_tf.curation.matrices import cells, cosines, strongest, unit
from taxorel_tf.curation.threads import side_by_side

GENERATIONS = 8
_BY_LIKENESS, _BY_FIT, _BY_NAME, _BY_ALIGNMENT = 10, 5, 4, 8
_INHERITED, _NEAR_INHERITED, _ABOVE = 8, 4, 6
_COMPARED = (
    *("fit", "is_a", "text", "meaning of names", "meaning of paths", "likeness"),
    *("aligned names", "aligned branches"),
)


def shortlist(sides: BothSides, alignment: Alignment, at_least: int) -> np.ndarray:
    """(source, target) pairs [2, pairs], with repeats."""

    def nearest(index: type, queries: np.ndarray, keys: np.ndarray, count: int) -> sparse.csr_array:
        found = index(keys[sides.targets]).nearest(queries[sides.sources], count).tocoo()
        where = sides.sources[found.row], sides.targets[found.col]
        return sparse.csr_array((found.data, where), (sides.size,) * 2)

    described, likeness, up = sides.described, sides.likeness, sides.up
    wording = described.wording
    alike = nearest(VectorIndex, likeness, likeness, max(_BY_LIKENESS, at_least))
    namesakes = nearest(WordIndex, sides.all_names, sides.all_names, _BY_NAME)
    found = [
        alike,
        namesakes,
        nearest(WordIndex, sides.senses, sides.senses, _BY_NAME),
        nearest(VectorIndex, sides.paths.roles["child"], described.roles["parent"], _BY_FIT),
        nearest(WordIndex, wording.in_term + wording.in_definition, wording.shares, _BY_NAME),
        strongest(alignment.mapped, _BY_ALIGNMENT),
        strongest(alignment.nearest, _BY_FIT),
    ]

    # Where its ancestors may go, the nearest first; and the concepts just above and below.
    best = strongest(strongest(alike, 2) + namesakes.sign() / 2 + alignment.mapped, 2)
    best.data = best.data.clip(0.01)
    inherited = up @ best
    for _ in range(GENERATIONS):
        inherited = strongest(up @ (best + 0.7 * inherited), _INHERITED)
    near = strongest(inherited, 2) @ strongest(sides.down, MAX_RELATIVES)
    near.data = 2 + cosines(likeness, *near.tocoo().coords)
    above = votes = strongest(alike, 4) @ up
    for _ in range(GENERATIONS):
        above = strongest(above @ up, _ABOVE)
        votes = votes + above / 2
    found += [inherited, strongest(near, _NEAR_INHERITED), strongest(votes, _ABOVE)]
    found.append(strongest(best @ up, 3))
    pairs = np.hstack([matrix.tocoo().coords for matrix in found])
    return pairs[:, described.readable[pairs].all(axis=0)]


def pair_features(
    sides: BothSides, alignment: Alignment, low: np.ndarray, high: np.ndarray
) -> Columns:
    """Of each source concept `low` with the target's `high`."""
    found = text_columns(sides.described, low, high)
    found |= _by_meaning(sides, low, high) | _by_wording(sides, low, high)
    found |= {
        "aligned names": cosines(alignment.vectors, low, high),
        "aligned branches": alignment.scores(low, high) / alignment.typical,
        "aligned": log_chance(cells(alignment.mapped, low, high)),
        "aligned as equals": log_chance(cells(alignment.equal, low, high)),
    }
    for name in _COMPARED:
        found[f"lead in {name}"] = found[name] - best_of(found[name], low)
    for name in ("likeness", "meaning of names", "aligned names", "aligned branches"):
        found[f"reverse lead in {name}"] = found[name] - best_of(found[name], high)
    for side, rows in (("source", low), ("target", high)):
        found[f"{side} is defined"] = sides.is_defined[rows]
        found[f"{side} is a leaf"] = sides.child_counts[rows] == 0
        found[f"{side} is a root"] = sides.graph.levels[rows] == 0
        found[f"{side}'s children"] = np.log1p(sides.child_counts[rows], dtype=np.float32)
    return found


def _by_meaning(sides: BothSides, low: np.ndarray, high: np.ndarray) -> Columns:
    names, roles, up = sides.names, sides.paths.roles, sides.up
    meaning, paths = names["meaning"].astype(np.float32), sides.paths.encodings["meaning"]
    parents, children = up @ meaning, unit(sides.down @ meaning)
    as_child, as_parent = (sides.described.roles[name] for name in ("child", "parent"))
    tokens = sides.described.encoder.tokens
    products = {
        "fit of tokens": (tokens(as_child), tokens(as_parent)),
        "fit of names' tokens": (tokens(names["child"]), tokens(names["parent"])),
        "fit of paths' tokens": (tokens(roles["child"]), tokens(roles["parent"])),
        "likeness": (sides.likeness, sides.likeness),
        "meaning of names": (meaning, meaning),
        "fit of names": (names["child"], names["parent"]),
        "reverse fit of names": (names["parent"], names["child"]),
        "meaning of paths": (paths, paths),
        "fit of paths": (roles["child"], roles["parent"]),
        "reverse fit of paths": (roles["parent"], roles["child"]),
        "fit of the target's parent": (as_child, up @ as_parent),
        "parents alike": (parents, parents),
        "children alike": (children, children),
        "like the source's parent": (parents, meaning),
        "like the source's grandparent": (up @ parents, meaning),
        "like the target's parent": (meaning, parents),
        "like the target's children": (meaning, children),
    }
    found = side_by_side(lambda ends: cosines(ends[0], low, high, ends[1]), products.values())
    return dict(zip(products, found, strict=True))


def _by_wording(sides: BothSides, low: np.ndarray, high: np.ndarray) -> Columns:
    paths, names = sides.paths.wording, sides.described.wording.names
    shared = {
        "a name in common": (sides.all_names, sides.all_names),
        "a sense in common": (sides.senses, sides.senses),
        "words of paths": (paths.text, paths.text),
        "target in the path": (paths.in_definition, paths.shares),
        "source in the path": (paths.shares, paths.in_definition),
        "named as the parent": (sides.up @ sides.all_names, sides.all_names),
    }
    found = {name: sides.overlaps(*bags, low, high).clip(0, 1) for name, bags in shared.items()}
    has_senses = np.diff(sides.senses.indptr) > 0
    return found | {
        "same name": names[low] == names[high],
        "no sense in common": has_senses[low]
        & has_senses[high]
        & (found["a sense in common"] == 0),
    }
