"""A run loses no file: not an input, and not an earlier output."""

import errno
import fcntl
import os
import shutil
from pathlib import Path

import pyarrow as pa
import pytest

from emofast import cli
from emofast.batch import pieces
from emofast.batch.request import Request
from emofast.batch.run import score_files
from emofast.errors import InputError
from emofast.tables import arrow_ipc, formats, write_table


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pieces, "PIECE_ROWS", 50)
    Path("d/sub").mkdir(parents=True)
    for name in ("d/jan.csv", "d/feb.csv", "d/sub/jan.csv"):
        Path(name).write_text("text,label\nso happy,joy\nso sad,sadness\n")
    Path("jan.csv").write_text("word,emotion\nsick,joy\n")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "line",
    [
        "score d -o d/feb.csv",
        "score d/*.csv -o d/feb.csv",
        "score d -o link.csv",
        "score d -o d/sub/",
        "score d -o out.csv --rejects d/feb.csv",
        "score d -o out.csv --summary d/feb.csv",
        "score d -o jan.csv --corrections jan.csv",
        "score d/jan.csv -o ./ --corrections jan.csv",
        "fit d -o d/feb.csv",
        "fit d/jan.csv -o d/sub/jan.csv --lexicon d/sub",
        "evaluate d --label label --report d/feb.csv",
    ],
)
def test_nothing_that_is_read_is_written(line, capsys):
    os.link("d/feb.csv", "link.csv")
    before = contents()
    assert cli.run(line.split()) == 2
    assert "both input and output" in capsys.readouterr().err
    assert contents() == before


@pytest.mark.parametrize("change", ["cut", "rewritten"])
@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet", "a.arrow"])
def test_an_input_that_changes_meanwhile_spares_the_earlier_output(name, change, monkeypatch):
    monkeypatch.setattr(formats, "BLOCK_BYTES", 2000)
    write_table(pa.table({"text": [f"so happy {number}" for number in range(2000)]}), name)
    Path("out.csv").write_text("earlier")
    status = os.stat(name)

    def meddle(share, rows):
        if change == "cut":
            os.truncate(name, status.st_size // 2)
        else:
            with open(name, "r+b") as file:
                file.write(Path(name).read_bytes().replace(b"happy", b"angry"))
            os.utime(name, ns=(status.st_atime_ns, status.st_mtime_ns))

    with pytest.raises(InputError, match=name):
        score_files(Request((name,), Path("out.csv")), on_progress=meddle)
    assert Path("out.csv").read_text() == "earlier"


def test_a_large_arrow_batch_gives_the_same_rows_when_it_is_mapped(monkeypatch):
    monkeypatch.setattr(formats, "BLOCK_BYTES", 2000)
    write_table(pa.table({"text": [f"so happy {number}" for number in range(500)]}), "a.arrow")
    score_files(Request(("a.arrow",), Path("read.csv")))
    monkeypatch.setattr(arrow_ipc, "_MAPPED_BYTES", 1)
    score_files(Request(("a.arrow",), Path("mapped.csv")))
    assert Path("mapped.csv").read_text() == Path("read.csv").read_text()


@pytest.mark.filterwarnings("ignore:flock not supported")
@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOSYS])
def test_a_second_run_is_refused_where_the_system_has_no_locks(monkeypatch, code):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    def intrude(share, rows):
        with pytest.raises(InputError, match="Another run"):
            score_files(request)

    monkeypatch.setattr(fcntl, "flock", fail)
    request = Request(("d/jan.csv",), Path("out.csv"))
    assert score_files(request, on_progress=intrude).total.rows == 2
    assert not list(Path().glob(".*"))


@pytest.mark.parametrize("is_full", [False, True])
def test_a_folder_on_another_disk_gets_all_outputs_or_none(monkeypatch, is_full):
    def fail(code):
        def call(*_):
            raise OSError(code, os.strerror(code))

        return call

    monkeypatch.setattr(os, "link", fail(errno.EXDEV))
    if is_full:
        monkeypatch.setattr(shutil, "copyfile", fail(errno.ENOSPC))
    assert cli.run(["score", "d", "-o", "out/"]) == is_full
    assert len(list(Path("out").rglob("*.csv"))) == (0 if is_full else 3)
