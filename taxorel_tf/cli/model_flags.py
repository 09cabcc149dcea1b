"""The model that a command's flags name."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from taxorel_tf.cli.definition_flags import add_definition_flags, dictionary_from

if TYPE_CHECKING:
    from taxorel_tf.scoring import Model


def add_model_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--checkpoint", metavar="DIR", help="default: the shipped model for the input's language"
    )
    add_definition_flags(parser)


def add_pairs_language(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--language", metavar="TAG", help="of the terms, such as de (default: as the text shows)"
    )


def model_from(flags: Namespace) -> "Model":
    # Imports are late so that --help waits for neither pandas nor NumPy.
    from taxorel_tf.scoring import Model

    language = vars(flags).get("language")
    return Model(flags.checkpoint, dictionary=dictionary_from(flags), language=language)


def model_files(flags: Namespace, *other_checkpoints: str | None) -> list[str | None]:
    """The files that the models read, which no output may replace."""
    from taxorel_tf.checkpoint import CHECKPOINT_FILES, CURATION, SHIPPED
    from taxorel_tf.checkpoint.languages import MULTILINGUAL

    named = [flags.checkpoint, *other_checkpoints]
    folders = [Path(folder) for folder in (SHIPPED, MULTILINGUAL, *named) if folder]
    own_files = [str(folder / name) for folder in folders for name in CHECKPOINT_FILES]
    own_files += [str(file) for folder in folders for file in (folder / CURATION).glob("*.json")]
    return [flags.glossary, flags.wikipedia, *own_files]
