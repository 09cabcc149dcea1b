"""Fetching public data from pinned origins. A file is in place only once its checksum is right."""

import hashlib
import logging
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pooch
import rarfile
import requests

from taxorel_tf.errors import TaxorelError, reading, writing
from taxorel_tf.storage import replacing

_ARCHIVES = {".zip": zipfile.ZipFile, ".rar": rarfile.RarFile}
_MAX_MEMBER_BYTES = 2**28


class Download(NamedTuple):
    """`path` is inside the data folder, and `origin` is under the base URL.

    If the origin is an archive, the file is the member that has the checksum, whatever its name.
    If it is the wheel of a spaCy pipeline, the checksum is the wheel's and `path` is a folder.
    """

    path: str
    origin: str
    sha256: str


def select(downloads: Sequence[Download], paths: Iterable[str]) -> list[Download]:
    """The downloads at or under each of `paths`."""
    selected = []
    for path in paths:
        found = [one for one in downloads if PurePosixPath(one.path).is_relative_to(path)]
        if not found:
            raise TaxorelError(f"{path}: cannot be downloaded; see docs/experiments.md")
        selected += found
    return selected


def fetch(downloads: Iterable[Download], folder: Path, base_url: str) -> None:
    """Download into `folder` whatever is not there yet, or is there with another checksum."""
    pooch.get_logger().setLevel(logging.WARNING)
    by_origin = defaultdict(list)
    for download in downloads:
        if not _is_in_place(download, folder):
            by_origin[download.origin].append(download)
    for origin, wanted in by_origin.items():
        url, suffix = f"{base_url.rstrip('/')}/{origin}", PurePosixPath(origin).suffix
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(prefix=".download-", dir=folder) as scratch:
                file = _retrieve(url, None if suffix in _ARCHIVES else wanted[0].sha256, scratch)
                if suffix in _ARCHIVES:
                    _take_members(file, url, wanted, folder)
                elif suffix == ".whl":
                    _take_pipeline(file, folder / wanted[0].path)
                else:
                    _write(file.read_bytes(), folder / wanted[0].path)


def _is_in_place(download: Download, folder: Path) -> bool:
    path = folder / download.path
    return path.is_dir() or (path.is_file() and pooch.file_hash(str(path)) == download.sha256)


def _retrieve(url: str, sha256: str | None, scratch: str) -> Path:
    logging.getLogger(__name__).info("Downloading %s", url)
    downloader = pooch.HTTPDownloader(progressbar=True, chunk_size=2**16)
    try:
        return Path(pooch.retrieve(url, sha256, path=scratch, downloader=downloader))
    except requests.exceptions.ChunkedEncodingError as error:
        raise TaxorelError(f"{url}: the download was cut off; run the command again") from error
    except requests.RequestException as error:
        raise TaxorelError(f"{url}: could not be downloaded ({error})") from error
    except ValueError as error:
        raise TaxorelError(f"{url}: its checksum is wrong, so it was not kept") from error


def _take_members(file: Path, url: str, wanted: Sequence[Download], folder: Path) -> None:
    missing = {download.sha256: download.path for download in wanted}
    with reading(url, zipfile.BadZipFile, rarfile.Error), _ARCHIVES[file.suffix](file) as archive:
        for member in archive.infolist():
            if member.is_dir() or member.file_size > _MAX_MEMBER_BYTES:
                continue
            try:
                content = archive.read(member)
            except rarfile.RarCannotExec as error:
                raise TaxorelError(f"{url}: install unrar, unar or bsdtar to unpack it") from error
            if path := missing.pop(hashlib.sha256(content).hexdigest(), None):
                _write(content, folder / path)
    if missing:
        raise TaxorelError(f"{url}: holds no file with the checksum of {min(missing.values())}")


def _take_pipeline(wheel: Path, target: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(wheel.parent)
    (config,) = wheel.parent.glob("*/*/config.cfg")
    with replacing(target) as draft:
        config.parent.rename(draft)


def _write(content: bytes, target: Path) -> None:
    with replacing(target) as draft:
        draft.write_bytes(content)
