"""The limits that several readers share. docs/taxonomies.md lists all of them."""

# Of a file that is held in memory whole, and of a pipe.
MAX_FILE_BYTES = 2**30
# Of a cell, a label or a definition: what the csv module allows.
MAX_CELL_CHARACTERS = 2**17
MAX_EXPANSION = 100


def expansion_limit(size: int) -> int:
    """The most that input of `size` may grow to, by unpacking or by spelling out its names."""
    return max(2**24, MAX_EXPANSION * size)
