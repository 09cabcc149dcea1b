"""ROBOT's templates, and the class expressions that they and ROBOT's exports hold in cells."""

import re
from collections.abc import Iterator, Sequence

_ROLES = {
    "id": r"ID",
    "term": r"LABEL|A[LT]? (?:rdfs:label|label|skos:prefLabel)",
    "definition": r"A[LT]? (?:IAO:0000115|definition|skos:definition|dc\w*:description)",
    "scope_note": r"A[LT]? (?:rdfs:comment|skos:scopeNote)",
    "synonyms": r"A[LT]? (?:\w+:has(?:Exact|Related)Synonym|has.exact.synonym|skos:altLabel"
    r"|IAO:0000118|alternative (?:term|label))",
    "parent": r"S?C %|AI (?:skos:broader|rdfs:subClassOf)",
    "equivalent": r"EC %",
    "class_type": r"CLASS_TYPE",
    "part_of": r"S?C \(?(?:part.of|BFO:0000050) some %\)?",
    "obsolete": r"A[LT]? owl:deprecated",
    "replaced_by": r"AI? (?:IAO:0100001|term replaced by)",
    "type": r"TYPE",
}
_TEMPLATE_STRING = re.compile(r"(?:[SED]?C|SP|I) .*%.*|A[LTI]? \S+:\S+.*")
_OPTIONS = re.compile(r"(?:@(?P<tag>[\w-]+))?(?:\^\^\S+)?(?:\s+SPLIT=.+)?$")
_TOKEN = re.compile(r"'[^']*+'|[()]|[^\s()]+")
_KEYWORDS = {"some", "only", "value", "min", "max", "exactly", "and", "or", "not"}


def template_index(rows: Sequence[Sequence[str]]) -> int | None:
    """The row of template strings, which stands under the one of headings for people."""
    for at, row in enumerate(rows):
        cells = {cell.strip() for cell in row}
        if cells & {"ID", "LABEL"} and any(map(_TEMPLATE_STRING.fullmatch, cells)):
            return at
    return None


def role_and_tag(template: str) -> tuple[str, str]:
    """What a template string makes of its column; the role is "" if it is not read.

    >>> role_and_tag("AL rdfs:label@de"), role_and_tag("SC % SPLIT=|")
    (('term', 'de'), ('parent', ''))
    """
    options = _OPTIONS.search(template[:200])
    assert options
    text = template[: options.start()].replace("'", "")
    role = next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, text)), "")
    return role, options["tag"] or ""


def is_expression(text: str) -> bool:
    """Whether this is more than a class's name. A name with spaces is quoted in an expression."""
    tokens = _TOKEN.findall(text)
    return any(token in _KEYWORDS - {"and", "or", "not"} for token in tokens[1:-1]) or (
        text.startswith(("'", "(")) and not _KEYWORDS.isdisjoint(tokens)
    )


def with_class(expression: str, names: Sequence[str], new: str) -> str:
    """`expression` with `new` for the named class of its intersection that is one of `names`.

    >>> with_class("stem and ('part of' some stem)", ["stem"], "plant axis")
    "'plant axis' and ('part of' some stem)"
    """
    tokens = list(_TOKEN.finditer(expression))
    words = ["and", *(token[0] for token in tokens if token[0] not in "()"), "and"]
    for at, token in enumerate(token for token in tokens if token[0] not in "()"):
        if token[0].strip("'") in names and words[at] == words[at + 2] == "and":
            name = f"'{new}'" if re.search(r"[\s()]", new) else new
            return expression[: token.start()] + name + expression[token.end() :]
    return expression


def conjuncts(expression: str) -> Iterator[tuple[str, str]]:
    """(property, class) for each `some` of an intersection, and ("", class) for each name.

    >>> list(conjuncts("cortex and ('part of' some stem) and (color only green)"))
    [('', 'cortex'), ('part of', 'stem')]
    """
    parts: list[list[str]] = [[]]
    depth = 0
    for token in _TOKEN.findall(expression):
        depth += (token == "(") - (token == ")")
        if token == "or" and not depth:
            return
        if token == "and" and not depth:
            parts.append([])
        elif token not in "()":
            parts[-1].append(token)
    for part in parts:
        if len(part) == 1:
            yield "", part[0].strip("'")
        elif len(part) == 3 and part[1] == "some":
            yield part[0].strip("'"), part[2].strip("'")
