"""A flag for each field of `Settings`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from dataclasses import Field, fields
from typing import Any, get_args, get_origin

from taxorel_tf.models.settings import Settings


def add_settings_flags(parser: ArgumentParser) -> None:
    add_flags_of(fields(Settings), parser)


def add_flags_of(settings: Iterable[Field[Any]], parser: ArgumentParser) -> None:
    group = parser.add_argument_group("model and training")
    for setting in settings:
        summary = setting.metadata["summary"]
        options: dict[str, Any]
        if get_origin(setting.type) is tuple:
            options = {"action": "extend", "nargs": "+", "metavar": "FILE"}
        elif setting.type is bool:
            options = {"action": "store_true"}
        else:
            kind = (get_args(setting.type) or [setting.type])[0]
            choices = setting.metadata.get("choices")
            metavar = "|".join(choices) if choices else "TEXT" if kind is str else "N"
            options = {"type": kind, "metavar": metavar}
            if setting.default is not None:
                summary += f" (default: {setting.default})"
        group.add_argument(f"--{setting.name}", help=summary, **options)


def settings_from(flags: Namespace) -> Settings:
    return Settings.of(
        **{setting.name: getattr(flags, setting.name) for setting in fields(Settings)}
    )
