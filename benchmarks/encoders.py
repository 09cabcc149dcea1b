"""A checkpoint's encoder, set up for each of the many small inputs that a fit reads."""

from collections.abc import Iterable
from pathlib import Path

from taxorel_tf import Dictionary, Model
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.definitions.senses import Sense
from taxorel_tf.language.rules import Language


class Encoders:
    """A checkpoint's encoders, which share one loaded network and the weights fitted so far."""

    def __init__(self, checkpoint: Path) -> None:
        self._dictionaries = {asks: Dictionary(wordnet=asks) for asks in (False, True)}
        self._encoder = Encoder(Model(checkpoint, language="en"))
        self.fitted = self._encoder.fitted
        self.is_multilingual = bool(self._encoder.reads([Sense("犬", "犬", "term")])[0])

    def __call__(self, language: str = "en", asks_wordnet: bool = True) -> Encoder:
        encoder = self._encoder
        encoder.language = Language.of(language)
        encoder.dictionary = self._dictionaries[asks_wordnet and language == "en"]
        return encoder

    def warm_up(self, senses: Iterable[Sense]) -> None:
        """Fill the cache. A batch has texts of one length, so small inputs make small batches."""
        self._encoder.encode(sorted(set(senses), key=lambda one: len(one.term + one.definition)))
