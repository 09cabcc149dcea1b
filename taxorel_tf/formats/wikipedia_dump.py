"""The pages of a MediaWiki XML dump, streamed in constant memory."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree

from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.formats.packed import open_packed
from taxorel_tf.storage import PathLike

_ARTICLE_NAMESPACE = "0"
_LINK_TO_SECTION = re.compile(r"[^\[]*\[\[[^\]|#]*(#[^\]|]+)")
# {{Italic disambiguation}} only styles an article's title.
_DISAMBIGUATION = re.compile(
    r"\{\{(?!\s*italic )\s*(?:(?:[\w -]+ )?disambiguation(?: cleanup)?|disambig|disamb|dab|geodis"
    r"|hndis|numberdis|ابهام\u200cزدایی)\s*[|}]",
    re.I,
)


class Page(NamedTuple):
    """`redirect` is empty or the title that the page leads to, with its "#Section" if any."""

    title: str
    wikitext: str
    redirect: str

    @property
    def is_disambiguation(self) -> bool:
        return (
            self.title.endswith("(disambiguation)")
            or "__DISAMBIG__" in self.wikitext
            or bool(_DISAMBIGUATION.search(self.wikitext))
        )


def read_pages(path: PathLike) -> Iterator[Page]:
    """The latest revision of each page in the article namespace."""
    with reading(path, ElementTree.ParseError), open_packed(path, "rb") as stream:
        events = ElementTree.iterparse(stream, events=("start", "end"))
        _, root = next(events)
        prefix = root.tag.removesuffix("mediawiki")
        if prefix == root.tag:
            raise TaxorelError(f"{path}: a Wikipedia dump starts <mediawiki>, not <{root.tag}>")
        page_tag, number = f"{prefix}page", 0
        for event, element in events:
            if event == "end" and element.tag == page_tag:
                number += 1
                title, namespace = (element.findtext(prefix + name) for name in ("title", "ns"))
                if not title or namespace is None:
                    raise TaxorelError(f"{path}, page {number}: <title> or <ns> is missing")
                if namespace == _ARTICLE_NAMESPACE:
                    yield _page(title, element, prefix)
                root.clear()  # or it keeps a node for each of millions of pages


def _page(title: str, element: ElementTree.Element, prefix: str) -> Page:
    revisions = element.findall(f"{prefix}revision/{prefix}text")
    wikitext = (revisions[-1].text or "") if revisions else ""
    redirect = element.find(f"{prefix}redirect")
    if redirect is None:
        return Page(title, wikitext, "")
    # The element names the target page; only the markup names a section of it.
    section = _LINK_TO_SECTION.match(wikitext)
    return Page(title, "", redirect.get("title", "") + (section[1] if section else ""))
