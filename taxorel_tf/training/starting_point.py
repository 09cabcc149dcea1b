"""The network that a run starts from: random, on a backbone, or the shipped model."""

import numpy as np

from taxorel_tf.backend import keras
from taxorel_tf.checkpoint import SHIPPED, read_checkpoint
from taxorel_tf.formats.vectors import WordVectors
from taxorel_tf.models import ARCHITECTURES
from taxorel_tf.models.backbones import fetch_backbone
from taxorel_tf.models.interface import Learned
from taxorel_tf.models.network import Network
from taxorel_tf.models.quantisation import compacted, expanded
from taxorel_tf.models.settings import Settings
from taxorel_tf.models.words import UNKNOWN_RANGE

_VECTORS = "embedding/vectors"
_WIDTH_WITHOUT_VECTORS = 300
_VECTOR_SPREAD = 0.5


def new_network(
    settings: Settings, classes: int, vectors: WordVectors | None
) -> tuple[Network, Learned]:
    """A seeded network, and the vocabulary and options that rebuild it."""
    architecture = ARCHITECTURES[settings.architecture]
    start = _on_backbone(settings, vectors) if architecture.has_backbone else _on_words(vectors)
    options = start.options | {
        **{name: getattr(settings, name) for name in architecture.options},
        "max_senses": settings.max_senses,
        "temperature": 1.0,
    }
    keras.utils.set_random_seed(settings.seed)
    network = architecture.build(start.vocabulary, classes, options)
    network.assign({name: array for name, array in start.arrays.items() if name in network.weights})
    return network, Learned(options, start.vocabulary, {})


def _on_words(vectors: WordVectors | None) -> Learned:
    spread = float(vectors.matrix[:10_000].std()) if vectors else 0
    options = {
        "width": vectors.matrix.shape[1] if vectors else _WIDTH_WITHOUT_VECTORS,
        "scale": _VECTOR_SPREAD / (spread or UNKNOWN_RANGE / 3**0.5),
    }
    if vectors is None:
        return Learned(options, [], {})
    return Learned(options, vectors.vocabulary, {_VECTORS: vectors.matrix})


def _on_backbone(settings: Settings, vectors: WordVectors | None) -> Learned:
    """What is not given comes from the shipped model, so that no download is needed."""
    if settings.init == "shipped":
        shipped = read_checkpoint(SHIPPED)
        options = shipped.learned.options | {"pretrained_relations": len(shipped.labels.names)}
        options.pop("offsets", None)
        return Learned(options, shipped.learned.vocabulary, expanded(shipped.learned.arrays))

    uses_vectors = settings.architecture == "transformer"
    if not settings.backbone or (uses_vectors and not vectors):
        own = read_checkpoint(SHIPPED).learned
        options = {name: own.options[name] for name in ("backbone", "tokenizer")}
        stored = expanded(own.arrays)
        # Pretraining left the backbone and the word vectors as they came.
        arrays = {name: array for name, array in stored.items() if name.startswith("backbone/")}
        vectors = vectors or WordVectors(own.vocabulary, stored[_VECTORS])
    if settings.backbone:
        options, arrays = fetch_backbone(settings.backbone)
    if not (uses_vectors and vectors):
        vectors = WordVectors([], np.zeros((1, 1), np.float32))
    # Rounded now as the checkpoint will be, so that training sees the weights that get stored.
    rounded = expanded(compacted(arrays | {_VECTORS: vectors.matrix}))
    return Learned(options | {"width": vectors.matrix.shape[1]}, vectors.vocabulary, rounded)
