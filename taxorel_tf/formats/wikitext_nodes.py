"""What a reader sees of each kind of node that mwparserfromhell finds."""

import re

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

_NOT_A_WORD_LINK = re.compile(r"\s*(?:(?i:file|image|category)|پرونده|تصویر|رده)\s*:")
_TAGS_WITHOUT_PROSE = re.compile(
    "table|gallery|imagemap|timeline|math|chem|score|pre|source|syntaxhighlight|references", re.I
)
# Templates that carry a sentence's own words or marks.
_SHOWING_FIRST = ("nowrap", "nobr", "nihongo", "abbr", "ill", "math", "mvar", "val")
_SHOWING_LAST = ("lang", "transl", "transliteration")
_MEASURES = ("convert", "cvt")
_RANGE_WORDS = ("to", "and", "or", "by", "x", "-", "–")
_MARKS = {"ndash": "–", "mdash": "—", "snd": " – ", "spaced ndash": " – ", "nbsp": " ", "'s": "'s"}


def shown_text(wikitext: str) -> str:
    return _shown(mwparserfromhell.parse(wikitext, skip_style_tags=True))


def _shown(code: Wikicode) -> str:
    return "".join(map(_shown_node, code.nodes))


def _shown_node(node: nodes.Node) -> str:
    match node:
        case nodes.Text():
            return node.value
        case nodes.HTMLEntity():
            # "&#55296;" names half of a character, which could not be written out.
            return node.normalize().encode(errors="ignore").decode()
        case nodes.Wikilink() if not _NOT_A_WORD_LINK.match(str(node.title)):
            return _shown(node.text or node.title).lstrip(":")
        case nodes.ExternalLink() if node.title:
            return _shown(node.title)
        case nodes.Template():
            return _shown_template(node)
        case nodes.Heading():
            return "\n\n"
        case nodes.Tag() if not _TAGS_WITHOUT_PROSE.fullmatch(str(node.tag)):
            # A list's bullet is kept, so that its whole line can be dropped.
            bullet = node.wiki_markup if node.tag in ("li", "dd", "dt") else None
            return bullet or (" " if node.tag == "br" else _shown(node.contents))
    return ""


def _shown_template(template: nodes.Template) -> str:
    name = template.name.strip().lower()
    if name not in (*_SHOWING_FIRST, *_SHOWING_LAST, *_MEASURES):
        return _MARKS.get(name, "")
    values = [_shown(part.value).strip() for part in template.params if part.name.strip().isdigit()]
    if name in _MEASURES:  # {{convert|3|m|ft}}, or {{convert|3|to|5|m|ft}}
        return " ".join(values[: 4 if "".join(values[1:2]) in _RANGE_WORDS else 2])
    return "".join(values[:1] if name in _SHOWING_FIRST else values[-1:])
