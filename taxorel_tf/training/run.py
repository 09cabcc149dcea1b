"""A training run from files to a checkpoint, whatever the architecture."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from taxorel_tf.baselines import BASELINES, baseline
from taxorel_tf.checkpoint import SHIPPED, Checkpoint, write_checkpoint
from taxorel_tf.checkpoint.curation import read_curation
from taxorel_tf.checkpoint.languages import (
    MULTILINGUAL,
    SHIPPED_NAMES,
    asked,
    assumed,
    find_language,
    shipped_for,
)
from taxorel_tf.definitions.dictionary import Dictionary
from taxorel_tf.errors import TaxorelError
from taxorel_tf.evaluation.y_only import count_labels
from taxorel_tf.formats.pairs import PairsLike, read_pairs
from taxorel_tf.formats.vectors import WordVectors, read_vectors
from taxorel_tf.language.rules import ENGLISH, Language
from taxorel_tf.models import ARCHITECTURES
from taxorel_tf.models.interface import Examples
from taxorel_tf.models.labels import Labels
from taxorel_tf.models.settings import Settings
from taxorel_tf.storage import PathLike, check_writable
from taxorel_tf.training.defaults import with_defaults
from taxorel_tf.training.fine_tuning import report_outcome
from taxorel_tf.training.workspace import check_target, fingerprint, workspace

_log = logging.getLogger(__name__)


def train(
    train_pairs: PairsLike,
    val_pairs: PairsLike,
    checkpoint: PathLike,
    settings: Settings,
    dictionary: Dictionary,
    language: str | None = None,
) -> None:
    """Train, and put the checkpoint in place. The same call resumes a run that was cut short."""
    name = settings.architecture
    if name not in ARCHITECTURES and name not in BASELINES:
        known = ", ".join([*ARCHITECTURES, *BASELINES])
        raise TaxorelError(f"unknown architecture '{name}'; choose from {known}")
    settings = with_defaults(settings)
    check_writable(checkpoint)
    tables = [read_pairs(pairs, labelled=True) for pairs in (train_pairs, val_pairs)]
    labels = _labels(tables, settings.positive)
    check_target(Path(checkpoint))

    spoken = _language(tables[0], dictionary, language)
    if not spoken.is_english:
        dictionary = dictionary.without_wordnet()
    settings = _with_start(settings, spoken)

    max_senses = settings.max_senses or 0
    training, validation = (
        Examples(dictionary.define(table, max_senses), labels.targets(table)) for table in tables
    )
    vectors = _vectors(settings, [training, validation], dictionary, max_senses)
    identity = fingerprint(settings, [training, validation], vectors)

    with workspace(Path(checkpoint), identity) as folder:
        if name in BASELINES:
            learned = baseline(name).fit(training, validation, labels, settings, vectors)
        else:
            from taxorel_tf.training.networks import fit_network

            learned = fit_network(training, validation, labels, settings, vectors, folder)
        provenance = {
            "taxorel": version("taxorel-tf"),
            "settings": recorded(settings),
            "language": spoken.code,
            "train": {"file": Path(tables[0].attrs["source"]).name, "pairs": len(tables[0])},
            "val": {"file": Path(tables[1].attrs["source"]).name, "pairs": len(tables[1])},
            "definition_sources": _definition_sources(tables[0], training),
            **learned.report,
        }
        y_counts = count_labels(tables[0]["y"], training.targets, len(labels.names))
        trained = Checkpoint(name, labels, learned, y_counts, provenance)
        if settings.init == "shipped":
            trained = replace(trained, curation=read_curation(Path(settings.start_from or SHIPPED)))
            report_outcome(learned.report["model"], labels, len(tables[1]))
        write_checkpoint(trained, folder)
    _log.info("Wrote %s", checkpoint)


def _language(pairs: pd.DataFrame, dictionary: Dictionary, tag: str | None) -> Language:
    found = asked(tag) if tag else find_language(pairs, dictionary.glossary) or assumed(ENGLISH)
    _log.info("Language: %s", found)
    return found.language


def _with_start(settings: Settings, language: Language) -> Settings:
    """Unless the user has named a model or a backbone, take the one that reads the language."""
    architecture = ARCHITECTURES.get(settings.architecture)
    if settings.start_from or settings.backbone or not (architecture and architecture.has_backbone):
        return settings
    part = "model" if settings.init == "shipped" else "model's untuned backbone"
    _log.info("Starting from the %s %s", SHIPPED_NAMES[shipped_for([language])], part)
    return settings if language.is_english else replace(settings, start_from=str(MULTILINGUAL))


def _labels(tables: list[pd.DataFrame], positive: str | None) -> Labels:
    labels = Labels.of(tables[0], positive)
    if len(set(labels.classes.values())) < 2:
        raise TaxorelError(f"{tables[0].attrs['source']}: training needs pairs of two classes")
    if positive is not None:  # any other label is a negative, also one that only validation has
        return Labels.of(pd.concat(tables), positive)
    if is_a := [name for name, counts in zip(labels.names, labels.is_a, strict=True) if counts]:
        _log.info("Taking %s to mean is-a", ", ".join(is_a))
    else:
        _log.warning("No label reads as is-a, so is_a will be 0; --positive can name one")
    return labels


def _vectors(
    settings: Settings, examples: Sequence[Examples], dictionary: Dictionary, max_senses: int
) -> WordVectors | None:
    if settings.vectors is None:
        return None
    defined = [part.pairs for part in examples]
    defined += [
        dictionary.define(read_pairs(file), max_senses) for file in settings.vocabulary_from
    ]
    texts = (text for pairs in defined for sense in pairs.senses for text in sense[:2])
    return read_vectors(settings.vectors, commonest=settings.vocabulary_size, texts=texts)


def _definition_sources(table: pd.DataFrame, examples: Examples) -> dict[str, int]:
    """How many sides each source defined; a prepared file names the sources of its own."""
    sources: Counter[str] = Counter()
    for side, entries in (("x", examples.pairs.x), ("y", examples.pairs.y)):
        found = (examples.pairs.entries[entry][0].source for entry in entries)
        named = table.get(f"{side}_source", [""] * len(table))
        sources.update(
            (name or source) if source == "given" else source
            for source, name in zip(found, named, strict=True)
        )
    return dict(sources)


def recorded(settings: Settings) -> dict[str, object]:
    """A checkpoint gets passed on, so it records files by name and not where they lay."""
    record = asdict(settings)
    for name in ("vocabulary_from", "corpus"):
        record[name] = [Path(file).name for file in record[name]]
    for name in ("vectors", "start_from", "backbone", "spacy_pipeline"):
        if record[name] and Path(record[name]).exists():
            record[name] = Path(record[name]).name
    return record
