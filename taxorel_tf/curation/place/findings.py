"""Placements as findings for the review page."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from taxorel_tf.curation.second_opinion.columns import opinion_of
from taxorel_tf.language.rules import Language
from taxorel_tf.review.findings import Candidate, Finding, Named
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy

_MESSAGES = {
    "placed": "“{term}” probably belongs under “{parent_term}”.",
    "no_good_parent": "No concept seems to be a good parent for “{term}”.",
    "already_there": "“{term}” seems to be there already, as “{existing_term}”.",
    "unreadable": "The model cannot read “{term}”.",
}
# A term that is there under the same name can be accepted in bulk. Under another it needs a look.
_SAME_NAME, _OTHER_NAME = 1.0, 0.5


def placement_findings(
    table: pd.DataFrame, taxonomy: Taxonomy, terms: Sequence[Concept], language: Language
) -> list[Finding]:
    """A finding for each distinct term of `place_terms`' table, the surest first."""
    by_term: dict[tuple[str, str], dict[Any, dict[str, Any]]] = {}
    for row in table.to_dict("records"):
        by_term.setdefault((row["id"], row["term"]), {}).setdefault(row["rank"], row)
    new = {(term.id, term.term): term for term in terms}
    findings = [
        _finding(new[key], [*rows.values()], taxonomy, language) for key, rows in by_term.items()
    ]
    return sorted(findings, key=lambda finding: (not finding.suggested_parent, -finding.score))


def _finding(
    term: Concept, rows: list[dict[str, Any]], taxonomy: Taxonomy, language: Language
) -> Finding:
    def named(concept: str) -> Named:
        return Named(concept, taxonomy.concepts[taxonomy.indices[concept]].term)

    first, verdict = rows[0], rows[0]["verdict"]
    alternatives = tuple(
        Candidate(
            row["parent"],
            row["parent_term"],
            float(row["score"]),
            bool(row["parent_is_new"]),
            tuple(map(named, row["children"])),
        )
        for row in rows
        if row["parent"]
    )
    existing = Named(first["existing"], first["existing_term"])
    suggested = alternatives[0] if verdict == "placed" else Candidate("")
    message = _MESSAGES[verdict].format(**first)
    if suggested.children:
        message += f" {len(suggested.children)} of that concept's children may belong under it."
    # Only a parent that is suggested has a score, so that no other is accepted in bulk.
    score, opinion = suggested.score or 0.0, opinion_of(first)
    if opinion and suggested.id:
        score = opinion.probability if opinion.choice else 0.0
    if existing.id:
        is_same = language.name_key(term.plain_term) == language.name_key(existing.term)
        score = _SAME_NAME if is_same else _OTHER_NAME
    return Finding(
        "note",
        "known_term" if existing.id else "new_term",
        term.id,
        term.term,
        existing.id,
        existing.term,
        score=score,
        suggested_parent=suggested.id,
        suggested_parent_term=suggested.term,
        message=message,
        alternatives=alternatives,
        opinion=opinion,
        definition=term.definition,
        synonyms=term.synonyms,
        language=term.language,
    )
