"""The review page: one HTML file with its data, style and script inside."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from taxorel_tf.review.decisions import Review
from taxorel_tf.review.findings import Finding, Job, Level
from taxorel_tf.review.page import assets, payload
from taxorel_tf.review.page.earlier_draft import earlier_draft
from taxorel_tf.storage import PathLike, replacing
from taxorel_tf.taxonomy.concepts import Taxonomy


def write_page(
    path: PathLike,
    findings: Sequence[Finding],
    taxonomy: Taxonomy,
    *,
    job: Job = "audit",
    earlier: Review | None = None,
    source: Taxonomy | None = None,
    reading: Mapping[str, Any] | None = None,
    left_out: int = 0,
    real_shares: Mapping[Level, str] | None = None,
    remarks: Sequence[str] = (),
) -> None:
    """Write the page on which a curator reviews `findings`, in their order.

    Args:
        path: The file to write.
        findings: What `job` proposes, less what `earlier` has settled.
        taxonomy: The one that was audited, extended, mapped onto or built.
        job: The command whose page this is.
        earlier: Decisions that the page carries, so that each file saved from it holds them all.
        source: For `map`, the taxonomy whose concepts are mapped.
        reading: The options with which `source`, or else `taxonomy`, was read, for `apply`.
        left_out: How many findings a limit kept off the page.
        real_shares: For a level, a sentence on the share of its findings that are real.
        remarks: Further sentences for the top of the page.
    """
    earlier = earlier or Review()
    data = {
        **payload.session(job, taxonomy, source, earlier, reading or {}),
        "taxonomy": payload.tree(taxonomy),
        "source": source and payload.tree(source),
        "findings": [payload.plain(finding) for finding in findings],
        "earlier": earlier.records,
        "earlierDraft": earlier_draft(Path(path)),
        "realShares": dict(real_shares or {}),
        "rules": payload.RULES,
    }
    script = assets.script()
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(assets.FOLDER / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    page = environment.get_template("page.html").render(
        job=job,
        taxonomy=taxonomy,
        left_out=left_out,
        remarks=remarks,
        data=data,
        style=assets.style(),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with replacing(path) as draft:
        # A file's name may hold bytes that are not text.
        draft.write_text(page, encoding="utf-8", errors="backslashreplace")
