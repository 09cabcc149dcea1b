"""Encodings kept between requests, as a loaded `Model` keeps them between calls."""

from collections.abc import Callable
from typing import Any

from taxorel_tf.backend import tf
from taxorel_tf.models.network import Tensors


class Memory(tf.Module):
    """Holds a row of each of `specs` for up to `capacity` keys, and then forgets them all at once.

    A key's rows are one value of one table, which locks itself, so that requests running side by
    side never see half an entry. Integers are ids, which a float holds exactly.
    """

    def __init__(self, specs: Tensors, capacity: int) -> None:
        super().__init__()
        self._dtypes = {name: spec.dtype for name, spec in specs.items()}
        self._widths = [spec.shape[1] for spec in specs.values()]
        self._capacity = capacity
        missing = tf.fill([sum(self._widths)], float("nan"))
        self.table = tf.lookup.experimental.MutableHashTable(tf.string, tf.float32, missing)

    def __call__(self, keys: Any, compute: Callable[[Any], Tensors]) -> Tensors:
        """The rows of all `keys`. `compute(indices)` is asked for any new ones."""
        found = tf.ensure_shape(self.table.lookup(keys), [None, sum(self._widths)])
        new = tf.where(tf.math.is_nan(found[:, 0]))

        def with_new() -> Any:
            computed = compute(new[:, 0])
            values = tf.concat([tf.cast(computed[name], tf.float32) for name in self._dtypes], 1)
            self.table.insert(tf.gather_nd(keys, new), values)
            return tf.tensor_scatter_nd_update(found, new, values)

        def forget() -> None:  # importing replaces all that a table holds
            tf.raw_ops.LookupTableImportV2(
                table_handle=self.table.resource_handle, keys=keys[:0], values=found[:0]
            )

        values = tf.cond(tf.size(new) > 0, with_new, lambda: found)
        tf.cond(self.table.size() > self._capacity, forget, lambda: None)
        parts = zip(self._dtypes.items(), tf.split(values, self._widths, axis=1), strict=True)
        return {name: tf.cast(part, dtype) for (name, dtype), part in parts}
