"""How a function becomes a command of `taxorel`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from taxorel_tf.cli.model_flags import add_model_flags


class Commands:
    def __init__(self, parser: ArgumentParser) -> None:
        self._parsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(
        self, job: Callable[[Namespace], int | None], *, reads_model: bool = True
    ) -> ArgumentParser:
        """The parser of a new command, which takes its name and help from `job`."""
        parser = self._parsers.add_parser(job.__name__, help=job.__doc__, description=job.__doc__)
        parser.set_defaults(job=job)
        if reads_model:
            add_model_flags(parser)
        return parser


def add_output_flag(parser: ArgumentParser, other_format: str = "") -> None:
    formats = filter(None, ["a .tsv, .csv, .json or .jsonl file", other_format])
    parser.add_argument("--output", metavar="FILE", help=", or ".join(formats))
