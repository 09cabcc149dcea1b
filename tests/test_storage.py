"""Outputs: refused before the work if they cannot be written, and replaced as they were kept."""

import os
import stat

import pytest

from taxorel_tf import TaxorelError
from taxorel_tf.formats.outputs import check_output
from taxorel_tf.storage import refuse_to_overwrite, replacing


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_permissions_and_its_draft_is_private(tmp_path, mode):
    target = tmp_path / "findings.tsv"
    target.write_text("earlier")
    target.chmod(mode)
    with replacing(target) as draft:
        draft.write_text("later")
        assert stat.S_IMODE(draft.stat().st_mode) == 0o600
    assert (target.read_text(), stat.S_IMODE(target.stat().st_mode)) == ("later", mode)


def test_a_replaced_folder_keeps_its_permissions(tmp_path):
    (target := tmp_path / "model").mkdir(0o700)
    with replacing(target) as draft:
        draft.mkdir()
    assert stat.S_IMODE(target.stat().st_mode) == 0o700


@pytest.mark.parametrize(
    "name",
    ["file/out.tsv", "folder.tsv", "loop.tsv", "loop.tsv/out.tsv", "pipe.tsv", "x" * 245 + ".tsv"],
    ids=lambda name: name[:20],
)
def test_an_output_that_cannot_be_written_is_refused_at_once(tmp_path, name):
    (tmp_path / "file").touch()
    (tmp_path / "folder.tsv").mkdir()
    (tmp_path / "loop.tsv").symlink_to("loop.tsv")
    os.mkfifo(tmp_path / "pipe.tsv")
    with pytest.raises(TaxorelError, match="cannot write"):
        check_output(tmp_path / name)


def test_the_check_leaves_nothing_and_passes_over_an_input_that_loops(tmp_path):
    (loop := tmp_path / "loop.tsv").symlink_to("loop.tsv")
    refuse_to_overwrite(tmp_path / "new" / "out.tsv", [loop])
    assert list(tmp_path.iterdir()) == [loop]
