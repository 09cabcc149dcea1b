"""The features of a pair that come from its two texts alone, so that a flat glossary has them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import logit

from taxorel_tf.curation.features.encoded_senses import EncodedSenses
from taxorel_tf.curation.features.wording import WHOLE
from taxorel_tf.curation.matrices import blocks, paired, products

Columns = dict[str, np.ndarray]

PAIRS_PER_BLOCK = 512
# Matches the features that stored weights may name: a fine-tuned model can lack the others.
OF_ANY_MODEL = r"^(?!relation |word\b)"
_FLOOR = 1e-4


def text_features(encoded: EncodedSenses, child: np.ndarray, parent: np.ndarray) -> pd.DataFrame:
    """A row for each pair of rows. It is quickest if the pairs of a child stand together."""
    if not len(child):
        return pd.DataFrame()
    parts = [
        _similarities(encoded, child[block], parent[block])
        for block in blocks(len(child), PAIRS_PER_BLOCK)
    ]
    return as_table(
        mentions(encoded, child, parent) | stacked(parts) | relations(encoded, child, parent)
    )


def relation_probabilities(encoded: EncodedSenses, features: pd.DataFrame) -> pd.DataFrame:
    """A column for each of the model's labels."""
    names = encoded.encoder.labels.names
    logs = features[[f"relation {name}" for name in names]]
    return np.exp(logs).set_axis(names, axis=1).clip(0, 1)


def relations(encoded: EncodedSenses, child: np.ndarray, parent: np.ndarray) -> Columns:
    """The log-probability of each of the model's labels, and the log-odds of is-a."""
    labels = encoded.encoder.labels
    probabilities = encoded.encoder.relate(encoded.encodings, x=child, y=parent)
    is_a = probabilities @ labels.is_a
    logs = np.log(probabilities.T + _FLOOR)
    columns = {f"relation {name}": log for name, log in zip(labels.names, logs, strict=True)}
    return columns | {"is_a": logit(is_a.clip(_FLOOR, 1 - _FLOOR))}


def mentions(encoded: EncodedSenses, child: np.ndarray, parent: np.ndarray) -> Columns:
    """How much of each one's name is in the other's name or definition."""
    wording, columns = encoded.wording, {}
    parent_term, child_term = wording.shares[parent], wording.shares[child]
    for name, term, text in (
        ("parent in term", parent_term, wording.in_term[child]),
        ("parent in definition", parent_term, wording.in_definition[child]),
        ("parent early in definition", parent_term, wording.early_in_definition[child]),
        ("child in term", child_term, wording.in_term[parent]),
        ("child in definition", child_term, wording.in_definition[parent]),
    ):
        columns[name] = paired(term, text)
        columns[f"whole {name}"] = columns[name] > WHOLE
    lengths = np.log1p(wording.lengths[parent])
    return columns | {
        "same head": wording.heads[child] == wording.heads[parent],
        "parent length": lengths,
        "length named in term": lengths * columns["whole parent in term"],
        "length named in definition": lengths * columns["whole parent in definition"],
    }


def similarity_tables(
    encoded: EncodedSenses, children: np.ndarray, others: np.ndarray
) -> Iterator[tuple[str, np.ndarray]]:
    """Scores [others, children] of several kinds."""
    yield "fit", encoded.roles["parent"][others] @ encoded.roles["child"][children].T
    for name, vectors in encoded.vectors.items():
        yield name, vectors[others] @ vectors[children].T
    for name in ("spelling", "definition", "text"):
        yield name, products(getattr(encoded.wording, name), others, children)


def stacked(parts: list[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def as_table(columns: Columns, index: pd.Index | None = None) -> pd.DataFrame:
    values = np.array(list(columns.values()), np.float32)
    return pd.DataFrame(values.T, index, list(columns), copy=False)


def _similarities(encoded: EncodedSenses, child: np.ndarray, parent: np.ndarray) -> Columns:
    children, column = np.unique(child, return_inverse=True)
    parents, row = np.unique(parent, return_inverse=True)
    return {
        name: table[row, column] for name, table in similarity_tables(encoded, children, parents)
    }
