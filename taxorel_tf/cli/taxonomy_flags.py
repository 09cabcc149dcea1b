"""The flags that name a taxonomy, and say how to read it."""

from argparse import ArgumentParser


def add_taxonomy(flags: ArgumentParser) -> None:
    flags.add_argument(
        "taxonomy", metavar="TAXONOMY", help="a table, or a SKOS, RDFS, OWL, OBO or WN-LMF file"
    )
    add_language(flags)


def add_language(flags: ArgumentParser) -> None:
    flags.add_argument("--language", default="en", metavar="TAG", help="of the labels to read")
