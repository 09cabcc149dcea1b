"""Downloading the public data, from a server on this machine."""

import hashlib
import io
import struct
import subprocess
import sys
import threading
import zipfile
import zlib
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from small_models import EXAMPLES

from taxorel_tf import TaxorelError
from taxorel_tf.datasets.downloading import Download, fetch, select

TRAIN, TEST = b"oak\ttree\tis_a\n" * 100, b"elm\ttree\tis_a\n"


def pinned(path, origin, content):
    return Download(path, origin, hashlib.sha256(content).hexdigest())


def zipped(members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def rarred(members):
    """A RAR 3 archive whose members are stored, and so need no program to unpack."""

    def block(kind, flags, fields):
        header = struct.pack("<BHH", kind, flags, 7 + len(fields)) + fields
        return struct.pack("<H", zlib.crc32(header) & 0xFFFF) + header

    archive = b"Rar!\x1a\x07\x00" + block(0x73, 0, bytes(6))
    for name, data in members.items():
        facts = len(data), len(data), 3, zlib.crc32(data), 0, 20, 0x30, len(name), 0o100644
        archive += block(0x74, 0x8000, struct.pack("<IIBIIBBHI", *facts) + name.encode()) + data
    return archive


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        content = self.server.files.get(self.path[1:])
        if content is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", len(content))
        self.end_headers()
        self.wfile.write(content[: self.server.cut_at])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.files, server.asked, server.cut_at = {"train": TRAIN}, [], None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(file.relative_to(folder)): file.read_bytes() for file in files}


def test_a_file_is_fetched_once_and_again_only_if_it_is_damaged(server, tmp_path, capsys):
    wanted = [pinned("pairs/train.tsv", "train", TRAIN)]
    for _ in range(2):
        fetch(wanted, tmp_path, server.url)
    assert (server.asked, "100%" in capsys.readouterr().err) == (["/train"], True)
    (tmp_path / "pairs/train.tsv").write_bytes(TRAIN[:-1])
    fetch(wanted, tmp_path, server.url)
    assert contents(tmp_path) == {"pairs/train.tsv": TRAIN}


@pytest.mark.parametrize(
    ("files", "cut_at", "message"),
    [
        ({"train": TRAIN}, 140, "was cut off"),
        ({"train": TEST}, None, "checksum is wrong"),
        ({}, None, "could not be downloaded .404"),
    ],
)
def test_a_failed_download_leaves_nothing_and_the_next_run_mends_it(
    server, tmp_path, files, cut_at, message
):
    wanted = [pinned("train.tsv", "train", TRAIN)]
    server.files, server.cut_at = files, cut_at
    with pytest.raises(TaxorelError, match=f"{server.url}/train: .*{message}"):
        fetch(wanted, tmp_path, server.url)
    assert not list(tmp_path.iterdir())
    server.files, server.cut_at = {"train": TRAIN}, None
    fetch(wanted, tmp_path, server.url)
    assert contents(tmp_path) == {"train.tsv": TRAIN}


@pytest.mark.parametrize(("origin", "packed"), [("all.zip", zipped), ("all.rar", rarred)])
def test_the_members_of_an_archive_are_known_by_their_checksums(server, tmp_path, origin, packed):
    wanted = [pinned("a/train.tsv", origin, TRAIN), pinned("a/test.tsv", origin, TEST)]
    for content, message in (
        (packed({"1": TRAIN + b"!"}), "holds no file"),
        (b"<html>", "damaged"),
    ):
        server.files[origin] = content
        with pytest.raises(TaxorelError, match=message):
            fetch(wanted, tmp_path, server.url)
    assert not contents(tmp_path)
    server.files[origin] = packed({"x/1": TEST, "x/2": TRAIN, "README": b"other"})
    fetch(wanted, tmp_path, server.url)
    assert contents(tmp_path) == {"a/train.tsv": TRAIN, "a/test.tsv": TEST}
    assert len(server.asked) == 3


def test_a_wheel_gives_the_folder_of_its_pipeline(server, tmp_path):
    members = {"en/en-3.8.0/config.cfg": "", "en/en-3.8.0/vocab/vectors": "1", "en/meta.json": ""}
    server.files["en.whl"] = wheel = zipped(members)
    for _ in range(2):
        fetch([pinned("en", "en.whl", wheel)], tmp_path, server.url)
    assert contents(tmp_path) == {"en/config.cfg": b"", "en/vocab/vectors": b"1"}
    assert len(server.asked) == 1


def test_a_folder_names_the_files_under_it():
    downloads = [Download(path, "", "") for path in ("pairs/bless/val.tsv", "pairs/blessed.tsv")]
    assert select(downloads, ["pairs/bless"]) == downloads[:1]
    with pytest.raises(TaxorelError, match="corpus: cannot be downloaded"):
        select(downloads, ["corpus"])


def test_the_script_asks_the_base_url_for_a_pinned_commit(server, tmp_path):
    script = EXAMPLES.parent / "data_prep/download.py"
    command = [sys.executable, script, f"--output={tmp_path}", f"--base_url={server.url}"]
    done = subprocess.run([*command, "pairs/khn"], capture_output=True, text=True)
    assert server.asked == ["/vered1986/LexNET/raw/4beb38119bd7/datasets/K%26H%2BN/train.tsv"]
    assert (done.returncode, "404" in done.stderr.splitlines()[-1]) == (2, True)
