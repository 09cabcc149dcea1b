"""Writing that is all or nothing: work under another name, then rename into place."""

import os
import shutil
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from glob import escape
from pathlib import Path

import platformdirs

from taxorel_tf.errors import TaxorelError, writing

PathLike = str | os.PathLike[str]

_ABANDONED_SECONDS = 7 * 24 * 3600
_ANY_MARK = "?" * 8


def cache_folder() -> Path:
    """Where data that can be rebuilt is kept: $TAXOREL_CACHE, or the user's cache folder."""
    return Path(os.environ.get("TAXOREL_CACHE") or platformdirs.user_cache_dir("taxorel"))


def draft_name(name: str) -> str:
    """A hidden, unused name that ends as `name` does, for writers that go by the extension."""
    return f".draft-{_mark()}-{name}"


@contextmanager
def replacing(target: PathLike) -> Iterator[Path]:
    """Yield a draft's path. A file or folder made there replaces `target` if the block succeeds."""
    place = Path(target).resolve()
    draft = place.with_name(draft_name(place.name))
    with writing(target):
        place.parent.mkdir(parents=True, exist_ok=True)
        _clear_abandoned_drafts(place)
        try:
            yield draft
            move_into_place(draft, place)
        finally:
            _remove(draft)


def move_into_place(draft: Path, target: Path) -> None:
    """Rename `draft` to `target`; an earlier folder there is deleted only once that is done."""
    for file in [draft, *draft.rglob("*")]:
        if file.is_file():
            with file.open("rb+") as stream:
                os.fsync(stream.fileno())
    if not (draft.is_dir() and target.is_dir()):
        draft.replace(target)
        return
    earlier = target.with_name(f"{target.name}.earlier-{_mark()}")
    target.rename(earlier)
    try:
        draft.rename(target)
    except BaseException:
        earlier.rename(target)
        raise
    _remove(earlier)


def set_aside(target: Path) -> list[Path]:
    """Where a folder stands if its process was killed between `move_into_place`'s two renames."""
    return sorted(target.parent.glob(f"{escape(target.name)}.earlier-{_ANY_MARK}"))


def refuse_to_overwrite(output: PathLike, inputs: Iterable[PathLike | None]) -> None:
    """Raise if writing `output`, a file or folder, would replace one of `inputs`."""
    place = Path(output).resolve()
    for source in inputs:
        if source is not None and Path(source).resolve().is_relative_to(place):
            raise TaxorelError(f"{output}: writing here would replace the input {source}")


def _mark() -> str:
    return uuid.uuid4().hex[: len(_ANY_MARK)]


def _clear_abandoned_drafts(place: Path) -> None:
    """Those of killed runs. A younger one may still be being written."""
    for draft in place.parent.glob(f".draft-{_ANY_MARK}-{escape(place.name)}"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                _remove(draft)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    elif path.exists():
        path.unlink()
