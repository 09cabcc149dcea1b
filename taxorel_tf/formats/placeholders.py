"""What exporters and people write in a cell that has nothing to say."""

# As spelt here, since "null" and "Na" are names too.
_MISSING = frozenset(
    {"NULL", "(null)", "<null>", "\\N", "N/A", "n/a", "#N/A", "NA", "<NA>", "NaN", "-", "–", "—"}
)
_NOTHING_YET = frozenset(
    {"null", "none", "(none)", "nil", "nan", "n/a", "n.a", "undefined", "todo", "to do", "tbd"}
    | {"(blank)", "--", "---", "?", "??", "???", ""}
)


def is_missing(cell: str) -> bool:
    """Whether a cell that could hold a name is empty, or holds a mark for that."""
    return not cell or cell in _MISSING


def is_placeholder(cell: str) -> bool:
    """Whether a definition or a reference is empty in effect.

    >>> [is_placeholder(cell) for cell in ("NULL", "Todo.", "-", "A null set.")]
    [True, True, True, False]
    """
    return len(cell) < 12 and (cell in _MISSING or cell.casefold().rstrip(".") in _NOTHING_YET)
