"""Writing a model as the next version in a folder that TF Serving watches."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from taxorel_tf.backend import tf
from taxorel_tf.checkpoint import CONFIG, is_checkpoint
from taxorel_tf.errors import TaxorelError, reading, writing
from taxorel_tf.models import ARCHITECTURES
from taxorel_tf.models.labels import Labels
from taxorel_tf.scoring import Model
from taxorel_tf.serving.graph_dictionary import GraphDictionary
from taxorel_tf.serving.signatures import Servable
from taxorel_tf.serving.warm_up import write_warm_up
from taxorel_tf.serving.weights import served_weights
from taxorel_tf.storage import PathLike, check_writable, replacing

log = logging.getLogger(__name__)


def export(model: Model, output: PathLike, *, onednn: bool = False) -> Path:
    """Write `output/<version>/`, one past the highest version there, and return it."""
    _check_destination(Path(output))
    check_writable(output)
    if any(source.name == "wikipedia" for source in model.dictionary.sources):
        raise TaxorelError("an export cannot carry Wikipedia; put those definitions in a glossary")
    if (architecture := model.checkpoint.architecture) not in ARCHITECTURES:
        raise TaxorelError(f"{model.folder}: '{architecture}' is not a Keras model")
    with reading(model.folder / CONFIG, KeyError, TypeError, ValueError):
        weights = served_weights(model.checkpoint, onednn=onednn)
    max_senses = model.checkpoint.learned.options["max_senses"]
    dictionary = None
    if max_senses:
        dictionary = GraphDictionary(
            model.dictionary, max_senses, with_wordnet=_carries_wordnet(model)
        )
    servable = Servable(weights, model.labels, dictionary)

    with _next_version(Path(output)) as target, replacing(target) as draft:
        try:
            _save(servable, model.labels, draft)
        except tf.errors.OpError as error:  # how TensorFlow reports a full disk
            raise OSError(error.message) from error
    if "glossary" in _trained_with(model) and model.dictionary.glossary is None:
        log.warning("The model was trained with a glossary; give --glossary to export it too")
    return target


def _check_destination(output: Path) -> None:
    """Versions go beside other versions: a checkpoint or a version is replaced or removed whole."""
    destination = output.resolve()
    for folder in (destination, *destination.parents):
        if is_checkpoint(folder):
            raise TaxorelError(f"{output}: an export cannot go inside the checkpoint {folder}")
        if folder.name.isdecimal() and (folder / "saved_model.pb").exists():
            raise TaxorelError(f"{output}: {folder} is a version; export to the folder above it")


@contextmanager
def _next_version(output: Path) -> Iterator[Path]:
    """The path of the next version. Other exports to `output` wait until the block ends."""
    with writing(output):
        output.mkdir(parents=True, exist_ok=True)
        with FileLock(output / ".lock"):
            versions = [int(entry.name) for entry in output.iterdir() if entry.name.isdecimal()]
            yield output / str(max(versions, default=0) + 1)


def _save(servable: Servable, labels: Labels, folder: Path) -> None:
    signatures = servable.signatures()
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    tf.saved_model.save(servable, str(folder), signatures, options)
    extra_assets = folder / "assets.extra"
    extra_assets.mkdir()
    (extra_assets / "labels.json").write_text(json.dumps(labels.names))
    write_warm_up(signatures, extra_assets)


def _trained_with(model: Model) -> dict[str, int]:
    """How many definitions each source gave in training. Users may edit the provenance."""
    return model.checkpoint.provenance.get("definition_sources", {})


def _carries_wordnet(model: Model) -> bool:
    """Always, but that a model which never needed WordNet does not have it downloaded."""
    wordnet = model.dictionary.wordnet
    if wordnet is None:
        return False
    if "wordnet" in _trained_with(model) or wordnet.is_installed():
        return True
    log.warning(
        "WordNet is not installed and the model was trained without it, so the export has none: "
        "a term sent without a definition is answered with the source 'term'"
    )
    return False
