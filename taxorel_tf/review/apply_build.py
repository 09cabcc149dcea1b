"""Writes the tree that a review of `build` leaves standing, whatever edges the file had before."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.taxonomy import ReadOptions, read_taxonomy
from taxorel_tf.review.apply import apply_anew, apply_changes, check_was_reviewed, has_own_format
from taxorel_tf.review.changes import Change, accepted_changes
from taxorel_tf.review.decisions import Decision
from taxorel_tf.storage import PathLike
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy
from taxorel_tf.taxonomy.edits import links_of


def apply_built(
    path: PathLike,
    terms: list[Concept],
    decisions: Sequence[Decision],
    output: PathLike,
    options: ReadOptions,
) -> pd.DataFrame:
    """`terms` are those of `path`, which is the list that was given to `build` or its result."""
    flat = Taxonomy.of(terms, [], str(path))
    check_was_reviewed(flat, accepted_changes(decisions))
    # A list may not be one taxonomy's rows: it can have homonyms, or a column such as "Category".
    taxonomy = None
    with suppress(TaxorelError):
        taxonomy = read_taxonomy(path, needs_edges=False, is_quiet=True, **options)
    is_same = taxonomy and taxonomy.indices.keys() == flat.indices.keys()
    if taxonomy and is_same and has_own_format(taxonomy, path, output):
        return apply_changes(taxonomy, path, _changes_to(taxonomy, decisions), output, options)
    flat = replace(flat, language=taxonomy.language if taxonomy else "")
    return apply_anew(flat, _changes_to(flat, decisions), output)


def _changes_to(taxonomy: Taxonomy, decisions: Sequence[Decision]) -> list[Change]:
    """The decisions add edges to a flat list. Here they replace those that `taxonomy` has."""
    changes = accepted_changes(decisions)
    parents = {one.id: one.new_parent for one in changes if one.action == "add"}
    merged = {one.id for one in changes if one.action == "merge"}
    reviewed = {
        one.finding.id: one.finding.term for one in decisions if one.finding.id not in merged
    }
    terms = {concept.id: concept.term for concept in taxonomy.concepts}
    # A term that was joined to a synonym, and has been split off, has no row in the result.
    synonyms = {name for concept in taxonomy.concepts for name in concept.synonyms}
    split = {key for key, term in reviewed.items() if key not in terms and term in synonyms}
    old = [
        link
        for link in links_of(taxonomy)
        if link[0] in reviewed and link[1] != parents.get(link[0])
    ]
    replaced = {child: up for child, up in old if child in parents}
    result = []
    for change in changes:
        change = replace(change, parent_is_new=change.new_parent in split)
        if change.id in split:
            change = replace(change, action="create", is_new=True)
        elif up := replaced.get(change.id):
            change = replace(change, action="move", parent=up, parent_term=terms.get(up, up))
        result.append(change)
    result += [
        Change("create", key, reviewed[key], is_new=True) for key in sorted(split - parents.keys())
    ]
    return result + [
        Change("remove", child, terms[child], up, terms.get(up, up))
        for child, up in old
        if replaced.get(child) != up
    ]
