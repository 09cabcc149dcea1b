"""The model that a command's flags name."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from taxorel_tf.cli.definition_flags import add_definition_flags, dictionary_from

if TYPE_CHECKING:
    from taxorel_tf.scoring import Model


def add_model_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--checkpoint", metavar="DIR", help="default: the shipped model")
    add_definition_flags(parser)


def model_from(flags: Namespace) -> "Model":
    # Imports are late so that --help waits for neither pandas nor NumPy.
    from taxorel_tf.checkpoint import SHIPPED
    from taxorel_tf.scoring import Model

    folder = SHIPPED if flags.checkpoint is None else flags.checkpoint
    return Model(folder, dictionary=dictionary_from(flags))


def model_files(flags: Namespace) -> list[str | None]:
    """The files that the model reads, which no output may replace."""
    from taxorel_tf.checkpoint import CHECKPOINT_FILES, SHIPPED

    folders = filter(None, [flags.checkpoint or SHIPPED, vars(flags).get("rerank")])
    own_files = [f"{folder}/{name}" for folder in folders for name in CHECKPOINT_FILES]
    return [flags.glossary, flags.wikipedia, *own_files]
