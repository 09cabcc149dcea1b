"""spaCy pipelines, which give the experiments word vectors and a dependency parser."""

from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import numpy as np

from taxorel_tf.errors import TaxorelError
from taxorel_tf.extras import needs_extra


def load_pipeline(name: str, *, exclude: Sequence[str] = ()) -> Any:
    """Load a pipeline by package name or from a folder."""
    with needs_extra():
        import spacy

    try:
        return spacy.load(name, exclude=exclude)
    except OSError as error:
        raise TaxorelError(
            f"the spaCy pipeline '{name}' is not installed: run 'python -m spacy download "
            "en_core_web_lg', or name a pipeline's folder "
            "(conda-forge has spacy-model-en_core_web_lg)"
        ) from error


def pipeline_identity(name: str) -> str:
    """Text that changes when the pipeline is upgraded; far quicker than loading it."""
    with suppress(OSError):
        return Path(name, "meta.json").read_text(encoding="utf-8")
    with suppress(PackageNotFoundError, ValueError):
        return f"{name} {version(name)}"
    return name


def pipeline_vectors(pipeline: Any) -> tuple[list[str], np.ndarray]:
    """One spelling and vector for each word whatever its case, commonest first."""
    vectors, strings = pipeline.vocab.vectors, pipeline.vocab.strings
    rows: dict[str, int] = {}
    for key, row in sorted(vectors.key2row.items(), key=lambda entry: entry[1]):
        word = strings[key]
        if word.split() == [word] and (word.islower() or word.lower() not in rows):
            rows[word.lower()] = row
    if not rows:
        raise TaxorelError(f"the spaCy pipeline '{pipeline.meta['name']}' has no word vectors")
    return list(rows), vectors.data[list(rows.values())]
