"""Untrained backbones of a few weights, saved as the Hugging Face hub holds them."""

import json

import numpy as np
import safetensors.numpy
import tokenizers

WIDTH, WIDE = 16, 32


def write_backbone(folder, words=(), kind="bert", layers=1, prefix="", spread=0.02, **config):
    """Returns the weights. The tokenizer knows `words` and the letters."""
    letters = "abcdefghijklmnopqrstuvwxyz:"
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *letters, *(f"##{c}" for c in letters)]
    tokens += [word for word in words if word not in tokens and word.isascii() and " " not in word]
    vocabulary = {token: number for number, token in enumerate(tokens)}
    tokenizers.BertWordPieceTokenizer(vocabulary).save(str(folder / "tokenizer.json"))

    tables = {"word": len(tokens), "position": 514 if kind == "roberta" else 512}
    if kind == "distilbert":
        block, norms = "transformer.layer", ["sa_layer_norm", "output_layer_norm"]
        square = [f"attention.{part}_lin" for part in ("q", "k", "v", "out")]
        widen, narrow = "ffn.lin1", "ffn.lin2"
        sizes = {"n_layers": layers, "n_heads": 2, "dim": WIDTH, "hidden_dim": WIDE, "dropout": 0.1}
    else:
        block, norms = "encoder.layer", ["attention.output.LayerNorm", "output.LayerNorm"]
        square = [f"attention.self.{part}" for part in ("query", "key", "value")]
        square.append("attention.output.dense")
        widen, narrow = "intermediate.dense", "output.dense"
        tables["token_type"] = 1 if kind == "roberta" else 2
        sizes = {"num_hidden_layers": layers, "num_attention_heads": 2, "hidden_size": WIDTH}
        sizes |= {"intermediate_size": WIDE, "hidden_dropout_prob": 0.1}
    shapes = dict.fromkeys(square, (WIDTH, WIDTH)) | dict.fromkeys(norms, (WIDTH,))
    shapes |= {widen: (WIDE, WIDTH), narrow: (WIDTH, WIDE)}
    shapes = {f"{block}.{n}.{name}": size for n in range(layers) for name, size in shapes.items()}

    random = np.random.default_rng(0)
    weights = {
        f"embeddings.{name}_embeddings.weight": random.normal(0, spread, (rows, WIDTH))
        for name, rows in tables.items()
    }
    for name, size in (shapes | {"embeddings.LayerNorm": (WIDTH,)}).items():
        weights[f"{name}.weight"] = random.normal(len(size) == 1, spread, size)
        weights[f"{name}.bias"] = random.normal(0, spread, size[0])
    weights |= {"pooler.dense.weight": np.eye(WIDTH), "pooler.dense.bias": np.zeros(WIDTH)}
    weights = {name: array.astype(np.float32) for name, array in weights.items()}
    stored = {prefix + name: array for name, array in weights.items()}
    safetensors.numpy.save_file(stored, folder / "model.safetensors")
    sizes |= {"model_type": kind, "vocab_size": len(tokens)}
    sizes["max_position_embeddings"] = tables["position"]
    (folder / "config.json").write_text(json.dumps(sizes | config))
    return weights
