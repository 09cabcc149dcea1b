"""Finding terms under their regular English plurals too."""

from collections.abc import Sequence

from taxorel_tf.language.english import PLURAL, inflections


def with_plurals(terms: Sequence[str]) -> dict[str, int]:
    """The number in `terms` of each term and plural. A term's own spelling comes first."""
    plurals = {form: n for n, term in enumerate(terms) for form in inflections(term, PLURAL)}
    return plurals | {term: n for n, term in enumerate(terms)}
