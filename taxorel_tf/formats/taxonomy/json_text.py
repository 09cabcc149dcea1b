"""Parsing JSON, with errors that name the file."""

import json
from collections.abc import Callable
from typing import Any

from taxorel_tf.errors import TaxorelError


class Number(str):
    """A number as it is written, so that the id 1.10 is not 1.1."""


def parse_json(text: str, source: object, as_object: Callable[[list[tuple[str, Any]]], Any]) -> Any:
    """`as_object` is given each object's members."""
    try:
        return json.loads(text, object_pairs_hook=as_object, parse_int=Number, parse_float=Number)
    except json.JSONDecodeError as error:
        problem = f"not valid JSON ({error.msg})"
        raise TaxorelError(f"{source}, line {error.lineno}: {problem}") from None
    except RecursionError:
        raise TaxorelError(f"{source}: nested too deeply to read") from None
