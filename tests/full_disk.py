"""A stand-in for a full disk: a limit on the size of any file that this process writes."""

import resource
import sys
from contextlib import contextmanager

import pytest


@contextmanager
def disk_full_after(size):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "dont_write_bytecode", True)  # Python would keep a truncated .pyc
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
