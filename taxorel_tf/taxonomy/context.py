"""The text that stands in for a definition: a concept's synonyms, path and children."""

from collections.abc import Sequence

from taxorel_tf.taxonomy.concepts import Concept

SYNONYMS_NAMED, ANCESTORS_NAMED, CHILDREN_NAMED = 3, 2, 3
BEFORE_PATH, BEFORE_CHILDREN = "under ", "such as "


def context_of(
    concept: Concept, *, path: Sequence[Concept] = (), children: Sequence[Concept] = ()
) -> str:
    """Pretraining and the jobs on taxonomies word it alike. `path` starts at the parent.

    >>> meat, venison = Concept("1", "Meat"), Concept("3", "Venison")
    >>> context_of(Concept("2", "Game"), path=[meat], children=[venison])
    'under Meat; such as Venison'
    """
    synonyms = [Concept("", name) for name in concept.synonyms[:SYNONYMS_NAMED]]
    parts = (("", synonyms), (BEFORE_PATH, path), (BEFORE_CHILDREN, children))
    return "; ".join(
        opening + ", ".join(one.plain_term for one in named) for opening, named in parts if named
    )
