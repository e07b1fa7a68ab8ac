"""The ways in which Windows differs, imitated."""

import errno
import io
import os
import platform
import sys
import tempfile
from pathlib import Path

import psutil
import pyarrow as pa
import pytest

from emofast import cli
from emofast.tables import arrow_ipc, read_table, write_table


@pytest.fixture(autouse=True)
def windows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    Path("temp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))
    Path("in.csv").write_text("text\nso happy\nso sad\n")


class ClosedPipe(io.RawIOBase):
    def writable(self):
        return True

    def write(self, data):
        raise OSError(errno.EINVAL, "Invalid argument")


@pytest.mark.parametrize(
    ("stream", "line"),
    [("stdout", "score in.csv"), ("stdout", "info"), ("stderr", "score in.csv -o out.csv")],
)
def test_a_closed_pipe_is_no_failure(monkeypatch, stream, line):
    monkeypatch.setattr(sys, stream, io.TextIOWrapper(ClosedPipe(), write_through=True))
    assert cli.run(line.split()) == 0


def test_elsewhere_the_same_error_is_a_failure(monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(ClosedPipe(), write_through=True))
    assert cli.run(["info"]) == 1


@pytest.mark.parametrize("code", [errno.EINVAL, errno.EPIPE])
def test_a_file_that_was_not_written_is_a_failure(monkeypatch, code):
    def fail(_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "fsync", fail)
    assert cli.run(["score", "in.csv", "-o", "out.csv"]) == 1


@pytest.fixture
def files_in_use_stay(monkeypatch):
    """No file can be deleted while it is open or mapped. The lock's library sees to the lock."""
    if sys.platform != "linux":
        pytest.skip("lists the process's maps as Linux does")
    unlink, process = os.unlink, psutil.Process()

    def unlink_unless_used(path, *, dir_fd=None):
        own = os.stat(path, dir_fd=dir_fd)
        used = [each.path for each in (*process.open_files(), *process.memory_maps())]
        used = [name for name in used if ".emofast-" in name and not name.endswith("lock")]
        if any(os.path.exists(name) and os.path.samestat(own, os.stat(name)) for name in used):
            raise PermissionError(errno.EACCES, "The file is being used", str(path))
        unlink(path, dir_fd=dir_fd)

    monkeypatch.setattr(os, "unlink", unlink_unless_used)


def test_a_temporary_copy_of_a_large_batch_is_deleted(monkeypatch, files_in_use_stay):
    monkeypatch.setattr(arrow_ipc, "_MAPPED_BYTES", 1)
    write_table(table := pa.table({"text": ["so happy", "so sad"]}), "in.arrow.gz")
    assert read_table("in.arrow.gz") == table
    assert not os.listdir("temp")


def test_an_error_in_the_middle_of_a_file_is_the_one_reported(capsys, files_in_use_stay):
    Path("in.csv").write_text(f"id,text\n1,so happy\n2,too,{'long' * 10_000}\n")
    assert cli.run(["score", "in.csv", "-o", "out.csv", "--rejects", "bad.xlsx"]) == 2
    assert "a sheet's cell holds" in capsys.readouterr().err
    assert sorted(os.listdir()) == ["in.csv", "temp"]
