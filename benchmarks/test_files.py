"""File to file: speed against pyarrow's bare reading and writing, start-up, and peak memory.

EMOFAST_BENCHMARK_GB sets the sizes at which memory is measured, such as ``1,10``. The input, the
spool and the output need up to six times that on disk.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

import emofast
from emofast import cli

SIZES = [float(size) for size in os.environ.get("EMOFAST_BENCHMARK_GB", "0.2").split(",")]
COMMAND = [sys.executable, "-c", "from emofast.cli import main; main()", "score", "--quiet"]
# A child's peak starts at its parent's size, so a small process stands between.
PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)
MULTILINE = pyarrow.csv.ParseOptions(newlines_in_values=True)
READ = {"csv": lambda path: pyarrow.csv.read_csv(path, None, MULTILINE), "parquet": pq.read_table}
WRITER = {"csv": pyarrow.csv.CSVWriter, "parquet": pq.ParquetWriter}


@pytest.fixture(scope="module")
def table(paragraphs):
    return pa.table({"id": range(len(paragraphs)), "text": paragraphs})


def write(table, path, copies=1):
    with WRITER[path.suffix[1:]](path, table.schema) as writer:
        for _ in range(copies):
            writer.write_table(table)


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_file_to_file(race, table, tmp_path, format):
    source, ours, theirs = (tmp_path / f"{name}.{format}" for name in ("in", "ours", "theirs"))
    table = pa.concat_tables([table] * 4)
    write(table, source)
    scored = emofast.score_frame(table)

    def read_and_write():
        READ[format](source)
        write(scored, theirs)

    status, _ = race(
        f"score {len(table):,} rows, {format} to {format}",
        lambda: cli.run(["score", str(source), "-o", str(ours), "--quiet"]),
        {"pyarrow, reading and writing only": read_and_write},
        target=0.5,
    )
    assert status == 0
    assert READ[format](ours)["matched"].equals(READ[format](theirs)["matched"])


def test_a_small_file(figure, tmp_path):
    lines = (Path(__file__).parents[1] / "examples" / "messages.csv").read_bytes().splitlines(True)
    (tmp_path / "in.csv").write_bytes(b"".join(lines[:10]))
    seconds = []
    for _ in range(5):
        start = time.perf_counter()
        subprocess.run([*COMMAND[:-1], "in.csv", "-o", "out.csv"], cwd=tmp_path, check=True)
        seconds.append(time.perf_counter() - start)
    figure("emofast score on a ten-line file, median of 5", sorted(seconds)[2], "s", "at most 0.5")
    assert len(READ["csv"](tmp_path / "out.csv")) == 9


@pytest.mark.parametrize("format", ["csv", "parquet"])
@pytest.mark.parametrize("gigabytes", SIZES)
def test_peak_memory(figure, table, tmp_path, format, gigabytes):
    source, output = tmp_path / f"in.{format}", tmp_path / f"out.{format}"
    write(table, source)
    write(table, source, copies=int(gigabytes * 1e9 / source.stat().st_size) + 1)
    try:
        command = [sys.executable, "-c", PEAK, *COMMAND, source, "-o", output]
        peak = int(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    finally:
        source.unlink()
        output.unlink(missing_ok=True)
    megabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e6
    figure(f"peak memory, scoring {gigabytes:g} GB of {format}", megabytes, "MB", "under 500")
    assert megabytes < 500
