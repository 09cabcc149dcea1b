"""TensorFlow and Keras, imported without their start-up noise. Import them from here."""

import os
import sys

from taxorel_tf.extras import needs_extra

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")  # off by default on AMD, where it also helps
os.environ["KERAS_BACKEND"] = "tensorflow"

# The C++ libraries print before they read their log level, so the descriptor itself is muted.
sys.stderr.flush()
_stderr = os.dup(2)
try:
    with open(os.devnull, "wb") as _nowhere:  # noqa: PTH123
        os.dup2(_nowhere.fileno(), 2)
    with needs_extra():
        import keras
        import tensorflow as tf

    tf.config.list_logical_devices()
finally:
    os.dup2(_stderr, 2)
    os.close(_stderr)

tf.get_logger().setLevel("ERROR")

__all__ = ["keras", "tf"]
