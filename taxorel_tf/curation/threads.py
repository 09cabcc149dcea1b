"""Sharing array work among the cores."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from taxorel_tf.runtime.cores import on_all_cores

Part = TypeVar("Part")
Result = TypeVar("Result")


def side_by_side(function: Callable[[Part], Result], parts: Iterable[Part]) -> list[Result]:
    """`map`, with a core for each part; BLAS's own threads would only contend with these."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        return list(on_all_cores(function, parts))


@cache
def _thread_pools() -> ThreadpoolController:
    """Finding the loaded libraries takes milliseconds."""
    return ThreadpoolController()
