"""The prose of a page in MediaWiki's markup. Templates are not expanded: most are left out."""

import re

from taxorel_tf.extras import needs_extra

# Cut before parsing: citations are most of the markup, and the most often malformed.
_NOTES = re.compile(r"<!--.*?(?:-->|\Z)|<ref\b[^<>]*/\s*>|<ref\b[^<>]*>.*?</ref\s*>", re.S | re.I)
_HEADING = re.compile(r"^==.*==[ \t]*$", re.M)
_STYLE = re.compile(r"''+|__[A-Z]+__")
_LIST_OR_TABLE_LINE = re.compile(r"^[ \t]*(?:[*#:;|!]|\{\|).*", re.M)


def lead(wikitext: str) -> str:
    """The markup before the first heading."""
    return _HEADING.split(_NOTES.sub("", wikitext), maxsplit=1)[0]


def paragraphs(wikitext: str) -> list[str]:
    """Running text, without headings, lists, tables, captions or citations.

    >>> paragraphs("{{Taxobox}}An '''oak''' is a [[tree]]&#55296;.<ref>Flora</ref>")
    ['An oak is a tree.']
    """
    with needs_extra():
        from taxorel_tf.formats.wikitext_nodes import shown_text

    text = shown_text(_NOTES.sub("", wikitext))
    blocks = re.split(r"\n\s*\n", _LIST_OR_TABLE_LINE.sub("", _STYLE.sub("", text)))
    return [paragraph for block in blocks if (paragraph := tidy(block))]


def tidy(text: str) -> str:
    """Close the gaps that a pronunciation or other left-out template leaves.

    >>> tidy("Oak ( ; Latin: quercus) is a tree ().")
    'Oak (Latin: quercus) is a tree.'
    """
    text = re.sub(r"([,;:])(?: ?[,;])+", r"\1", " ".join(text.split()))
    text = re.sub(r"(?<=\()[ ,;:]+|(?<![ ,;:])[ ,;:]+(?=\))", "", text)
    return re.sub(r" ?\((?:or|and)?\)| (?=[,;.](?: |$))", "", text).strip()
