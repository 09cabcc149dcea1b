"""Makes a review's changes in a copy of the curator's file, and checks it before it appears."""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.pipes import compression_of, rereadable
from taxorel_tf.formats.taxonomy import ReadOptions, read_taxonomy
from taxorel_tf.formats.taxonomy.constraints import Constraints
from taxorel_tf.formats.taxonomy.new_writer import NEW_SUFFIXES, write_new
from taxorel_tf.formats.taxonomy.writers import SourceFile, packing, suffixes_for
from taxorel_tf.review.apply_check import ReadBack
from taxorel_tf.review.apply_plan import Outcome, Plan, one_line
from taxorel_tf.review.changes import Change
from taxorel_tf.review.exports import changes_table
from taxorel_tf.storage import PathLike, replacing
from taxorel_tf.taxonomy.concepts import Taxonomy
from taxorel_tf.taxonomy.edits import Edits

_SUMMARIES = {
    "made": "made",
    "already_there": "already there",
    "does_not_fit": "not made, as they do not fit the file",
    "cycle": "not made, as they would make a cycle",
    "to_do": "left to do",
}

log = logging.getLogger(__name__)


def apply_changes(
    path: PathLike, changes: Sequence[Change], output: PathLike, options: ReadOptions
) -> pd.DataFrame:
    """Write the edited file, and return the changes with what became of each."""
    name = Path(output).stem if compression_of(output) else Path(output).name
    with rereadable(path) as file, replacing(output) as draft:
        taxonomy = read_taxonomy(file, needs_edges=False, **options)
        if _is_patched(taxonomy, Path(file), Path(name), output):
            source = SourceFile(file, taxonomy, options.get("encoding"))
            plan = Plan(taxonomy, changes, Constraints.of(taxonomy), source.reserved_ids)
            with packing(draft, name) as stream:
                stream.write(source.edited(plan.edits))
            ids = {}
        else:
            log.info("%s has no place for parents, so %s is written anew", path, output)
            plan, options = Plan(taxonomy, changes, Constraints()), {}
            concepts = [*plan.edits.concepts.values()]
            ids = write_new(concepts, plan.edits.links, draft, taxonomy.language)
        check = _read_back(plan.edits, draft, ids, options, output)
    for child, parent in sorted(check.surfaced):
        log.warning("The logical definition of %s keeps it under %s", child, parent)
    outcomes = [_as_written(*pair, check) for pair in zip(changes, plan.outcomes, strict=True)]
    return report(changes, outcomes, output)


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


def _is_patched(taxonomy: Taxonomy, file: Path, name: Path, output: PathLike) -> bool:
    """Whether `name` asks for the taxonomy's own format. Only a flat list may become another."""
    own, suffix = suffixes_for(taxonomy.origin, file.suffix.casefold()), name.suffix.casefold()
    is_flat = not taxonomy.origin.edges and not len(taxonomy.edges)
    if suffix in own:
        return True
    if is_flat and suffix in NEW_SUFFIXES and not compression_of(output):
        return False
    choices = ", ".join(dict.fromkeys(filter(None, [*own, *NEW_SUFFIXES * is_flat])))
    raise TaxorelError(
        f"{output}: it keeps the format of {taxonomy.source}, so its name must end in {choices}"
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


def _as_written(change: Change, outcome: Outcome, check: ReadBack) -> Outcome:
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
