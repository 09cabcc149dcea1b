"""Scores many files of pairs with Apache Beam, on this machine or on a cluster."""

import logging
from argparse import Namespace
from functools import partial

from taxorel_tf.cli.model_flags import add_model_flags, add_pairs_language, model_from
from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.errors import TaxorelError
from taxorel_tf.extras import needs_extra


def main(flags: Namespace) -> None:
    with needs_extra():
        from taxorel_tf.serving.bulk import score_files

    done = score_files(
        flags.pairs,
        flags.output,
        load_model=partial(model_from, flags),
        extension=flags.format,
        beam_flags=flags.beam_flags,
    )
    if done.bad_files:
        raise TaxorelError(
            f"{done.dead_letters}: {done.bad_files} of {done.files} files could not be read; "
            "the others are scored"
        )
    logging.getLogger(__name__).info(
        "Files scored: %d. Bad rows: %d, in %s", done.files, done.bad_rows, done.dead_letters
    )


def run() -> None:
    parser = Parser(prog="taxorel-bulk", description=__doc__)
    parser.add_argument("--pairs", required=True, metavar="GLOB", help="tables of x and y")
    parser.add_argument("--output", required=True, metavar="DIR", help="gets a file for each")
    parser.add_argument("--format", default="tsv", choices=("tsv", "csv", "json", "jsonl"))
    add_model_flags(parser)
    add_pairs_language(parser)
    parser.add_argument("beam_flags", nargs="*", metavar="BEAM_FLAG", help="Beam's own, after --")
    run_main(main, parser)
