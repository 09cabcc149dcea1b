"""What the scripts that build a data set share."""

from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable

import pandas as pd

from taxorel_tf.cli.definition_flags import add_definition_flags, dictionary_from
from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.datasets.splits import sample_with_inverses
from taxorel_tf.datasets.writing import check_destination, write_eoann_splits, write_paper_splits
from taxorel_tf.formats.outputs import write_table

Builder = Callable[[Namespace], pd.DataFrame]


def at_least(least: int) -> Callable[[str], int]:
    """A flag's type: an integer that is `least` or more."""

    def integer(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise ArgumentTypeError(f"must be an integer of at least {least}, not '{text}'")
        return int(text)

    return integer


def dataset_parser(description: str | None) -> Parser:
    parser = Parser(description=description)
    parser.add_argument("--output", required=True, metavar="DIR", help="where the splits go")
    parser.add_argument("--seed", type=at_least(0), default=0, help="seeds sampling and splitting")
    return parser


def add_size_flag(parser: Parser, default: int) -> None:
    parser.add_argument(
        "--size", type=at_least(9), default=default, help="the most pairs (default %(default)s)"
    )


def run_paper_builder(build: Builder, parser: Parser) -> None:
    """Write the first paper's splits of what `build` returns, and print their summary."""

    def main(flags: Namespace) -> None:
        check_destination(flags.output, [*_sources(flags), flags.glossary])
        dictionary = dictionary_from(flags)
        summary = write_paper_splits(
            build(flags),
            flags.output,
            dictionary=dictionary,
            seed=flags.seed,
            lexical_sizes=flags.lexical_sizes,
        )
        write_table(summary, None)

    parser.add_argument(
        "--lexical_sizes",
        nargs=3,
        type=at_least(1),
        metavar=("TRAIN", "TEST", "VAL"),
        help="give the lexical split these numbers of pairs; the paper's BLESS has 757 675 103",
    )
    add_definition_flags(parser)
    run_main(main, parser)


def run_eoann_builder(build: Builder, parser: Parser) -> None:
    """Write the second paper's splits of what `build` returns, and print their summary."""

    def main(flags: Namespace) -> None:
        check_destination(flags.output, _sources(flags))
        # The same seed would make the sample and the splits draw the same numbers.
        pairs = sample_with_inverses(build(flags), size=flags.size, seed=flags.seed + 1)
        write_table(write_eoann_splits(pairs, flags.output, seed=flags.seed), None)

    parser.add_argument("--size", type=at_least(1), help="keep about this many pairs (default all)")
    run_main(main, parser)


def _sources(flags: Namespace) -> list[str]:
    source = getattr(flags, "source", [])
    return [source] if isinstance(source, str) else source
