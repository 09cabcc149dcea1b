"""The command `apply`."""

from argparse import Namespace

from taxorel_tf.cli.commands import Commands
from taxorel_tf.cli.taxonomy_flags import add_taxonomy, read_options


def apply(flags: Namespace) -> None:
    """Write a copy of a taxonomy's file with the changes that a review accepts."""
    from taxorel_tf.api.apply import apply as apply_decisions
    from taxorel_tf.formats.outputs import write_table

    outcomes = apply_decisions(
        flags.taxonomy,
        flags.decisions,
        flags.output,
        prefixes=flags.prefixes,
        **read_options(flags),
    )
    write_table(outcomes, None)


def add_commands(commands: Commands) -> None:
    flags = commands.add(apply, reads_model=False)
    add_taxonomy(flags)
    flags.add_argument("decisions", metavar="DECISIONS", help="saved from a review page")
    flags.add_argument(
        "--output",
        metavar="FILE",
        required=True,
        help="the new file, in the format of TAXONOMY; after `map`, the accepted mappings",
    )
    flags.add_argument(
        "--prefixes", metavar="NAME=IRI,...", help="after `map`, the IRI of each prefix of an id"
    )
