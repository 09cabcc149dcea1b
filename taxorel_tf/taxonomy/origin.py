"""How a taxonomy was written in its file, and where each concept and edge stands there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Form = Literal[
    "table",  # a row for each concept or edge, with a column of parents
    "robot_template",
    "paths",
    "levels",
    "outline",
    "markdown",  # an outline of headings and list items
    "nested",
    "list",  # terms with no edges
    "skos",
    "owl",  # also RDFS
    "obo",
    "lmf",
]
Syntax = Literal[
    "text", "xlsx", "frame", "json", "turtle", "ntriples", "jsonld", "xml", "ofn", "owx", "obo"
]
SINGLE_PARENT_FORMS = ("paths", "levels", "outline", "markdown", "nested")


class Mention(NamedTuple):
    """One place where a file states a concept or an edge.

    `row` is the sheet's row, or the line on which a record starts, from 1; it is 0 in RDF and
    JSON. `column` counts from 0, and is -1 outside tables. `text` is the reference to the parent
    as a table spells it, or the JSON Pointer of a nested node. `via` is the OBO tag, WN-LMF
    relation or RDF predicate that states an edge.
    """

    row: int = 0
    column: int = -1
    text: str = ""
    via: str = ""


@dataclass(frozen=True)
class Origin:
    """What a reader found out about a file. A field that does not apply keeps its default."""

    form: Form = "table"
    syntax: Syntax = "frame"
    sheet: str = ""
    other_sheets: Sequence[str] = ()
    separator: str = ""  # between the cells of a text table
    is_quoted: bool = False  # whether quotation marks enclose cells, as in CSV
    header_row: int = 0  # 0 if there is none; in a ROBOT template, the row of template strings
    headings: Sequence[str] = ()  # of every column, or the keys of a JSON node
    # The index in `headings` of "id", "term", "parent", "parent_term", "definition", "path", ...
    columns: Mapping[str, int] = field(default_factory=dict)
    unused_columns: Sequence[int] = ()  # that hold something
    level_columns: Sequence[int] = ()  # from the root down
    level_id_columns: Sequence[int] = ()  # where each level has both a name and a code
    is_sparse: bool = False  # whether a row of levels leaves its ancestors' cells empty
    parent_key: str = ""  # the column that the parents point at: "id", "term" or "key"
    value_separator: str = "|"  # between several parents or synonyms in one cell
    no_parent: str = ""  # what a root has for a parent, such as "0" or "NULL"
    are_roots_loops: bool = False  # whether a root has itself for a parent instead
    step: str = ""  # between the steps of a path, or one level of an outline's indentation
    before_definition: str = ""  # in an outline, what parts a term from its definition
    # By id, also for obsolete concepts. An ancestor with no row of its own has no entry.
    concepts: Mapping[str, Sequence[Mention]] = field(default_factory=dict)
    # By (child id, parent id), also for unknown and outside parents.
    edges: Mapping[tuple[str, str], Sequence[Mention]] = field(default_factory=dict)
    notes: Sequence[str] = ()  # what was left out or taken in a special way, for the user
