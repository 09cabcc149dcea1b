"""The network that a run starts from: random, on a backbone, or the shipped model."""

import numpy as np

from taxorel_tf.backend import keras
from taxorel_tf.checkpoint import SHIPPED, read_checkpoint
from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.vectors import WordVectors
from taxorel_tf.models import ARCHITECTURES
from taxorel_tf.models.hub import ENGLISH_BACKBONE, fetch_backbone
from taxorel_tf.models.interface import Learned
from taxorel_tf.models.network import Network, Options
from taxorel_tf.models.quantisation import compacted, expanded
from taxorel_tf.models.settings import Settings
from taxorel_tf.models.words import UNKNOWN_RANGE

_VECTORS = "embedding/vectors"
_WIDTH_WITHOUT_VECTORS = 300
_VECTOR_SPREAD = 0.5


def starting_point(settings: Settings, vectors: WordVectors | None) -> Learned:
    has_backbone = ARCHITECTURES[settings.architecture].has_backbone
    return _on_backbone(settings, vectors) if has_backbone else _on_words(vectors)


def new_network(settings: Settings, classes: int, start: Learned) -> tuple[Network, Learned]:
    """A seeded network, and the vocabulary and options that rebuild it."""
    architecture = ARCHITECTURES[settings.architecture]
    options: Options = {"temperature": 1.0, **start.options} | {
        **{name: getattr(settings, name) for name in architecture.options},
        "max_senses": settings.max_senses,
    }
    if settings.tuned_layers:
        options["tuned_layers"] = settings.tuned_layers
    keras.utils.set_random_seed(settings.seed)
    network = architecture.build(start.vocabulary, classes, options)
    network.temperature = options["temperature"]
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
    folder = settings.start_from or SHIPPED
    if settings.init == "shipped":
        pretrained = read_checkpoint(folder)
        if (
            pretrained.architecture != "transformer"
            or "pretrained_relations" in pretrained.learned.options
        ):
            raise TaxorelError(
                f"{folder}: training can start only from a model that was pretrained"
            )
        learned = pretrained.learned
        options = learned.options | {"pretrained_relations": len(pretrained.labels.names)}
        return Learned(options, learned.vocabulary, expanded(learned.arrays))

    backbone, uses_vectors = settings.backbone, settings.architecture == "transformer"
    wants_own_vectors = uses_vectors and not vectors and settings.vocabulary_size > 0
    if not backbone or wants_own_vectors:
        own = read_checkpoint(folder).learned
        # The model's own backbone has seen edges. Its word vectors are as they came.
        backbone = backbone or own.options.get("backbone_name", ENGLISH_BACKBONE)
        if wants_own_vectors:
            vectors = WordVectors(own.vocabulary, expanded(own.arrays)[_VECTORS])
    options, arrays = fetch_backbone(backbone)
    if not (uses_vectors and vectors):
        vectors = WordVectors([], np.zeros((1, 1), np.float32))
    # Rounded now as the checkpoint will be, so that training sees the weights that get stored.
    rounded = expanded(compacted(arrays | {_VECTORS: vectors.matrix}))
    return Learned(options | {"width": vectors.matrix.shape[1]}, vectors.vocabulary, rounded)
