"""The default: a pretrained transformer reads each sense once, and a small head relates two."""

from typing import Any

from taxorel_tf.backend import keras
from taxorel_tf.models.backbones import Backbone
from taxorel_tf.models.network import Network, Options, Tensors, pair_inputs, token_inputs
from taxorel_tf.models.subword_tokenizer import SubwordTokenizer
from taxorel_tf.models.transformer_layers import (
    Evidence,
    Pooling,
    Relabel,
    Spelling,
    TermVector,
    TokenBags,
)

ops = keras.ops

_HEADS, _TRUNK_UNITS, _TRAIT_UNITS, _HEAD_UNITS = 2, 1024, 96, 256
# At the pace of the other layers, a few steps would undo what the backbone knows.
_RANKING_PACE = 0.05
# How much of child · parent comes from shared tokens.
_SHARE_OF_TOKENS = 0.22


def _encoder(
    inputs: Tensors, states: Any, tokenizer: SubwordTokenizer, options: Options
) -> keras.Model:
    """A sense's features. child(x) · parent(y) alone ranks the likely parents of x."""
    meaning, term, attended, attention = Pooling(_HEADS, name="pooling")(states, inputs["roles"])
    word = TermVector(len(tokenizer.vocabulary), options["width"], name="embedding")(
        inputs["word_ids"]
    )
    parts = [unit * unit.shape[-1] ** 0.5 for unit in (meaning, term, *attended, word)]
    joined = keras.layers.Dropout(options["dropout"], name="input_dropout")(
        ops.concatenate(parts, axis=1)
    )
    trunk = keras.layers.Dense(_TRUNK_UNITS, activation="relu", name="trunk")(joined)

    def role(name: str, source: Any) -> Any:
        """It starts as the backbone's own vector, and learns how to depart from it."""
        change = keras.layers.Dense(meaning.shape[-1], kernel_initializer="zeros", name=name)
        return ops.normalize(parts[0] + change(source))

    if options.get("linear_ranking"):
        # The trunk learns its training concepts by heart, which helps it to name relations, but
        # would not carry over to ranking in other taxonomies.
        pooled = ops.concatenate(parts[:-1], axis=1) * _RANKING_PACE
        sources = {"child": pooled, "parent": pooled, "narrower": trunk, "broader": trunk}
    else:
        sources = {"child": trunk, "parent": trunk}
    roles = {name: role(name, source) for name, source in sources.items()}
    spellings = tokenizer.spellings() if options.get("token_bags") else tokenizer.singulars()
    if options.get("token_bags"):
        bags = TokenBags(spellings, name="bags")(states, inputs["roles"], inputs["piece_ids"])
        for name, bag in zip(("child", "parent"), bags, strict=True):
            halves = roles[name] * (1 - _SHARE_OF_TOKENS) ** 0.5, bag * _SHARE_OF_TOKENS**0.5
            roles[name] = ops.concatenate(halves, axis=1)
    traits = keras.layers.Dense(_TRAIT_UNITS, activation="tanh", name="traits")(trunk)
    term_tokens, definition_tokens = Spelling(spellings, name="spelling")(
        inputs["piece_ids"], inputs["roles"]
    )
    # Checkpoints store these names, in their graphs.
    outputs = {
        **roles,
        "traits": traits,
        "meaning": meaning,
        "word": word,
        "term_pieces": term_tokens,
        "definition_pieces": definition_tokens,
        "attention": attention,
    }
    return keras.Model(inputs, outputs, name="encoder")


def _head(encoder: keras.Model, classes: int, options: Options) -> keras.Model:
    inputs = pair_inputs(encoder, [name for name in encoder.output if name != "attention"])
    x, y = (
        {name[2:]: tensor for name, tensor in inputs.items() if name[0] == side} for side in "xy"
    )
    low, high = ("narrower", "broader") if options.get("linear_ranking") else ("child", "parent")
    up, down = x[low] * y[high], x[high] * y[low]
    alike = [x[name] * y[name] for name in ("meaning", "word", low, high)]
    if options.get("linear_ranking"):
        alike += [x["child"] * y["parent"], x["parent"] * y["child"]]
    cosines = [ops.sum(product, axis=1, keepdims=True) for product in (up, down, *alike)]
    mentions = [
        Evidence(name=name)(a["term_pieces"], a["definition_pieces"], b["term_pieces"])
        for name, a, b in (("x_mentions_y", x, y), ("y_mentions_x", y, x))
    ]
    is_same = ops.all(ops.equal(x["definition_pieces"], y["definition_pieces"]), 1, keepdims=True)
    mentions.append(ops.cast(is_same, "float32"))
    # The few summary numbers are scaled up, so that they are heard among a thousand others.
    summary = ops.concatenate([*(2 * cosine for cosine in cosines), *mentions], axis=1) * 4
    spread = up.shape[-1] / 2
    traits = [x["traits"], y["traits"], x["traits"] * y["traits"]]
    compared = ops.concatenate([up * spread, down * spread, *traits, summary], axis=1)
    hidden = keras.layers.Dense(_HEAD_UNITS, activation="relu", name="hidden")(compared)
    dropped = keras.layers.Dropout(options["dropout"], name="dropout")(hidden)

    pretrained = options.get("pretrained_relations")
    logits = keras.layers.Dense(pretrained or classes, name="relations")(dropped)
    if pretrained:
        correction = keras.layers.Dense(classes, kernel_initializer="zeros", name="correction")
        logits = Relabel(classes, name="relabel")(logits) + correction(dropped)
    return keras.Model(inputs, logits, name="head")


def transformer(vocabulary: list[str], classes: int, options: Options) -> Network:
    tokenizer = SubwordTokenizer(options["tokenizer"], vocabulary, options["max_tokens"])
    backbone = Backbone(options, name="backbone")
    inputs = token_inputs("piece_ids", "roles", "word_ids")
    if options["tune_backbone"]:
        encoder = _encoder(inputs, backbone(inputs["piece_ids"]), tokenizer, options)
        return Network(tokenizer, encoder, _head(encoder, classes, options))
    backbone.trainable = False
    inputs["states"] = keras.Input((None, backbone.width), name="states")
    encoder = _encoder(inputs, inputs["states"], tokenizer, options)
    return Network(tokenizer, encoder, _head(encoder, classes, options), backbone)
