"""The weights and thresholds of the jobs on taxonomies: `curation/<job>.json` in a checkpoint.

A checkpoint of format 1 has none, and gets those in `format_1/`, which are for 0.2.0's model.
They suit any model on an untuned MiniLM, so a model that is trained from one gets them too.
"""

import json
from pathlib import Path
from typing import Any

from taxorel_tf.errors import reading

CURATION = "curation"
_GENERAL = Path(__file__).with_name("format_1")

Fitted = dict[str, dict[str, Any]]


def general_curation() -> Fitted:
    return _read(_GENERAL)


def read_curation(checkpoint: Path) -> Fitted:
    return _read(_GENERAL, checkpoint / CURATION)


def write_curation(fitted: Fitted, checkpoint: Path) -> None:
    """Write those jobs' files, and leave the others as they are."""
    (checkpoint / CURATION).mkdir(exist_ok=True)
    for job, values in fitted.items():
        text = json.dumps(values, indent=2) + "\n"
        (checkpoint / CURATION / f"{job}.json").write_text(text, encoding="utf-8")


def _read(*folders: Path) -> Fitted:
    """Each job's file from the last folder that has one."""
    files = {file.name: file for folder in folders for file in sorted(folder.glob("*.json"))}
    fitted = {}
    for file in files.values():
        with reading(file, json.JSONDecodeError):
            fitted[file.stem] = json.loads(file.read_text(encoding="utf-8"))
    return fitted
