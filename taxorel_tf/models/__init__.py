"""The Keras architectures. This module loads no TensorFlow; a builder's own module does."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from taxorel_tf.models.network import Network


class Architecture(NamedTuple):
    """A builder, as `module.function`, and how the architecture is trained by default."""

    builder: str
    # The settings that shape the network, and so are stored with its weights.
    options: tuple[str, ...]
    max_senses: int = 1
    optimizer: str = "adadelta"
    learning_rate: float = 1.0
    epochs: int = 100
    patience: int = 5
    batch_size: int = 128
    # Built on a pretrained transformer, not on word vectors alone.
    has_backbone: bool = False
    # Stored with ONNX graphs too, and then run without TensorFlow.
    is_compiled: bool = False

    def build(self, vocabulary: list[str], classes: int, options: dict[str, Any]) -> "Network":
        module, function = self.builder.split(".")
        builder = getattr(import_module(f"{__name__}.{module}"), function)
        return builder(vocabulary, classes, options)


_PAPER = ("cell", "units", "channels", "banks", "window", "dropout")
_EOANN: dict[str, Any] = {
    "options": ("combiner", "pool_size", "dropout"),
    "max_senses": 0,
    "optimizer": "adam",
    "learning_rate": 2e-3,
}

_ON_A_BACKBONE: dict[str, Any] = {"optimizer": "adam", "has_backbone": True}

ARCHITECTURES = {
    "transformer": Architecture(
        "transformer.transformer",
        ("dropout", "max_tokens", "tune_backbone"),
        max_senses=8,
        learning_rate=3e-4,
        epochs=10,
        patience=3,
        is_compiled=True,
        **_ON_A_BACKBONE,
    ),
    "cross_encoder": Architecture(
        "cross_encoder.cross_encoder",
        ("dropout", "max_tokens"),
        max_senses=2,
        learning_rate=4e-5,
        epochs=5,
        patience=3,
        batch_size=32,
        **_ON_A_BACKBONE,
    ),
    "paper": Architecture("paper.paper", _PAPER),
    "paper_subinput": Architecture("paper.subinput", _PAPER),
    "paper_concat": Architecture("paper.concat", _PAPER),
    "siamese": Architecture("paper.siamese", _PAPER),
    "crossed": Architecture("paper.crossed", _PAPER),
    "eoann": Architecture("eoann.ensemble", **_EOANN),
    "eoann_cnn": Architecture("eoann.cnn", **_EOANN),
    "eoann_lstm": Architecture("eoann.lstm", **_EOANN),
}
