"""The command `map`."""

from argparse import Namespace

import taxorel_tf
from taxorel_tf import defaults
from taxorel_tf.cli.commands import Commands, add_output_flag
from taxorel_tf.cli.destinations import destinations, show_result
from taxorel_tf.cli.model_flags import model_from
from taxorel_tf.cli.taxonomy_flags import TAXONOMY_HELP, add_language, add_read_flags, read_options


def map(flags: Namespace) -> None:
    """Give each concept of one taxonomy its equal in another, or the nearest broader concept."""
    from taxorel_tf.formats.mappings import MAPPING_SUFFIXES
    from taxorel_tf.formats.taxonomy import read_taxonomy

    written = destinations(flags, [flags.source, flags.target], also=MAPPING_SUFFIXES)
    table = taxorel_tf.map(
        flags.source,
        read_taxonomy(flags.target, needs_edges=False, **read_options(flags, "target")),
        top_k=flags.top_k,
        prefixes=flags.prefixes,
        decisions=flags.decisions,
        checkpoint=model_from(flags),
        **written,
        **read_options(flags),
    )
    show_result(table, written)


def add_commands(commands: Commands) -> None:
    flags = commands.add(map)
    flags.add_argument("source", metavar="SOURCE", help=f"the taxonomy to map: {TAXONOMY_HELP}")
    flags.add_argument("target", metavar="TARGET", help="the taxonomy to map it onto")
    flags.add_argument(
        "--top_k",
        type=int,
        default=defaults.PARENTS_PER_TERM,
        metavar="N",
        help="rows a concept in a table (default: %(default)s)",
    )
    add_output_flag(flags, ".sssom.tsv, SKOS in .ttl, .nt, .rdf or .jsonld, or an .html page")
    flags.add_argument(
        "--prefixes", metavar="NAME=IRI,...", help="in SSSOM and SKOS, for ids that are not IRIs"
    )
    flags.add_argument("--decisions", metavar="FILE", help="leave out what this file has decided")
    add_language(flags)
    add_read_flags(flags)
    add_read_flags(flags, "target")
