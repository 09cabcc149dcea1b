"""A trained model as one folder of JSON, safetensors and ONNX. Loading it runs no code from it."""

import json
import zlib
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import safetensors.numpy

from taxorel_tf.checkpoint.borrowing import with_borrowed
from taxorel_tf.checkpoint.curation import CURATION, Fitted, read_curation, write_curation
from taxorel_tf.errors import TaxorelError, reading
from taxorel_tf.models.interface import Graph, Learned
from taxorel_tf.models.labels import Labels
from taxorel_tf.storage import PathLike, set_aside

FORMAT, FORMAT_VERSION = "taxorel-checkpoint", 2
CONFIG = "config.json"
_WEIGHTS, _VOCABULARY, _Y_COUNTS = "weights.safetensors", "vocabulary.json", "y_counts.json"
# The option "tokenizer", where a model has one, is long enough for a file of its own.
_TOKENIZER = "tokenizer.json"
_GRAPHS = {"encoder": "encoder.onnx", "head": "head.onnx"}
CHECKPOINT_FILES = (
    CONFIG,
    _WEIGHTS,
    _VOCABULARY,
    _Y_COUNTS,
    _TOKENIZER,
    *_GRAPHS.values(),
    CURATION,
)
LOGS = "logs"

_PACKAGE = Path(__file__).parents[1]
# A wheel has the shipped model inside the package; a checkout has it in checkpoints/.
SHIPPED = (
    _PACKAGE if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent / "checkpoints"
) / "shipped"


@dataclass(frozen=True)
class Checkpoint:
    architecture: str
    labels: Labels
    learned: Learned
    # How often each y had each label in training: the baseline that sees y alone.
    y_counts: dict[str, list[int]]
    provenance: dict[str, Any]
    # For each job on taxonomies, the weights and thresholds that were fitted to this model.
    # Only a `transformer` does those jobs.
    curation: Fitted = field(default_factory=dict)


def write_checkpoint(checkpoint: Checkpoint, folder: Path) -> None:
    """Write into `folder`, which the caller then moves into place."""
    learned = checkpoint.learned
    contents = {
        _WEIGHTS: safetensors.numpy.save(
            {name: array.copy(order="C") for name, array in learned.arrays.items()}
        ),
        _VOCABULARY: json.dumps(learned.vocabulary).encode(),
        _Y_COUNTS: json.dumps(checkpoint.y_counts).encode(),
        **{_GRAPHS[name]: graph.onnx for name, graph in learned.graphs.items()},
    }
    options = dict(learned.options)
    if "tokenizer" in options:
        contents[_TOKENIZER] = options.pop("tokenizer").encode()
    config: dict[str, Any] = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "architecture": checkpoint.architecture,
        "labels": asdict(checkpoint.labels),
        "options": options,
        "provenance": checkpoint.provenance,
        "graphs": {name: graph.weights for name, graph in learned.graphs.items()},
        "crc32": {name: zlib.crc32(content) for name, content in contents.items()},
    }
    config["crc32"][CONFIG] = _checksum_of(config)
    contents[CONFIG] = (json.dumps(config, indent=2) + "\n").encode()
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    if checkpoint.curation:
        write_curation(checkpoint.curation, folder)


def read_checkpoint(folder: PathLike) -> Checkpoint:
    config = _read_config(Path(folder))
    with reading(Path(folder, CONFIG), KeyError, TypeError, ValueError):
        if (version := config["format_version"]) > FORMAT_VERSION:
            raise TaxorelError(
                f"{folder}: has checkpoint format {version}, and this taxorel reads up to "
                f"{FORMAT_VERSION}; upgrade taxorel"
            )
        if config["crc32"][CONFIG] != _checksum_of(config):
            raise TaxorelError(f"{Path(folder, CONFIG)}: damaged or edited (its checksum differs)")
        weights, vocabulary, y_counts = (
            _read_checked(Path(folder, name), config["crc32"][name])
            for name in (_WEIGHTS, _VOCABULARY, _Y_COUNTS)
        )
        options = config["options"]
        if _TOKENIZER in config["crc32"]:
            tokenizer = _read_checked(Path(folder, _TOKENIZER), config["crc32"][_TOKENIZER])
            options["tokenizer"] = tokenizer.decode()
        graphs = {
            name: Graph(_read_checked(Path(folder, file), config["crc32"][file]), needed)
            for name, file in _GRAPHS.items()
            if (needed := config["graphs"].get(name))
        }
        arrays = safetensors.numpy.load(weights)
        learned = with_borrowed(Learned(options, json.loads(vocabulary), arrays, graphs=graphs))
        labels = Labels(**config["labels"])
        return Checkpoint(
            config["architecture"],
            labels,
            learned,
            json.loads(y_counts),
            config["provenance"],
            read_curation(Path(folder)) if config["architecture"] == "transformer" else {},
        )


def is_checkpoint(folder: Path) -> bool:
    try:
        _read_config(folder)
    except TaxorelError:
        return False
    return True


def _read_config(folder: Path) -> dict[str, Any]:
    if not folder.is_dir():
        for earlier in set_aside(folder):
            raise TaxorelError(
                f"{folder}: training was killed while replacing it. Run that command again, or "
                f"take the earlier model from {earlier}"
            )
        raise TaxorelError(f"{folder}: no such checkpoint folder")
    with reading(folder / CONFIG, json.JSONDecodeError):
        config = json.loads((folder / CONFIG).read_text(encoding="utf-8"))
    if not isinstance(config, dict) or config.get("format") != FORMAT:
        raise TaxorelError(f"{folder / CONFIG}: not the config of a taxorel checkpoint")
    return config


def _checksum_of(config: dict[str, Any]) -> int:
    """Of all that decides a score. The provenance is free for notes."""
    decisive = [config[name] for name in ("architecture", "labels", "options", "graphs")]
    return zlib.crc32(json.dumps(decisive, sort_keys=True).encode())


def _read_checked(file: Path, crc32: int) -> bytes:
    with reading(file):
        content = file.read_bytes()
    if zlib.crc32(content) != crc32:
        raise TaxorelError(f"{file}: damaged (its checksum differs from the one in {CONFIG})")
    return content
