"""Running text, streamed from a Wikipedia dump, DBpedia's abstracts or a plain text file."""

import re
from collections.abc import Iterator
from pathlib import Path

from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats import wikitext
from taxorel_tf.formats.packed import numbered_lines
from taxorel_tf.formats.sentences import split_sentences
from taxorel_tf.formats.wikipedia_dump import read_pages
from taxorel_tf.storage import PathLike

# Wikipedia names the parts of a dump like "articles1.xml-p1p41242.bz2".
_DUMP_NAME = re.compile(r"\.xml(-p\d+p\d+)?(\.\w+)?$", re.I)
_ABSTRACTS_NAME = re.compile(r"\.(ttl|nt)(\.\w+)?$", re.I)
_TRIPLE_WITH_TEXT = re.compile(
    r"""<[^>]+>\s+<[^>]+>\s+"(?P<text>(?:[^"\\]++|\\[tbnrf"'\\]|\\(?:u|U000[0-9A-Fa-f]|U0010)"""
    r"""[0-9A-Fa-f]{4})*+)"(?:@[\w-]+|\^\^<[^>]+>)?\s*\."""
)


def read_paragraphs(path: PathLike) -> Iterator[str]:
    """The paragraphs of a corpus, whose name gives its format and compression.

    *.xml is a Wikipedia dump, *.ttl or *.nt DBpedia's abstracts, and anything else UTF-8 text
    with a paragraph or a sentence on each line. Each may be followed by .bz2, .gz or .xz.
    """
    name = Path(path).name
    if _DUMP_NAME.search(name):
        texts = _article_paragraphs(path)
    elif _ABSTRACTS_NAME.search(name):
        texts = _abstracts(path)
    else:
        texts = (line for _, line in numbered_lines(path))
    paragraphs = filter(None, (" ".join(text.split()) for text in texts))
    if (first := next(paragraphs, None)) is None:
        raise TaxorelError(f"{path}: holds no text")
    yield first
    yield from paragraphs


def read_sentences(path: PathLike) -> Iterator[str]:
    """The sentences of a corpus, as they are written; see `read_paragraphs`."""
    for paragraph in read_paragraphs(path):
        yield from split_sentences(paragraph)


def _article_paragraphs(path: PathLike) -> Iterator[str]:
    for page in read_pages(path):
        if not page.is_disambiguation:
            yield from wikitext.paragraphs(page.wikitext)


def _abstracts(path: PathLike) -> Iterator[str]:
    for number, line in numbered_lines(path):
        statement = line.strip()
        if not statement or statement.startswith("#"):
            continue
        if not (triple := _TRIPLE_WITH_TEXT.fullmatch(statement)):
            raise TaxorelError(f'{path}, row {number}: expected <subject> <property> "abstract" .')
        text = triple["text"].encode("latin-1", "backslashreplace").decode("unicode_escape")
        # Some releases escape a rare character as two UTF-16 halves.
        yield text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
