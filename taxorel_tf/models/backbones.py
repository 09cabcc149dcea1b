"""A BERT-like encoder, and the weights of a pretrained one as keras-hub loads them.

keras-hub's own layers take seconds to import, approximate BERT's GELU, and hide their matrix
products in einsums that `runtime` could not turn into 8-bit ones. A test holds the two together.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from taxorel_tf.backend import keras, tf
from taxorel_tf.errors import TaxorelError
from taxorel_tf.models.network import Options
from taxorel_tf.models.tokenizing import Arrays

_CLASSES = ("BertBackbone", "RobertaBackbone", "XLMRobertaBackbone", "DistilBertBackbone")
_SIZES = ("vocabulary_size", "num_layers", "num_heads", "hidden_dim", "intermediate_dim", "dropout")
_PLACES = 512
# What `Backbone` computes. keras-hub loads a model whose config says otherwise without a word.
_ASSUMED = {"hidden_act": "gelu", "activation": "gelu", "position_embedding_type": "absolute"}
# A block's weights here, and the weights of keras-hub's that are joined to make each.
_BLOCK = {
    "query_key_value": [f"self_attention_layer/{part}" for part in ("query", "key", "value")],
    "attended": ["self_attention_layer/attention_output"],
    "attended_norm": ["self_attention_layer_norm"],
    "widen": ["feedforward_intermediate_dense"],
    "narrow": ["feedforward_output_dense"],
    "narrow_norm": ["feedforward_layer_norm"],
}


class Norm(keras.layers.LayerNormalization):
    def call(self, states: Any) -> Any:
        # Spelled as ONNX Runtime expects it, which then runs it as one operation.
        centred = states - tf.reduce_mean(states, -1, keepdims=True)
        spread = tf.sqrt(tf.reduce_mean(centred**2, -1, keepdims=True) + self.epsilon)
        return centred / spread * self.gamma + self.beta


class Block(keras.layers.Layer):
    """One post-norm transformer block on states [texts * length, width].

    `padding` [texts, 1, 1, length] is added to the attention scores.
    """

    def __init__(self, sizes: Options, **layer: Any) -> None:
        super().__init__(**layer)
        self.heads, self.width = sizes["num_heads"], sizes["hidden_dim"]
        self.query_key_value = keras.layers.Dense(3 * self.width, name="query_key_value")
        self.attended = keras.layers.Dense(self.width, name="attended")
        self.widen = keras.layers.Dense(sizes["intermediate_dim"], name="widen")
        self.narrow = keras.layers.Dense(self.width, name="narrow")
        self.attended_norm = Norm(epsilon=sizes["epsilon"], name="attended_norm")
        self.narrow_norm = Norm(epsilon=sizes["epsilon"], name="narrow_norm")
        self.dropout = keras.layers.Dropout(sizes["dropout"], name="dropout")

    def build(self) -> None:
        for name in _BLOCK:
            getattr(self, name).build((None, self.widen.units if name == "narrow" else self.width))

    def call(self, states: Any, padding: Any, training: bool = False) -> Any:
        size = self.width // self.heads
        shape = [-1, tf.shape(padding)[3], 3 * self.heads, size]
        by_head = tf.transpose(tf.reshape(self.query_key_value(states), shape), [0, 2, 1, 3])
        query, key, value = tf.split(by_head, 3, axis=1)  # [texts, heads, length, size]
        weights = tf.nn.softmax(tf.matmul(query, key, transpose_b=True) * size**-0.5 + padding)
        mixed = tf.reshape(tf.transpose(weights @ value, [0, 2, 1, 3]), [-1, self.width])
        states = self.attended_norm(states + self.dropout(self.attended(mixed), training=training))
        wide = self.widen(states)
        gelu = wide * (tf.math.erf(wide / 2**0.5) + 1) * 0.5
        return self.narrow_norm(states + self.dropout(self.narrow(gelu), training=training))


class Backbone(keras.layers.Layer):
    """Piece ids [texts, length], from 1 with 0 for padding, to states [texts, length, width].

    The pieces' vectors are never trained: a user's pairs hold too few of them.
    """

    def __init__(self, options: Options, **layer: Any) -> None:
        super().__init__(**layer)
        self.sizes = sizes = options["backbone"]
        self.width = sizes["hidden_dim"]
        self.norm = Norm(epsilon=sizes["epsilon"], name="norm")
        self.dropout = keras.layers.Dropout(sizes["dropout"], name="dropout")
        self.blocks = [Block(sizes, name=f"block_{n}") for n in range(sizes["num_layers"])]
        self.build()

    def build(self) -> None:
        def table(name: str, rows: int, trainable: bool = True) -> keras.Variable:
            return self.add_weight((rows, self.width), "zeros", trainable=trainable, name=name)

        self.vectors = table("vectors", self.sizes["vocabulary_size"], trainable=False)
        self.places, self.segments = table("places", _PLACES), table("segments", 2)
        self.norm.build((None, self.width))
        for block in self.blocks:
            block.build()

    def call(self, ids: Any, segments: Any = None, training: bool = False) -> Any:
        length = tf.shape(ids)[1]
        segment = self.segments[0] if segments is None else tf.gather(self.segments, segments)
        given = tf.gather(self.vectors, tf.maximum(ids - 1, 0)) + self.places[:length] + segment
        states = self.dropout(self.norm(tf.reshape(given, [-1, self.width])), training=training)
        padding = tf.cast(ids == 0, tf.float32)[:, None, None] * -1e9
        for block in self.blocks:
            states = block(states, padding, training=training)
        return tf.reshape(states, [-1, length, self.width])

    def compute_output_spec(self, ids: Any, segments: Any = None, training: bool = False) -> Any:
        return keras.KerasTensor((None, None, self.width))


def fetch_backbone(name: str) -> tuple[Options, Arrays]:
    """The options and weights of a Hugging Face model, by its name or from its folder."""
    import huggingface_hub
    import keras_hub

    is_folder = Path(name).is_dir()

    def file(part: str) -> Path:
        return Path(name, part) if is_folder else Path(huggingface_hub.hf_hub_download(name, part))

    try:
        config = json.loads(file("config.json").read_text(encoding="utf-8"))
        for key, assumed in _ASSUMED.items():
            if config.get(key, assumed) != assumed:
                raise ValueError(f"its {key} is {config[key]}, not {assumed}")
        tokenizer_json = file("tokenizer.json").read_text(encoding="utf-8")
        # A folder by its full path: keras-hub takes "bert_base_en" for a download of its own.
        preset = str(Path(name).resolve()) if is_folder else f"hf://{name}"
        loaded = keras_hub.models.Backbone.from_preset(preset)
        weights = {weight.path: weight.numpy() for weight in loaded.weights}
        if config.get("model_type") == "roberta":  # keras-hub drops its one segment's vector
            with safe_open(file("model.safetensors"), "np") as stored:
                segment = stored.get_tensor("roberta.embeddings.token_type_embeddings.weight")
            weights["segment_embedding/embeddings"] = segment[[0, 0]].astype(np.float32)
    except Exception as error:  # the hub's client and keras-hub raise a dozen unrelated kinds
        reason = str(error).strip().partition("\n")[0]
        raise TaxorelError(f"{name}: cannot load this backbone ({reason})") from error
    if (kind := type(loaded).__name__) not in _CLASSES:
        raise TaxorelError(f"{name}: is a {kind}; taxorel reads {', '.join(_CLASSES)}")
    sizes = {size: getattr(loaded, size) for size in _SIZES}
    sizes["epsilon"] = config.get("layer_norm_eps", loaded.embeddings_layer_norm.epsilon)
    return {"backbone": sizes, "tokenizer": tokenizer_json}, _renamed(weights, sizes)


def _renamed(weights: Arrays, sizes: Options) -> Arrays:
    """keras-hub's weights under the names, and in the shapes, of a `Backbone` called "backbone"."""
    width = sizes["hidden_dim"]

    def table(kind: str, rows: int) -> np.ndarray:
        found = [v for name, v in weights.items() if name.endswith(f"{kind}_embedding/embeddings")]
        return np.concatenate([*found, np.zeros((rows, width), np.float32)])[:rows]

    arrays = {
        "vectors": table("token", sizes["vocabulary_size"]),
        "places": table("position", _PLACES),
        "segments": table("segment", 2),
        **{f"norm/{part}": weights[f"embeddings_layer_norm/{part}"] for part in ("gamma", "beta")},
    }
    for number in range(sizes["num_layers"]):
        for own, theirs in _BLOCK.items():
            for part in ("gamma", "beta") if own.endswith("norm") else ("kernel", "bias"):
                found = [weights[f"transformer_layer_{number}/{name}/{part}"] for name in theirs]
                rows = sizes["intermediate_dim"] if own == "narrow" else width
                shape = (rows, -1) if part == "kernel" else (-1,)
                arrays[f"block_{number}/{own}/{part}"] = np.hstack(
                    [v.reshape(shape) for v in found]
                )
    return {f"backbone/{name}": array for name, array in arrays.items()}
