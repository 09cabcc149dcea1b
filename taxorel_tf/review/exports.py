"""Accepted changes as a table, or as a file of KGCL."""

import logging
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from taxorel_tf.formats.outputs import check_output, write_table
from taxorel_tf.formats.taxonomy import read_taxonomy
from taxorel_tf.review.changes import Change, accepted_changes, changes_of
from taxorel_tf.review.decisions import Review
from taxorel_tf.review.decisions_file import read_review
from taxorel_tf.review.kgcl import kgcl
from taxorel_tf.storage import PathLike, replacing

COLUMNS = ("action", "id", "term", "parent", "parent_term", "new_parent", "new_parent_term")
FURTHER_COLUMNS = {"create": ("definition", "synonyms"), "map": ("predicate",)}

log = logging.getLogger(__name__)


def changes_table(changes: Sequence[Change]) -> pd.DataFrame:
    """A row for each change. New concepts and mappings bring further columns."""
    actions = {change.action for change in changes}
    further = [name for key, names in FURTHER_COLUMNS.items() if key in actions for name in names]
    rows = (vars(change) | {"synonyms": "|".join(change.synonyms)} for change in changes)
    return pd.DataFrame(rows, columns=[*COLUMNS, *further])


def exported_changes(review: Review) -> list[Change]:
    """The accepted changes. Where they do not match the verdicts one for one, the log says why."""
    asked = 0
    for decision in review.decisions:
        asked += len(changes := changes_of(decision))
        if decision.verdict == "accept" and not changes and review.job != "build":
            kind, term = decision.finding.kind, decision.finding.term or decision.finding.id
            log.warning("The accepted %s “%s” asks for no change", kind.replace("_", " "), term)
    distinct = accepted_changes(review.decisions)
    if repeats := asked - len(distinct):
        log.info("Changes that several decisions ask for are given once; repeats: %d", repeats)
    return distinct


def write_changes(
    decisions: PathLike,
    path: PathLike | None,
    *,
    predicate: str | None = None,
    taxonomy: PathLike | None = None,
) -> None:
    """Write what a decisions file accepts: KGCL to a `.kgcl` file, and otherwise a table."""
    check_output(path, [decisions, taxonomy], also=[".kgcl"])
    review = read_review(decisions)
    changes = exported_changes(review)
    if path is None or Path(path).suffix.casefold() != ".kgcl":
        write_table(changes_table(changes), path)
        return
    reviewed = (
        None if taxonomy is None else read_taxonomy(taxonomy, needs_edges=False, **review.reading)
    )
    script = kgcl(changes, predicate or review.predicate, reviewed)
    for omission in script.omissions:
        log.warning("Left out of the KGCL: %s", omission)
    with replacing(path) as draft:
        draft.write_text(script.text, encoding="utf-8", newline="")
