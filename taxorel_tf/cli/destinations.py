"""One flag, `--output`, names either a result file or a review page."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from taxorel_tf.cli.model_flags import model_files
from taxorel_tf.formats.outputs import check_output


class Destinations(TypedDict):
    output: str | None
    report: str | None


def destinations(
    flags: Namespace,
    inputs: Sequence[str],
    *,
    also: Sequence[str] = (),
    reports: Sequence[str] = (".html",),
) -> Destinations:
    """`--output` is a report if it ends in one of `reports`; else a table, or one of `also`."""
    files = [*inputs, flags.decisions, *model_files(flags)]
    check_output(flags.output, files, also=[*reports, *also])
    if Path(flags.output or "").suffix.casefold() in reports:
        return {"output": None, "report": flags.output}
    return {"output": flags.output, "report": None}
