"""Auditing a taxonomy, or checking a change to it."""

import logging
import os
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from taxorel_tf.api.arguments import check_count
from taxorel_tf.api.loading import ModelLike, model_for
from taxorel_tf.curation.second_opinion.columns import with_opinions
from taxorel_tf.curation.second_opinion.endpoint import LanguageModel
from taxorel_tf.defaults import FINDINGS_PER_KIND
from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.revisions import file_at
from taxorel_tf.formats.taxonomy import ReadOptions, TaxonomyLike, read_taxonomy
from taxorel_tf.storage import PathLike, refuse_to_overwrite
from taxorel_tf.taxonomy.concepts import Taxonomy

log = logging.getLogger(__name__)


def audit(
    taxonomy: TaxonomyLike,
    *,
    base: TaxonomyLike | None = None,
    all_edges: bool = False,
    limit: int = FINDINGS_PER_KIND,
    decisions: PathLike | None = None,
    report: PathLike | None = None,
    checkpoint: ModelLike = None,
    llm: LanguageModel | None = None,
    **reading: Unpack[ReadOptions],
) -> pd.DataFrame:
    """List what is probably wrong in a taxonomy, or in a change to it.

    Args:
        taxonomy: A file, or a DataFrame with the columns of a taxonomy table.
        base: An earlier release: a file, a DataFrame, or a git revision of the taxonomy's file.
            Only what has changed since is then judged.
        all_edges: Give every judged edge a `doubtful_edge` row, and neither group nor limit rows.
        limit: The most findings of one kind. Errors are always listed.
        decisions: A decisions file. What it accepts or rejects is left out.
        report: Where to write the findings too: a `.md` comment for a pull request, or under any
            other name the HTML page for review.
        checkpoint: A model or its folder; by default the shipped one for the taxonomy's language.
        llm: A large language model to ask for a second opinion; see `LanguageModel`.
        **reading: `language`, `columns`, `sheet` and `encoding`, as for `read_taxonomy`.

    Returns:
        A row for each finding, worst first, with its `level`, `kind`, the concept's `id` and
        `term`, the `parent` in question, a `score`, any `suggested_parent`, and a `message`.

    >>> findings = audit("examples/taxonomy.tsv")
    >>> findings.loc[0, ["kind", "term", "parent", "suggested_parent"]].tolist()
    ['unknown_parent', 'harpsichord', 'keybord', 'keyboard']
    """
    from taxorel_tf.curation.audit.run import audit_taxonomy, findings_table
    from taxorel_tf.review.decisions_file import read_review

    check_count("limit", limit)
    if report is not None:
        files = [one for one in (taxonomy, base, decisions) if isinstance(one, str | os.PathLike)]
        refuse_to_overwrite(report, files)
    tree, earlier = read_taxonomy(taxonomy, **reading), read_review(decisions, job="audit")
    release = None if base is None else _read_base(base, taxonomy, reading)
    model = model_for(tree, checkpoint=checkpoint, language=reading.get("language"))
    result = audit_taxonomy(
        tree,
        model,
        base=release,
        all_edges=all_edges,
        limit=limit,
        decisions=earlier.decisions,
        llm=llm,
    )
    findings = result.findings
    if report is not None:
        about: dict[str, Any] = {
            "left_out": result.left_out,
            "remarks": [result.summary] if result.summary else [],
            # The shares were measured without a second opinion, which sets the levels anew.
            "real_shares": result.real_shares if llm is None else {},
        }
        if Path(report).suffix.casefold() == ".md":
            from taxorel_tf.review.comment import write_comment

            write_comment(report, findings, tree, **about)
        else:
            from taxorel_tf.review.page import write_page

            write_page(report, findings, tree, earlier=earlier, reading=reading, **about)
    opinions = [finding.opinion for finding in findings]
    return with_opinions(findings_table(findings), opinions, always=llm is not None)


def _read_base(base: TaxonomyLike, taxonomy: TaxonomyLike, reading: ReadOptions) -> Taxonomy | None:
    if not isinstance(base, str) or (Path(base).exists() and not Path(base).is_dir()):
        return read_taxonomy(base, needs_edges=False, is_quiet=True, **reading)
    if not isinstance(taxonomy, str | os.PathLike):
        raise TaxorelError(f"{base}: no such file, and only a taxonomy's file has git revisions")
    with file_at(base, taxonomy) as file:
        if file is None:
            log.info("%s is new since %s, so all of it is audited", taxonomy, base)
            return None
        return read_taxonomy(file, needs_edges=False, is_quiet=True, **reading)
