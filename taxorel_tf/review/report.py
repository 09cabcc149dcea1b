"""The review page: one HTML file with its data, style and script inside."""

import base64
import csv
import hashlib
import io
import json
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import jinja2

from taxorel_tf.formats.outputs import write_csv
from taxorel_tf.review.changes import Change, changes_of
from taxorel_tf.review.decisions import Decision, key_of, read_decisions
from taxorel_tf.review.decisions_file import FORMAT_VERSION
from taxorel_tf.review.exports import changes_table
from taxorel_tf.review.findings import Finding
from taxorel_tf.review.kgcl import kgcl
from taxorel_tf.storage import PathLike, replacing
from taxorel_tf.taxonomy.concepts import Taxonomy
from taxorel_tf.taxonomy.graph import Graph

_PAGE = Path(__file__).with_name("page")


def write_report(
    findings: Sequence[Finding],
    taxonomy: Taxonomy,
    path: PathLike,
    decisions: PathLike | None = None,
) -> None:
    """Write the page. Beside these undecided findings, it carries the verdicts of `decisions`."""
    style, script, template = (
        (_PAGE / f"report.{kind}").read_text(encoding="utf-8") for kind in ("css", "js", "html")
    )
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    page = environment.from_string(template).render(
        name=Path(taxonomy.source).name,
        taxonomy=taxonomy,
        style=style,
        script=script,
        script_hash=_digest(script),
        data=_page_data(findings, taxonomy, decisions),
    )
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")


def _page_data(
    findings: Sequence[Finding], taxonomy: Taxonomy, decisions: PathLike | None
) -> dict[str, Any]:
    earlier = read_decisions(decisions)
    # Earlier decisions come first, so that the saved file only grows at its end.
    shown = [decision.finding for decision in earlier] + [*findings]
    verdicts = [decision.verdict for decision in earlier] + [""] * len(findings)
    changes = [
        (changes_of(Decision(finding, "accept")) or [Change("place", finding.id)])[0]
        for finding in shown
    ]
    header, *rows = _csv_rows(changes)
    stem = Path(taxonomy.source).stem
    return {
        "formatVersion": FORMAT_VERSION,
        "predicate": taxonomy.predicate,
        "review": _digest(json.dumps([stem, [*map(key_of, shown)], rows, verdicts])),
        "decisionsName": Path(decisions).name if decisions else f"{stem}.decisions.json",
        "changesName": f"{stem}.changes",
        "csvHeader": header,
        "concepts": _concepts(shown, taxonomy),
        "entries": [
            {
                "finding": finding.row | {"score": round(finding.score, 4)},
                "earlier": verdict,
                "change": change.sentence,
                "csv": row,
                "kgcl": kgcl([change], taxonomy.predicate),
            }
            for finding, verdict, change, row in zip(shown, verdicts, changes, rows, strict=True)
        ],
    }


def _csv_rows(changes: list[Change]) -> list[str]:
    """The text of each row of the changes table, header first. A row may span lines."""
    stream = io.StringIO(newline="")
    write_csv(changes_table(changes), stream)
    stream.seek(0)
    lines = stream.readlines()
    reader = csv.reader(lines)
    ends = [0, *(reader.line_num for _ in reader)]
    return ["".join(lines[start:end]) for start, end in pairwise(ends)]


def _concepts(findings: list[Finding], taxonomy: Taxonomy) -> list[dict[str, Any]]:
    """The concepts that findings name and those above them, each with the id of the next one up."""
    named = dict.fromkeys(
        taxonomy.indices[key]
        for finding in findings
        for key in (finding.id, finding.parent, finding.suggested_parent)
        if key in taxonomy.indices
    )
    towards_root = Graph.of(taxonomy).towards_root
    records: dict[int, dict[str, Any]] = {}
    for start in named:
        place: int | None = start
        while place is not None and place not in records:
            concept, above = taxonomy.concepts[place], towards_root[place]
            records[place] = {"id": concept.id, "term": concept.term}
            if above is not None:
                records[place]["up"] = taxonomy.concepts[above].id
            if place in named:
                records[place] |= {"definition": concept.definition, "synonyms": concept.synonyms}
            place = above
    return list(records.values())


def _digest(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
