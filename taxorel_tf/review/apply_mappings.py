"""Writes the mappings that a review of `map` accepts."""

from collections.abc import Sequence

import pandas as pd

from taxorel_tf.formats.curies import Prefixes
from taxorel_tf.formats.mappings import write_mappings
from taxorel_tf.review.apply import check_was_reviewed, report
from taxorel_tf.review.apply_plan import Outcome
from taxorel_tf.review.changes import Change
from taxorel_tf.storage import PathLike
from taxorel_tf.taxonomy.concepts import Taxonomy


def apply_mappings(
    source: Taxonomy, target: str, changes: Sequence[Change], output: PathLike, prefixes: Prefixes
) -> pd.DataFrame:
    """`target` names the file that was mapped onto. A concept that `source` lacks is left out."""
    check_was_reviewed(source, changes)
    rows = [
        (one.id, one.term, one.new_parent, one.new_parent_term, one.predicate)
        for one in changes
        if one.id in source.indices
    ]
    table = pd.DataFrame(rows, columns=["id", "term", "parent", "parent_term", "predicate"])
    write_mappings(
        table, output, source=source.source, target=target, reviewed=True, prefixes=prefixes
    )
    absent = Outcome("does_not_fit", f"the concept is not in {source.source}")
    outcomes = [Outcome("made") if one.id in source.indices else absent for one in changes]
    return report(changes, outcomes, output)
