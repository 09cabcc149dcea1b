"""Opening a model."""

from taxorel_tf.checkpoint import SHIPPED
from taxorel_tf.definitions.dictionary import Dictionary
from taxorel_tf.scoring import Model
from taxorel_tf.storage import PathLike

ModelLike = Model | PathLike


def load(checkpoint: ModelLike = SHIPPED, *, dictionary: Dictionary | None = None) -> Model:
    """Open a checkpoint, by default the shipped one. Keep the result to predict many times."""
    if not isinstance(checkpoint, Model):
        return Model(checkpoint, dictionary=dictionary)
    return checkpoint if dictionary is None else Model(checkpoint.folder, dictionary=dictionary)
