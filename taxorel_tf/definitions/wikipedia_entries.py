"""What a Wikipedia page gives a dictionary, and which page a term means.

The index and the live API differ only in how they fetch the entry of a title.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, islice, takewhile
from typing import NamedTuple

from taxorel_tf.formats.sentences import split_sentences
from taxorel_tf.language.english import singulars
from taxorel_tf.language.text import lookup_key

_SENTENCES = 2
_MAX_LISTED = 10
_FIRST_LINK_OF_ITEM = re.compile(r"^\*[^\[\n]*\[\[([^\]|#\n]+)[\]|]", re.M)
_QUALIFIER = re.compile(r" \(.*\)$|, .*")
# Lists of namesakes, such as pages about a surname, are not always marked as disambiguation.
_OPENS_A_LIST = re.compile(r"\brefers? to\b[^.]*:$")


class Entry(NamedTuple):
    """An article's definition, or the titles that a disambiguation page lists, or neither."""

    definition: str = ""
    listed: tuple[str, ...] = ()


# The entries of titles, with redirects followed. A title left out makes way for the term's next.
Fetch = Callable[[Collection[str]], dict[str, Entry]]


def article_entry(lead_paragraphs: Iterable[str]) -> Entry:
    """The first two sentences of a lead."""
    sentences = chain.from_iterable(map(split_sentences, lead_paragraphs))
    prose = takewhile(lambda sentence: not _OPENS_A_LIST.search(sentence), sentences)
    return Entry(" ".join(islice(prose, _SENTENCES)))


def disambiguation_entry(title: str, wikitext: str) -> Entry:
    """The listed articles that bear the page's name; the others may be merely related.

    >>> disambiguation_entry("Jaguar", "* [[Jaguar (car)]]\\n* [[Leopard]]").listed
    ('Jaguar (car)',)
    """
    name = _bare_name(title)
    links = dict.fromkeys(map(as_title, _FIRST_LINK_OF_ITEM.findall(wikitext)))
    return Entry(listed=tuple(link for link in links if _bare_name(link) == name)[:_MAX_LISTED])


def as_title(text: str) -> str:
    """Text as MediaWiki spells a title: single spaces, and a capital first."""
    return _capitalised(" ".join(text.replace("_", " ").split()))


def _capitalised(text: str) -> str:
    """Not by `upper`, which would make "ß" the title "SS", and change Georgian's script."""
    first = text[:1].title()
    return first + text[1:] if len(first) == 1 else text


def usual_titles(term: str) -> list[str]:
    """The titles under which a term is likely to stand, likeliest first.

    >>> usual_titles("RED oak")
    ['RED oak', 'Red oak', 'Red Oak']
    """
    title = as_title(term)
    return [title, as_title(title.lower()), " ".join(map(_capitalised, title.lower().split()))]


def look_up(
    terms: Collection[str], fetch: Fetch, titles_of: Callable[[str], Iterable[str]] = usual_titles
) -> dict[str, list[str]]:
    """Define each term by the first of its titles that exists, then of its singular's titles."""
    entries: dict[str, Entry] = {}
    untried = {term: _titles(term, titles_of) for term in terms}
    while trying := {term: title for term, rest in untried.items() if (title := next(rest, ""))}:
        found = fetch(dict.fromkeys(trying.values()))
        entries |= {term: found[title] for term, title in trying.items() if title in found}
        untried = {term: untried[term] for term in trying if term not in entries}

    listed = fetch(dict.fromkeys(title for entry in entries.values() for title in entry.listed))
    definitions = {}
    for term, entry in entries.items():
        senses = [entry, *(listed[title] for title in entry.listed if title in listed)]
        if texts := list(dict.fromkeys(sense.definition for sense in senses if sense.definition)):
            definitions[term] = texts
    return definitions


def _bare_name(title: str) -> str:
    return lookup_key(_QUALIFIER.sub("", title))


def _titles(term: str, titles_of: Callable[[str], Iterable[str]]) -> Iterator[str]:
    for form in (term, *singulars(as_title(term))):
        yield from dict.fromkeys(titles_of(form))
