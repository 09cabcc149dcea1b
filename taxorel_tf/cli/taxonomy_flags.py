"""The flags that name a taxonomy, and say how to read it."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # `--help` imports this module
    from taxorel_tf.formats.taxonomy import ReadOptions

TAXONOMY_HELP = "a table, outline or nested JSON, or a SKOS, RDFS, OWL, OBO or WN-LMF file"


def add_taxonomy(flags: ArgumentParser) -> None:
    """TAXONOMY, and the flags that say how to read it."""
    flags.add_argument("taxonomy", metavar="TAXONOMY", help=TAXONOMY_HELP)
    add_language(flags)
    add_read_flags(flags)


def add_language(flags: ArgumentParser) -> None:
    flags.add_argument(
        "--language",
        metavar="TAG",
        help="of the labels to read, which also chooses the model (default: English, or else "
        "the file's main language)",
    )


def add_read_flags(flags: ArgumentParser, file: str = "") -> None:
    """--columns, --sheet and --encoding; for a further `file`, --terms_columns and so on."""
    prefix, of = (f"--{file}_", f" of {file.upper()}") if file else ("--", "")
    if file:
        flags.add_argument(f"{prefix}language", metavar="TAG", help="(default: --language)")
    flags.add_argument(
        f"{prefix}columns",
        metavar="ROLE=HEADING,...",
        help=f"which column{of} is what, such as id=node_id,term=name,parent=up",
    )
    flags.add_argument(f"{prefix}sheet", metavar="NAME", help=f"the sheet{of} to read")
    flags.add_argument(
        f"{prefix}encoding", metavar="NAME", help=f"the encoding{of}, such as cp1252, if not UTF-8"
    )


def read_options(flags: Namespace, file: str = "") -> "ReadOptions":
    """The keywords for `read_taxonomy`, `read_terms` or a job, from `add_read_flags(file)`."""
    prefix = f"{file}_" if file else ""
    return {
        "language": getattr(flags, f"{prefix}language") or flags.language,
        "columns": getattr(flags, f"{prefix}columns"),
        "sheet": getattr(flags, f"{prefix}sheet"),
        "encoding": getattr(flags, f"{prefix}encoding"),
    }
