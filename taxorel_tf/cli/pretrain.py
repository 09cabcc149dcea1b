"""The command `pretrain`."""

from argparse import Namespace
from dataclasses import fields

import taxorel_tf
from taxorel_tf.cli.commands import Commands
from taxorel_tf.cli.settings_flags import add_flags_of
from taxorel_tf.cli.taxonomy_flags import TAXONOMY_HELP, add_language, add_read_flags, read_options
from taxorel_tf.models.settings import Settings
from taxorel_tf.pretraining.plan import Plan

_SETTINGS = ("init", "start_from", "backbone", "tuned_layers", "vectors", "learning_rate", "seed")
_OPTIONS = [*fields(Plan), *(one for one in fields(Settings) if one.name in _SETTINGS)]


def pretrain(flags: Namespace) -> None:
    """Teach a model your own taxonomies. The same command resumes a run that was cut short."""
    taxorel_tf.pretrain(
        flags.taxonomies,
        checkpoint=flags.checkpoint,
        strict=flags.strict,
        leave_out=flags.leave_out,
        wordnet=flags.wordnet,
        **read_options(flags),
        **{option.name: getattr(flags, option.name) for option in _OPTIONS},
    )


def add_commands(commands: Commands) -> None:
    flags = commands.add(pretrain, reads_model=False)
    flags.add_argument("taxonomies", nargs="+", metavar="TAXONOMY", help=TAXONOMY_HELP)
    flags.add_argument("--checkpoint", required=True, metavar="DIR", help="gets the model")
    flags.add_argument(
        "--strict", action="store_true", help="the edges mean is-a, as those of OWL and OBO do"
    )
    flags.add_argument(
        "--leave_out", action="append", default=[], metavar="FILE", help="pairs not to learn"
    )
    flags.add_argument(
        "--nowordnet", dest="wordnet", action="store_false", help="do not learn from WordNet too"
    )
    add_language(flags)
    add_read_flags(flags)
    add_flags_of(_OPTIONS, flags)
