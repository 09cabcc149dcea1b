"""Sharing array work among the cores."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from threadpoolctl import threadpool_limits

from taxorel_tf.runtime.cores import on_all_cores

Part = TypeVar("Part")
Result = TypeVar("Result")


def side_by_side(function: Callable[[Part], Result], parts: Iterable[Part]) -> list[Result]:
    """`map`, with a core for each part; BLAS's own threads would only contend with these."""
    with threadpool_limits(1, "blas"):
        return list(on_all_cores(function, parts))
