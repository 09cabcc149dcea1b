"""Opening a model, and choosing one for a job's input."""

from typing import TypeAlias

from taxorel_tf.checkpoint.languages import Input
from taxorel_tf.definitions.dictionary import Dictionary
from taxorel_tf.scoring import Model
from taxorel_tf.storage import PathLike

# None stands for the shipped model that reads the input's language.
ModelLike: TypeAlias = Model | PathLike | None


def load(
    checkpoint: ModelLike = None,
    *,
    dictionary: Dictionary | None = None,
    language: str | None = None,
) -> Model:
    """Open a model. Keep the result to use it many times: it remembers what it has encoded.

    Args:
        checkpoint: A model's folder, or a loaded model. By default each call on the result uses
            the shipped model for its input's language.
        dictionary: The sources of definitions for terms that bring none; by default WordNet.
        language: The tag of the inputs' language, such as "de". By default each input shows it.

    Returns:
        A `Model`, which has `predict`, and which every job takes as its `checkpoint`.

    >>> model = load(dictionary=Dictionary(wordnet=False), language="en")
    >>> model.labels.names[:3]
    ['unrelated', 'is_a', 'has_kind']
    """
    if not isinstance(checkpoint, Model):
        return Model(checkpoint, dictionary=dictionary, language=language)
    if dictionary is None and language is None:
        return checkpoint
    return Model(
        checkpoint.named_folder,
        dictionary=dictionary or checkpoint.dictionary,
        language=language or checkpoint.named_language,
    )


def model_for(*inputs: Input, checkpoint: ModelLike = None, language: str | None = None) -> Model:
    """The model for a job on `inputs`, which are taxonomies, lists of concepts or tables of pairs.

    It logs its choice. The result's `languages` has each input's `Language`, and its `dictionary`
    asks WordNet only if all are English.
    """
    return load(checkpoint).for_inputs(*inputs, language=language)
