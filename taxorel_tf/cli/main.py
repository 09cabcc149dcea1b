"""Decides whether x is a kind of y, from the two terms and their definitions."""

from importlib.metadata import version

from taxorel_tf.cli.commands import Commands
from taxorel_tf.cli.curation import add_curation_commands
from taxorel_tf.cli.pairs import add_pair_commands
from taxorel_tf.cli.running import Parser, run_main


def run() -> None:
    parser = Parser(prog="taxorel", description=__doc__)
    parser.add_argument("--version", action="version", version=version("taxorel-tf"))
    commands = Commands(parser)
    add_pair_commands(commands)
    add_curation_commands(commands)
    run_main(lambda flags: flags.job(flags), parser)
