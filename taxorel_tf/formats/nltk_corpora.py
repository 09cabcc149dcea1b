"""Downloading NLTK's corpora, and Brown and Reuters as sentences with ordinary punctuation."""

import html
import io
import logging
import re
import zipfile
from collections.abc import Iterator, Sequence

import nltk
from nltk import corpus

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.sentences import split_sentences

_NAMES = ("brown", "reuters")
_PROXY_SWITCH = "NLTK_ALLOW_PROXIED_URLOPEN"


def download_corpus(package: str) -> None:
    """Fetch one of NLTK's corpora into its usual folder, or say why that failed."""
    logging.getLogger(__name__).info("Downloading NLTK's %s", package)
    try:
        nltk.download(package, quiet=True, raise_on_error=True, print_error_to=io.StringIO())
    except (ValueError, OSError) as error:
        reason = " ".join(str(error).split())
        if _PROXY_SWITCH in reason:
            reason = f"NLTK uses a proxy only if you trust it by setting {_PROXY_SWITCH}=1"
        raise TaxorelError(
            f"NLTK's {package} is not installed and could not be downloaded ({reason}). Run "
            f"'python -m nltk.downloader {package}', or set NLTK_DATA to a folder that holds "
            f"corpora/{package} (conda-forge's nltk_data has one)"
        ) from error


def nltk_sentences() -> Iterator[str]:
    """The sentences of Brown, then those of Reuters. Each is downloaded if it is missing."""
    for name in _NAMES:
        with reading(f"NLTK's {name}.zip", zipfile.BadZipFile):
            try:
                getattr(corpus, name).ensure_loaded()
            except LookupError:
                download_corpus(name)
    yield from map(_as_written, corpus.brown.sents())
    for story in corpus.reuters.fileids():
        yield from _story_sentences(corpus.reuters.raw(story))


def _as_written(tokens: Sequence[str]) -> str:
    """Join Brown's tokens, among which semicolons, question and exclamation marks stand twice."""
    text = re.sub(r"([;?!]) \1", r"\1", " ".join(tokens))
    text = re.sub(r"(?<=[(\[]) | (?=[,.;:?!)\]]+(?: |$))", "", text)
    return re.sub(r"`` ?| ?''", '"', text)


def _story_sentences(story: str) -> Iterator[str]:
    """A story is a headline, then wrapped paragraphs that each start with a deeper indent."""
    _, _, body = html.unescape(story).partition("\n")
    for paragraph in re.split(r"\n {4,}", body):
        for sentence in split_sentences(re.sub("[<>]", "", paragraph)):
            if sentence.rstrip("\"')").endswith((".", "?", "!")):  # not a row of a table
                yield sentence
