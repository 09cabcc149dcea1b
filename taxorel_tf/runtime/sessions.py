"""Running a compiled graph."""

import numpy as np
import onnxruntime

from taxorel_tf.models.interface import Graph
from taxorel_tf.models.quantisation import with_integer_weights
from taxorel_tf.models.tokenizing import Arrays

# Small enough for a batch's states to stay in the processor's cache.
TOKENS_PER_BATCH = 384
_FATAL_ONLY = 4


class Session:
    """A graph, and the stored weights among which are those that it names."""

    def __init__(self, graph: Graph, arrays: Arrays) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, _FATAL_ONLY
        options.enable_mem_pattern = False  # it would be planned anew for each shape
        ready = with_integer_weights(
            {name: arrays[name] for name in graph.weights if name in arrays}
        )
        self._weights = {  # the session points into these
            name: onnxruntime.OrtValue.ortvalue_from_numpy(
                array if array.dtype == np.int8 else array.astype(np.float32)
            )
            for name, array in ready.items()
        }
        options.add_external_initializers(list(self._weights), list(self._weights.values()))
        self._session = onnxruntime.InferenceSession(graph.onnx, options, ["CPUExecutionProvider"])
        self.inputs, self.outputs = self._session.get_inputs(), self._session.get_outputs()

    def __call__(self, inputs: Arrays) -> Arrays:
        found = self._session.run(None, inputs)
        return {output.name: values for output, values in zip(self.outputs, found, strict=True)}
