"""The folder in which a run works, `<checkpoint>.partial`, until it is renamed into place."""

import hashlib
import json
import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from filelock import FileLock, Timeout

from taxorel_tf.checkpoint import CHECKPOINT_FILES, LOGS, is_checkpoint
from taxorel_tf.errors import TaxorelError, writing
from taxorel_tf.formats.vectors import WordVectors
from taxorel_tf.models import ARCHITECTURES
from taxorel_tf.models.interface import Examples
from taxorel_tf.models.settings import Settings
from taxorel_tf.storage import move_into_place

# Holds what only an unfinished run needs, and marks the folder as taxorel's own.
RESUME = "resume"


def check_target(checkpoint: Path) -> None:
    """Raise unless replacing `checkpoint` would lose nothing but an earlier model."""
    if not checkpoint.exists() or (checkpoint.is_dir() and not any(checkpoint.iterdir())):
        return
    if not is_checkpoint(checkpoint):
        raise TaxorelError(f"{checkpoint}: exists and is not a checkpoint, so it is not replaced")
    for entry in sorted(checkpoint.iterdir()):
        if entry.name not in (*CHECKPOINT_FILES, LOGS, RESUME, ".DS_Store"):
            raise TaxorelError(f"{entry}: would be lost with the old checkpoint; move it away")


def fingerprint(
    settings: Settings, examples: Sequence[Examples], vectors: WordVectors | None, *more: object
) -> str:
    """Equal for two runs exactly if one may go on from where the other stopped."""
    architecture = ARCHITECTURES.get(settings.architecture)
    if not (architecture and architecture.has_backbone):  # whose rate falls to the last epoch
        settings = replace(settings, epochs=None)
    digest = hashlib.sha256(json.dumps([asdict(settings), more]).encode())
    for pairs, targets in examples:
        digest.update(json.dumps(pairs.entries).encode())
        for array in (pairs.x, pairs.y, targets):
            digest.update(array.tobytes())
    if vectors is not None:
        digest.update(vectors.matrix.data)
    return digest.hexdigest()


@contextmanager
def workspace(checkpoint: Path, identity: str) -> Iterator[Path]:
    """Yield the working folder, kept from an unfinished run of the same `identity` or made anew.

    It replaces `checkpoint` if the block succeeds, and stays for the next attempt if not.
    """
    target = checkpoint.resolve()
    folder = target.with_name(f"{target.name}.partial")
    if folder.exists() and not (folder / RESUME).is_dir():
        raise TaxorelError(f"{folder}: is not an unfinished run, but has its name; move it away")
    with writing(folder):
        with _locked(folder, checkpoint):
            _start_afresh_unless(folder, identity)
            try:
                yield folder
            except BaseException:
                if not any((folder / RESUME).glob("*.safetensors")):  # nothing to resume from
                    shutil.rmtree(folder)
                raise
            check_target(checkpoint)
            move_into_place(folder, target)
        shutil.rmtree(target / RESUME)


@contextmanager
def _locked(folder: Path, checkpoint: Path) -> Iterator[None]:
    (folder / RESUME).mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / RESUME / "lock", timeout=0):
            yield
    except Timeout:
        raise TaxorelError(f"{checkpoint}: another run is training this checkpoint") from None


def _start_afresh_unless(folder: Path, identity: str) -> None:
    marker = folder / RESUME / identity
    if marker.exists():
        return
    for state in (folder / RESUME).glob("*.safetensors"):
        logging.getLogger(__name__).info("Starting afresh: %s had other data or settings", folder)
        state.unlink()
    for other in (folder / RESUME).glob("?" * len(identity)):
        other.unlink()
    shutil.rmtree(folder / LOGS, ignore_errors=True)
    marker.touch()
