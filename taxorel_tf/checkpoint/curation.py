"""The weights and thresholds of the jobs on taxonomies: `curation/<job>.json` in a checkpoint.

A checkpoint of format 1 has none, and gets those in `format_1/`, which keep the values of 0.2.0.
They suit any model on an untuned MiniLM, so a model that is trained from one gets them too.
"""

import json
from pathlib import Path
from typing import Any

from taxorel_tf.errors import reading

CURATION = "curation"

Fitted = dict[str, dict[str, Any]]


def general_curation() -> Fitted:
    return _read(Path(__file__).with_name("format_1"))


def read_curation(checkpoint: Path) -> Fitted:
    return general_curation() | _read(checkpoint / CURATION)


def write_curation(fitted: Fitted, checkpoint: Path) -> None:
    """Write those jobs' files, and leave the others as they are."""
    (checkpoint / CURATION).mkdir(exist_ok=True)
    for job, values in fitted.items():
        text = json.dumps(values, indent=2) + "\n"
        (checkpoint / CURATION / f"{job}.json").write_text(text, encoding="utf-8")


def _read(folder: Path) -> Fitted:
    fitted = {}
    for file in sorted(folder.glob("*.json")):
        with reading(file, json.JSONDecodeError):
            fitted[file.stem] = json.loads(file.read_text(encoding="utf-8"))
    return fitted
