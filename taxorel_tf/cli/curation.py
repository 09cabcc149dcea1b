"""The commands for curators: audit, changes, place and rank."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

import taxorel_tf
from taxorel_tf import defaults
from taxorel_tf.cli.commands import Commands, add_output_flag
from taxorel_tf.cli.model_flags import model_files, model_from
from taxorel_tf.curation.findings import LEVELS
from taxorel_tf.formats.outputs import check_output, write_table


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


def changes(flags: Namespace) -> None:
    """Write the changes that a decisions file accepts, as a table or in KGCL."""
    from taxorel_tf.curation.changes import write_changes

    write_changes(flags.decisions, flags.output, predicate=flags.predicate)


def place(flags: Namespace) -> None:
    """Find the best parents in a taxonomy for new terms."""
    check_output(flags.output, [flags.taxonomy, flags.terms, *model_files(flags)])
    placements = taxorel_tf.place(
        flags.taxonomy,
        terms=flags.terms,
        top_k=flags.top_k,
        language=flags.language,
        checkpoint=model_from(flags),
    )
    write_table(placements, flags.output)


def rank(flags: Namespace) -> None:
    """Find the hypernyms of terms in a long list of candidates."""
    check_output(flags.output, [flags.terms, flags.candidates, flags.train, *model_files(flags)])
    ranked = taxorel_tf.rank(
        terms=flags.terms,
        candidates=flags.candidates,
        top_k=flags.top_k,
        train=flags.train,
        rerank=flags.rerank,
        language=flags.language,
        checkpoint=model_from(flags),
    )
    write_table(ranked, flags.output)


def add_curation_commands(commands: Commands) -> None:
    flags = commands.add(audit)
    _add_taxonomy(flags)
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

    flags = commands.add(changes, reads_model=False)
    flags.add_argument("decisions", metavar="DECISIONS", help="saved from an audit's .html page")
    add_output_flag(flags, "a .kgcl file")
    flags.add_argument(
        "--predicate",
        help=f"KGCL's name for an edge (default: the taxonomy's own, or {defaults.SUBCLASS_OF})",
    )

    flags = commands.add(place)
    _add_taxonomy(flags)
    _add_terms(flags, defaults.PARENTS_A_TERM)

    flags = commands.add(rank)
    _add_terms(flags, defaults.HYPERNYMS_A_TERM)
    flags.add_argument("--candidates", required=True, metavar="FILE", help="a file like --terms")
    _add_language(flags)
    flags.add_argument("--train", metavar="FILE", help="pairs of term and hypernym to learn from")
    flags.add_argument("--rerank", metavar="DIR", help="a checkpoint that orders the rows anew")


def _add_taxonomy(flags: ArgumentParser) -> None:
    flags.add_argument(
        "taxonomy", metavar="TAXONOMY", help="a table, or a SKOS, RDFS, OWL, OBO or WN-LMF file"
    )
    _add_language(flags)


def _add_language(flags: ArgumentParser) -> None:
    flags.add_argument("--language", default="en", metavar="TAG", help="of the labels to read")


def _add_terms(flags: ArgumentParser, top_k: int) -> None:
    flags.add_argument(
        "--terms",
        required=True,
        metavar="FILE",
        help="a table of term, id and definition, a list of terms, or a taxonomy",
    )
    flags.add_argument(
        "--top_k", type=int, default=top_k, metavar="N", help=f"rows a term (default: {top_k})"
    )
    add_output_flag(flags)
