"""Skips the tests and doctests that fail only for want of an optional package."""

import re
from importlib.util import find_spec

import pytest

from taxorel_tf.extras import EXTRAS

_MISSING = {module for module in (*EXTRAS, "keras_hub") if find_spec(module) is None}
# In Python's words or in taxorel's, whether they are raised here or printed by a subprocess.
_COMPLAINT = re.compile(r"(?:No module named '|this needs )(\w+)")


def _reason(text):
    named = _MISSING.intersection(_COMPLAINT.findall(text))
    return f"{min(named)} is not installed" if named else None


def skip_if_missing(text):
    if reason := _reason(text):
        pytest.skip(reason)


def _skipped_if_missing(report):
    if report.failed and (reason := _reason(f"{report.longrepr}{report.capstderr}")):
        report.outcome, report.longrepr = "skipped", (report.fspath, 0, reason)
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _skipped_if_missing((yield))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _skipped_if_missing((yield))
