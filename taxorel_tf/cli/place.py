"""The commands `place` and `rank`."""

import logging
from argparse import ArgumentParser, Namespace

import taxorel_tf
from taxorel_tf import defaults
from taxorel_tf.cli.commands import Commands, add_output_flag
from taxorel_tf.cli.destinations import destinations
from taxorel_tf.cli.llm_flags import add_llm_flags, llm_from
from taxorel_tf.cli.model_flags import model_files, model_from
from taxorel_tf.cli.taxonomy_flags import add_language, add_read_flags, add_taxonomy, read_options
from taxorel_tf.formats.outputs import check_output, write_table


def place(flags: Namespace) -> None:
    """Find the best parents in a taxonomy for new terms."""
    from taxorel_tf.formats.taxonomy import read_terms

    report = destinations(flags, [flags.taxonomy, flags.terms])["report"]
    placements = taxorel_tf.place(
        flags.taxonomy,
        llm=llm_from(flags),
        terms=read_terms(flags.terms, **read_options(flags, "terms")),
        top_k=flags.top_k,
        decisions=flags.decisions,
        report=report,
        checkpoint=model_from(flags),
        **read_options(flags),
    )
    if report is None:
        write_table(placements, flags.output)
    verdicts = placements.drop_duplicates(["id", "term"])["verdict"].value_counts()
    counts = ", ".join(f"{count:,} {verdict}" for verdict, count in verdicts.items())
    where = f" to review in {report}" if report else ""
    logging.getLogger(__name__).info("Terms%s: %s", where, counts or "none")


def rank(flags: Namespace) -> None:
    """Find the hypernyms of terms in a long list of candidates."""
    from taxorel_tf.formats.taxonomy import read_terms

    check_output(
        flags.output,
        [flags.terms, flags.candidates, flags.train, *model_files(flags, flags.rerank)],
    )
    ranked = taxorel_tf.rank(
        terms=read_terms(flags.terms, **read_options(flags, "terms")),
        candidates=read_terms(flags.candidates, **read_options(flags, "candidates")),
        top_k=flags.top_k,
        train=flags.train,
        rerank=flags.rerank,
        language=flags.language,
        checkpoint=model_from(flags),
    )
    write_table(ranked, flags.output)


def add_commands(commands: Commands) -> None:
    flags = commands.add(place)
    add_taxonomy(flags)
    add_terms(flags, defaults.PARENTS_PER_TERM)
    add_output_flag(flags, "an .html page for review")
    flags.add_argument("--decisions", metavar="FILE", help="leave out the terms that it has judged")
    add_llm_flags(flags)

    flags = commands.add(rank)
    add_terms(flags, defaults.HYPERNYMS_PER_TERM)
    flags.add_argument("--candidates", required=True, metavar="FILE", help="a file like --terms")
    add_read_flags(flags, "candidates")
    add_language(flags)
    add_output_flag(flags)
    flags.add_argument("--train", metavar="FILE", help="pairs of term and hypernym to learn from")
    flags.add_argument("--rerank", metavar="DIR", help="a checkpoint that orders the rows anew")


def add_terms(flags: ArgumentParser, top_k: int) -> None:
    flags.add_argument(
        "--terms",
        required=True,
        metavar="FILE",
        help="a table of term, id and definition, a list of terms, or a taxonomy",
    )
    flags.add_argument(
        "--top_k", type=int, default=top_k, metavar="N", help=f"rows a term (default: {top_k})"
    )
    add_read_flags(flags, "terms")
