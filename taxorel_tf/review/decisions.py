"""The decisions file: what a curator has accepted or rejected, to keep it out of later audits."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal, get_args
from unicodedata import normalize

from taxorel_tf.defaults import SUBCLASS_OF
from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.review.findings import KINDS, LEVELS, Finding
from taxorel_tf.storage import PathLike

FORMAT_VERSION = 1

Verdict = Literal["accept", "reject"]

_CHOICES = {"verdict": get_args(Verdict), "kind": KINDS, "level": LEVELS}
_TEXT_FIELDS = [field.name for field in fields(Finding) if field.name != "score"]


@dataclass(frozen=True)
class Decision:
    """`accept` means that the finding is right and its change should be made."""

    finding: Finding
    verdict: Verdict


@dataclass(frozen=True)
class Review:
    """What a decisions file holds. `predicate` is what its taxonomy calls an edge."""

    decisions: Sequence[Decision] = ()
    predicate: str = SUBCLASS_OF


def key_of(finding: Finding) -> tuple[str, ...]:
    """What makes two findings one: kind and ids, but no row, name, score or suggestion."""
    other = finding.parent
    if finding.kind == "missing_edge":
        other = finding.suggested_parent or other
    ends = [normalize("NFC", end) for end in (finding.id, other)]
    return finding.kind, *(sorted(ends) if finding.kind == "duplicate_term" else ends)


def undecided(findings: Iterable[Finding], decisions: Iterable[Decision]) -> list[Finding]:
    decided = {key_of(decision.finding) for decision in decisions}
    return [finding for finding in findings if key_of(finding) not in decided]


def read_review(path: PathLike) -> Review:
    """Read a decisions file. Of two verdicts on one finding, the later holds."""
    with reading(path, ValueError, RecursionError):
        document = json.loads(Path(path).read_text(encoding="utf-8-sig"))
    version = document.get("format_version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise TaxorelError(f"{path}: format version {version} needs a newer release of taxorel")
    if version != FORMAT_VERSION or not isinstance(document.get("decisions"), list):
        raise TaxorelError(f"{path}: not a decisions file; save one from an audit's report")
    if not isinstance(predicate := document.get("predicate", SUBCLASS_OF), str) or not predicate:
        raise TaxorelError(f"{path}: 'predicate' must be a name in quotes, not {predicate!r}")
    decisions = (
        _decision(record, f"{path}, decision {number}")
        for number, record in enumerate(document["decisions"], 1)
    )
    latest = {key_of(decision.finding): decision for decision in decisions}
    return Review(list(latest.values()), predicate)


def read_decisions(path: PathLike | None) -> Sequence[Decision]:
    return () if path is None else read_review(path).decisions


def _decision(record: Any, place: str) -> Decision:
    if not isinstance(record, dict) or not record.get("id"):
        raise TaxorelError(f"{place}: a decision needs an 'id', a 'kind' and a 'verdict'")
    record = dict.fromkeys(_TEXT_FIELDS, "") | {"level": "note", "score": 0.0} | record
    for name, choices in _CHOICES.items():
        if record.get(name) not in choices:
            raise TaxorelError(
                f"{place}: '{name}' must be one of {', '.join(choices)}, not {record.get(name)!r}"
            )
    for name in _TEXT_FIELDS:
        if not isinstance(record[name], str):
            raise TaxorelError(f"{place}: '{name}' must be text in quotes, not {record[name]!r}")
    if not isinstance(record["score"], int | float) or not math.isfinite(record["score"]):
        raise TaxorelError(f"{place}: 'score' must be a number, not {record['score']!r}")
    finding = Finding(**{field.name: record[field.name] for field in fields(Finding)})
    return Decision(finding, record["verdict"])
