"""One flag, `--output`, names either a result file or a review page."""

import logging
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from taxorel_tf.cli.model_flags import model_files
from taxorel_tf.formats.outputs import check_output, write_table

if TYPE_CHECKING:
    import pandas as pd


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


def show_result(table: "pd.DataFrame", written: Destinations) -> None:
    """For a job that writes its own files: name its page, or print its table if it wrote none."""
    if written["report"]:
        logging.getLogger(__name__).info("The page for review is %s", written["report"])
    elif written["output"] is None:
        write_table(table, None)
