"""What a taxonomy's file has no room for, so that such a change is named before it is written."""

import re
from dataclasses import dataclass

from taxorel_tf.formats.taxonomy.headings import level_depth
from taxorel_tf.taxonomy.concepts import Taxonomy
from taxorel_tf.taxonomy.edits import Lineages, Link, has_own_id, links_of
from taxorel_tf.taxonomy.origin import Mention


def is_defining(mention: Mention) -> bool:
    """Whether an edge is stated as the named class of an intersection."""
    return mention.via == "intersection_of" or (
        bool(mention.via) and mention.text == "intersection"
    )


def next_heading(heading: str) -> str:
    """The heading of a level below this one, or "" if there is no telling.

    >>> [next_heading(heading) for heading in ("Level 3", "Subcategory", "Division")]
    ['Level 4', 'Subsubcategory', '']
    """
    if level_depth(heading) is None:
        return ""
    if re.search(r"\d", heading):
        return re.sub(r"\d+", lambda number: str(int(number[0]) + 1), heading)
    return "Sub" + re.sub(r"^(main|top)[\W_]*", "", heading.lower())


def _max_depth(taxonomy: Taxonomy) -> int | None:
    origin = taxonomy.origin
    last = {*origin.level_columns[-1:], *origin.level_id_columns[-1:]}
    if all(next_heading(origin.headings[column]) for column in last):
        return None
    lineages = Lineages(links_of(taxonomy))
    return max(len(origin.level_columns), *(len(lineages[key]) for key in taxonomy.indices))


@dataclass(frozen=True)
class Constraints:
    is_single_parent: bool = False
    # Rows name their parent by its term, or nothing but the term tells concepts apart.
    has_unique_terms: bool = False
    has_unique_siblings: bool = False
    # The edges from a class to the genus of its logical definition.
    defining: frozenset[Link] = frozenset()
    step: str = ""  # of a path, which no term may hold
    max_depth: int | None = None  # where a column for a further level cannot be added

    @classmethod
    def of(cls, taxonomy: Taxonomy) -> "Constraints":
        origin = taxonomy.origin
        has_ids = any(map(has_own_id, taxonomy.concepts))
        return cls(
            taxonomy.is_single_parent,
            not taxonomy.is_single_parent and (origin.parent_key == "term" or not has_ids),
            taxonomy.is_single_parent and (origin.form != "nested" or not has_ids),
            frozenset(
                link for link, mentions in origin.edges.items() if any(map(is_defining, mentions))
            ),
            origin.step if origin.form == "paths" else "",
            _max_depth(taxonomy),
        )
