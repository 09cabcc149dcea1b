"""The command `build`."""

from argparse import Namespace

import taxorel_tf
from taxorel_tf.cli.commands import Commands, add_output_flag
from taxorel_tf.cli.destinations import destinations, show_result
from taxorel_tf.cli.model_flags import model_from
from taxorel_tf.cli.taxonomy_flags import add_language, add_read_flags, read_options


def build(flags: Namespace) -> None:
    """Make a taxonomy from a flat list or a glossary."""
    from taxorel_tf.formats.taxonomy.new_writer import NEW_SUFFIXES

    written = destinations(flags, [flags.terms], also=NEW_SUFFIXES)
    table = taxorel_tf.build(
        flags.terms,
        root=flags.root,
        decisions=flags.decisions,
        checkpoint=model_from(flags),
        **written,
        **read_options(flags),
    )
    show_result(table, written)


def add_commands(commands: Commands) -> None:
    flags = commands.add(build)
    flags.add_argument(
        "terms", metavar="TERMS", help="a table of term, id and definition, or a term a line"
    )
    flags.add_argument(
        "--root", metavar="ID_OR_TERM", help="put all the others under it (default: find the roots)"
    )
    add_output_flag(flags, ".xlsx, .obo, SKOS such as .ttl, or an .html page for review")
    flags.add_argument("--decisions", metavar="FILE", help="corrections for the new page to keep")
    add_language(flags)
    add_read_flags(flags)
