"""Sharing array work among the cores."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from taxorel_tf.runtime.cores import on_all_cores

Part = TypeVar("Part")
Result = TypeVar("Result")


def side_by_side(function: Callable[[Part], Result], parts: Iterable[Part]) -> list[Result]:
    """`map`, with a core for each part; the libraries' own threads would only contend."""
    pools = ThreadpoolController()

    def on_one_core(part: Part) -> Result:
        # OpenMP's limit holds for the thread that sets it, and BLAS's for the whole process.
        with pools.select(user_api="openmp").limit(limits=1):
            return function(part)

    with pools.limit(limits=1, user_api="blas"):
        return list(on_all_cores(on_one_core, parts))
