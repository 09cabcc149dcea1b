"""The changes that a review accepts."""

import pandas as pd

from taxorel_tf.storage import PathLike


def changes(decisions: PathLike) -> pd.DataFrame:
    """The changes to a taxonomy that a decisions file accepts."""
    from taxorel_tf.review.changes import accepted_changes, changes_table
    from taxorel_tf.review.decisions import read_decisions

    return changes_table(accepted_changes(read_decisions(decisions)))
