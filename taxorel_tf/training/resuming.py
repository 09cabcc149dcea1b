"""The file from which a run goes on after its last whole epoch."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors
import safetensors.numpy

from taxorel_tf.errors import reading
from taxorel_tf.storage import replacing

Epoch = dict[str, float]


class Progress(NamedTuple):
    history: list[Epoch]
    # The present state, and then the best epoch's weights.
    arrays: list[np.ndarray]


def write_progress(progress: Progress, file: Path) -> None:
    content = safetensors.numpy.save(
        {str(index): np.asarray(array) for index, array in enumerate(progress.arrays)},
        metadata={"history": json.dumps(progress.history)},
    )
    with replacing(file) as draft:
        draft.write_bytes(content)


def read_progress(file: Path) -> Progress:
    if not file.exists():
        return Progress([], [])
    with reading(file, safetensors.SafetensorError), safetensors.safe_open(file, "np") as saved:
        arrays = [saved.get_tensor(str(index)) for index in range(len(saved.keys()))]
        return Progress(json.loads(saved.metadata()["history"]), arrays)
