"""The changes that a review accepts."""

import pandas as pd

from taxorel_tf.storage import PathLike


def changes(decisions: PathLike) -> pd.DataFrame:
    """The changes to a taxonomy that a decisions file accepts."""
    from taxorel_tf.review.changes import accepted_changes
    from taxorel_tf.review.decisions_file import read_review
    from taxorel_tf.review.exports import changes_table

    return changes_table(accepted_changes(read_review(decisions).decisions))
