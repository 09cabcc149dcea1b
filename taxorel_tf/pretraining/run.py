"""A pretraining run, from WordNet to a checkpoint and the pairs that it never saw."""

import logging
from dataclasses import asdict, dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from taxorel_tf.checkpoint import Checkpoint, write_checkpoint
from taxorel_tf.definitions.dictionary import DefinedPairs, Dictionary
from taxorel_tf.definitions.wordnet_corpus import open_wordnet
from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.outputs import check_output, write_table
from taxorel_tf.formats.vectors import WordVectors, read_vectors
from taxorel_tf.models.interface import Examples
from taxorel_tf.models.labels import RELATIONS, Labels
from taxorel_tf.models.settings import Settings
from taxorel_tf.pretraining.entries import make_entries
from taxorel_tf.pretraining.relations import SynsetRelations
from taxorel_tf.pretraining.sampling import Sampler
from taxorel_tf.pretraining.trainer import Pretrainer
from taxorel_tf.training.defaults import with_defaults
from taxorel_tf.training.networks import fit_network
from taxorel_tf.training.run import recorded
from taxorel_tf.training.workspace import check_target, fingerprint, workspace


@dataclass(frozen=True)
class Plan:
    """How much of WordNet is encoded, and for how long it is trained on."""

    common_words: int = 30_000
    rare_leaves: int = 30_000
    steps_an_epoch: int = 400
    held_out_pairs: int = 6000


def pretrain(
    checkpoint: Path,
    held_out: Path,
    left_out: set[tuple[str, str]],
    settings: Settings,
    plan: Plan,
) -> None:
    """Train on no relation between any senses of the word pairs in `left_out`.

    More pairs are held out: half for validation, and half, for a test, written to `held_out`.
    """
    if not (settings.vectors and settings.backbone) or settings.architecture != "transformer":
        raise TaxorelError("pretraining makes a `transformer`, and needs vectors and a backbone")
    settings = with_defaults(settings)
    check_target(checkpoint)
    check_output(held_out)
    random = np.random.default_rng(settings.seed)
    vectors = _plain_words(read_vectors(str(settings.vectors)), settings.vocabulary_size)
    wordnet = SynsetRelations(open_wordnet())
    common = vectors.vocabulary[: plan.common_words]
    entries = make_entries(wordnet, common, plan.rare_leaves, settings.max_senses or 1, random)
    sampler = Sampler(wordnet, entries)

    sampler.left_out = wordnet.joined_by(left_out)
    unseen = _draw_pairs(sampler, plan.held_out_pairs, random)
    sampler.left_out += wordnet.joined_by(zip(unseen["x"], unseen["y"], strict=True))
    validation_pairs, test_pairs = unseen.iloc[::2], unseen.iloc[1::2]

    labels = Labels(list(RELATIONS), {name: number for number, name in enumerate(RELATIONS)})
    nothing = np.zeros(0, int)
    training = Examples(DefinedPairs(entries.senses, nothing, nothing), nothing)
    defined = Dictionary().define(validation_pairs, settings.max_senses or 1)
    validation = Examples(defined, labels.targets(validation_pairs))
    texts = len({sense[:2] for sense in training.pairs.senses})
    logging.getLogger(__name__).info("%d texts; %d word pairs left out", texts, len(left_out))

    # The rate falls to the last epoch, so the run never stops early.
    schedule = replace(settings, patience=settings.epochs)
    identity = fingerprint(
        schedule, [training, validation], vectors, asdict(plan), sorted(left_out)
    )
    with workspace(checkpoint, identity) as folder:
        trainer = partial(Pretrainer, sampler=sampler, steps=plan.steps_an_epoch)
        learned = fit_network(training, validation, labels, schedule, vectors, folder, trainer)
        provenance = {
            "taxorel": version("taxorel-tf"),
            "settings": recorded(settings),
            "pretraining": {**asdict(plan), "texts": texts, "left_out_pairs": len(left_out)},
            "definition_sources": {"wordnet": texts},
            **learned.report,
        }
        write_checkpoint(Checkpoint("transformer", labels, learned, {}, provenance), folder)
    write_table(test_pairs, held_out)


def _plain_words(vectors: WordVectors, count: int) -> WordVectors:
    rows = [row for row, word in enumerate(vectors.vocabulary) if word.isalpha() and word.isascii()]
    return WordVectors(
        [vectors.vocabulary[row] for row in rows[:count]], vectors.matrix[rows[:count]]
    )


def _draw_pairs(sampler: Sampler, count: int, random: np.random.Generator) -> pd.DataFrame:
    """Pairs as training draws them, written as a user would: a definition only to fix one sense."""
    rows: list[dict[str, str]] = []
    while len(rows) < count:
        batch = sampler.batch(64, random)
        for place in random.permutation(len(batch.x))[:128]:
            row = {"label": RELATIONS[batch.targets[place]]}
            for side, entry in (("x", batch.x[place]), ("y", batch.y[place])):
                first, *others = sampler.entries.senses[batch.entries[entry]]
                row |= {side: first.term, f"{side}_definition": "" if others else first.definition}
            rows.append(row)
    table = pd.DataFrame(rows[:count])[["x", "x_definition", "y", "y_definition", "label"]]
    return table[table["x"] != table["y"]].drop_duplicates(["x", "y"])
