"""A file as it was at a git revision."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from taxorel_tf.errors import TaxorelError
from taxorel_tf.storage import PathLike


@contextmanager
def file_at(revision: str, path: PathLike) -> Iterator[Path | None]:
    """A temporary copy of `path` at `revision`, or None if the file was added since.

    A file that git sees as renamed is followed. `revision` may also be git's "REVISION:PATH".
    """
    path = Path(path).resolve()

    def git(*arguments: str) -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(["git", *arguments], cwd=path.parent, capture_output=True)
        except FileNotFoundError:
            raise TaxorelError(f"{revision}: no such file, and git is not installed") from None

    def output(*arguments: str) -> bytes:
        done = git(*arguments)
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
            is_shallow = git("rev-parse", "--is-shallow-repository").stdout.strip() == b"true"
            raise TaxorelError(
                f"{revision}: neither a file nor a git revision of {path.name} (git: {cause})"
                + "; a shallow clone must fetch the revision first" * is_shallow
            )
        return done.stdout

    name, _, inside = revision.partition(":")
    verify = "rev-parse", "--verify", "--end-of-options"
    commit = output(*verify, f"{name}^{{commit}}").decode().strip()
    if not inside:
        inside = output("rev-parse", "--show-prefix").decode().rstrip("\n") + path.name
        if git(*verify, f"{commit}:{inside}").returncode:
            listed = output("diff", "-M", "--diff-filter=R", "--name-status", "-z", commit, "--")
            fields = listed.decode(errors="surrogateescape").split("\0")
            inside = dict(zip(fields[2::3], fields[1::3], strict=True)).get(inside, "")
    if not inside:
        yield None
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, Path(inside).name)
        # With filters, so that a file in Git LFS comes as its content.
        copy.write_bytes(output("cat-file", "--filters", f"{commit}:{inside}"))
        try:
            yield copy
        except TaxorelError as error:
            raise TaxorelError(str(error).replace(str(copy), f"{name}:{inside}")) from error
