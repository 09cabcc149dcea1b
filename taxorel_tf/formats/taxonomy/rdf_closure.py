"""Keeps a thesaurus's inferred `broaderTransitive` and `narrowerTransitive` true after edits."""

from taxorel_tf.formats.namespaces import SKOS
from taxorel_tf.formats.patching.statements import Statement, StatementEdits
from taxorel_tf.taxonomy.draft import Draft
from taxorel_tf.taxonomy.edits import Edits, Link

_UP, _DOWN = f"{SKOS}broaderTransitive", f"{SKOS}narrowerTransitive"


def infer_again(statements: list[Statement], edits: Edits, changes: StatementEdits) -> None:
    """What no longer follows is removed. What now does is added, if the file had all that did."""
    stated = [one for one in statements if one.predicate in (_UP, _DOWN)]
    if not stated:
        return
    draft = Draft(edits.taxonomy)
    before = _closure(draft)
    for child, parent in edits.lost:
        draft.relink(child, old=parent)
    for child, parent in edits.gained:
        draft.relink(child, new=parent)
    after = _closure(draft)
    for predicate, direction in ((_UP, 1), (_DOWN, -1)):
        ends = {
            one: (one.subject, one.value)[::direction]
            for one in stated
            if one.predicate == predicate
        }
        changes.removed.update(
            one
            for one, link in ends.items()
            if link in before and link not in after and one not in changes.replaced
        )
        if ends and before <= {*ends.values()}:
            moved = {(one.subject, value) for one, value in changes.replaced.items() if one in ends}
            for subject, value in sorted(link[::direction] for link in after - before):
                added = changes.added.get(subject, ())
                if (subject, value) not in moved and (predicate, value) not in added:
                    changes.added[subject].append((predicate, value))


def _closure(draft: Draft) -> set[Link]:
    return {(key, up) for key in [*draft.parents] for up in draft.ancestors(key) if up != key}
