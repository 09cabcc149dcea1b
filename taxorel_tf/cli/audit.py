"""The command `audit`."""

import logging
from argparse import Namespace
from pathlib import Path

import taxorel_tf
from taxorel_tf import defaults
from taxorel_tf.cli.commands import Commands, add_output_flag
from taxorel_tf.cli.model_flags import model_files, model_from
from taxorel_tf.cli.taxonomy_flags import add_taxonomy
from taxorel_tf.formats.outputs import check_output, write_table
from taxorel_tf.review.findings import LEVELS


def audit(flags: Namespace) -> int:
    """List what is probably wrong in a taxonomy, worst first."""
    is_report = Path(flags.output or "").suffix.casefold() == ".html"
    inputs = [flags.taxonomy, flags.decisions, *model_files(flags)]
    check_output(flags.output, inputs, also=[".html"])
    findings = taxorel_tf.audit(
        flags.taxonomy,
        all_edges=flags.all_edges,
        limit=flags.limit,
        decisions=flags.decisions,
        report=flags.output if is_report else None,
        language=flags.language,
        checkpoint=model_from(flags),
    )
    if is_report:
        logging.getLogger(__name__).info(
            "Findings to review in %s: %d", flags.output, len(findings)
        )
    else:
        write_table(findings, flags.output)
    failing = LEVELS[: LEVELS.index(flags.fail_on) + 1] if flags.fail_on else ()
    return int(findings["level"].isin(failing).any())


def add_commands(commands: Commands) -> None:
    flags = commands.add(audit)
    add_taxonomy(flags)
    add_output_flag(flags, "an .html page for review")
    flags.add_argument("--all_edges", action="store_true", help="give every edge a row and score")
    flags.add_argument(
        "--limit",
        type=int,
        default=defaults.FINDINGS_A_KIND,
        metavar="N",
        help="the most findings of one kind, errors aside (default: %(default)s)",
    )
    flags.add_argument(
        "--fail_on", choices=LEVELS, help="exit with status 1 if a finding is this bad or worse"
    )
    flags.add_argument("--decisions", metavar="FILE", help="leave out what this file has judged")
