"""Training in bfloat16, which is half as fast again on a processor that has it."""

from collections.abc import Iterator
from contextlib import contextmanager

from taxorel_tf.backend import tf

_REWRITE = "auto_mixed_precision_onednn_bfloat16"


@contextmanager
def mixed_precision(is_on: bool) -> Iterator[None]:
    """Graphs that first run within it multiply matrices in bfloat16. Weights stay in float32."""
    before = tf.config.optimizer.get_experimental_options().get(_REWRITE, False)
    tf.config.optimizer.set_experimental_options({_REWRITE: is_on})
    try:
        yield
    finally:
        tf.config.optimizer.set_experimental_options({_REWRITE: before})
