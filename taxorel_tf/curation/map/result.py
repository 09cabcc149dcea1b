"""What is made of `map`'s table: the mappings that it asserts, and the review page's findings."""

from itertools import groupby

import pandas as pd

from taxorel_tf.models.labels import UNREADABLE
from taxorel_tf.review.findings import Candidate, Finding

EQUAL, BROADER, UNSURE, NO_MATCH = "already_there", "placed", "unsure", "no_good_parent"
MAPPED = (EQUAL, BROADER)
_MESSAGES = {
    UNSURE: "The likeliest target would be an equal, but that is more likely wrong than right.",
    NO_MATCH: "The target seems to have no equal or broader concept.",
    UNREADABLE: "The model cannot read this concept.",
}


def asserted(table: pd.DataFrame) -> pd.DataFrame:
    """The first row of each concept that has a match."""
    return table[table["verdict"].isin(MAPPED) & (table["rank"] == 1)]


def summary(table: pd.DataFrame) -> str:
    counts = table.drop_duplicates("id")["verdict"].value_counts()
    names = {
        EQUAL: "with an equal",
        BROADER: "with a broader match",
        UNSURE: "with a doubtful equal",
        NO_MATCH: "with neither",
    }
    return "Concepts: " + ", ".join(
        f"{count} {names.get(key, key)}" for key, count in counts.items()
    )


def mapping_findings(table: pd.DataFrame) -> list[Finding]:
    findings = []
    for _, group in groupby(table.itertuples(), lambda row: row.id):
        rows = list(group)
        first, is_mapped = rows[0], rows[0].verdict in MAPPED
        findings.append(
            Finding(
                "note" if is_mapped else "warning",
                "mapping",
                first.id,
                first.term,
                score=first.score if first.parent else 0.0,
                suggested_parent=first.parent if is_mapped else "",
                suggested_parent_term=first.parent_term if is_mapped else "",
                message=_MESSAGES.get(first.verdict, ""),
                alternatives=tuple(
                    Candidate(row.parent, row.parent_term, row.score, predicate=row.predicate)
                    for row in rows
                    if row.parent
                ),
            )
        )
    return findings
