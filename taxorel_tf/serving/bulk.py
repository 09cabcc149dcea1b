"""An Apache Beam pipeline that scores many files of pairs, a file at a time on each worker.

A file is the unit of work because its header, quoting and row order belong to it as a whole.
"""

import json
import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import NamedTuple

import apache_beam as beam
from apache_beam.io.filesystem import BeamIOError, CompressionTypes
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions
from apache_beam.utils.shared import Shared

from taxorel_tf.errors import TaxorelError, reading, writing
from taxorel_tf.formats.limits import MAX_EXPANSION, expansion_limit
from taxorel_tf.formats.outputs import write_chunks
from taxorel_tf.formats.packed import UNPACKERS
from taxorel_tf.formats.pairs import PAIRS
from taxorel_tf.formats.pipes import copy_capped
from taxorel_tf.formats.rows import BadRow
from taxorel_tf.formats.tables import read_chunks
from taxorel_tf.scoring import Model
from taxorel_tf.storage import draft_name

DEAD_LETTERS = "dead-letters.jsonl"
_LOCAL_RUNNER = "FnApiRunner"


class Summary(NamedTuple):
    """Of all `files`, the `bad_files` could not be read at all; `bad_rows` are of the others."""

    files: int
    bad_files: int
    bad_rows: int
    dead_letters: str


class _Job(NamedTuple):
    source: str
    size: int
    target: str


def score_files(
    pattern: str,
    folder: str,
    *,
    load_model: Callable[[], Model] = Model,
    extension: str = "tsv",
    beam_flags: Sequence[str] = (),
) -> Summary:
    """Write into `folder` the predictions for each file that matches, and the dead letters.

    `load_model` is pickled, and called once in each worker process.
    """
    with reading(pattern, BeamIOError, ValueError):
        jobs = _jobs(pattern, folder, extension)
    dead_letters = FileSystems.join(folder, DEAD_LETTERS)
    options = PipelineOptions(list(beam_flags))
    # Beam's default would first try to download another runner.
    chosen = options.view_as(StandardOptions)
    chosen.runner = chosen.runner or _LOCAL_RUNNER
    if chosen.runner == _LOCAL_RUNNER:
        load_model()  # so that a mistyped path is one line, and not a traceback from each worker
    with writing(folder), _faults_of_workers(), beam.Pipeline(options=options) as pipeline:
        _ = (
            pipeline
            | beam.Create(jobs)
            | beam.ParDo(_ScoreFile(load_model))
            | beam.io.WriteToText(dead_letters, shard_name_template="")
        )
    with closing(FileSystems.open(dead_letters)) as stream:
        is_file = Counter(json.loads(line)["row"] is None for line in iter(stream.readline, b""))
    return Summary(len(jobs), is_file[True], is_file[False], dead_letters)


@contextmanager
def _faults_of_workers() -> Iterator[None]:
    """Beam adds a step's name to a worker's exception, or sends only the traceback's text."""
    try:
        yield
    except (RuntimeError, TaxorelError) as error:
        text = f"{type(error).__name__}: {error}"
        if fault := re.search(r"TaxorelError: (.+?)(?: \[while running.*)?$", text, re.M):
            raise TaxorelError(fault[1]) from error
        if fault := re.search(r"\[Errno \d+\] ([^:\n]+).*\[while running 'WriteToText", text):
            raise OSError(fault[1]) from error
        raise


def _jobs(pattern: str, folder: str, extension: str) -> list[_Job]:
    sizes = {
        file.path: file.size_in_bytes for file in FileSystems.match([pattern])[0].metadata_list
    }
    if not sizes:
        raise TaxorelError(f"{pattern}: no file matches")
    if any(Path(source).resolve().is_relative_to(Path(folder).resolve()) for source in sizes):
        raise TaxorelError(f"{folder}: holds some of the inputs; give the output its own folder")
    jobs: dict[str, _Job] = {}
    for source, size in sorted(sizes.items()):
        name = f"{_unpacked_name(source).stem}.predictions.{extension}"
        if name in jobs:
            raise TaxorelError(
                f"{source}: its predictions would replace those of {jobs[name].source}"
            )
        jobs[name] = _Job(source, size, FileSystems.join(folder, name))
    return list(jobs.values())


def _unpacked_name(source: str) -> PurePath:
    name = PurePath(FileSystems.split(source)[1])
    return name.with_suffix("") if name.suffix in UNPACKERS else name


class _ScoreFile(beam.DoFn):
    """Writes a file's predictions, and emits its dead letters. A retry writes the same again."""

    def __init__(self, load_model: Callable[[], Model]) -> None:
        self._load_model, self._shared = load_model, Shared()

    def setup(self) -> None:
        def load() -> Model:
            model = self._load_model()
            _ = model.classifier  # now, before a worker's threads race to build it
            return model

        self._model = self._shared.acquire(load)

    def process(self, job: _Job) -> Iterator[str]:
        source, size, target = job
        with writing(target), TemporaryDirectory() as scratch:
            pairs = Path(scratch, _unpacked_name(source))
            # Checked apart from scoring, so that a fault of the model's fails the job.
            bad_rows: list[BadRow] = []
            try:
                _fetch(source, size, pairs)
                for _ in read_chunks(pairs, PAIRS, bad_rows.append):
                    yield from (_dead_letter(source, *row) for row in bad_rows)
                    bad_rows.clear()
            except TaxorelError as error:
                yield _dead_letter(source, None, [], str(error).replace(str(pairs), source))
                return
            chunks = read_chunks(pairs, PAIRS, lambda row: None)
            predictions = Path(scratch, FileSystems.split(target)[1])
            write_chunks(self._model.predict_chunks(chunks), predictions)
            _upload(predictions, target)


def _dead_letter(source: str, row: int | None, cells: list[str], reason: str) -> str:
    letter = {"file": source, "row": row, "reason": reason, "cells": cells}
    return json.dumps(letter, ensure_ascii=False)


def _fetch(source: str, size: int, file: Path) -> None:
    """Copy `source` to `file`, unpacked. Beam's own unpacking misses a file that is cut short."""
    unpacked = UNPACKERS.get(PurePath(source).suffix, nullcontext)
    with reading(source):
        stream = FileSystems.open(source, compression_type=CompressionTypes.UNCOMPRESSED)
    too_large = f"{source}: unpacks to over {MAX_EXPANSION} times its size"
    with closing(stream), unpacked(stream) as text, file.open("wb") as copy:
        # Only the reads are wrapped, since a full disk is no fault of the file's.
        copy_capped(reading(source)(text.read), copy, expansion_limit(size), too_large)


def _upload(file: Path, target: str) -> None:
    folder, name = FileSystems.split(target)
    draft = FileSystems.join(folder, draft_name(name))
    try:
        with file.open("rb") as stream, closing(FileSystems.create(draft)) as copy:
            shutil.copyfileobj(stream, copy)
        FileSystems.rename([draft], [target])
    except OSError:
        with suppress(OSError):
            FileSystems.delete([draft])
        raise
