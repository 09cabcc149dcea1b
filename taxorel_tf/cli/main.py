"""Decides whether x is a kind of y, from the two terms and their definitions."""

from importlib.metadata import version

from taxorel_tf.cli import apply, audit, build, changes, map, pairs, place, pretrain
from taxorel_tf.cli.commands import Commands
from taxorel_tf.cli.running import Parser, run_main


def run() -> None:
    parser = Parser(prog="taxorel", description=__doc__)
    parser.add_argument("--version", action="version", version=version("taxorel-tf"))
    commands = Commands(parser)
    for module in (pairs, pretrain, audit, place, map, build, apply, changes):
        module.add_commands(commands)
    run_main(lambda flags: flags.job(flags), parser)
