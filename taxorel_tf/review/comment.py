"""Findings as a short Markdown comment for a pull request."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from taxorel_tf.review.findings import LEVELS, Finding, Level
from taxorel_tf.storage import PathLike, replacing
from taxorel_tf.taxonomy.concepts import Taxonomy

_SHOWN_PER_PART, _MAX_CHARACTERS = 15, 400
_MARKUP = re.compile(r"[\\`*_\[\]|~$!]|[<>&]")
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
# Forges make links or emoji of these even where they are escaped. An unseen word joiner stops it.
_LINKED = re.compile(r"(?<=[@#])|(?<=\w)(?=://)|(?<=\bwww)(?=\.)|(?<=:)(?=[\w+-]+:)")


def write_comment(
    path: PathLike,
    findings: Sequence[Finding],
    taxonomy: Taxonomy,
    *,
    left_out: int = 0,
    real_shares: Mapping[Level, str],
    remarks: Sequence[str] = (),
) -> None:
    """Errors and warnings are listed, and notes are folded away."""
    counts = Counter(finding.level for finding in findings)
    summary = ", ".join(_counted(counts[level], level) for level in LEVELS if counts[level])
    parts = [f"### taxorel on {_text(Path(taxonomy.source).name)}: {summary or 'no findings'}"]
    parts += map(_text, remarks)
    if serious := [finding for finding in findings if finding.level != "note"]:
        parts.append(_listed(serious))
    if notes := [finding for finding in findings if finding.level == "note"]:
        title = _counted(len(notes), "note")
        parts.append(f"<details><summary>{title}</summary>\n\n{_listed(notes)}\n\n</details>")
    if left_out:
        parts.append(f"The limit left out {_counted(left_out, 'lesser finding')}.")
    parts += [f"<sub>{_text(text)}</sub>" for level, text in real_shares.items() if counts[level]]
    with replacing(path) as draft:
        draft.write_text("\n\n".join(parts) + "\n", encoding="utf-8")


def _listed(findings: Sequence[Finding]) -> str:
    lines = ["| Level | Concept | Finding |", "|---|---|---|"]
    for finding in findings[:_SHOWN_PER_PART]:
        # An id that is a path or the name itself would only repeat the name.
        key = "" if finding.id.endswith(finding.term) else f" ({finding.id})"
        level, concept, message = map(_text, (finding.level, finding.term + key, finding.message))
        if opinion := finding.opinion:
            verdict = f"{opinion.model} gives the edge {opinion.probability:.0%}: {opinion.reason}"
            message += f"<br>{_text(verdict)}"
        lines.append(f"| {level} | {concept} | {message} |")
    if (rest := len(findings) - _SHOWN_PER_PART) > 0:
        lines += ["", f"And {rest} more; `--output=review.html` shows them all."]
    return "\n".join(lines)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _text(text: str) -> str:
    """One line that shows as it is written, and mentions nobody.

    >>> _text("<b>A|B</b>\\n*")
    '&lt;b&gt;A\\\\|B&lt;/b&gt; \\\\*'
    """
    text = " ".join(text.split())
    if len(text) > _MAX_CHARACTERS:
        text = text[:_MAX_CHARACTERS] + "…"
    text = _LINKED.sub("\u2060", text)
    return _MARKUP.sub(lambda mark: _ENTITIES.get(mark[0], "\\" + mark[0]), text)
