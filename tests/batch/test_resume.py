import json
import os
import random
import resource
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

from emofast.batch import pieces
from emofast.batch.request import Request
from emofast.batch.run import score_files
from emofast.errors import InputError
from emofast.findings.breakdown import Question
from emofast.tables import read_table

ROWS = 20_000
PIECE_ROWS = 100
SCRIPT = f"""
import signal, emofast.batch.pieces, emofast.cli
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job's children ignore it
emofast.batch.pieces.PIECE_ROWS = {PIECE_ROWS}
emofast.cli.main()
"""
TEXTS = ["so happy", '"furious,\nreally"', "", "=SUM(A1)", "terrified and sad", "too,many"]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pieces, "PIECE_ROWS", PIECE_ROWS)


def make_input(path, rows):
    Path(path).parent.mkdir(exist_ok=True)
    lines = (f"{number},{TEXTS[number % len(TEXTS)]}\n" for number in range(rows))
    Path(path).write_text("id,text\n" + "".join(lines))


def request(output, source="in.csv", **options):
    return Request((source,), Path(output), rejects=Path("bad.csv"), resume=True, **options)


def command(output):
    flags = f"score in.csv -o {output} --rejects bad.csv --summary s.json --resume"
    return [sys.executable, "-c", SCRIPT, *flags.split()]


def break_off(asked, rows):
    def interrupt(share, done):
        if done >= rows:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        score_files(asked, on_progress=interrupt)


def spooled(output):
    try:
        return json.loads(Path(f".{output}.emofast-partial/manifest.json").read_text())["state"]
    except FileNotFoundError:
        return {"part_bytes": 0}


def finishes_like_an_unbroken_run(output):
    resumed = score_files(request(output))
    rejected = Path("bad.csv").read_text()
    whole = score_files(request(f"whole-{output}"))
    assert read_table(output).equals(read_table(f"whole-{output}"))
    assert rejected == Path("bad.csv").read_text()
    assert (replace(resumed, resumed_rows=0), resumed.resumed_rows > 0) == (whole, True)
    assert not list(Path().glob(".*"))


@pytest.mark.parametrize("output", ["out.csv.gz", "out.parquet"])
def test_a_run_killed_at_random_moments_resumes(output):
    make_input("in.csv", 3 * ROWS)
    Path(output).write_text("earlier")
    moments = random.Random(output)
    for kill in (signal.SIGKILL, signal.SIGINT, signal.SIGKILL):
        before = spooled(output)["part_bytes"]
        with subprocess.Popen(command(output), stderr=subprocess.PIPE) as process:
            while spooled(output)["part_bytes"] <= before and process.poll() is None:
                time.sleep(0.002)
            time.sleep(moments.uniform(0, 0.02))
            process.send_signal(kill)
            assert b"Traceback" not in process.communicate()[1]
        assert process.returncode in (-signal.SIGKILL, 130)
        assert Path(output).read_text() == "earlier"
    finishes_like_an_unbroken_run(output)


@pytest.mark.parametrize("output", ["out.csv", "out.parquet"])
def test_a_run_that_runs_out_of_room_resumes(output):
    make_input("in.csv", ROWS)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    done = subprocess.run(command(output), preexec_fn=limit, capture_output=True, text=True)
    assert (done.returncode, Path(output).exists()) == (1, False)
    assert "--resume" in done.stderr
    assert "Traceback" not in done.stderr
    finishes_like_an_unbroken_run(output)


@pytest.mark.parametrize("output", ["out.jsonl", "out.arrow", "out.xlsx"])
def test_every_kind_of_output_resumes(output):
    make_input("in.csv", 400)
    break_off(request(output), 200)
    finishes_like_an_unbroken_run(output)


def test_a_mirrored_folder_resumes_with_its_report_figures():
    for name in "abc":
        make_input(f"in/{name}.csv", 300)
    options = {"mirror": True, "question": Question(("id",))}
    break_off(request("out", "in", **options), 300)
    assert not list(Path("out").glob("*.csv"))
    reports = []
    resumed = score_files(request("out", "in", **options), report=reports.append)
    assert resumed.resumed_rows == 350
    whole = score_files(request("whole", "in", **options), report=reports.append)
    assert replace(resumed, resumed_rows=0) == whole
    after_break, unbroken = (report.findings for report in reports)
    assert after_break.breakdown.table()["rows"].sum() == whole.total.rows
    assert after_break.breakdown.table().equals(unbroken.breakdown.table())
    assert after_break.sample.equals(unbroken.sample)
    assert read_table("out").equals(read_table("whole"))


@pytest.mark.parametrize("what", ["the input", "the options", "the model"])
def test_a_change_is_refused_and_the_parts_are_kept(what):
    make_input("in.csv", 400)
    asked = request("out.csv")
    break_off(asked, 200)
    if what == "the input":
        status = os.stat("in.csv")
        Path("in.csv").write_text(Path("in.csv").read_text().replace("happy", "angry"))
        os.utime("in.csv", ns=(status.st_atime_ns, status.st_mtime_ns))
    elif what == "the options":
        asked = replace(asked, verbatim=True)
    else:
        Path("words.csv").write_text("word,emotion\nhappy,anger\n")
        asked = replace(asked, corrections=Path("words.csv"))
    with pytest.raises(InputError, match=f"{what} changed"):
        score_files(asked)
    assert spooled("out.csv")["part_bytes"] > 0
    assert score_files(replace(asked, resume=False)).resumed_rows == 0


def test_a_second_run_on_the_same_output_is_refused():
    make_input("in.csv", 50)

    def intrude(share, rows):
        with pytest.raises(InputError, match="Another run"):
            score_files(request("out.csv"))

    assert score_files(request("out.csv"), on_progress=intrude).total.rows == 42
