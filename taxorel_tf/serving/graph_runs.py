"""Working through a request in runs, so that memory is bounded and like lengths go together."""

from collections.abc import Callable
from typing import Any

from taxorel_tf.backend import tf
from taxorel_tf.models.network import Tensors

_RUNS_AT_ONCE = 4


def in_runs(
    function: Callable[[Any], Tensors],
    costs: Any,
    budget: int,
    specs: Tensors,
    *,
    of_one_cost: bool = False,
) -> Tensors:
    """`function(rows)` for all rows, of which there must be some, in their own order.

    It is called on rows of like cost, or `of_one_cost`, about `budget` at a time. `specs` describe
    what it returns: a row for each of `rows`, and all other dimensions fixed.
    """
    order = tf.argsort(costs, stable=True)
    rising = tf.cast(tf.gather(costs, order), tf.int64)
    spent = tf.cumsum(rising, exclusive=True)
    if of_one_cost:  # each cost starts a run, with the whole budget
        first = tf.searchsorted(rising, rising, out_type=tf.int64)
        run_of_row = first + (spent - tf.gather(spent, first)) // tf.maximum(rising, budget)
    else:
        run_of_row = spent // budget
    sizes = tf.unique_with_counts(run_of_row).count
    starts = tf.cumsum(sizes, exclusive=True)

    def advance(run: Any, parts: Tensors) -> tuple[Any, Tensors]:
        part = function(tf.slice(order, [starts[run]], [sizes[run]]))
        return run + 1, {name: array.write(run, part[name]) for name, array in parts.items()}

    empty = {
        name: tf.TensorArray(
            spec.dtype, tf.size(sizes), infer_shape=False, element_shape=spec.shape
        )
        for name, spec in specs.items()
    }
    _, parts = tf.while_loop(
        lambda run, _: run < tf.size(sizes), advance, (0, empty), parallel_iterations=_RUNS_AT_ONCE
    )
    indices = tf.math.invert_permutation(order)
    return {name: tf.gather(array.concat(), indices) for name, array in parts.items()}


def padded(rows: Any, width: int) -> Any:
    """[rows, length] filled up to [rows, width], with 0 or the empty string."""
    filled = tf.pad(
        rows, [[0, 0], [0, width - tf.shape(rows)[1]]], "CONSTANT", tf.zeros([], rows.dtype)
    )
    return tf.ensure_shape(filled, [None, width])


def trimmed(ids: Any) -> Any:
    """Padded ids without the columns that hold only padding, but for the first."""
    used = tf.math.count_nonzero(tf.reduce_max(ids, axis=0), dtype=tf.int32)
    return ids[:, : tf.maximum(used, 1)]
