"""Finding, or fetching, the WordNet that NLTK reads."""

import io
import warnings
import zipfile
from pathlib import Path
from typing import Any

import nltk
from nltk.corpus.reader.wordnet import WordNetCorpusReader, WordNetError

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.nltk_corpora import download_corpus

DEBIAN_FOLDER = Path("/usr/share/wordnet")
_PACKAGES = {"3.0": "wordnet", "3.1": "wordnet31"}
_LEXICOGRAPHER_FILES = 45

Root = Path | zipfile.Path


class _EnglishReader(WordNetCorpusReader):
    """NLTK's parser on plain text files, read like any other input of the user's.

    NLTK's own opener rejects a conda installation, whose files are hard links.
    """

    def __init__(self, root: Root) -> None:
        self._folder = root
        location = root if isinstance(root, Path) else root.root.filename
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The multilingual functions")
            super().__init__(nltk.data.FileSystemPathPointer(str(location)), None)

    def open(self, file: str) -> Any:
        # Debian's WordNet lacks this list of file names, which taxorel does not use.
        if file == "lexnames":
            return io.StringIO("".join(f"{n} {n} 0\n" for n in range(_LEXICOGRAPHER_FILES)))
        # Synsets are found by byte offset, so a character must stay one byte wide.
        return io.StringIO((self._folder / file).read_bytes().decode("latin-1"), newline="\n")

    def map_wn(self, version: str = "wordnet") -> None:
        """Skip the slow mapping between versions, which only other languages need."""


def installed_root(version: str = "3.0") -> Root | None:
    """Where WordNet is on this machine, on NLTK's search path or from Debian; None if nowhere."""
    package = _PACKAGES[version]
    for folder in (Path(entry, "corpora", package) for entry in nltk.data.path):
        if (folder / "data.noun").exists():
            return folder
        if (archive := folder.with_suffix(".zip")).exists():
            with reading(archive, zipfile.BadZipFile):
                return zipfile.Path(archive, f"{package}/")
    if version == "3.0" and (DEBIAN_FOLDER / "data.noun").exists():
        nltk.data.path.append(str(DEBIAN_FOLDER))  # NLTK takes only folders on its path
        return DEBIAN_FOLDER
    return None


def open_wordnet(version: str = "3.0") -> WordNetCorpusReader:
    """NLTK's reader of WordNet 3.0 or 3.1, which is downloaded if it is not installed."""
    if (root := installed_root(version)) is None:
        download_corpus(_PACKAGES[version])
        if (root := installed_root(version)) is None:
            raise TaxorelError(
                f"WordNet {version} was downloaded, but is in none of {', '.join(nltk.data.path)}"
            )
    with reading(root, WordNetError):
        return _EnglishReader(root)
