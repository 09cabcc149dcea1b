"""The command `audit`."""

import logging
from argparse import Namespace

import taxorel_tf
from taxorel_tf import defaults
from taxorel_tf.cli.commands import Commands, add_output_flag
from taxorel_tf.cli.destinations import destinations
from taxorel_tf.cli.llm_flags import add_llm_flags, llm_from
from taxorel_tf.cli.model_flags import model_from
from taxorel_tf.cli.taxonomy_flags import add_taxonomy, read_options
from taxorel_tf.formats.outputs import write_table
from taxorel_tf.review.findings import LEVELS


def audit(flags: Namespace) -> int:
    """List what is probably wrong in a taxonomy, or in a change to it, worst first."""
    report = destinations(flags, [flags.taxonomy, flags.base], reports=(".html", ".md"))["report"]
    findings = taxorel_tf.audit(
        flags.taxonomy,
        base=flags.base,
        all_edges=flags.all_edges,
        limit=flags.limit,
        decisions=flags.decisions,
        report=report,
        checkpoint=model_from(flags),
        llm=llm_from(flags),
        **read_options(flags),
    )
    if report:
        logging.getLogger(__name__).info("Findings to review in %s: %d", report, len(findings))
    else:
        write_table(findings, flags.output)
    failing = LEVELS[: LEVELS.index(flags.fail_on) + 1] if flags.fail_on else ()
    return int(findings["level"].isin(failing).any())


def add_commands(commands: Commands) -> None:
    flags = commands.add(audit)
    add_taxonomy(flags)
    flags.add_argument(
        "--base",
        metavar="EARLIER",
        help="judge only what has changed since this file, or git revision of TAXONOMY",
    )
    add_output_flag(flags, "an .html page for review, or an .md comment for a pull request")
    flags.add_argument("--all_edges", action="store_true", help="give every edge a row and score")
    flags.add_argument(
        "--limit",
        type=int,
        default=defaults.FINDINGS_PER_KIND,
        metavar="N",
        help="the most findings of one kind, errors aside (default: %(default)s)",
    )
    flags.add_argument(
        "--fail_on", choices=LEVELS, help="exit with status 1 if a finding is this bad or worse"
    )
    flags.add_argument("--decisions", metavar="FILE", help="leave out what this file has judged")
    add_llm_flags(flags)
