"""Fits the networks of `map` to a checkpoint's model, and writes its curation/map.json."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from encoders import Encoders
from map_examples import Example, copies, in_larger_targets, unrelated
from trees import read_tree

from taxorel_tf.checkpoint.curation import write_curation
from taxorel_tf.curation.features.options import NONE
from taxorel_tf.curation.learning.rounds import fit_rounds, fit_yes_or_no
from taxorel_tf.curation.map.alignment import Alignment
from taxorel_tf.curation.map.options import TargetOptions
from taxorel_tf.curation.map.sides import BothSides, readings

# How many parts are taken from each source. Those of the corpus have synonyms to reword with.
COPIED = {
    **{"corpus/shopify": 14, "corpus/oewn": 14, "corpus/wikidata_classes": 4},
    **{f"corpus/{name}": 2 for name in ("iptc_media_topics", "naics", "osm_presets", "uberon")},
    **{f"history/train/{name}": 1 for name in ("cells", "environments", "behaviour", "physics")},
    **{f"history/train/kbpedia-{name}": 2 for name in ("food", "products", "facilities")},
}
_KBPEDIA = [
    f"history/train/kbpedia-{name}" for name in ("products", "facilities", "animals", "people")
]
UNRELATED = [
    *[("corpus/oewn", name) for name in _KBPEDIA] * 3,
    *[(name, "corpus/oewn") for name in _KBPEDIA],
    *[("corpus/oewn", "corpus/wikidata_classes"), ("corpus/wikidata_classes", "corpus/oewn")] * 2,
    ("corpus/oewn", "corpus/uberon"),
    ("history/train/kbpedia-fields", "history/train/physics"),
]
# The languages of a source and its target. These parts are large, to have a vocabulary to learn.
TRANSLATED = {
    "corpus/shopify": ("de en", "de en", "fi en", "fr en", "ja en", "nl en", "en sv", "es es"),
    "corpus/iptc_media_topics": ("de en", "sv en", "ar en"),
    "corpus/wikidata_classes": ("de en", "ru ru"),
    "corpus/doremus": ("fr en",),
    "corpus/wordnet_ca": ("ca en",),
    "corpus/wordnet_it_mwn": ("it en",),
    "corpus/wordnet_eu": ("eu en",),
}
ALIGNMENT = {
    "sharpness": 10,
    "floor": 0.2,
    "jump": 0.005,
    "spelling": 0.3,
    "learning": 1.5,
    "ridge": 0.5,
}
THRESHOLDS = {"exact": 0.5, "no_match": 0.5, "in_common": 0.5}
SETTINGS = {"units": 32, "members": 2, "epochs": 8, "decay": 0.5}
_ROUNDS = 3


def examples_from(data: Path, is_multilingual: bool) -> Iterator[Example]:
    """The multilingual model is slower, and takes only some of the English examples."""
    random, step = np.random.default_rng(0), 12 if is_multilingual else 1
    for name in [name for name, count in COPIED.items() for _ in range(count)][::step]:
        yield from copies(data, name, ("en", "en"), random.integers(20, 220), random)
    for names in UNRELATED[::step]:
        yield from unrelated(*(read_tree(data, name) for name in names), 300, random)
    for name, pairs in TRANSLATED.items() if is_multilingual else ():
        for pair in pairs:
            yield from copies(data, name, tuple(pair.split()), random.integers(100, 500), random)


def encode_all(examples: Sequence[Example], encoders: Encoders) -> None:
    encoders.warm_up(
        sense
        for one in examples
        for tree in (one.source, one.target)
        for senses in readings(tree.taxonomy, encoders(one.language), is_target=tree is one.target)
        for sense in senses
    )


def weighed(example: Example, encoders: Encoders) -> tuple[TargetOptions, np.ndarray]:
    """The options, and which of them are right."""
    sides = BothSides(example.source.taxonomy, example.target.taxonomy, encoders(example.language))
    options = TargetOptions(sides, Alignment(sides, ALIGNMENT), 10)
    right = np.where(example.right < 0, example.right, example.right + len(example.right))
    return options, right[options.child] == options.parent


def fit_to(
    examples: Sequence[Example], options: Sequence[TargetOptions], rights: Sequence[np.ndarray]
) -> dict:
    tables = []
    for example, own, is_right in zip(examples, options, rights, strict=True):
        rows = np.flatnonzero(is_right & (own.parent != NONE))
        tables.append({name: values[rows] for name, values in own.features.items()})
        tables[-1]["exact"] = example.is_exact[own.child[rows]]
    equality = fit_yes_or_no(tables, "exact")
    for own in options:
        own.weigh_equality(equality)
    return {
        "thresholds": THRESHOLDS,
        "alignment": ALIGNMENT,
        "equality": equality.to_json(),
        "targets": fit_rounds(options, rights, [1.0] * len(options), _ROUNDS, **SETTINGS),
    }


def fit(checkpoint: Path, data: Path) -> dict:
    encoders = Encoders(checkpoint)
    examples = list(examples_from(data, encoders.is_multilingual))
    examples = list(in_larger_targets(examples, np.random.default_rng(1)))
    encode_all(examples, encoders)
    return fit_to(examples, *zip(*(weighed(one, encoders) for one in examples), strict=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkpoint", type=Path, required=True)
    parser.add_argument("--data", type=Path, required=True)
    flags = parser.parse_args()
    write_curation({"map": fit(flags.checkpoint, flags.data)}, flags.checkpoint)
