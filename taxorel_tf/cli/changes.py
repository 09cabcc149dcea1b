"""The command `changes`."""

from argparse import Namespace

from taxorel_tf import defaults
from taxorel_tf.cli.commands import Commands, add_output_flag


def changes(flags: Namespace) -> None:
    """Write the changes that a decisions file accepts, as a table or in KGCL."""
    from taxorel_tf.review.exports import write_changes

    write_changes(flags.decisions, flags.output, predicate=flags.predicate, taxonomy=flags.taxonomy)


def add_commands(commands: Commands) -> None:
    flags = commands.add(changes, reads_model=False)
    flags.add_argument("decisions", metavar="DECISIONS", help="saved from a review page")
    add_output_flag(flags, "a .kgcl file")
    flags.add_argument(
        "--taxonomy", metavar="FILE", help="for KGCL: where to find a merged concept's children"
    )
    flags.add_argument(
        "--predicate",
        help=f"KGCL's name for an edge (default: the taxonomy's own, or {defaults.SUBCLASS_OF})",
    )
