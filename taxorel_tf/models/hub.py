"""A pretrained backbone from the Hugging Face hub or a folder. Nothing here loads TensorFlow."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from taxorel_tf.errors import TaxorelError
from taxorel_tf.models.tokenizing import Arrays

POSITIONS = 512
# The backbones of the shipped models, as NAME@REVISION.
ENGLISH_BACKBONE = "sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
MULTILINGUAL_BACKBONE = (
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    "@e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
)

_KINDS = ("bert", "distilbert", "roberta", "xlm-roberta")
# What `Backbone` computes.
_ASSUMED = {"hidden_act": "gelu", "activation": "gelu", "position_embedding_type": "absolute"}
# A size here, in BERT's config, and in DistilBERT's.
_SIZES = {
    "vocabulary_size": ("vocab_size", "vocab_size"),
    "num_layers": ("num_hidden_layers", "n_layers"),
    "num_heads": ("num_attention_heads", "n_heads"),
    "hidden_dim": ("hidden_size", "dim"),
    "intermediate_dim": ("intermediate_size", "hidden_dim"),
    "dropout": ("hidden_dropout_prob", "dropout"),
}
# A block's layer here, and those of BERT and of DistilBERT that are joined to make it.
BLOCK_LAYERS = {
    "query_key_value": (
        [f"attention.self.{part}" for part in ("query", "key", "value")],
        [f"attention.{part}_lin" for part in "qkv"],
    ),
    "attended": (["attention.output.dense"], ["attention.out_lin"]),
    "attended_norm": (["attention.output.LayerNorm"], ["sa_layer_norm"]),
    "widen": (["intermediate.dense"], ["ffn.lin1"]),
    "narrow": (["output.dense"], ["ffn.lin2"]),
    "narrow_norm": (["output.LayerNorm"], ["output_layer_norm"]),
}


def fetch_backbone(name: str) -> tuple[dict[str, Any], Arrays]:
    """The options and weights of a model in a folder, or on the hub as NAME or NAME@REVISION."""
    try:
        file = _files_of(name)
        config = json.loads(file("config.json").read_text(encoding="utf-8"))
        if (kind := config.get("model_type")) not in _KINDS:
            raise ValueError(f"its type is {kind}; taxorel reads {', '.join(_KINDS)}")
        for key, assumed in _ASSUMED.items():
            if config.get(key, assumed) != assumed:
                raise ValueError(f"its {key} is {config[key]}, not {assumed}")
        sizes = {own: config[theirs[kind == "distilbert"]] for own, theirs in _SIZES.items()}
        sizes["epsilon"] = config.get("layer_norm_eps", 1e-12)
        tokenizer = file("tokenizer.json").read_text(encoding="utf-8")
        arrays = _renamed(safetensors.numpy.load_file(file("model.safetensors")), config, sizes)
    except Exception as error:  # the hub's client raises a dozen unrelated kinds
        reason = f"it lacks {error}" if type(error) is KeyError else str(error).strip()
        reason = reason.partition("\n")[0]
        raise TaxorelError(f"{name}: cannot load this backbone ({reason})") from error
    return {"backbone": sizes, "tokenizer": tokenizer}, arrays


def _files_of(name: str) -> Callable[[str], Path]:
    if Path(name).is_dir():
        return Path(name).joinpath
    from huggingface_hub import hf_hub_download

    model, _, revision = name.partition("@")
    return lambda part: Path(hf_hub_download(model, part, revision=revision or None))


def _renamed(stored: Arrays, config: dict[str, Any], sizes: dict[str, Any]) -> Arrays:
    """The weights under the names, and in the shapes, of a `Backbone` called "backbone"."""
    kind, width = config["model_type"], sizes["hidden_dim"]
    # Saved with a task's head, the names have a prefix. Old ones call a norm's weights otherwise.
    prefix = r"^(bert\.|roberta\.|distilbert\.)?(encoder\.|transformer\.)?"
    weights = {
        re.sub(prefix, "", name).replace(".gamma", ".weight").replace(".beta", ".bias"): array
        for name, array in stored.items()
    }

    def table(name: str, rows: int, first: int = 0) -> np.ndarray:
        found = weights[f"embeddings.{name}_embeddings.weight"][first : first + rows]
        return np.pad(found, [(0, rows - len(found)), (0, 0)])

    # RoBERTa counts positions from after its padding token, and has one segment.
    first = config.get("pad_token_id", 1) + 1 if "roberta" in kind else 0
    is_distilled = kind == "distilbert"
    segments = (
        np.zeros(width) if is_distilled else weights["embeddings.token_type_embeddings.weight"]
    )
    arrays = {
        "vectors": table("word", sizes["vocabulary_size"]),
        "places": table("position", POSITIONS, first),
        "segments": np.resize(segments, (2, width)),
        "norm/gamma": weights["embeddings.LayerNorm.weight"],
        "norm/beta": weights["embeddings.LayerNorm.bias"],
    }
    for number in range(sizes["num_layers"]):
        for own, theirs in BLOCK_LAYERS.items():
            parts = ("gamma", "beta") if own.endswith("norm") else ("kernel", "bias")
            for part, their_part in zip(parts, ("weight", "bias"), strict=True):
                found = [weights[f"layer.{number}.{n}.{their_part}"] for n in theirs[is_distilled]]
                arrays[f"block_{number}/{own}/{part}"] = np.concatenate(found).T
    return {f"backbone/{name}": np.ascontiguousarray(v, np.float32) for name, v in arrays.items()}
