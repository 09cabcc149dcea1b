"""Makes a review's changes in a copy of the curator's file, and checks it before it appears."""

import logging
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.outputs import check_output
from taxorel_tf.formats.packed import compression_of, packing, unpacked_name
from taxorel_tf.formats.taxonomy import ReadOptions, read_taxonomy
from taxorel_tf.formats.taxonomy.constraints import Constraints
from taxorel_tf.formats.taxonomy.new_writer import NEW_SUFFIXES, write_new
from taxorel_tf.formats.taxonomy.writers import SourceFile, suffixes_for
from taxorel_tf.review.apply_check import ReadBack
from taxorel_tf.review.apply_plan import Outcome, Plan, Status, one_line
from taxorel_tf.review.changes import Change
from taxorel_tf.review.exports import changes_table
from taxorel_tf.storage import PathLike, replacing
from taxorel_tf.taxonomy.concepts import Taxonomy
from taxorel_tf.taxonomy.edits import Edits, links_of

_SUMMARIES: dict[Status, str] = {
    "made": "made",
    "already_there": "already there",
    "does_not_fit": "not made, as they do not fit the file",
    "cycle": "not made, as they would make a cycle",
    "to_do": "left to do",
}

log = logging.getLogger(__name__)


def apply_changes(
    taxonomy: Taxonomy,
    path: PathLike,
    changes: Sequence[Change],
    output: PathLike,
    options: ReadOptions,
) -> pd.DataFrame:
    """Write an edited copy of `path`, and return the changes with what became of each.

    `taxonomy` is what that unpacked file gave when it was read with `options`.
    """
    if not has_own_format(taxonomy, path, output):
        if not links_of(taxonomy):
            return apply_anew(taxonomy, changes, output)
        suffixes = dict.fromkeys(filter(None, suffixes_for(taxonomy.origin, path)))
        raise TaxorelError(
            f"{output}: it keeps the format of {path}, so its name must end in "
            + " or ".join(suffixes)
        )
    source = SourceFile(path, taxonomy, options.get("encoding"))
    plan = Plan(taxonomy, changes, Constraints.of(taxonomy), source.reserved_ids)

    def write(data: bytes) -> ReadBack:
        with replacing(output) as draft:
            with packing(draft, _inner_name(output, path)) as stream:
                stream.write(data)
            return _read_back(plan.edits, draft, {}, options, output)

    try:
        check = write(source.patched(plan.edits))
    except TaxorelError:
        if not source.can_be_rewritten:
            raise
        check = write(source.rewritten(plan.edits))
        log.warning("%s could not be patched. It was written anew, without its layout", path)
    for child, parent in sorted(check.surfaced):
        log.warning("The logical definition of %s keeps it under %s", child, parent)
    return report(changes, [*map(partial(_as_written, check), changes, plan.outcomes)], output)


def apply_anew(terms: Taxonomy, changes: Sequence[Change], output: PathLike) -> pd.DataFrame:
    """`apply_changes` for a flat list that cannot be patched."""
    check_output(output, also=NEW_SUFFIXES)
    log.info("%s is written anew, with only the ids and texts of %s", output, terms.source)
    plan = Plan(terms, changes, Constraints())
    with replacing(output) as draft:
        ids = write_new([*plan.edits.concepts.values()], plan.edits.links, draft, terms.language)
        check = _read_back(plan.edits, draft, ids, {}, output)
    return report(changes, [*map(partial(_as_written, check), changes, plan.outcomes)], output)


def check_was_reviewed(taxonomy: Taxonomy, changes: Sequence[Change]) -> None:
    """Refuse a file that has none of the concepts that the changes expect, by id or by name."""
    expected = set()
    for change in changes:
        expected |= {change.parent, change.parent_term}
        if not (change.is_new or change.action == "place"):
            expected |= {change.id, change.term}
        if not (change.parent_is_new or change.action == "map"):
            expected |= {change.new_parent, change.new_parent_term}
    held = {*taxonomy.indices, *taxonomy.obsolete, *(one.term for one in taxonomy.concepts)}
    if expected - {""} and expected.isdisjoint(held):
        raise TaxorelError(
            f"{taxonomy.source}: it has none of the concepts in the decisions; "
            "give the file that was reviewed"
        )


def has_own_format(taxonomy: Taxonomy, path: PathLike, output: PathLike) -> bool:
    return Path(_inner_name(output, path)).suffix.casefold() in suffixes_for(taxonomy.origin, path)


def _inner_name(output: PathLike, path: PathLike) -> str:
    """An archive names its member, so "shop.zip" needs no second extension."""
    name = unpacked_name(output)
    is_bare_archive = compression_of(output) == ".zip" and not Path(name).suffix
    return name + Path(path).suffix if is_bare_archive else name


def report(
    changes: Sequence[Change], outcomes: Sequence[Outcome], output: PathLike
) -> pd.DataFrame:
    """Name each change that was not made, sum up, and give a row for every change."""
    for change, outcome in zip(changes, outcomes, strict=True):
        if outcome.status not in ("made", "already_there"):
            log.warning("Not made: %s: %s", change.sentence, outcome.note)
    counts = Counter(outcome.status for outcome in outcomes)
    parts = [
        f"{counts[status]:,} {words}" for status, words in _SUMMARIES.items() if counts[status]
    ]
    log.info("Wrote %s. Changes: %s", output, "; ".join(parts) or "none was accepted")
    table = changes_table(changes)
    table.insert(0, "status", [outcome.status for outcome in outcomes])
    return table.assign(
        new_id=[outcome.concept for outcome in outcomes],
        note=[outcome.note for outcome in outcomes],
    )


def _read_back(
    edits: Edits, draft: Path, ids: dict[str, str], options: ReadOptions, output: PathLike
) -> ReadBack:
    try:
        check = ReadBack(
            edits, read_taxonomy(draft, needs_edges=False, is_quiet=True, **options), ids
        )
        problem = next(check.differences(), "")
    except TaxorelError as error:
        problem = str(error).replace(str(draft), "it")
    if problem:
        raise TaxorelError(
            f"{output}: nothing was written, as it would not read back as decided: {problem}"
        )
    return check


def _as_written(check: ReadBack, change: Change, outcome: Outcome) -> Outcome:
    """Only the file that was read back shows which of a new term's texts it had a place for."""
    if not outcome.concept or not (concept := check.concept(outcome.concept)):
        return outcome
    names = {name.removeprefix("'") for name in concept.synonyms}
    if change.action == "merge" and outcome.status == "made" and one_line(change.term) not in names:
        return Outcome("does_not_fit", "the file has no place for synonyms")
    lost = ["definition"] * bool(change.definition and not concept.definition)
    lost += ["synonyms"] * bool(change.synonyms and not concept.synonyms)
    notes = [outcome.note]
    if lost and outcome.status == "made":
        notes.append(f"the file has no place for its {' or '.join(lost)}")
    return Outcome(outcome.status, "; ".join(filter(None, notes)), concept.id)
