"""Accepted changes as a table, or as a file of KGCL."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from taxorel_tf.formats.outputs import check_output, write_table
from taxorel_tf.review.changes import Change, accepted_changes
from taxorel_tf.review.decisions_file import read_review
from taxorel_tf.review.kgcl import kgcl
from taxorel_tf.storage import PathLike, replacing

COLUMNS = ("action", "id", "term", "parent", "parent_term", "new_parent", "new_parent_term")


def changes_table(changes: Sequence[Change]) -> pd.DataFrame:
    return pd.DataFrame(map(vars, changes), columns=COLUMNS)


def write_changes(
    decisions: PathLike, path: PathLike | None, *, predicate: str | None = None
) -> None:
    """Write what a decisions file accepts: KGCL to a `.kgcl` file, and otherwise a table."""
    check_output(path, [decisions], also=[".kgcl"])
    review = read_review(decisions)
    changes = accepted_changes(review.decisions)
    if path is None or Path(path).suffix.casefold() != ".kgcl":
        write_table(changes_table(changes), path)
        return
    with replacing(path) as draft:
        draft.write_text(kgcl(changes, predicate or review.predicate), encoding="utf-8")
