"""Writing that is all or nothing: work under another name, then rename into place."""

import os
import shutil
import stat
import tempfile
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
    with writing(target):
        resolved = _resolved(target)
        draft = resolved.with_name(draft_name(resolved.name))
        resolved.parent.mkdir(parents=True, exist_ok=True)
        _clear_abandoned_drafts(resolved)
        try:
            if resolved.is_file():
                draft.touch(0o600)  # the file that it replaces may be private
            yield draft
            move_into_place(draft, resolved)
        finally:
            _remove(draft)


def move_into_place(draft: Path, target: Path) -> None:
    """Rename `draft` to `target`, whose permissions it takes.

    An earlier folder there is deleted only once that is done.
    """
    for file in [draft, *draft.rglob("*")]:
        if file.is_file():
            with file.open("rb+") as stream:
                os.fsync(stream.fileno())
    if target.exists() and target.is_dir() == draft.is_dir():
        # Only root may give a file away, and Windows has no owners of this kind.
        with suppress(OSError, AttributeError):
            os.chown(draft, -1, target.stat().st_gid)
            os.chown(draft, target.stat().st_uid, -1)
        shutil.copymode(target, draft)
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
    """Raise if `output`, a file or folder, would replace one of `inputs` or cannot be written."""
    with writing(output):
        resolved = _resolved(output)
    for source in inputs:
        if source is not None and Path(os.path.realpath(source)).is_relative_to(resolved):
            raise TaxorelError(f"{output}: writing here would replace the input {source}")
    check_writable(output)


def check_writable(output: PathLike) -> None:
    """Raise, before any work is done and with nothing left behind, if `output` cannot be made."""
    with writing(output):
        resolved = _resolved(output)
        if resolved.exists() and not os.access(resolved, os.W_OK):
            raise TaxorelError(f"{output}: cannot write: it is read-only")
        folder = next(filter(Path.exists, resolved.parents), resolved)
        # With a name as long as the draft's will be.
        tempfile.NamedTemporaryFile(
            prefix=".draft-", suffix=f"-{resolved.name}", dir=folder
        ).close()


def _resolved(output: PathLike) -> Path:
    """`output` with its symbolic links followed. A loop of them is an OSError on every Python."""
    resolved = Path(os.path.realpath(output))
    with suppress(FileNotFoundError):
        mode = resolved.stat().st_mode
        if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
            raise TaxorelError(f"{output}: cannot write: it is a device or a pipe, and not a file")
    return resolved


def _mark() -> str:
    return uuid.uuid4().hex[: len(_ANY_MARK)]


def _clear_abandoned_drafts(target: Path) -> None:
    """Those of killed runs. A younger one may still be being written."""
    for draft in target.parent.glob(f".draft-{_ANY_MARK}-{escape(target.name)}"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                _remove(draft)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    elif path.exists():
        path.unlink()
