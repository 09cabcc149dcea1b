"""A pretraining run, from taxonomies to a checkpoint.

First the backbone learns, on small batches, and may be pruned. Then it is frozen, each text goes
through it once, and the pooling and the head are finished on batches that are six times as large
and far cheaper.
"""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from taxorel_tf.checkpoint import LOGS, SHIPPED, Checkpoint, read_checkpoint, write_checkpoint
from taxorel_tf.checkpoint.curation import general_curation
from taxorel_tf.definitions.dictionary import DefinedPairs
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.vectors import WordVectors, read_vectors
from taxorel_tf.models.interface import Examples, Learned
from taxorel_tf.models.keras_classifier import KerasClassifier
from taxorel_tf.models.labels import RELATIONS, Labels
from taxorel_tf.models.quantisation import compacted, expanded
from taxorel_tf.models.settings import Settings
from taxorel_tf.models.subword_tokenizer import SubwordTokenizer
from taxorel_tf.pretraining.distillation import distil
from taxorel_tf.pretraining.material import hold_out, make_sampler
from taxorel_tf.pretraining.plan import Plan
from taxorel_tf.pretraining.precision import mixed_precision
from taxorel_tf.pretraining.sampling import Mix, Sampler
from taxorel_tf.pretraining.sources import Source
from taxorel_tf.pretraining.trainer import Pretrainer
from taxorel_tf.training.defaults import with_defaults
from taxorel_tf.training.networks import fit_network
from taxorel_tf.training.run import recorded
from taxorel_tf.training.starting_point import new_network, starting_point
from taxorel_tf.training.tensorboard import Dashboard, full_disk_as_os_error
from taxorel_tf.training.workspace import RESUME, fingerprint, workspace

_LABELS = Labels(list(RELATIONS), {name: number for number, name in enumerate(RELATIONS)})
_BACKBONE_ANCHORS, _HEAD_ANCHORS = 16, 96
# The backbone has most to learn from taxonomies that are unlike WordNet, so it gets less of that.
_BACKBONE_SHARE_OF_WORDNET = 0.4
_BACKBONE_RATE, _HEAD_RATE = 2e-3, 1e-3
_SHARE_OF_RATE_TO_CONTINUE = 0.6
# A run can resume after each epoch.
_STEPS_PER_EPOCH = {"backbone": 100, "head": 500}
# Until the backbone is frozen, each validation encodes its texts again.
_PAIRS_WATCHED = 60
_FITTED_LAST = ("pretrained_relations", "temperature", "offsets")


def pretrain(
    sources: Sequence[Source],
    checkpoint: Path,
    left_out: set[tuple[str, str]],
    settings: Settings,
    plan: Plan,
    unseen: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Train on no relation between any senses of the pairs of names in `left_out`.

    More pairs are held out for validation and calibration, and are returned. A run that continues
    this one can take them as `unseen`, since the model may have learned any others.
    """
    if settings.architecture != "transformer":
        raise TaxorelError(f"pretraining makes a `transformer`, not `{settings.architecture}`")
    asked_rate, settings = settings.learning_rate, with_defaults(settings)
    start = _start(settings)
    is_continued = settings.init == "shipped"
    random = np.random.default_rng(settings.seed)
    if unseen is not None:
        left_out = left_out | set(zip(unseen["x"], unseen["y"], strict=True))
    common = _common_words(start)[: plan.common_words]
    sampler = make_sampler(sources, left_out, common, plan, settings.max_senses or 1, random)
    head_mix = Mix(_HEAD_ANCHORS, plan.wordnet_share, settings.max_senses or 1)
    backbone_mix = Mix(_BACKBONE_ANCHORS, _BACKBONE_SHARE_OF_WORDNET * plan.wordnet_share, 1)
    if unseen is None:
        unseen = hold_out(sampler, head_mix, plan.held_out_pairs, random)

    texts = list(dict.fromkeys(sense[:2] for own in sampler.entries.senses for sense in own))
    nothing = np.zeros(0, int)
    training = Examples(DefinedPairs(sampler.entries.senses, nothing, nothing), nothing)
    validation = _examples(unseen, sampler)
    identity = fingerprint(settings, [training, validation], None, asdict(plan), sorted(left_out))

    def stage(name: str, steps: int, rate: float, mix: Mix) -> tuple[Settings, Any]:
        epochs = -(-steps // _STEPS_PER_EPOCH[name])
        own = replace(
            settings,
            tune_backbone=name == "backbone",
            learning_rate=asked_rate or rate * (_SHARE_OF_RATE_TO_CONTINUE if is_continued else 1),
            epochs=epochs,
            patience=epochs,
        )
        return own, partial(Pretrainer, sampler=sampler, mix=mix, steps=steps // epochs)

    with workspace(checkpoint, identity) as folder:
        if plan.backbone_steps:
            watched = _examples(unseen.iloc[:_PAIRS_WATCHED], sampler)
            first = stage("backbone", plan.backbone_steps, _BACKBONE_RATE, backbone_mix)
            with mixed_precision(plan.bfloat16):
                start = _with_tuned_backbone(start, training, watched, folder, *first)
        second, trainer = stage("head", plan.head_steps, _HEAD_RATE, head_mix)
        if plan.prune:
            start = distil(start, texts, second, plan)
        learned = fit_network(training, validation, _LABELS, second, None, folder, trainer, start)
        provenance = {
            "taxorel": version("taxorel-tf"),
            "settings": recorded(settings),
            "pretraining": asdict(plan) | {"texts": len(texts)} | _summary(sampler, left_out),
            **learned.report,
        }
        fitted = (
            read_checkpoint(settings.start_from or SHIPPED).curation
            if is_continued
            else general_curation()
        )
        model = Checkpoint("transformer", _LABELS, learned, {}, provenance, fitted)
        write_checkpoint(model, folder)
    return unseen


def _start(settings: Settings) -> Learned:
    vectors = None
    if settings.vectors:
        vectors = _plain_words(read_vectors(settings.vectors), settings.vocabulary_size)
    start = starting_point(settings, vectors)
    options = {k: v for k, v in start.options.items() if k not in _FITTED_LAST}
    # Few texts are seen twice while the backbone learns, so its dropout would only cost time.
    options |= {"backbone": options["backbone"] | {"dropout": 0.0}, "reads_paths": True}
    if settings.init == "base":
        options |= {"linear_ranking": True, "token_bags": True}
        if "@" in (settings.backbone or ""):
            options["backbone_name"] = settings.backbone
    return replace(start, options=options)


def _with_tuned_backbone(
    start: Learned,
    training: Examples,
    validation: Examples,
    folder: Path,
    settings: Settings,
    make_trainer: Any,
) -> Learned:
    network, learned = new_network(settings, len(RELATIONS), start)
    classifier = KerasClassifier(network, settings.max_senses or 1)
    trainer = make_trainer(classifier, training, validation, _LABELS, settings)
    with (
        full_disk_as_os_error(),
        Dashboard(folder / LOGS / "backbone", settings, classifier, validation, _LABELS) as shown,
    ):
        trainer.fit(folder / RESUME / "backbone.safetensors", shown)
    return replace(learned, arrays=expanded(compacted(network.arrays())))


def _examples(pairs: pd.DataFrame, sampler: Sampler) -> Examples:
    """A term with no definition stands for all its senses."""
    words = {own[0].term: own for own in sampler.entries.senses if len(own) > 1}
    senses = [
        [Sense(term, definition, "given")] if definition else words[term]
        for side in "xy"
        for term, definition in zip(pairs[side], pairs[f"{side}_definition"], strict=True)
    ]
    sides = np.arange(len(senses)).reshape(2, -1)
    return Examples(DefinedPairs(senses, *sides), _LABELS.targets(pairs))


def _common_words(start: Learned) -> list[str]:
    """Word vectors and a tokenizer both list the commonest words first."""
    if start.vocabulary:
        return start.vocabulary
    tokenizer = SubwordTokenizer(start.options["tokenizer"], [], 0).tokenizer
    tokens = (tokenizer.decode([number]).strip() for number in range(tokenizer.get_vocab_size()))
    return list(dict.fromkeys(token for token in tokens if token.isalpha() and token.islower()))


def _plain_words(vectors: WordVectors, count: int) -> WordVectors:
    rows = [row for row, word in enumerate(vectors.vocabulary) if word.isalpha() and word.isascii()]
    return WordVectors(
        [vectors.vocabulary[row] for row in rows[:count]], vectors.matrix[rows[:count]]
    )


def _summary(sampler: Sampler, left_out: set[tuple[str, str]]) -> dict[str, Any]:
    """A checkpoint gets passed on, so it records files by name and not where they lay."""
    concepts: dict[str, int] = {}
    for source in sampler.corpus.sources:
        name = Path(source.taxonomy.source).name
        concepts[name] = concepts.get(name, 0) + len(source.taxonomy.concepts)
    return {"left_out_pairs": len(left_out), "sources": concepts}
