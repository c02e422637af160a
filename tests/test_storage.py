import os

import pytest

from edge.storage import remove_unfinished, write_atomically


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError("full")

    path = tmp_path / "new" / "file"
    write_atomically(path, b"old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="full"):
        write_atomically(path, b"new")
    assert (list(path.parent.iterdir()), path.read_bytes(), path.stat().st_mode & 0o777) == ([path], b"old", 0o600)


def test_leftovers_are_removed(tmp_path):
    for name in ("file", ".file.x.unfinished"):
        (tmp_path / name).touch()
    remove_unfinished(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["file"]
