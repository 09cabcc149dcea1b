"""What a user can say about how to read a taxonomy or a list of terms."""

from collections.abc import Mapping, Sequence
from typing import TypedDict


class ReadOptions(TypedDict, total=False):
    """The keywords of `read_taxonomy` and `read_terms`, which every job passes on."""

    language: str | None
    columns: str | Mapping[str, str | Sequence[str]] | None
    sheet: str | None
    encoding: str | None
