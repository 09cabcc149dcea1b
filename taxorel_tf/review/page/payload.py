"""What the page's script is told, as JSON."""

import hashlib
import json
import math
import shlex
from collections.abc import Mapping
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

from taxorel_tf.formats.taxonomy.new_writer import NEW_SUFFIXES
from taxorel_tf.review import changes, decisions, decisions_file, exports
from taxorel_tf.review.decisions import Review
from taxorel_tf.review.findings import COLUMNS, Job
from taxorel_tf.taxonomy.concepts import Taxonomy

_DECIMALS = 4
_DRAFT_NAME_LENGTH = 16

# The tables that the script shares with Python, so that each is written once.
RULES = {
    "columns": COLUMNS,
    "choices": decisions_file.CHOICES,
    "sameQuestion": decisions.SAME_QUESTION,
    "aboutOneConcept": decisions.ABOUT_ONE_CONCEPT,
    "sentences": changes.SENTENCES,
    "changeColumns": exports.COLUMNS,
    "furtherColumns": exports.FURTHER_COLUMNS,
}


def tree(taxonomy: Taxonomy) -> dict[str, Any]:
    """Every concept, in columns, which take half the room of records. A term of 0 is its id."""
    concepts = taxonomy.concepts
    return {
        "ids": [concept.id for concept in concepts],
        "terms": [0 if concept.term == concept.id else concept.term for concept in concepts],
        "definitions": [concept.plain_definition for concept in concepts],
        "synonyms": {index: item.synonyms for index, item in enumerate(concepts) if item.synonyms},
        "edges": taxonomy.edges.ravel().tolist(),
        "isSingleParent": taxonomy.is_single_parent,
    }


def plain(value: Any) -> Any:
    """A record as JSON, without its empty fields."""
    if is_dataclass(value):
        fields = ((name, plain(field)) for name, field in vars(value).items())
        return {name: field for name, field in fields if field or isinstance(field, float)}
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    if isinstance(value, str | bool | None):
        return value
    return round(float(value), _DECIMALS) if math.isfinite(value) else None


def session(
    job: Job,
    taxonomy: Taxonomy,
    source: Taxonomy | None,
    earlier: Review,
    reading: Mapping[str, Any],
) -> dict[str, Any]:
    """The head of the decisions file, the names of files, and the commands that come next."""
    subject = Path((source or taxonomy).source)
    ending = "" if job == "audit" else f".{job}"
    saved = Path(earlier.source).name or f"{subject.stem}{ending}.decisions.json"
    return {
        "header": {
            "format_version": decisions_file.FORMAT_VERSION,
            "job": job,
            "taxonomy": Path(taxonomy.source).name,
            **({"subjects": subject.name} if source else {}),
            "predicate": taxonomy.predicate,
            "reading": {name: value for name, value in reading.items() if value is not None},
        },
        "draftName": _draft_name(job, taxonomy, source),
        "decisionsName": saved,
        "changesName": f"{subject.stem}.changes",
        "applyCommand": shlex.join(
            ["taxorel", "apply", subject.name, saved, f"--output={_output_name(job, subject)}"]
        ),
    }


def _output_name(job: Job, subject: Path) -> str:
    """Each job has its own, so that one review's result does not replace another's."""
    if job == "map":
        return f"{subject.stem}.sssom.tsv"
    if job == "build":
        # In its own format a glossary keeps the columns that are not read.
        suffix = subject.suffix if subject.suffix.casefold() in NEW_SUFFIXES else ".tsv"
        return f"{subject.stem}.taxonomy{suffix}"
    return f"{'revised' if job == 'audit' else 'extended'}-{subject.name}"


def _draft_name(job: Job, *taxonomies: Taxonomy | None) -> str:
    """The same for every run on these files, and different for other files of the same name."""

    def identity(taxonomy: Taxonomy) -> object:
        file = Path(taxonomy.source)
        if file.is_file():
            return str(file.resolve())
        return [(concept.id, concept.term) for concept in taxonomy.concepts]

    text = json.dumps([job, *(identity(taxonomy) for taxonomy in taxonomies if taxonomy)])
    return hashlib.sha256(text.encode()).hexdigest()[:_DRAFT_NAME_LENGTH]
