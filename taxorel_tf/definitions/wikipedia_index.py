"""Wikipedia's definitions from an SQLite index, which is built once from a dump."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path

from tqdm import tqdm

from taxorel_tf.definitions.wikipedia_entries import (
    Entry,
    article_entry,
    disambiguation_entry,
    look_up,
    usual_titles,
)
from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats import wikitext
from taxorel_tf.formats.wikipedia_dump import Page, read_pages
from taxorel_tf.language.text import lookup_key
from taxorel_tf.storage import PathLike, refuse_to_overwrite, replacing

# Raise the version when the layout or `lookup_key` changes.
_APPLICATION_ID, _VERSION = int.from_bytes(b"txwp"), 1
_MAX_HOPS = 5


class WikipediaIndex:
    """Definitions from an indexed dump, to give to a `Dictionary`.

    It finds a title whatever its case, hyphens and accents.

    Args:
        path: The file that data_prep/index_wikipedia.py wrote.

    >>> from tempfile import TemporaryDirectory
    >>> page = "<title>Oak</title><ns>0</ns><revision><text>An oak is a tree.</text></revision>"
    >>> with TemporaryDirectory() as folder:
    ...     dump, index = Path(folder, "dump.xml"), Path(folder, "wikipedia.sqlite")
    ...     _ = dump.write_text(f"<mediawiki><page>{page}</page></mediawiki>")
    ...     _ = build_index([dump], index)
    ...     WikipediaIndex(index).definitions(["oaks"])
    {'oaks': ['An oak is a tree.']}
    """

    name = "wikipedia"

    def __init__(self, path: PathLike) -> None:
        self.path = path
        with self._open() as database:
            stamp = database.execute("SELECT * FROM pragma_application_id, pragma_user_version")
            if stamp.fetchone() != (_APPLICATION_ID, _VERSION):
                raise self._unusable("written by another program or version")

    def definitions(self, terms: Collection[str]) -> dict[str, list[str]]:
        with self._open() as database:
            return look_up(terms, partial(_entries, database), partial(_titles, database))

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        address = f"{Path(self.path).absolute().as_uri()}?mode=ro"
        try:
            with closing(sqlite3.connect(address, uri=True)) as database:
                yield database
        except sqlite3.DatabaseError as error:
            raise self._unusable(str(error)) from error

    def _unusable(self, reason: str) -> TaxorelError:
        return TaxorelError(
            f"{self.path}: not a usable Wikipedia index ({reason}); "
            "build one from a dump with data_prep/index_wikipedia.py"
        )


def build_index(dumps: Sequence[PathLike], index: PathLike) -> dict[str, int]:
    """Index a dump, or the parts of one, and count its pages by kind."""
    refuse_to_overwrite(index, dumps)
    counts = Counter(articles=0, redirects=0, disambiguation_pages=0)
    pages = tqdm(chain.from_iterable(map(read_pages, dumps)), unit=" pages", disable=None)
    with pages, replacing(index) as draft:
        try:
            with closing(sqlite3.connect(draft)) as database:
                database.executescript(
                    f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {_VERSION};"
                    "PRAGMA journal_mode = OFF;"
                    "CREATE TABLE pages (key, title, redirect, definition, listed);"
                )
                database.executemany("INSERT INTO pages VALUES (?,?,?,?,?)", _rows(pages, counts))
                # Sorting once is far cheaper than keeping millions of rows in order as they come.
                database.executescript("CREATE INDEX by_key ON pages (key, title);")
        except sqlite3.OperationalError as error:
            raise OSError(str(error)) from error
        if not counts.total():
            raise TaxorelError(f"{', '.join(map(str, dumps))}: holds no articles")
    return dict(counts)


def _rows(pages: Iterable[Page], counts: Counter[str]) -> Iterator[tuple[str, ...]]:
    for page in pages:
        if page.redirect:
            kind, entry = "redirects", Entry()
        elif page.is_disambiguation:
            kind, entry = "disambiguation_pages", disambiguation_entry(page.title, page.wikitext)
        else:
            lead = wikitext.paragraphs(wikitext.lead(page.wikitext))
            kind, entry = "articles", article_entry(lead)
        counts[kind] += 1
        listed = "\n".join(entry.listed)
        yield lookup_key(page.title), page.title, page.redirect, entry.definition, listed


def _titles(database: sqlite3.Connection, term: str) -> list[str]:
    """The term's usual titles that exist, then its other spellings, articles first."""
    query = "SELECT title FROM pages WHERE key = ? ORDER BY definition = '', title DESC"
    titles = [title for (title,) in database.execute(query, [lookup_key(term)])]
    return [title for title in usual_titles(term) if title in titles] + titles


def _entries(database: sqlite3.Connection, titles: Collection[str]) -> dict[str, Entry]:
    return {title: _entry(database, title) for title in titles}


def _entry(database: sqlite3.Connection, title: str) -> Entry:
    """Empty if redirects lead nowhere, in a circle, or to a "Title#Section", which is no page."""
    query = "SELECT redirect, definition, listed FROM pages WHERE key = ? AND title = ?"
    for _ in range(_MAX_HOPS):
        if not (row := database.execute(query, [lookup_key(title), title]).fetchone()):
            break
        title, definition, listed = row
        if not title:
            return Entry(definition, tuple(listed.splitlines()))
    return Entry()
