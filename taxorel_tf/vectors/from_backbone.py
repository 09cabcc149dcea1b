"""A vector for each term from a BERT sentence encoder, for languages without word vectors."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import tokenizers
from tqdm import tqdm

from taxorel_tf.backend import tf
from taxorel_tf.errors import TaxorelError
from taxorel_tf.models.backbones import Backbone
from taxorel_tf.models.encoder_inputs import EncoderInputs
from taxorel_tf.models.hub import fetch_backbone
from taxorel_tf.models.keras_classifier import traced
from taxorel_tf.models.tokenizing import Arrays

_MAX_TOKENS, _TOKENS_PER_BATCH = 128, 2048


def distinct_terms(tables: Iterable[pd.DataFrame]) -> list[str]:
    """The terms of tables of pairs, commonest first, as a file of vectors lists them."""
    terms = pd.concat([table[side] for table in tables for side in "xy"])
    return terms.str.replace("_", " ").str.split().str.join(" ").value_counts().index.tolist()


def encode_terms(terms: Sequence[str], model: str) -> np.ndarray:
    """Row i is the vector of `terms[i]`; `model` is a folder or a name on the Hugging Face Hub."""
    if not terms:
        raise TaxorelError("there are no pairs whose terms could be encoded")
    options, arrays = fetch_backbone(model)
    backbone = Backbone(options, name="backbone")
    for weight in backbone.weights:
        weight.assign(arrays[weight.path])
    tokenizer = tokenizers.Tokenizer.from_str(options["tokenizer"])
    tokenizer.enable_padding(pad_id=0)
    tokenizer.enable_truncation(_MAX_TOKENS)

    def tokenised(terms: Sequence[str], definitions: Sequence[str]) -> Arrays:
        rows = [np.add(one.ids, 1) * one.attention_mask for one in tokenizer.encode_batch(terms)]
        return {"piece_ids": np.array(rows, np.int32)}

    inputs = EncoderInputs(tokenised, [(term, "") for term in terms])
    means = traced(
        lambda ids: tf.reduce_mean(backbone(ids), axis=1), tf.TensorSpec([None, None], tf.int32)
    )
    vectors = np.empty((len(terms), backbone.width), np.float32)
    for rows in tqdm(inputs.batches(_TOKENS_PER_BATCH, unpadded=True), "Encoding", disable=None):
        vectors[rows] = means(inputs.take(rows)["piece_ids"])
    return vectors
