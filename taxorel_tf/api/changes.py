"""The changes that a review accepts."""

import pandas as pd

from taxorel_tf.storage import PathLike


def changes(decisions: PathLike) -> pd.DataFrame:
    """The changes to a taxonomy that a decisions file accepts.

    Args:
        decisions: A decisions file, as a review page saves it.

    Returns:
        A row for each change: `action`, `id`, `term`, `parent`, `parent_term`, `new_parent` and
        `new_parent_term`. New concepts add `definition` and `synonyms`, and mappings `predicate`.

    >>> changes("examples/trees.decisions.json")[["action", "term"]].values.tolist()
    [['move', 'larch'], ['create', 'yew']]
    """
    from taxorel_tf.review.decisions_file import read_review
    from taxorel_tf.review.exports import changes_table, exported_changes

    return changes_table(exported_changes(read_review(decisions)))
