"""Reading the decisions file. Format 2 only adds kinds and fields to format 1."""

import json
import math
from pathlib import Path
from typing import Any, get_args

from taxorel_tf.defaults import SUBCLASS_OF
from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.review.decisions import Decision, Remedy, Review, Verdict, key_of
from taxorel_tf.review.findings import COLUMNS, KINDS, LEVELS, Candidate, Finding, Job, Named
from taxorel_tf.storage import PathLike

FORMAT_VERSION = 2
CHOICES = {
    "verdict": get_args(Verdict),
    "job": get_args(Job),
    "kind": KINDS,
    "level": LEVELS,
    "remedy": get_args(Remedy),
}
_SHARING_JOBS = {"audit", "place"}
_OPENING_BYTES = 64
_READING: dict[str, Any] = {
    "language": str,
    "columns": str | dict,
    "sheet": str,
    "encoding": str,
}


def read_review(path: PathLike | None, *, job: Job | None = None) -> Review:
    """Read a decisions file, if there is one. Of two verdicts on one finding, the later holds.

    With a `job`, a file that this job cannot share is refused.
    """
    if path is None:
        return Review()
    with reading(path, ValueError, RecursionError):
        data = Path(path).read_bytes()
        is_json = b"{" in data[:_OPENING_BYTES]
        document = json.loads(data, parse_constant=str) if is_json else {}
    version = document.get("format_version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise TaxorelError(f"{path}: format version {version} needs a newer release of taxorel")
    if version not in (1, FORMAT_VERSION) or not isinstance(document.get("decisions"), list):
        raise TaxorelError(f"{path}: not a decisions file; save one from a review page")
    header = _Record(document, str(path), needs_id=False)
    own_job = header.one_of("job", "audit")
    if job not in (None, own_job) and {job, own_job} != _SHARING_JOBS:
        raise TaxorelError(f"{path}: these decisions are from {own_job}, and not from {job}")
    decisions = (
        _decision(_Record(record, f"{path}, decision {number}"))
        for number, record in enumerate(document["decisions"], 1)
    )
    latest = {key_of(decision.finding): decision for decision in decisions}
    return Review(
        list(latest.values()),
        header.text("predicate") or SUBCLASS_OF,
        str(path),
        own_job,
        header.text("taxonomy"),
        header.text("subjects"),
        _reading(header),
        document["decisions"],
    )


class _Record:
    """A JSON object whose fields are checked as they are read."""

    def __init__(self, fields: Any, location: str, *, needs_id: bool = True) -> None:
        self.fields, self.location = fields, location
        if not isinstance(fields, dict) or (needs_id and not fields.get("id")):
            raise TaxorelError(f"{location}: expected an object with an 'id'")

    def get(self, name: str, default: Any, expected: str) -> Any:
        value = self.fields.get(name, default)
        if not isinstance(value, int | float if isinstance(default, float) else type(default)):
            raise self.error(name, expected)
        return value

    def error(self, name: str, expected: str) -> TaxorelError:
        found = self.fields.get(name)
        return TaxorelError(f"{self.location}: '{name}' must be {expected}, not {found!r}")

    def text(self, name: str) -> str:
        return self.get(name, "", "text in quotes")

    def one_of(self, name: str, default: str = "") -> Any:
        if (value := self.fields.get(name, default)) not in CHOICES[name]:
            raise self.error(name, f"one of {', '.join(filter(None, CHOICES[name]))}")
        return value

    def part(self, name: str) -> "_Record | None":
        fields = self.fields.get(name)
        return None if fields is None else _Record(fields, f"{self.location}, '{name}'")

    def named(self) -> Named:
        return Named(self.text("id"), self.text("term"))

    def children(self) -> tuple[Named, ...]:
        location = f"{self.location}, 'children'"
        return tuple(_Record(item, location).named() for item in self.get("children", [], "a list"))


def _reading(header: _Record) -> dict[str, Any]:
    reading = header.get("reading", {}, "an object")
    if not all(name in _READING and isinstance(reading[name], _READING[name]) for name in reading):
        raise header.error("reading", f"an object with text for {', '.join(_READING)}")
    return reading


def _decision(record: _Record) -> Decision:
    choice, remedy = record.part("choice"), record.one_of("remedy")
    if remedy and not record.text("parent"):
        raise TaxorelError(f"{record.location}: a 'remedy' needs a 'parent'")
    return Decision(
        _finding(record),
        record.one_of("verdict"),
        _candidate(choice) if choice else None,
        remedy,
        record.text("note"),
        record.children() if "children" in record.fields else None,
    )


def _finding(record: _Record) -> Finding:
    if not math.isfinite(score := record.get("score", 0.0, "a number")):
        raise record.error("score", "a number")
    synonyms = record.get("synonyms", [], "a list of names")
    if not all(isinstance(name, str) for name in synonyms):
        raise record.error("synonyms", "a list of names")
    replaces = record.part("replaces")
    columns: dict[str, Any] = {name: record.text(name) for name in COLUMNS if name != "score"}
    columns |= {"level": record.one_of("level", "note"), "kind": record.one_of("kind")}
    return Finding(
        **columns,
        score=score,
        replaces=replaces.named() if replaces else None,
        definition=record.text("definition"),
        synonyms=tuple(synonyms),
        language=record.text("language"),
    )


def _candidate(record: _Record) -> Candidate:
    return Candidate(
        record.text("id"),
        record.text("term"),
        is_new=record.get("is_new", False, "true or false"),
        children=record.children(),
        predicate=record.text("predicate"),
    )
