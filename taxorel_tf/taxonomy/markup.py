"""A curator's labels and definitions as the plain prose that a model was trained on."""

import html
import re
import unicodedata

import regex

_CAMEL_HUMP = regex.compile(
    r"(?<=\p{Ll}{2}|\p{Lu}\p{Ll}|\p{L}\p{Ll}\d)(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})"
)
_ANY_MARKUP = re.compile(r"[\[<&`*_\\]")
_WIKI_LINK = regex.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]\]")
_MARKDOWN_LINK = regex.compile(r"\[([^\[\]]*)\]\((?:https?://|/|#)[^\s()]*(?:\(\S{0,99}?\))?\)")
_ATTRIBUTES = r"(?:\s+[\w:-]+\s*=[^<>]*+)?\s*/?>"
# Only HTML's own tags go: "<milk by source animal>" is how a thesaurus writes a guide term.
_BLOCK_TAG = regex.compile(
    r"</?(?:br|p|div|ul|ol|li|table|t[dhr]|h[1-6r]|pre|img)" + _ATTRIBUTES, regex.IGNORECASE
)
_INLINE_TAG = regex.compile(
    r"</?(?:[abiu]|em|strong|code|span|su[bp]|small|tt|font)" + _ATTRIBUTES, regex.IGNORECASE
)
_EMPHASIS = regex.compile(r"`+|\*\*+")
# Some vocabularies escape their line breaks twice.
_SPACE = regex.compile(r"(?:\s|_|\\n(?!\p{Ll}))+")


def split_camel_case(term: str) -> str:
    """Set apart the words of an identifier. A term that has spaces is already words.

    >>> [split_camel_case(term) for term in ("APIReference", "mRNA", "McArdle disease")]
    ['API Reference', 'mRNA', 'McArdle disease']
    """
    return term if " " in term else _CAMEL_HUMP.sub(" ", term)


def strip_markup(text: str) -> str:
    """Remove HTML, Markdown and wiki markup, and keep the words.

    >>> strip_markup("A <b>small</b> [[MediaObject]] &amp; its [cover](https://example.org).")
    'A small Media Object & its cover.'
    """
    if not _ANY_MARKUP.search(text):
        return unicodedata.normalize("NFC", " ".join(text.split()))
    text = _WIKI_LINK.sub(lambda link: split_camel_case(link[1]), text)
    text = _MARKDOWN_LINK.sub(r"\1", text)
    text = html.unescape(_INLINE_TAG.sub("", _BLOCK_TAG.sub(" ", text)))
    return unicodedata.normalize("NFC", _SPACE.sub(" ", _EMPHASIS.sub("", text))).strip()
