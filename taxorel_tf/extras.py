"""The packages that the plain install lacks, and what to say when a job needs one."""

import json
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from taxorel_tf.errors import TaxorelError

# The extra of pyproject.toml that brings each top-level module.
EXTRAS = {
    "gensim": "train",
    "keras": "train",
    "matplotlib": "train",
    "onnx": "train",
    "sklearn": "train",
    "tensorboard": "train",
    "tensorflow": "train",
    "tensorflow_serving": "train",
    "tf2onnx": "train",
    "openai": "llm",
    "mwparserfromhell": "wikipedia",
    "apache_beam": "beam",
    "pooch": "research",
    "rarfile": "research",
    "spacy": "research",
}
# As the marker in pyproject.toml has it.
_NEWEST_PYTHON = {"gensim": (3, 13)}


@contextmanager
def needs_extra() -> Iterator[None]:
    """Report the failed import of an optional package as a TaxorelError with its install line."""
    try:
        yield
    except ModuleNotFoundError as error:
        module = (error.name or "").partition(".")[0]
        if module not in EXTRAS:
            raise
        remedy = f"run: {install_line(EXTRAS[module])}"
        if sys.version_info[:2] > (newest := _NEWEST_PYTHON.get(module, sys.version_info[:2])):
            remedy = f"it has no build for this Python. With Python 3.{newest[1]}, {remedy}"
        raise TaxorelError(f"this needs {module}, which is not installed; {remedy}") from error


def install_line(extra: str) -> str:
    """The pip command that adds `extra`, from wherever taxorel itself was installed.

    The project is not on PyPI, so its bare name could fetch a stranger's package.
    """
    from importlib.metadata import distribution
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    origin = json.loads(distribution("taxorel-tf").read_text("direct_url.json") or "{}")
    url = origin.get("url", "")
    path = url2pathname(urlsplit(url).path)
    if vcs := origin.get("vcs_info"):
        return f'pip install "taxorel-tf[{extra}] @ {vcs["vcs"]}+{url}@{vcs["commit_id"]}"'
    if url.startswith("file:") and Path(path).exists():
        editable = "-e " if origin.get("dir_info", {}).get("editable") else ""
        return f"pip install {editable}{shlex.quote(f'{path}[{extra}]')}"
    return f'pip install ".[{extra}]" (in a clone of the repository)'
