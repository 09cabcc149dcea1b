"""Senses as the model and the spelling features see them. No edges are needed."""

from collections.abc import Sequence

import numpy as np

from taxorel_tf.curation.descriptions import is_readable
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.wording import Wording
from taxorel_tf.curation.matrices import unit
from taxorel_tf.definitions.senses import Sense

# The mean is shrunk as if this many zero vectors were among the senses.
_MEAN_PRIOR = 50


class EncodedSenses:
    """A row for each sense.

    The first `known` senses (by default all) decide which words are rare, and the first `size`
    the mean that is taken from the vectors. So later rows, such as new terms, change no other row.
    """

    def __init__(
        self,
        senses: Sequence[Sense],
        encoder: Encoder,
        *,
        size: int | None = None,
        known: int | None = None,
    ) -> None:
        self.senses, self.encoder = list(senses), encoder
        self.size = len(senses) if size is None else size
        self.readable = is_readable(senses, encoder)
        self.encodings = encoder.encode(senses)
        self.wording = Wording(senses, self.size if known is None else known, encoder.language)
        self.roles = {name: self.encodings[name].astype(np.float32) for name in ("child", "parent")}
        views = {"meaning": self.encodings["meaning"], "kind": encoder.kinds(self.roles["child"])}
        if "word" in (self.encodings.dtype.names or ()):
            views["word"] = self.encodings["word"]
        self.vectors = {view: self.centred(vectors) for view, vectors in views.items()}
        self.likeness = unit(self.vectors["meaning"] + self.vectors["kind"])

    def centred(self, vectors: np.ndarray) -> np.ndarray:
        """Unit vectors less their mean, since what all concepts share tells none apart."""
        vectors = vectors.astype(np.float32)
        mean = vectors[: self.size].sum(axis=0) / (self.size + _MEAN_PRIOR)
        return unit(np.subtract(vectors, mean, out=vectors, where=vectors.any(1, keepdims=True)))
