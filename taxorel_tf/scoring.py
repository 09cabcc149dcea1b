"""A loaded model, and its predictions for tables of pairs."""

import logging
from collections.abc import Iterable, Iterator
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from tqdm import tqdm

from taxorel_tf.checkpoint import Checkpoint
from taxorel_tf.checkpoint.languages import (
    MULTILINGUAL,
    SHIPPED_NAMES,
    Input,
    asked,
    assumed,
    find_language,
    shipped_for,
)
from taxorel_tf.checkpoint.stored_model import StoredModel
from taxorel_tf.definitions.dictionary import DefinedPairs, Dictionary
from taxorel_tf.formats.pairs import ANSWER_COLUMNS, PAIRS, PairsLike, read_pairs
from taxorel_tf.formats.pipes import rereadable
from taxorel_tf.formats.tables import ROWS_PER_CHUNK, read_chunks
from taxorel_tf.language.rules import ENGLISH, Language
from taxorel_tf.models.interface import Classified, Classifier
from taxorel_tf.models.labels import UNREADABLE, Labels
from taxorel_tf.storage import PathLike

if TYPE_CHECKING:
    from taxorel_tf.models.network import Network

_UNDETERMINED = "und"


class Model:
    """A checkpoint, with the dictionary in which it looks up terms that bring no definition.

    Args:
        checkpoint: A model's folder. Without one, each call uses the shipped model that reads its
            input: the English one, or the multilingual one.
        dictionary: The sources of definitions; by default WordNet, which is asked for English only.
        language: The tag of the inputs' language, such as "de". By default each input shows it.

    >>> model = Model(dictionary=Dictionary(glossary={"oak": "a tree with acorns"}, wordnet=False))
    >>> model.predict([("oak", "tree")])[["x", "y", "x_source"]].values.tolist()
    [['oak', 'tree', 'glossary']]
    """

    def __init__(
        self,
        checkpoint: PathLike | None = None,
        *,
        dictionary: Dictionary | None = None,
        language: str | None = None,
    ) -> None:
        self.named_folder = None if checkpoint is None else Path(checkpoint)
        self.named_language = language
        self.dictionary = dictionary or Dictionary()
        # One for each input, once `for_inputs` has settled them.
        self.languages = [] if language is None else [Language.of(language)]
        self._is_settled = False
        self._opened: dict[Path, StoredModel] = {}
        if self.named_folder:
            _ = self.checkpoint  # so that a mistyped path fails here

    def for_inputs(self, *inputs: Input, language: str | None = None) -> "Model":
        """This model, settled for those inputs: its weights, `languages` and `dictionary`.

        `language` overrides what the inputs show. The result shares its weights with this model.
        """
        if self._is_settled and language is None:
            return self
        if tag := language or self.named_language:
            found = [asked(tag)] * max(1, len(inputs))
        else:
            shown = [find_language(one, self.dictionary.glossary) for one in inputs] or [None]
            # A few new terms are in the language of their taxonomy.
            otherwise = next(filter(None, shown), None) or assumed(self.language)
            found = [one or otherwise for one in shown]

        settled = copy(self)
        settled.languages, settled._is_settled = [one.language for one in found], True
        if settled.folder != self.folder:
            vars(settled).pop("classifier", None)
        if not all(language.is_english for language in settled.languages):
            settled.dictionary = self.dictionary.without_wordnet()
            if self.named_folder and not tag and self.language.is_english:
                logging.getLogger(__name__).warning(
                    "%s was trained on English, so expect poor scores in another language",
                    self.named_folder,
                )
        logging.getLogger(__name__).info(
            "Language: %s. Model: %s",
            ", ".join(map(str, dict.fromkeys(found))),
            SHIPPED_NAMES.get(settled.folder, settled.folder),
        )
        return settled

    @property
    def language(self) -> Language:
        """That of the first input; before any, the one that the checkpoint was trained on."""
        if self.languages:
            return self.languages[0]
        if self.named_folder is None:
            return ENGLISH
        usual = _UNDETERMINED if self.named_folder.resolve() == MULTILINGUAL.resolve() else "en"
        return Language.of(self.checkpoint.provenance.get("language", usual))

    @property
    def folder(self) -> Path:
        return self.named_folder or shipped_for(self.languages)

    @property
    def checkpoint(self) -> Checkpoint:
        return self._stored.checkpoint

    @property
    def labels(self) -> Labels:
        return self.checkpoint.labels

    @cached_property
    def classifier(self) -> Classifier:
        return self._stored.classifier

    @property
    def network(self) -> "Network":
        """The Keras models. Asking for them loads TensorFlow."""
        return self._stored.network

    @property
    def _stored(self) -> StoredModel:
        if self.folder not in self._opened:
            self._opened[self.folder] = StoredModel(self.folder)
        return self._opened[self.folder]

    def predict(self, pairs: PairsLike, *, language: str | None = None) -> pd.DataFrame:
        """One row for each pair, in order, as `taxorel_tf.predict` gives.

        Args:
            pairs: A file, a DataFrame, or a list of tuples or dicts.
            language: The tag of their language, if it is not to be worked out.

        Returns:
            `x`, `y`, the probability `is_a`, the likeliest `relation`, and each side's definition
            with its source.

        >>> Model(dictionary=Dictionary(wordnet=False)).predict([("oak", "tree")])["x"].tolist()
        ['oak']
        """
        table = read_pairs(pairs)
        return self.for_inputs(table, language=language).score(table)[0].reset_index(drop=True)

    def predict_file(self, path: PathLike) -> Iterator[pd.DataFrame]:
        """`predict` in parts, indexed by the file's row numbers, for a file of any size.

        The whole file is checked first, so a bad row at its end costs no scoring and no output.

        Args:
            path: A table with the columns `x` and `y`, and any definitions.

        Yields:
            The predictions for consecutive rows, a bounded number at a time.

        >>> model = Model(dictionary=Dictionary(wordnet=False))
        >>> next(model.predict_file("examples/pairs.tsv"))["x"].iloc[0]
        'robin'
        """
        with rereadable(path) as file:
            count = sum(map(len, read_chunks(file, PAIRS)))
            with tqdm(None, "Scoring", count, leave=False, delay=2, disable=None) as progress:
                for predictions in self.predict_chunks(read_chunks(file, PAIRS)):
                    yield predictions
                    progress.update(len(predictions))

    def predict_chunks(self, chunks: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        """The predictions for each checked part of one table, in the language of the first."""
        model = self
        for pairs in chunks:
            model = model.for_inputs(pairs)
            yield model.score(pairs)[0]

    def score(self, pairs: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
        """The predictions for a checked table, and its `probabilities`."""
        tables, probabilities = [], []
        for chunk, defined, classified in self._classify(pairs):
            tables.append(self._predictions(chunk, defined, classified))
            probabilities.append(_of_readable(classified))
        return pd.concat(tables), np.concatenate(probabilities)

    def probabilities(self, pairs: pd.DataFrame) -> np.ndarray:
        """Every label's probability [pairs, labels]; 0 for a pair that the model cannot read."""
        return np.concatenate([_of_readable(answer) for *_, answer in self._classify(pairs)])

    def _classify(
        self, pairs: pd.DataFrame
    ) -> Iterator[tuple[pd.DataFrame, DefinedPairs, Classified]]:
        if pairs.empty:
            nothing = Classified(np.empty((0, len(self.labels.names))))
            yield pairs, self.dictionary.define(pairs), nothing
        # Even with sixteen new senses in each row, a chunk fits in what the classifier remembers.
        for start in range(0, len(pairs), ROWS_PER_CHUNK):
            chunk = pairs.iloc[start : start + ROWS_PER_CHUNK]
            defined = self.dictionary.define(chunk, self.classifier.max_senses)
            yield chunk, defined, self.classifier.classify(defined)

    def _predictions(
        self, pairs: pd.DataFrame, defined: DefinedPairs, classified: Classified
    ) -> pd.DataFrame:
        probabilities, x_sense, y_sense, readable = classified
        is_a = (probabilities @ self.labels.is_a).clip(0, 1).astype(float)
        relations = np.array(self.labels.names, dtype=object)[probabilities.argmax(axis=1)]
        answers = {
            "is_a": np.where(readable, is_a, np.nan),
            "relation": np.where(readable, relations, UNREADABLE),
            **defined.sense_columns(x_sense, y_sense),
        }
        return pairs[["x", "y"]].assign(**{name: answers[name] for name in ANSWER_COLUMNS})


def _of_readable(classified: Classified) -> np.ndarray:
    return classified.probabilities * np.reshape(classified.readable, (-1, 1))
