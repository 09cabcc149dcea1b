"""The commands on pairs of terms: predict, train, evaluate, analyze and export."""

import logging
from argparse import ArgumentParser, Namespace

import taxorel_tf
from taxorel_tf.baselines import BASELINES
from taxorel_tf.cli.commands import Commands, add_output_flag
from taxorel_tf.cli.definition_flags import add_definition_flags, dictionary_from
from taxorel_tf.cli.model_flags import add_pairs_language, model_files, model_from
from taxorel_tf.cli.settings_flags import add_settings_flags, settings_from
from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.outputs import check_output, write_chunks, write_measures, write_table
from taxorel_tf.models import ARCHITECTURES


def _check_output(flags: Namespace) -> None:
    check_output(flags.output, [flags.pairs, *model_files(flags)])


def predict(flags: Namespace) -> None:
    """Say whether x is a kind of y, for one pair or a file of them."""
    pair = {name: getattr(flags, name) for name in ("x", "y", "x_definition", "y_definition")}
    is_clear = not any(pair.values()) if flags.pairs else flags.y is not None
    if not is_clear:
        raise TaxorelError("give two terms, X Y, with any definitions, or else --pairs=FILE")
    _check_output(flags)
    model = model_from(flags)
    chunks = model.predict_file(flags.pairs) if flags.pairs else [model.predict([pair])]
    write_chunks(chunks, flags.output)


def train(flags: Namespace) -> None:
    """Train a model on labelled pairs. The same command resumes a run that was cut short."""
    from taxorel_tf.training import run

    settings, dictionary = settings_from(flags), dictionary_from(flags)
    run.train(flags.train, flags.val, flags.checkpoint, settings, dictionary, flags.language)


def evaluate(flags: Namespace) -> None:
    """Measure a model on labelled pairs."""
    _check_output(flags)
    measures = taxorel_tf.evaluate(
        flags.pairs, checkpoint=model_from(flags), positive=flags.positive
    )
    write_measures(measures, flags.output)


def analyze(flags: Namespace) -> None:
    """Group a model's errors by kind, and show the phrase that moves each score most."""
    _check_output(flags)
    errors = taxorel_tf.analyze(
        flags.pairs,
        checkpoint=model_from(flags),
        positive=flags.positive,
        all_pairs=flags.all_pairs,
    )
    write_table(errors, flags.output)
    for kind, count in errors["kind"].value_counts().items():
        logging.getLogger(__name__).info("%s: %d (%.0f%%)", kind, count, 100 * count / len(errors))


def export(flags: Namespace) -> None:
    """Write a SavedModel for TF Serving, and print its folder."""
    print(taxorel_tf.export(flags.output, checkpoint=model_from(flags), onednn=flags.onednn))


def add_commands(commands: Commands) -> None:
    flags = commands.add(predict)
    for side, role in (("x", "narrower"), ("y", "broader")):
        flags.add_argument(side, nargs="?", metavar=side.upper(), help=f"the {role} term")
        flags.add_argument(f"--{side}_definition", metavar="TEXT", help=f"what {side} means")
    flags.add_argument("--pairs", metavar="FILE", help="a table of x and y")
    add_pairs_language(flags)
    add_output_flag(flags)

    flags = commands.add(train, reads_model=False)
    flags.epilog = f"Architectures: {', '.join([*ARCHITECTURES, *BASELINES])}."
    flags.add_argument("--train", required=True, metavar="FILE", help="pairs to learn from")
    flags.add_argument("--val", required=True, metavar="FILE", help="pairs that say when to stop")
    flags.add_argument("--checkpoint", required=True, metavar="DIR", help="gets the model")
    add_pairs_language(flags)
    add_definition_flags(flags)
    add_settings_flags(flags)

    _add_labelled_pairs(commands.add(evaluate))

    flags = commands.add(analyze)
    _add_labelled_pairs(flags)
    flags.add_argument("--all_pairs", action="store_true", help="explain right answers too")

    flags = commands.add(export)
    flags.add_argument("--output", required=True, metavar="DIR", help="gets DIR/<version>/")
    flags.add_argument(
        "--onednn", action="store_true", help="multiply in 8 bits: faster, but for x86-64 alone"
    )
    add_pairs_language(flags)


def _add_labelled_pairs(flags: ArgumentParser) -> None:
    flags.add_argument("--pairs", required=True, metavar="FILE", help="a table of x, y, label")
    flags.add_argument("--positive", metavar="LABEL", help="the label(s) that mean is-a")
    add_pairs_language(flags)
    add_output_flag(flags)
