"""Pretraining a model on a user's own taxonomies."""

import logging
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from taxorel_tf.api.loading import load
from taxorel_tf.checkpoint.languages import find_language, shipped_for
from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.taxonomy import ReadOptions, TaxonomyLike, read_taxonomy
from taxorel_tf.language.rules import Language
from taxorel_tf.models.settings import Settings
from taxorel_tf.pretraining.plan import Plan
from taxorel_tf.scoring import Model
from taxorel_tf.storage import PathLike


def pretrain(
    taxonomies: TaxonomyLike | list[TaxonomyLike],
    *,
    checkpoint: PathLike,
    strict: bool = False,
    leave_out: Sequence[PathLike] = (),
    wordnet: bool = True,
    **options: Any,
) -> Model:
    """Teach the shipped model of their language whole taxonomies. The same call resumes a run.

    Args:
        taxonomies: one taxonomy or several, as files or DataFrames.
        checkpoint: the folder that gets the model.
        strict: the edges mean is-a, though the format does not say so as OWL and OBO do.
            Otherwise they teach only which parent fits best.
        leave_out: tables of pairs, such as a test set, of which nothing is to be learned.
        wordnet: learn from WordNet too, which keeps the relations that the taxonomies lack.
        **options: `language`, `columns`, `sheet` and `encoding`, as for `read_taxonomy`, and the
            other flags of `taxorel pretrain`, such as `backbone_steps`.

    Returns:
        The new model.

    >>> from tempfile import TemporaryDirectory
    >>> briefly = {"wordnet": False, "backbone_steps": 0, "head_steps": 2}
    >>> with TemporaryDirectory() as folder:
    ...     model = pretrain("examples/taxonomy.tsv", checkpoint=folder, strict=True, **briefly)
    >>> model.labels.names[:3]
    ['unrelated', 'is_a', 'has_kind']
    """
    from taxorel_tf.definitions.wordnet_corpus import open_wordnet
    from taxorel_tf.pretraining import run
    from taxorel_tf.pretraining.benchmark_pairs import table_pairs
    from taxorel_tf.pretraining.sources import Source, wordnet_source
    from taxorel_tf.training.workspace import check_target

    def taken(names: Any) -> Any:
        return {name: v for name in names if (v := options.pop(name, None)) is not None}

    reading, plan = taken(ReadOptions.__annotations__), Plan(**taken(f.name for f in fields(Plan)))
    files = taxonomies if isinstance(taxonomies, list | tuple) else [taxonomies]
    if not files:
        raise TaxorelError("give at least one taxonomy to learn from")
    check_target(Path(checkpoint))
    trees = [read_taxonomy(file, **reading) for file in files]
    sources = [Source(tree, strict or bool(tree.is_strict)) for tree in trees]
    for source in sources:
        taught = "is-a and ranking" if source.is_strict else "ranking alone; --strict adds is-a"
        logging.getLogger(__name__).info("%s teaches %s", source.taxonomy.source, taught)

    if tag := reading.get("language"):
        languages = [Language.of(tag)]
    else:
        languages = [found.language for found in map(find_language, trees) if found]
    options["start_from"] = options.get("start_from") or shipped_for(languages)
    settings, left_out = Settings.of(**options), set(table_pairs(map(str, leave_out)))
    sources += [wordnet_source(open_wordnet())] if wordnet else []
    run.pretrain(sources, Path(checkpoint), left_out, settings, plan)
    return load(checkpoint)
