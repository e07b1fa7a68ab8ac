"""File to file: speed against a polars script, start-up, and peak memory.

EMOFAST_BENCHMARK_GB sets the sizes at which memory is measured, such as ``1,10``. The input, the
unfinished parts and the output need up to six times that on disk. EMOFAST_BENCHMARK_TWEETS sets the
rows of the race.
"""

import os
import random
import subprocess
import sys
import time
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from polars.testing import assert_frame_equal

import emofast

SIZES = [float(size) for size in os.environ.get("EMOFAST_BENCHMARK_GB", "0.5").split(",")]
TWEETS = int(os.environ.get("EMOFAST_BENCHMARK_TWEETS", 3_000_000))
SCRIPT = (
    "import sys, emofast, polars; "
    "emofast.score_frame(polars.read_{format}(sys.argv[1])).write_{format}(sys.argv[2])"
)
COMMAND = [sys.executable, "-c", "from emofast.cli import main; main()", "score", "--quiet"]
WRITER = {"csv": pyarrow.csv.CSVWriter, "parquet": pq.ParquetWriter}
SCAN = {"csv": pl.scan_csv, "parquet": pl.scan_parquet, "jsonl": pl.scan_ndjson}


@pytest.fixture(scope="module")
def table(paragraphs):
    return pa.table({"id": range(len(paragraphs)), "text": paragraphs})


def write(table, path, copies=1):
    if path.suffix == ".jsonl":
        with path.open("wb") as file:
            file.writelines([pl.DataFrame(table).write_ndjson().encode()] * copies)
        return
    with WRITER[path.suffix[1:]](path, table.schema) as writer:
        for _ in range(copies):
            writer.write_table(table)


@pytest.fixture(scope="module")
def tweets(comments):
    """Comments cut to 140 characters, no two alike, a third of them replies."""
    draw = random.Random(0)
    texts = (
        f"{'@someone ' * (row % 3 == 0)}{draw.choice(comments)} {draw.choice(comments)}"[:132]
        + f" {row}"
        for row in range(TWEETS)
    )
    return pl.DataFrame({"id": range(10**17, 10**17 + TWEETS), "text": list(texts)})


@pytest.mark.parametrize("format", ["csv", "parquet", "ndjson"])
def test_file_to_file(race, tweets, tmp_path, format):
    """Whole process against whole process. Neither has an earlier output to replace."""
    source, ours, theirs = (tmp_path / f"{name}.{format}" for name in ("in", "ours", "theirs"))
    getattr(tweets, f"write_{format}")(source)
    script = SCRIPT.format(format=format)

    def run(*command):
        command[-1].unlink(missing_ok=True)
        subprocess.run(command, check=True)

    try:
        race(
            f"score {len(tweets):,} short posts, {format} to {format}",
            lambda: run(*COMMAND, source, "-o", ours),
            {
                "a polars script around score_frame": lambda: run(
                    sys.executable, "-c", script, source, theirs
                )
            },
            target=1.0,
        )
        found, expected = (getattr(pl, f"read_{format}")(path) for path in (ours, theirs))
    finally:
        for path in (source, ours, theirs):
            path.unlink(missing_ok=True)
    found = found.with_columns(pl.col("text").str.strip_prefix("'"))  # the formula guard's
    expected = expected.with_columns(pl.col("text").str.strip_prefix("'"))
    assert_frame_equal(found, expected, check_dtypes=False, rel_tol=0, abs_tol=2e-6)


def test_a_small_file(figure, tmp_path):
    lines = (Path(__file__).parents[1] / "examples" / "messages.csv").read_bytes().splitlines(True)
    (tmp_path / "in.csv").write_bytes(b"".join(lines[:10]))
    seconds = []
    for _ in range(5):
        start = time.perf_counter()
        subprocess.run([*COMMAND[:-1], "in.csv", "-o", "out.csv"], cwd=tmp_path, check=True)
        seconds.append(time.perf_counter() - start)
    figure("emofast score on a ten-line file, median of 5", sorted(seconds)[2], "s", "at most 0.5")
    expected = emofast.score(pl.read_csv(tmp_path / "in.csv")["text"])["emotion"].to_pylist()
    assert pl.read_csv(tmp_path / "out.csv")["emotion"].to_list() == expected


@pytest.mark.parametrize("format", ["csv", "parquet", "jsonl"])
def test_peak_memory(figure, peak_megabytes, table, tmp_path, format):
    source, output = tmp_path / f"in.{format}", tmp_path / f"out.{format}"
    expected = pl.Series(emofast.score(table["text"])["emotion"])
    for gigabytes in SIZES:
        write(table, source)
        copies = int(gigabytes * 1e9 / source.stat().st_size) + 1
        write(table, source, copies)
        try:
            megabytes = peak_megabytes([*COMMAND, source, "-o", output])
            labels = SCAN[format](output).select("emotion").collect(engine="streaming")["emotion"]
        finally:
            source.unlink()
            output.unlink(missing_ok=True)
        figure(f"peak memory, scoring {gigabytes:g} GB of {format}", megabytes, "MB", "under 500")
        assert labels.equals(pl.concat([expected] * copies))
        assert megabytes < 500
