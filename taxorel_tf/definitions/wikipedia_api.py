"""Wikipedia's definitions from its live API. The terms asked about leave this machine."""

import json
import re
import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any
from urllib.parse import unquote

from taxorel_tf.array_cache import ArrayCache
from taxorel_tf.definitions.mediawiki import TITLES_PER_REQUEST, MediaWiki
from taxorel_tf.definitions.wikipedia_entries import (
    Entry,
    article_entry,
    disambiguation_entry,
    look_up,
)
from taxorel_tf.formats.wikitext import tidy
from taxorel_tf.storage import cache_folder

_CACHE_NAME = "wikipedia-api-1.sqlite"
_CACHE_SECONDS = 30 * 24 * 3600
# `exsentences` is not used, because it takes "St." for the end of a sentence.
_LEADS = {
    "prop": "extracts|pageprops",
    "exintro": "1",
    "explaintext": "1",
    "exlimit": "max",
    "ppprop": "disambiguation",
    "redirects": "1",
}
# Unlike `prop=links`, the markup keeps the editors' order of a disambiguation page.
_MARKUP = {"prop": "revisions", "rvprop": "content", "rvslots": "main"}
# The API would read "C#" as "C", and "a|b" as two titles.
_NOT_IN_A_TITLE = re.compile(r"[#|<>\[\]{}\x00-\x1f\ud800-\udfff]|^:")
_MAX_TITLE_BYTES = 255
# An extract has a formula as indented lines, a symbol on each. The index leaves formulas out too.
_FORMULA = re.compile(r"\n  \n(?: {4}.*\n)+  \n")


class WikipediaApi:
    """Definitions from a wiki's live API, to give to a `Dictionary`. Making one sends nothing.

    Answers, "no such page" among them, are cached for 30 days. A failure raises, and is not.

    Args:
        url: The wiki's api.php, such as https://en.wikipedia.org/w/api.php.
        contact: Your e-mail or web address, by which the wiki's operators can reach you.

    >>> from taxorel_tf import Dictionary
    >>> wiki = WikipediaApi("http://localhost:8080/w/api.php", contact="you@example.org")
    >>> [source.name for source in Dictionary(wikipedia=[wiki]).sources]
    ['wordnet', 'wikipedia']
    """

    name = "wikipedia"

    def __init__(self, url: str, *, contact: str) -> None:
        self.wiki = MediaWiki(url, contact=contact)

    def definitions(self, terms: Collection[str]) -> dict[str, list[str]]:
        cache = ArrayCache(cache_folder() / _CACHE_NAME, self.wiki.url)
        with self.wiki.session:
            return look_up(terms, partial(self._entries, cache))

    def _entries(self, cache: ArrayCache, titles: Collection[str]) -> dict[str, Entry]:
        possible = list(filter(_can_be_title, titles))
        answers = {}
        for title, stored in zip(possible, cache.get([*map(str.encode, possible)]), strict=True):
            expires, answer = json.loads(stored) if stored else (0, None)
            if expires > time.time():
                answers[title] = answer
        unasked = [title for title in possible if title not in answers]
        for start in range(0, len(unasked), TITLES_PER_REQUEST):
            batch = self._download(unasked[start : start + TITLES_PER_REQUEST])
            expires = time.time() + _CACHE_SECONDS
            # A batch at a time, so that a run that fails keeps what it had.
            cache.put({t.encode(): json.dumps([expires, batch[t]]).encode() for t in batch})
            answers |= batch
        return {
            title: Entry(found[0], tuple(found[1])) for title, found in answers.items() if found
        }

    def _download(self, titles: Sequence[str]) -> dict[str, Entry | None]:
        """Each title's entry, or None where the wiki says that it has no such article."""
        try:
            leads = _Answer(self.wiki.query(titles, _LEADS))
            if ambiguous := [title for title, page in leads.pages.items() if _is_ambiguous(page)]:
                for title, page in _Answer(self.wiki.query(ambiguous, _MARKUP)).pages.items():
                    leads.pages[title] |= page
            return {title: leads.entry(title) for title in titles}
        except (LookupError, TypeError) as error:
            raise self.wiki.failure(f"the answer is incomplete ({error!r})") from error


class _Answer:
    """The parts of a continued answer, merged: a page's fields may come in any of them."""

    def __init__(self, parts: Sequence[Mapping[str, Any]]) -> None:
        def items(name: str) -> list[dict[str, Any]]:
            return [item for part in parts for item in part.get(name, ())]

        self.normalized = {
            unquote(item["from"]) if item.get("fromencoded") else item["from"]: item["to"]
            for item in items("normalized")
        }
        self.redirects = {item["from"]: item for item in items("redirects")}
        self.on_other_wikis = {item["title"] for item in items("interwiki")}
        pages: dict[str, dict[str, Any]] = defaultdict(dict)
        for page in items("pages"):
            pages[page["title"]] |= page
        self.pages = dict(pages)

    def entry(self, asked: str) -> Entry | None:
        # The wiki normalises twice: the characters, as its language has them, and then the title.
        title = self.normalized.get(asked, asked)
        title, passed = self.normalized.get(title, title), set()
        while redirect := self.redirects.get(title):
            # A section is about something other than the article that holds it.
            if redirect.get("tofragment") or redirect.get("tointerwiki") or title in passed:
                return Entry()
            passed.add(title)
            title = redirect["to"]
        if title in self.on_other_wikis or not _is_article(page := self.pages[title]):
            return None
        if _is_ambiguous(page):
            return disambiguation_entry(title, page["revisions"][0]["slots"]["main"]["content"])
        return article_entry(map(tidy, _FORMULA.sub("", page["extract"]).splitlines()))


def _is_article(page: Mapping[str, Any]) -> bool:
    return not (page.get("missing") or page.get("invalid") or page["ns"])


def _is_ambiguous(page: Mapping[str, Any]) -> bool:
    return "disambiguation" in page.get("pageprops", ())


def _can_be_title(text: str) -> bool:
    return not _NOT_IN_A_TITLE.search(text) and len(text.encode()) <= _MAX_TITLE_BYTES
