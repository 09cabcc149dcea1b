"""A second opinion on an audit's findings."""

from collections.abc import Sequence
from dataclasses import replace

from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.curation.second_opinion.asking import ask
from taxorel_tf.curation.second_opinion.candidates import other_parents
from taxorel_tf.curation.second_opinion.endpoint import LanguageModel
from taxorel_tf.curation.second_opinion.questions import (
    RATE_FIRST,
    Question,
    QuestionWriter,
    instructions,
)
from taxorel_tf.review.findings import LEVELS, Finding, SecondOpinion
from taxorel_tf.taxonomy.concepts import Taxonomy

_ABSENT_EDGES = ("missing_edge", "lost_edge")
_PARENTLESS = ("orphan", "parentless_branch")
_LIKELY = 0.5


def reconsider_findings(
    findings: Sequence[Finding],
    taxonomy: Taxonomy,
    llm: LanguageModel,
    encoded: EncodedTaxonomy | None = None,
) -> list[Finding]:
    """The same findings in the same order, with `llm`'s opinion of the likeliest of them.

    Where it answers, its probability replaces the score and sets the level. Errors, which are
    facts of the file, keep theirs. `encoded` adds candidates to a finding's own `alternatives`.
    """
    revised = list(findings)
    askable = [index for index, finding in enumerate(findings) if _is_askable(finding, taxonomy)]
    askable.sort(key=lambda index: _urgency(findings[index]))
    asked, writer = askable[: llm.limit], QuestionWriter(taxonomy)
    children = [taxonomy.indices[findings[index].id] for index in asked]
    offered = other_parents(encoded, children) if encoded else {}
    questions = [
        _question(findings[index], offered.get(child, []), taxonomy, writer)
        for index, child in zip(asked, children, strict=True)
    ]
    opinions = ask(llm, instructions(taxonomy, RATE_FIRST), questions, noun="edges")
    for index, opinion in zip(asked, opinions, strict=True):
        finding = findings[index]
        if opinion is None:
            revised[index] = replace(
                finding, message=f"{finding.message} Not judged by {llm.model}."
            )
        else:
            revised[index] = _revised(replace(finding, opinion=opinion), opinion)
    return revised


def _urgency(finding: Finding) -> tuple[int, float, str, str]:
    return LEVELS.index(finding.level), -finding.score, finding.id, finding.parent


def _rated_parent(finding: Finding) -> str:
    return finding.parent or finding.suggested_parent


def _is_askable(finding: Finding, taxonomy: Taxonomy) -> bool:
    ends = {finding.id, _rated_parent(finding)}
    is_edge = len(ends) == 2 and all(end in taxonomy.indices for end in ends)
    is_judged_kind = finding.kind in ("doubtful_edge", *_ABSENT_EDGES, *_PARENTLESS)
    return is_edge and is_judged_kind and not finding.members


def _question(
    finding: Finding, offered: list[int], taxonomy: Taxonomy, writer: QuestionWriter
) -> Question:
    others = (finding.suggested_parent, *(other.id for other in finding.alternatives))
    shortlisted = (taxonomy.concepts[index].id for index in offered)
    ids = dict.fromkeys([finding.id, _rated_parent(finding), *others, *shortlisted])
    child, *parents = (taxonomy.concepts[taxonomy.indices[i]] for i in ids if i in taxonomy.indices)
    return writer.question(child, parents, f"{child.term!r} under {parents[0].term!r}")


def _revised(finding: Finding, opinion: SecondOpinion) -> Finding:
    if finding.level == "error" or finding.kind in _PARENTLESS:
        return finding
    if finding.kind in _ABSENT_EDGES:
        level = finding.level if opinion.probability >= _LIKELY else "note"
        return replace(finding, level=level, score=opinion.probability)
    score = round(1 - opinion.probability, 2)
    if score <= _LIKELY:
        return replace(finding, level="note", score=score)

    objection = (
        f"{opinion.model} doubts that “{finding.term}” belongs under “{finding.parent_term}”"
    )
    if opinion.choice not in ("", finding.parent, finding.suggested_parent):
        finding = replace(
            finding,
            suggested_parent=opinion.choice,
            suggested_parent_term=opinion.choice_term,
            message=f"{objection}, and prefers “{opinion.choice_term}”.",
        )
    elif finding.level != "warning":
        finding = replace(finding, message=f"{objection}.")
    return replace(finding, level="warning", score=score)
