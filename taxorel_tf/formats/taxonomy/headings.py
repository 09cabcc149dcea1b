"""What the headings of a taxonomy's table suggest, and which row holds them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from taxorel_tf.formats.layout import Layout, first_wide_row
from taxorel_tf.formats.taxonomy import robot
from taxorel_tf.language.tags import standard_tag

_NOUNS = ("concept", "term", "category", "class")
_IDS = ("id", "identifier", "uri", "iri", "code")
_NAMES = ("name", "label", "title")
_DEFINITIONS = ("definition", "description")
_PARENTS = ("parent", "broader", *(up + noun for noun in _NOUNS for up in ("parent", "broader")))


def _joined(firsts: Sequence[str], seconds: Sequence[str]) -> list[str]:
    return [first + second for second in seconds for first in firsts]


# A list's first entry is a header if it is one of these.
_TERMS = (
    *("term", "preferredlabel", "preflabel", "name", "label", "child", "category", "title", "word"),
    *("preferredterm", "preferredname", *_joined((*_NOUNS, "child"), _NAMES)),
)
# Best first, with the words run together. Decisions are kept by id, so no heading may join those
# of "id": another id column is found by the parents that point at it.
HEADINGS = {
    "id": ("id", "conceptid", "termid", "categoryid", *_IDS, *_joined(_NOUNS, _IDS)),
    "term": (*_TERMS, "concept", "childterm", "hyponym", "subclass", "displayname", "nodename"),
    "definition": (
        *("definition", "definitions", "description", "gloss", *_joined(_NOUNS, _DEFINITIONS)),
        *("meaning", "desc", "def", "explanation", "childdefinition"),
    ),
    "scope_note": ("scopenote", "scopenotes", "rdfscomment", "comment"),
    "synonyms": ("synonyms", "synonym", "altlabel", "altlabels", "aliases", "exactsynonym"),
    "language": ("language", "lang"),
    # The usual names come before the rarer ids, which may be of another kind than the table's.
    "parent": (
        *("parent", "parentid", "parents", "parentcode", "broader", "hypernym"),
        *(*_joined(_PARENTS, ("id",)), "parentterm", "parentname", "parentcategory", "broaderterm"),
        *(*_joined(_PARENTS, _IDS), *_PARENTS, "broaderterms", *_joined(_PARENTS, _NAMES)),
    ),
    "path": ("path", "fullpath", "categorypath", "breadcrumb", "hierarchy"),
    "obsolete": ("obsolete", "isobsolete", "deprecated", "isdeprecated"),
    "replaced_by": ("replacedby", "termreplacedby", "supersededby", "isreplacedby"),
    "equivalent": ("equivalentclass", "equivalentclassid", "equivalentclasslabel"),
    "part_of": ("partof", "wholes", "ispartof"),
}
# Beside `term`, a category or a class is one that the term is in. `category_id` is always the id.
OF_A_GROUP = frozenset(_joined(("category", "class"), (*_IDS, *_DEFINITIONS))) - {"categoryid"}
# Their cells refer to other rows, which only a table of parents can do.
OF_PARENT_TABLES = ("part_of", "equivalent")
OTHER_PARENT_RANK = len(HEADINGS["parent"])

_TEXT_ROLES = ("term", "definition", "scope_note", "synonyms")
_ID_WORDS = "ids?|identifier|uri|iri|code|key|slug|notation|number|no"
_PARENT = re.compile(
    rf"(?:parent|broader|hypernym|super(?:class|type)|sub(?:class|type)of|isa)(?:e?s)??"
    rf"(?:{'|'.join(_NOUNS)}|node)?(?P<kind>{_ID_WORDS}|\w+id|name|label|title)?\d*"
)
_LEVEL = re.compile(
    r"(?:(?:category|cat)?(?:level|lvl|l|tier)|category|cat|ebene|niveau|nivel)(?P<number>\d+)"
    r"(?:name|label|title|code|id|description)?"
    r"|(?:main|top)?(?P<subs>(?:sub)*)category(?:name|label|title|code|id)?"
)
_TAGGED = re.compile(
    r"(?P<base>.+?)(?:\s*[(\[@]\s*|(?P<bare>[\s_:.-]))(?P<tag>[a-z]{2,3}(?:[-_][a-z\d]{2,4})?)[)\]]?",
    re.IGNORECASE,
)


class Meaning(NamedTuple):
    role: str = ""
    rank: int = 0  # among the role's headings
    tag: str = ""  # the language that the heading names


_MEANINGS = {
    key: Meaning(role, rank)
    for role, keys in HEADINGS.items()
    for rank, key in reversed(list(enumerate(keys)))
}


def heading_key(heading: str) -> str:
    """A heading's words, run together: "Parent (ID)" is "parentid"."""
    return re.sub(r"^(?:skos|rdfs|owl|dc\w*):|[\s_.*:()\[\]#/-]", "", heading.strip().casefold())


@lru_cache(maxsize=4096)
def meaning(heading: str) -> Meaning:
    """What a heading suggests; the role is "" if it is unknown.

    >>> meaning("Definition (en)")
    Meaning(role='definition', rank=0, tag='en')
    """
    if len(heading) > 100:
        return Meaning()
    if plain := _MEANINGS.get(re.sub(r"[\s_-]", "", heading.casefold()).replace("rdfs:c", "rdfsc")):
        return plain
    key = heading_key(heading)
    if key in _MEANINGS and _MEANINGS[key].role != "id":
        return _MEANINGS[key]
    if _PARENT.fullmatch(key):
        return Meaning("parent", OTHER_PARENT_RANK)
    if re.fullmatch(r"(?:synonym|altlabel)\d+", key):
        return Meaning("synonyms")
    if match := _TAGGED.fullmatch(heading.strip()):
        base = _MEANINGS.get(heading_key(match["base"]), Meaning())
        # In `term_no` and `name_old` the last word is no language.
        is_word = match["bare"] and not re.match(
            r"(?!id|no)[a-z]{2}(?![a-z])", match["tag"].lower()
        )
        if base.role in _TEXT_ROLES and not is_word and (tag := standard_tag(match["tag"])):
            return base._replace(tag=tag)
    return Meaning()


def level_depth(heading: str) -> int | None:
    """The depth that a heading such as "Level 2", "L2 code" or "Subcategory" names."""
    if match := _LEVEL.fullmatch(heading_key(heading[:100])):
        return int(match["number"]) if match["number"] else match["subs"].count("sub") + 1
    return None


def parent_kind(heading: str) -> str:
    """What a column of parents says that it holds: "code" for `parent_code`."""
    match = _PARENT.fullmatch(heading_key(heading))
    return (match and match["kind"]) or ""


def is_id_heading(heading: str) -> bool:
    return bool(re.search(rf"(?:{_ID_WORDS})$", heading_key(heading)))


def known_roles(cells: Sequence[str]) -> set[str]:
    levels = {f"level {depth}" for depth in map(level_depth, cells) if depth is not None}
    return ({meaning(cell).role for cell in cells} | (levels if len(levels) > 1 else set())) - {""}


def is_semeval(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and cells[1].strip() in ("Concept", "Entity")


@dataclass(frozen=True)
class TaxonomyLayout(Layout):
    """`required` are the headings that the user has named."""

    may_be_list: bool = True
    needs_edges: bool = True

    def header_index(self, rows: Sequence[Sequence[str]]) -> int | None:
        """The first row with known headings, unless a wider one below it has more."""
        if (template := robot.template_index(rows)) is not None:
            return template
        if len(rows) and all(map(is_semeval, rows)):
            return None
        named = set(map(heading_key, self.required))
        start, best, best_width, most = first_wide_row(rows), None, 0, 0
        for at, row in enumerate(rows):
            cells = [cell for cell in row if cell.strip()]
            if named and named <= set(map(heading_key, cells)):
                return at
            known = known_roles(cells)
            if len(cells) == 1:
                # Further down a list, "name" or "label" is an entry like any other.
                is_term = heading_key(cells[0]) in (_TERMS[:1] if at else _TERMS)
                has_paths = "path" in known and bool(
                    re.search("[>/]", "".join(map("".join, rows[at:])))
                )
                fits = bool(known) and (is_term or has_paths)
            else:
                fits = len(known) > 1 or (at == start and bool(known))
            if fits and len(cells) > best_width and len(known) >= most + (best_width > 1):
                best, best_width, most = at, len(cells), len(known)
        return best

    def evidence(self, rows: Sequence[Sequence[str]]) -> int:
        if (at := self.header_index(rows)) is None:
            return 0
        keys, known = set(map(heading_key, rows[at])) - {""}, known_roles(rows[at])
        is_named = self.required and keys >= set(map(heading_key, self.required))
        if is_named or at == robot.template_index(rows):
            return 5
        has_edges = any(role.startswith(("parent", "path", "level")) for role in known)
        is_clear = len(known) > 1 or len(keys) == 1 or "term" in keys
        return 1 + is_clear + 2 * (has_edges and is_clear and self.needs_edges)
