"""The commands `place` and `rank`."""

from argparse import ArgumentParser, Namespace

import taxorel_tf
from taxorel_tf import defaults
from taxorel_tf.cli.commands import Commands, add_output_flag
from taxorel_tf.cli.model_flags import model_files, model_from
from taxorel_tf.cli.taxonomy_flags import add_language, add_taxonomy
from taxorel_tf.formats.outputs import check_output, write_table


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


def add_commands(commands: Commands) -> None:
    flags = commands.add(place)
    add_taxonomy(flags)
    add_terms(flags, defaults.PARENTS_A_TERM)

    flags = commands.add(rank)
    add_terms(flags, defaults.HYPERNYMS_A_TERM)
    flags.add_argument("--candidates", required=True, metavar="FILE", help="a file like --terms")
    add_language(flags)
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
    add_output_flag(flags)
