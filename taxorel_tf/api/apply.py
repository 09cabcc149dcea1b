"""From a review's decisions to the curator's own file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Unpack, cast

import pandas as pd

from taxorel_tf.curation.build.terms import distinct_terms
from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.curies import Prefixes
from taxorel_tf.formats.mappings import MAPPING_SUFFIXES
from taxorel_tf.formats.outputs import check_output, write_table
from taxorel_tf.formats.pipes import rereadable
from taxorel_tf.formats.taxonomy import ReadOptions, read_taxonomy, read_terms
from taxorel_tf.review.apply import apply_changes, check_was_reviewed
from taxorel_tf.review.apply_build import apply_built
from taxorel_tf.review.apply_mappings import apply_mappings
from taxorel_tf.review.changes import accepted_changes
from taxorel_tf.review.decisions_file import read_review
from taxorel_tf.storage import PathLike, refuse_to_overwrite


def apply(
    taxonomy: PathLike | pd.DataFrame,
    decisions: PathLike,
    output: PathLike,
    *,
    prefixes: Prefixes = None,
    **reading: Unpack[ReadOptions],
) -> pd.DataFrame:
    """Write a copy of a taxonomy's file with the changes that a review accepts.

    Args:
        taxonomy: The file that was reviewed: for `map` the source, and for `build` the list of
            terms. It is not changed. A DataFrame counts as a table in the format of `output`.
        decisions: The file that was saved from the review page.
        output: The new file, in the format of `taxonomy`. For `map` it holds the mappings, and
            for a list of terms it may be a table, SKOS or OBO.
        prefixes: For `map`, the IRI of each prefix of an id, as for `map` itself.
        **reading: `language`, `columns`, `sheet` and `encoding`, as for `read_taxonomy`. They
            default to those with which the file was reviewed.

    Returns:
        A row for each accepted change, with its `status`: `made`, `already_there`,
        `does_not_fit`, `cycle` or `to_do`. `note` says why, and `new_id` is a new term's id.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     done = apply("examples/trees.obo", "examples/trees.decisions.json", f"{folder}/new.obo")
    >>> done[["status", "action", "term", "new_parent_term", "new_id"]].to_numpy().tolist()
    [['made', 'move', 'larch', 'conifer', ''], ['made', 'create', 'yew', 'conifer', 'TREE:0005']]
    """
    is_frame = isinstance(taxonomy, pd.DataFrame)
    inputs = [decisions] if is_frame else [decisions, taxonomy]
    refuse_to_overwrite(output, inputs)
    review = read_review(decisions)
    changes = accepted_changes(review.decisions)
    if any((one.action == "map") != (review.job == "map") for one in changes):
        raise TaxorelError(f"{decisions}: mappings and changes to a taxonomy cannot be mixed")
    given = {name: value for name, value in reading.items() if value is not None}
    options = cast(ReadOptions, {**review.reading, **given})
    if review.job == "map":
        check_output(output, inputs, also=MAPPING_SUFFIXES)
        source = read_taxonomy(taxonomy, needs_edges=False, **options)
        return apply_mappings(source, review.taxonomy or "target", changes, output, prefixes)
    with _as_file(taxonomy, output) as path:
        if review.job != "build":
            reviewed = read_taxonomy(path, needs_edges=False, **options)
            check_was_reviewed(reviewed, changes)
            return apply_changes(reviewed, path, changes, output, options)
        terms = distinct_terms(read_terms(path, **options), str(path))
        return apply_built(path, terms, review.decisions, output, options)


@contextmanager
def _as_file(taxonomy: PathLike | pd.DataFrame, output: PathLike) -> Iterator[PathLike]:
    """A file that can be read more than once."""
    if not isinstance(taxonomy, pd.DataFrame):
        with rereadable(taxonomy) as file:
            yield file
        return
    suffix = Path(output).suffix.casefold()
    with TemporaryDirectory() as folder:
        file = Path(folder, "table" + (suffix if suffix in (".csv", ".json", ".jsonl") else ".tsv"))
        write_table(taxonomy.convert_dtypes(), file)
        yield file
