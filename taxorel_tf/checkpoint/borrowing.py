"""A checkpoint that holds only what was trained, and borrows the rest of its backbone from the hub.

Only the shipped multilingual model is stored so. A user's checkpoint is whole, and needs no hub.
"""

import logging
import zlib
from dataclasses import replace
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from taxorel_tf.errors import TaxorelError
from taxorel_tf.models.hub import fetch_backbone
from taxorel_tf.models.interface import Learned
from taxorel_tf.models.quantisation import compacted
from taxorel_tf.models.tokenizing import Arrays
from taxorel_tf.storage import cache_folder, replacing

_TOKENIZER = "tokenizer"


def without_borrowed(learned: Learned) -> Learned:
    """`learned`, less the tokenizer and the weights that its hub backbone has too."""
    theirs = _from_hub(learned.options["backbone_name"])
    same = {
        name: array
        for name, array in theirs.items()
        if name == _TOKENIZER or np.array_equal(array, learned.arrays.get(name, []))
    }
    options = {name: value for name, value in learned.options.items() if name != _TOKENIZER}
    options["borrowed"] = {"arrays": sorted(same), "crc32": _checksum(same)}
    own = {name: array for name, array in learned.arrays.items() if name not in same}
    return replace(learned, options=options, arrays=own)


def with_borrowed(learned: Learned) -> Learned:
    """`learned`, whole. The hub is asked once, and what it gave is then kept in the cache."""
    options = dict(learned.options)
    if (borrowed := options.pop("borrowed", None)) is None:
        return learned
    file = cache_folder() / "backbones" / f"{borrowed['crc32']:08x}.safetensors"
    try:
        arrays = safetensors.numpy.load_file(file)
    except (OSError, safetensors.SafetensorError):
        arrays = {}
    if _checksum(arrays) != borrowed["crc32"]:
        with replacing(file) as draft:
            arrays = _fetch(options["backbone_name"], borrowed)
            draft.write_bytes(safetensors.numpy.save(arrays))
    options[_TOKENIZER] = arrays.pop(_TOKENIZER).tobytes().decode()
    return replace(learned, options=options, arrays=learned.arrays | arrays)


def _fetch(backbone: str, borrowed: dict[str, Any]) -> Arrays:
    model, _, revision = backbone.partition("@")
    logging.getLogger(__name__).info("Getting %s from the Hugging Face hub, once", model)
    try:
        theirs = _from_hub(backbone)
    except TaxorelError as error:
        raise TaxorelError(
            f"{error}. This model needs it once: on a machine that reaches the Hugging Face hub, "
            f"run 'hf download {model} config.json tokenizer.json model.safetensors --revision "
            f"{revision or 'main'}', and copy its cache folder ($HF_HOME) here"
        ) from error
    arrays = {name: theirs[name] for name in borrowed["arrays"]}
    if _checksum(arrays) != borrowed["crc32"]:
        raise TaxorelError(
            f"{backbone}: is not the backbone that this model was trained on (its checksum "
            "differs); delete it from the Hugging Face cache, and try again"
        )
    return arrays


def _from_hub(backbone: str) -> Arrays:
    options, arrays = fetch_backbone(backbone)
    return compacted(arrays) | {_TOKENIZER: np.frombuffer(options[_TOKENIZER].encode(), np.uint8)}


def _checksum(arrays: Arrays) -> int:
    crc32 = 0
    for name in sorted(arrays):
        crc32 = zlib.crc32(arrays[name].data, crc32)
    return crc32
